// Checks every root in each of its profiles, and says once what holds for several.

import { watchOnlyObstacle } from "../argocd/version.ts";
import { cached, compareText } from "../base/data.ts";
import { formatFault } from "../base/fault.ts";
import { compareRoots, type Comparison, type RootRuns } from "../change/compare.ts";
import type { Fleet } from "../fleet/fleet.ts";
import { hasOwnApplication } from "../fleet/member.ts";
import type { Rendered } from "../fleet/member_result.ts";
import type { Preview } from "../fleet/preview.ts";
import type { ProfileRun } from "../fleet/profiles.ts";
import { type RootConfig, rootFolder } from "../fleet/root_config.ts";
import type { UnrenderedRoot } from "../fleet/roots/discover.ts";
import { emitJson } from "../manifest/emit.ts";
import type { KubeObject } from "../manifest/resource.ts";
import type { Checked, Finding } from "../report/finding.ts";
import { commonDir } from "../repository/paths.ts";
import type { Changes } from "../repository/store.ts";
import { type CheckedFleet, checkFleet } from "./check_fleet.ts";
import { unrenderedRootFinding } from "./rules/not_previewed.ts";
import { mergeRuns, type RunFindings, withUncoveredAsWarnings } from "./runs.ts";
import { applyRules } from "./table.ts";
import { applyWaivers, type CheckSettings, readCheckSettings } from "./waivers.ts";

export interface CheckOptions {
  /** With these, the rules for a change are applied too. */
  changes: Changes | undefined;
  /** CRDs that the clusters have, beyond those that the fleet deploys. */
  definitions: readonly KubeObject[];
  unrendered: readonly UnrenderedRoot[];
}

interface CheckedRun extends CheckedFleet, RunFindings {
  waived: Finding[];
}

export async function checkRoots(
  preview: Preview,
  roots: readonly RootRuns[],
  options: CheckOptions,
): Promise<Checked> {
  // This refuses a version that cannot be read, once and whether or not any Application has a path annotation.
  await watchOnlyObstacle(preview.session, false);
  const comparisons = await comparisonsOf(preview, roots, options.changes);
  const runs: CheckedRun[] = [];
  for (const root of roots) {
    const ofRoot: CheckedRun[] = [];
    for (const run of root.runs) ofRoot.push(await checkRun(preview, run, options, comparisons.get(run)));
    runs.push(...withUncoveredAsWarnings(ofRoot));
  }
  const ofRepository = applyWaivers(
    repositorySettings(preview, roots),
    await checkRepository(preview, runs.map(({ fleet }) => fleet)),
    runs.flatMap(({ rendered }) => rendered),
  );
  const waived = [...runs.flatMap((run) => run.waived), ...ofRepository.waived];
  return {
    findings: [...mergeRuns(runs), ...ofRepository.findings, ...options.unrendered.map(unrenderedRootFinding)],
    ...countApplications(runs),
    waived: new Set(waived.map(formatFault)).size,
    withoutSchema: countWithoutSchema(runs),
  };
}

/** A fleet that is not whole at the head has no comparison, since all that it lacks would seem to be removed. */
async function comparisonsOf(
  preview: Preview,
  roots: readonly RootRuns[],
  changes: Changes | undefined,
): Promise<Map<ProfileRun, Comparison>> {
  const compared = changes ? (await compareRoots(preview, roots, Promise.resolve(changes))).roots : [];
  const whole = compared.flatMap((root) => root.comparisons).filter(({ head }) => head.fleet.faults.length === 0);
  return new Map(whole.map((comparison) => [comparison.run, comparison]));
}

async function checkRun(
  preview: Preview,
  run: ProfileRun,
  { definitions }: CheckOptions,
  comparison: Comparison | undefined,
): Promise<CheckedRun> {
  const checked = await checkFleet(preview, run.config, definitions, comparison);
  const settings = readCheckSettings(preview.tree, rootFolder(run.config));
  const { findings, waived } = applyWaivers(settings, checked.findings, checked.rendered);
  return { ...checked, run, findings: [...settings.faults, ...findings], waived };
}

/** For a finding that belongs to no one root, the nyl.toml above them all counts. */
export function repositorySettings({ tree }: Preview, roots: readonly { config: RootConfig }[]): CheckSettings {
  const folders = roots.map(({ config }) => rootFolder(config));
  return readCheckSettings(tree, commonDir(folders[0] ?? ".", folders));
}

/** A file may be included on some clusters only, so these rules need every fleet, and each of them whole. */
export async function checkRepository(preview: Preview, fleets: readonly Fleet[]): Promise<Finding[]> {
  if (preview.selection.isLimited || fleets.some(({ faults }) => faults.length > 0)) return [];
  return await applyRules("repository", { preview, fleets, members: fleets.flatMap((fleet) => fleet.members) });
}

/** An Application of one root counts once, by the worst that became of it on any cluster and in any profile. */
function countApplications(
  runs: readonly CheckedRun[],
): Pick<Checked, "applications" | "notRendered" | "notPreviewed"> {
  const byApplication = new Map<string, Rendered[]>();
  for (const { run, rendered } of runs) {
    const root = emitJson(run.config.target);
    for (const one of rendered.filter(({ member }) => hasOwnApplication(member))) {
      cached(byApplication, root + one.member.key, () => []).push(one);
    }
  }
  const counts = { applications: 0, notRendered: 0, notPreviewed: 0 };
  for (const results of byApplication.values()) {
    if (results.some(({ faults }) => faults.length > 0)) counts.notRendered++;
    else if (results.some(({ notPreviewed }) => notPreviewed)) counts.notPreviewed++;
    else counts.applications++;
  }
  return counts;
}

/** For each kind, the most objects without a schema that one run had. The commonest kind comes first. */
function countWithoutSchema(runs: readonly CheckedRun[]): Record<string, number> {
  const most = new Map<string, number>();
  for (const { withoutSchema } of runs) {
    for (const [kind, { length }] of Map.groupBy(withoutSchema, (kind) => kind)) {
      most.set(kind, Math.max(length, most.get(kind) ?? 0));
    }
  }
  return Object.fromEntries([...most].sort(([a, m], [b, n]) => n - m || compareText(a, b)));
}
