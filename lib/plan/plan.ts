// `nyl plan`: checks and compares every root from one comparison, and says whether the change may merge.

import { watchOnlyObstacle } from "../argocd/version.ts";
import { formatFault, mapAllAsync } from "../base/fault.ts";
import type { Comparison, RootComparison } from "../change/compare.ts";
import { reportOn } from "../change/report.ts";
import { latest } from "../change/sides.ts";
import { checkRepository } from "../check/check.ts";
import { mergeRuns, type RunFindings, withUncoveredAsWarnings } from "../check/runs.ts";
import { applyWaivers, readCheckSettings } from "../check/waivers.ts";
import { rootFolder } from "../fleet/root_config.ts";
import type { Identity } from "../manifest/identity.ts";
import type { KubeObject } from "../manifest/resource.ts";
import type { Finding } from "../report/finding.ts";
import type { Plan, Review } from "../report/review.ts";
import { sortOut } from "./new_findings.ts";
import { type FleetPlan, planFleet } from "./plan_fleet.ts";

export interface PlanOptions {
  /** The base, as the report names it. */
  revision: string;
  definitions: readonly KubeObject[];
  /** Whether somebody has asked for an object's deletion. */
  isAllowed(identity: Identity): boolean;
  /** Whether a warning blocks too. */
  isStrict: boolean;
  isSummary: boolean;
}

interface PlannedRun extends FleetPlan, RunFindings {
  waived: Finding[];
  /** Whether a waiver lets a change pass although it is not compared in an Application. */
  mayGoUncompared(application: string): boolean;
}

export async function planRoots(
  roots: readonly RootComparison[],
  options: PlanOptions,
): Promise<Review & { plan: Plan }> {
  const comparisons = roots.flatMap((root) => root.comparisons);
  await watchOnlyObstacle(comparisons[0].head.preview.session, false);
  const planned = new Map<Comparison, PlannedRun>();
  for (const root of roots) {
    const runs = withUncoveredAsWarnings(await mapAllAsync(root.comparisons, (it) => planRun(it, options)));
    root.comparisons.forEach((comparison, index) => planned.set(comparison, runs[index]));
  }
  const diffOf = (comparison: Comparison) => Promise.resolve((planned.get(comparison) as PlannedRun).diff);
  const reports = await mapAllAsync(roots, (root) => reportOn(root, diffOf, options.isSummary));

  const runs = [...planned.values()];
  const ofRepository = await newInRepository(comparisons, runs);
  const findings = [...mergeRuns(runs), ...ofRepository.findings];
  const blocks = ({ severity }: Finding): boolean =>
    severity === "error" || (options.isStrict && severity === "warning");
  const blockers = findings.filter(blocks);
  const waived = [...runs.flatMap((run) => run.waived), ...ofRepository.waived];
  const plan: Plan = {
    verdict: blockers.length > 0 || runs.some(hasUncomparedChange) ? "blocked" : "passes",
    blockers,
    remarks: findings.filter((finding) => !blocks(finding)),
    baseErrors: mergeRuns(runs.map(({ run, baseErrors }) => ({ run, findings: baseErrors }))),
    waived: new Set(waived.map(formatFault)).size,
  };
  return { reports, plan };
}

async function planRun(comparison: Comparison, options: PlanOptions): Promise<PlannedRun> {
  const { run, head } = comparison;
  const settings = readCheckSettings(head.preview.tree, rootFolder(run.config));
  const plan = await planFleet(comparison, { ...options, dataKinds: settings.dataKinds });
  const waive = (findings: Finding[]) => applyWaivers(settings, findings, plan.rendered);
  const { findings, waived } = waive(plan.findings);
  return {
    ...plan,
    run,
    findings: [...settings.faults, ...findings],
    baseErrors: waive(plan.baseErrors).findings,
    waived,
    mayGoUncompared: (application) =>
      waive([{ rule: "not-previewed", severity: "warning", message: "", application }]).waived.length > 0,
  };
}

function hasUncomparedChange({ diff, mayGoUncompared }: PlannedRun): boolean {
  return diff.applications.some(({ status, pair }) =>
    status === "changed, not previewed" && !mayGoUncompared(latest(pair).name)
  );
}

/** The new findings of the rules that need every fleet, each of them whole. */
async function newInRepository(
  comparisons: readonly Comparison[],
  runs: readonly PlannedRun[],
): Promise<{ findings: Finding[]; waived: Finding[] }> {
  const [{ run, base, head }] = comparisons;
  const atHead = await checkRepository(head.preview, comparisons.map((it) => it.head.fleet));
  const atBase = atHead.length > 0 ? await checkRepository(base.preview, comparisons.map((it) => it.base.fleet)) : [];
  const settings = readCheckSettings(head.preview.tree, rootFolder(run.config));
  return applyWaivers(settings, sortOut(atHead, atBase).brought, runs.flatMap(({ rendered }) => rendered));
}
