import { printable } from "../base/text.ts";
import { type Affected, findAffected } from "../fleet/affected.ts";
import { emitJson } from "../manifest/emit.ts";
import { changesSince } from "../repository/git/changes.ts";
import { changedPaths } from "./changed_paths.ts";
import { type Command, UsageError } from "./command.ts";
import { fleetCall, requireCoverage, REVIEW_FLAGS, runOnPreviews } from "./fleet_flags.ts";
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
    const [base, operands] = [call.text("base"), call.operands.slice(1)];
    if ((base === undefined) === (operands.length === 0)) throw new UsageError("give either --base or changed paths");
    const { preview: first, roots } = fleetCall(call);
    const { session, tree: { store } } = first;
    const paths = changedPaths(operands, session.cwd, store.root);

    return runOnPreviews(call, first, async (preview) => {
      const clusters = roots();
      const change = base === undefined ? paths : changesSince(store.root, base, session.env);
      const all: (Affected & { cluster?: string })[][] = [];
      for (const root of clusters) {
        const { items, notCovered } = await findAffected(preview, root, change);
        notCovered.forEach(call.log.info);
        all.push(items.map((it) => ({ cluster: root.envFile?.cluster, ...it })));
      }
      requireCoverage(call, preview);
      call.log.progress("");
      if (call.text("output") === "json") print(`${emitJson(all.flat(), 2)}\n`);
      else print([...new Set(all.flat().map(({ name }) => `${printable(name)}\n`))].join(""));
    });
  },
};
