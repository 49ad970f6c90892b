import { mapAllAsync } from "../base/fault.ts";
import { printable } from "../base/text.ts";
import { accountOf, type Reached, type Survey, surveyOf, surveyOfHead } from "../change/account.ts";
import { type Affected, affectedByPaths, affectedSinceBase } from "../change/affected.ts";
import { withProfiles } from "../change/compare.ts";
import type { Coverage } from "../fleet/coverage.ts";
import { emitJson } from "../manifest/emit.ts";
import { changedPaths } from "./changed_paths.ts";
import { type Command, UsageError } from "./command.ts";
import { compareSince, type FleetCall, requireCoverage, REVIEW_FLAGS, runOnFleets } from "./fleet_flags.ts";
import { print } from "./output.ts";

export const command: Command = {
  summary: "List the Applications that a change touches",
  operands: "[ROOT] [PATH...]",
  description:
    "The change is either all that differs from --base, or the given paths. It may name too many, never too few.",
  flags: {
    base: { value: "REV", help: "Compare the working tree with this Git revision" },
    output: { short: "o", choices: ["text", "json"], help: "The format; json adds the reasons" },
    ...REVIEW_FLAGS,
  },
  examples: ["nyl affected --base origin/main", "nyl affected . charts/web -o json"],
  run(call) {
    const base = call.text("base");
    const operands = call.operands.slice(1);
    if ((base === undefined) === (operands.length === 0)) {
      throw new UsageError("give either --base, or ROOT and the changed paths");
    }
    return runOnFleets(call, { judgesChange: true }, async (fleets) => {
      const { byRoot, survey } = await (base === undefined ? byPaths(fleets, operands) : sinceBase(fleets, base));
      requireCoverage(call, fleets.preview);
      byRoot.flatMap(({ notCovered }) => notCovered).forEach(call.log.info);
      call.log.progress("");

      const named = byRoot.flatMap(({ cluster, items }) => items.map((item) => ({ cluster, ...item })));
      const all = [...named, ...onlyPossiblyAffected(accountOf(survey).reached, named)];
      if (call.text("output") === "json") print(`${emitJson(all, 2)}\n`);
      else print([...new Set(all.map(({ name }) => `${printable(name)}\n`))].join(""));
    });
  },
};

/** `cluster` names the environment. */
type In<T> = T & { cluster: string | undefined };

interface Findings {
  byRoot: In<Coverage<Affected>>[];
  survey: Survey;
}

async function sinceBase(fleets: FleetCall, revision: string): Promise<Findings> {
  const compared = await compareSince(fleets, revision);
  const byRoot = await mapAllAsync(compared.roots, async (root) => (
    { ...await affectedSinceBase(root), cluster: root.config.name }
  ));
  return { byRoot, survey: surveyOf(compared) };
}

async function byPaths({ preview, roots }: FleetCall, operands: readonly string[]): Promise<Findings> {
  const changed = changedPaths(operands, preview.session.cwd, preview.tree.store.root);
  const { configs, unrendered } = await roots();
  const runs = await withProfiles(preview, configs);
  const byRoot = await mapAllAsync(runs, async (root) => (
    { ...await affectedByPaths(preview, root, changed), cluster: root.config.name }
  ));
  return { byRoot, survey: await surveyOfHead(preview, runs, unrendered, changed) };
}

/** What nyl cannot see into, and what may read a changed file although nothing shows that it does. */
function onlyPossiblyAffected(reached: readonly Reached[], named: readonly In<Affected>[]): In<Affected>[] {
  const seen = new Set(named.map(({ cluster, name }) => `${cluster}\0${name}`));
  return reached.flatMap(({ environment: cluster, name, reason, paths }): In<Affected>[] => {
    if (seen.has(`${cluster}\0${name}`)) return [];
    seen.add(`${cluster}\0${name}`);
    return [{ cluster, name, reason: "input", paths: [...paths], notPreviewed: reason }];
  });
}
