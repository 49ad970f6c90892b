import { checkFleets } from "../fleet/check/check.ts";
import { CHECK_FORMATS, formatChecked } from "../fleet/check/format.ts";
import type { Preview } from "../fleet/preview.ts";
import { findUpwards, readProjectFile } from "../project/project.ts";
import { PROJECT_FILE } from "../project/project_file.ts";
import { PROFILE_VARIABLE } from "../project/variables.ts";
import { changesSince } from "../source/git/changes.ts";
import { dirOf } from "../source/paths.ts";
import { type Command, UsageError } from "./command.ts";
import { type Cluster, FLEET_FLAGS, fleetCall, runOnPreviews, WATCH_FLAG } from "./fleet_flags.ts";
import { print } from "./output.ts";

export const command: Command = {
  summary: "Render the whole fleet and report all that is wrong with it",
  operands: "FILE",
  description: "Exits with 1 if there is an error. Secrets are never decrypted. nyl validate is the same command.",
  flags: {
    "base": { value: "REV", help: "Also refuse to remove what that Git revision had and is still referenced" },
    "all-profiles": { help: "Check once for each profile in nyl.toml" },
    "strict": { short: "s", help: "Exit with 1 for warnings too" },
    "output": { short: "o", choices: CHECK_FORMATS, help: "The format; github writes workflow annotations" },
    ...WATCH_FLAG,
    ...FLEET_FLAGS,
  },
  examples: [
    "nyl check bootstrap/apps.yaml --all-profiles",
    "nyl check bootstrap/apps.yaml --base origin/main -o github",
    "nyl check bootstrap/apps.yaml --watch",
  ],
  run(call) {
    if (call.has("all-profiles") && call.has("profile")) {
      throw new UsageError("--all-profiles and --profile cannot be combined");
    }
    const { preview: first, clusters } = fleetCall(call, { freshRenders: true });
    const base = call.text("base");
    return runOnPreviews(call, first, async (preview) => {
      const changes = base === undefined
        ? undefined
        : await changesSince(preview.tree.store.root, base, preview.session.env);
      const runs = clusters().flatMap((cluster) =>
        call.has("all-profiles") ? inEachProfile(cluster, preview) : cluster
      );
      const checked = await checkFleets(preview, runs, changes);
      call.log.progress("");
      print(formatChecked(checked, call.text("output")!, call.log.redact));
      return Number(checked.findings.some(({ severity }) => severity === "error" || call.has("strict")));
    });
  },
};

function inEachProfile({ name, root }: Cluster, { tree }: Preview): Cluster[] {
  const view = tree.view();
  const file = findUpwards(view, dirOf(root.file), [PROJECT_FILE]);
  const profiles = file === undefined ? [] : [...readProjectFile(view, file).profiles.keys()];
  return profiles.length === 0 ? [{ name, root }] : profiles.map((profile) => ({
    name: name === undefined ? profile : `${name}/${profile}`,
    root: { ...root, pluginEnv: { ...root.pluginEnv, [PROFILE_VARIABLE]: profile } },
  }));
}
