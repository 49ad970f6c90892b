// `nyl plan`: checks and compares every root from one comparison, and says whether the change may merge.

import { watchOnlyObstacle } from "../argocd/version.ts";
import { formatFault, mapAllAsync } from "../base/fault.ts";
import { accountOf, surveyOf } from "../change/account.ts";
import type { Compared, Comparison } from "../change/compare.ts";
import { reportOn } from "../change/report.ts";
import { present } from "../change/sides.ts";
import { toolsFor } from "../change/tools.ts";
import { checkRepository, repositorySettings } from "../check/check.ts";
import { mergeRuns, type RunFindings, withUncoveredAsWarnings } from "../check/runs.ts";
import { applyWaivers, type CheckSettings, readCheckSettings } from "../check/waivers.ts";
import { rootFolder } from "../fleet/root_config.ts";
import type { Finding } from "../report/finding.ts";
import type { Plan, Review } from "../report/review.ts";
import { sortOut } from "./new_findings.ts";
import { type FleetOptions, type FleetPlan, planFleet } from "./plan_fleet.ts";
import { isCompared } from "./uncompared.ts";

export interface PlanOptions extends Omit<FleetOptions, "dataKinds"> {
  /** Whether a warning blocks too. */
  isStrict: boolean;
  isSummary: boolean;
}

interface PlannedRun extends FleetPlan, RunFindings {
  settings: CheckSettings;
  waived: Finding[];
}

export async function planChange(compared: Compared, options: PlanOptions): Promise<Review & { plan: Plan }> {
  await watchOnlyObstacle(compared.head.session, false);
  const planned = new Map<Comparison, PlannedRun>();
  for (const { comparisons } of compared.roots) {
    const runs = withUncoveredAsWarnings(await mapAllAsync(comparisons, (it) => planRun(it, options)));
    comparisons.forEach((comparison, index) => planned.set(comparison, runs[index]));
  }
  const runs = [...planned.values()];
  const diffOf = (comparison: Comparison) => Promise.resolve((planned.get(comparison) as PlannedRun).diff);
  const reports = await mapAllAsync(compared.roots, (root) => reportOn(root, diffOf, options.isSummary));
  const rendered = [...planned].map(([comparison, run]) =>
    [comparison, run.touched.flatMap((it) => present(it.sides))] as const
  );
  const account = accountOf(surveyOf(compared, new Map(rendered)));

  const settings = repositorySettings(compared.head, compared.roots);
  const ofRepository = applyWaivers(settings, await newInRepository(compared), runs.flatMap((run) => run.rendered));
  const findings = [...mergeRuns(runs), ...ofRepository.findings];
  const blocks = ({ severity }: Finding): boolean =>
    severity === "error" || (options.isStrict && severity === "warning");
  const blockers = findings.filter(blocks);
  const plan: Plan = {
    verdict: blockers.length === 0 && isCompared(runs, account, settings) ? "passes" : "blocked",
    blockers,
    remarks: findings.filter((finding) => !blocks(finding)),
    baseErrors: mergeRuns(runs.map(({ run, baseErrors }) => ({ run, findings: baseErrors }))),
    waived: new Set([...runs.flatMap((run) => run.waived), ...ofRepository.waived].map(formatFault)).size,
  };
  return { reports, plan, files: account.files, tools: await toolsFor(compared) };
}

async function planRun(comparison: Comparison, options: PlanOptions): Promise<PlannedRun> {
  const { run, head } = comparison;
  const settings = readCheckSettings(head.preview.tree, rootFolder(run.config));
  const plan = await planFleet(comparison, { ...options, dataKinds: settings.dataKinds });
  const { findings, waived } = applyWaivers(settings, plan.findings, plan.rendered);
  const baseErrors = applyWaivers(settings, plan.baseErrors, plan.rendered).findings;
  return { ...plan, run, settings, findings: [...settings.faults, ...findings], baseErrors, waived };
}

/** The new findings of the rules that need every fleet. */
async function newInRepository({ base, head, roots }: Compared): Promise<Finding[]> {
  const comparisons = roots.flatMap((root) => root.comparisons);
  const atHead = await checkRepository(head, comparisons.map((it) => it.head.fleet));
  const atBase = atHead.length > 0 ? await checkRepository(base, comparisons.map((it) => it.base.fleet)) : [];
  return sortOut(atHead, atBase).brought;
}
