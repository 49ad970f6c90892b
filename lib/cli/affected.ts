import { mapAllAsync } from "../base/fault.ts";
import { printable } from "../base/text.ts";
import { type Affected, affectedByPaths, affectedSinceBase } from "../change/affected.ts";
import type { Coverage } from "../fleet/coverage.ts";
import type { Preview } from "../fleet/preview.ts";
import type { RootConfig } from "../fleet/root_config.ts";
import { emitJson } from "../manifest/emit.ts";
import { changedPaths } from "./changed_paths.ts";
import { type Command, UsageError } from "./command.ts";
import { compareSince, fleetCall, requireCoverage, REVIEW_FLAGS, runOnPreviews, withProfiles } from "./fleet_flags.ts";
import { print } from "./output.ts";

export const command: Command = {
  summary: "List the Applications that a change touches",
  operands: "ROOT [PATH...]",
  description:
    "The change is either all that differs from --base, or the given paths. It may name too many, never too few.",
  flags: {
    base: { value: "REV", help: "Compare the working tree with this Git revision" },
    output: { short: "o", choices: ["text", "json"], help: "The format; json adds the reasons" },
    ...REVIEW_FLAGS,
  },
  examples: [
    "nyl affected bootstrap/apps.yaml --base origin/main",
    "nyl affected bootstrap/apps.yaml charts/web -o json",
  ],
  run(call) {
    const base = call.text("base");
    const operands = call.operands.slice(1);
    if ((base === undefined) === (operands.length === 0)) throw new UsageError("give either --base or changed paths");
    const { preview: first, roots } = fleetCall(call);
    const { session, tree: { store } } = first;
    const paths = changedPaths(operands, session.cwd, store.root);

    return runOnPreviews(call, first, async (preview) => {
      const found = await findAffected(preview, roots(), base ?? paths);
      requireCoverage(call, preview);
      found.flatMap(({ notCovered }) => notCovered).forEach(call.log.info);
      call.log.progress("");
      const all = found.flatMap(({ name, items }) => items.map((item) => ({ cluster: name, ...item })));
      if (call.text("output") === "json") print(`${emitJson(all, 2)}\n`);
      else print([...new Set(all.map(({ name }) => `${printable(name)}\n`))].join(""));
    });
  },
};

/** `change` is a revision to compare with, or the changed paths. */
async function findAffected(
  preview: Preview,
  configs: readonly RootConfig[],
  change: string | readonly string[],
): Promise<(Coverage<Affected> & { name: string | undefined })[]> {
  if (typeof change !== "string") {
    const roots = await withProfiles(preview, configs);
    return await mapAllAsync(
      roots,
      async (it) => ({ ...await affectedByPaths(preview, it, change), name: it.config.name }),
    );
  }
  const compared = await compareSince(preview, configs, change);
  return await mapAllAsync(compared, async (it) => ({ ...await affectedSinceBase(it), name: it.config.name }));
}
