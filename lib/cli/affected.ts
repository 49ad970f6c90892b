import { relative, resolve } from "node:path";
import { printable } from "../base/text.ts";
import { type Affected, affectedBetween, affectedByPaths } from "../fleet/affected.ts";
import { compareFleets } from "../fleet/compare.ts";
import { walkFleet } from "../fleet/walk.ts";
import { emitJson } from "../manifest/emit.ts";
import { changesSince } from "../source/git/changes.ts";
import { tryResolve } from "../source/paths.ts";
import { type Command, UsageError } from "./command.ts";
import { FLEET_FLAGS, fleetCall, runOnPreviews } from "./fleet_flags.ts";
import { print } from "./output.ts";

export const command: Command = {
  summary: "List the Applications that a change touches",
  operands: "FILE [PATH...]",
  description:
    "The change is either all that differs from --base, or the given paths. It may name too many, never too few.",
  flags: {
    base: { value: "REV", help: "Compare the working tree with this Git revision" },
    output: { short: "o", choices: ["text", "json"], help: "The format; json adds the reasons" },
    ...FLEET_FLAGS,
  },
  examples: [
    "nyl affected bootstrap/apps.yaml --base origin/main",
    "nyl affected bootstrap/apps.yaml charts/web -o json",
  ],
  run(call) {
    const [base, operands] = [call.text("base"), call.operands.slice(1)];
    if ((base === undefined) === (operands.length === 0)) throw new UsageError("give either --base or changed paths");
    const { preview: first, clusters } = fleetCall(call);
    const { session, tree: { store } } = first;
    const paths = operands.map((path) => {
      const inside = tryResolve(".", relative(store.root, resolve(session.cwd, path)));
      if (inside === undefined) throw new UsageError(`"${path}" is outside the repository ${store.root}`);
      return inside;
    });

    return runOnPreviews(call, first, async (preview) => {
      const runs = clusters();
      const changes = base === undefined ? undefined : changesSince(store.root, base, session.env);
      const all: (Affected & { cluster?: string })[][] = [];
      for (const { name: cluster, root } of runs) {
        const affected = changes
          ? affectedBetween(await compareFleets(preview, root, changes))
          : affectedByPaths(await walkFleet(preview, root), paths);
        all.push(affected.map((it) => ({ cluster, ...it })));
      }
      call.log.progress("");
      if (call.text("output") === "json") print(`${emitJson(all.flat(), 2)}\n`);
      else print([...new Set(all.flat().map(({ name }) => `${printable(name)}\n`))].join(""));
    });
  },
};
