import { withProfiles } from "../change/compare.ts";
import { checkRoots } from "../check/check.ts";
import { everyProfile } from "../fleet/profiles.ts";
import { CHECK_FORMATS, formatChecked } from "../report/format_checked.ts";
import { changesSince } from "../repository/git/changes.ts";
import { readDefinitions } from "../schema/folder.ts";
import { type Command, UsageError } from "./command.ts";
import { requireCoverage, REVIEW_FLAGS, runOnFleets, WATCH_FLAG } from "./fleet_flags.ts";
import { print } from "./output.ts";

export const command: Command = {
  summary: "Render the whole fleet and report all that is wrong with it",
  operands: "[ROOT]",
  description: "Exits with 1 if there is an error. Secrets are never decrypted. nyl validate is the same command.",
  flags: {
    "base": { value: "REV", help: "Also refuse to remove what that Git revision had and is still referenced" },
    "all-profiles": { help: "Check every profile even if one is chosen, and fail for one that is not covered" },
    "schemas": { value: "DIR", repeatable: true, help: "Check custom resources against the CRDs in this folder too" },
    "strict": { short: "s", help: "Exit with 1 for warnings too" },
    "output": { short: "o", choices: CHECK_FORMATS, help: "The format; github writes workflow annotations" },
    ...WATCH_FLAG,
    ...REVIEW_FLAGS,
  },
  examples: [
    "nyl check",
    "nyl check bootstrap/apps.yaml --base origin/main -o github",
    "nyl check bootstrap/apps.yaml --strict --schemas crds",
    "nyl check bootstrap/apps.yaml --watch",
  ],
  run(call) {
    if (call.has("all-profiles") && call.has("profile")) {
      throw new UsageError("--all-profiles and --profile cannot be combined");
    }
    const base = call.text("base");
    const modes = { check: true, batchesCharts: true };
    return runOnFleets(call, { modes, rendersAll: true }, async ({ preview, roots }) => {
      const { session, tree } = preview;
      const changes = base === undefined ? undefined : await changesSince(tree.store.root, base, session.env);
      const { configs, unrendered } = await roots();
      const runs = call.has("all-profiles")
        ? configs.map((config) => ({ config, runs: everyProfile(preview, config) }))
        : await withProfiles(preview, configs);
      const definitions = call.list("schemas").flatMap((dir) => readDefinitions(session.cwd, dir));
      const checked = await checkRoots(preview, runs, { changes, definitions, unrendered });
      const hasErrors = checked.findings.some(({ severity }) => severity === "error");
      // A root that does not render may never have come to its own sources.
      if (!hasErrors) requireCoverage(call, preview);
      call.log.progress("");
      print(formatChecked(checked, call.text("output")!, call.log.redact));
      return Number(
        hasErrors || (call.has("strict") && checked.findings.some(({ severity }) => severity === "warning")),
      );
    });
  },
};
