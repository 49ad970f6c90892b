// What a change may reach and nyl could not compare blocks a plan, unless something excuses it.

import type { Account, Reached } from "../change/account.ts";
import type { AffectedPair } from "../change/affected_pairs.ts";
import type { FleetDiff } from "../change/diff.ts";
import { isRedefined } from "../change/pairs.ts";
import type { RenderedPair } from "../change/rendered_pairs.ts";
import { latest } from "../change/sides.ts";
import type { RunFindings } from "../check/runs.ts";
import { applyWaivers, type CheckSettings } from "../check/waivers.ts";
import { knownFaults, sourcesIn } from "../fleet/member.ts";
import type { Finding } from "../report/finding.ts";

/** One root in one profile, as far as it matters here. */
export interface ComparedRun extends Pick<RunFindings, "run"> {
  diff: FleetDiff;
  baseErrors: Finding[];
  settings: CheckSettings;
}

/** Whether all that the change may reach was compared, or is excused from that. */
export function isCompared(runs: readonly ComparedRun[], account: Account, ofRepository: CheckSettings): boolean {
  const hasUnknownChange = ({ diff, settings }: ComparedRun): boolean =>
    diff.applications.some(({ status, pair }) =>
      status === "changed, not previewed" && !waivesComparing(settings, latest(pair).name)
    );

  function isExcused({ name, environment, paths }: Reached): boolean {
    const own = runs.filter(({ run }) => run.config.name === environment);
    if (waivesComparing(own.at(0)?.settings ?? ofRepository, name)) return true;
    // `failingOnBothSides` decides for these. A file that nothing is known to read may be a hidden child's, though.
    const staysBroken = own.some(({ baseErrors }) => baseErrors.some((it) => isRenderErrorOf(name, it)));
    return staysBroken && paths.every((path) => account.readers.has(path));
  }
  return !runs.some(hasUnknownChange) && account.reached.every(isExcused);
}

/**
 * A render that fails in the same way at the base may fail only on this machine, as for want of helm or with another
 * kustomize. So the change to it blocks, unless that change is compared in another Application of the same kind. A fault
 * that shows without rendering never blocks, since Argo CD is sure to meet it too, and then deploys nothing.
 */
export function failingOnBothSides(touched: readonly RenderedPair[], baseErrors: readonly Finding[]): Finding[] {
  const fails = ({ sides }: RenderedPair): boolean => Boolean(sides.head?.faults.length);
  const failing = touched.filter(fails);
  if (failing.length === 0) return [];
  const compared = new Set(touched.filter((it) => !fails(it)).flatMap(({ pair }) => partsOfChange(pair)));

  return failing.flatMap(({ pair }): Finding[] => {
    const member = latest(pair);
    const error = baseErrors.find((it) => isRenderErrorOf(member.name, it));
    if (!error || knownFaults(member).length > 0 || partsOfChange(pair).every((it) => compared.has(it))) return [];
    const message =
      `the change to ${member.name} is not compared, since the base does not render either: ${error.message}`;
    return [{ ...error, rule: "not-previewed", message }];
  });
}

/** Each changed file that an Application reads, and its definition if that changes, once for each kind of its sources. */
function partsOfChange(pair: AffectedPair): string[] {
  const parts = [...pair.paths, ...isRedefined(pair) ? ["its definition"] : []];
  return sourcesIn(latest(pair)).flatMap(({ inputs }) => parts.map((part) => `${inputs.kind}: ${part}`));
}

function isRenderErrorOf(name: string, { rule, application }: Finding): boolean {
  return rule === "render" && application === name;
}

function waivesComparing(settings: CheckSettings, application: string): boolean {
  const finding: Finding = { rule: "not-previewed", severity: "warning", message: "", application };
  return applyWaivers(settings, [finding], []).waived.length > 0;
}
