// Plans one root in one profile.

import { formatPlace } from "../base/fault.ts";
import { brokenReferences } from "../change/broken_references.ts";
import type { Comparison, Side } from "../change/compare.ts";
import { diffFleet, type FleetDiff } from "../change/diff.ts";
import { ownerOf } from "../change/removal.ts";
import { renderAffected, type RenderedPair } from "../change/rendered_pairs.ts";
import { present } from "../change/sides.ts";
import { base as baseRule } from "../check/rules/base.ts";
import { serversIn } from "../check/rules/api_server.ts";
import type { FleetSubject } from "../check/rule.ts";
import { ancestorsOf, type Member } from "../fleet/member.ts";
import type { Rendered } from "../fleet/member_result.ts";
import type { KubeObject } from "../manifest/resource.ts";
import { type Finding, warnings } from "../report/finding.ts";
import type { ServerOf } from "./applies.ts";
import { dataLosses, type DataPolicy, emptiedApplications, stillReferenced } from "./deletions.ts";
import { missingReferences } from "./missing_references.ts";
import { neighboursAt } from "./neighbours.ts";
import { checkReached, sortOut } from "./new_findings.ts";
import { remarksOn } from "./remarks/remarks.ts";
import { predictSyncs, withEffects } from "./syncs.ts";
import { withToleratedAsWarnings } from "./tolerated.ts";
import { failingOnBothSides } from "./uncompared.ts";

export interface FleetOptions extends DataPolicy {
  /** The base, as the report names it. */
  revision: string;
  /** CRDs that the clusters have, beyond those that the fleet deploys. */
  definitions: readonly KubeObject[];
}

export interface FleetPlan {
  diff: FleetDiff;
  /** All that the change brings, of any severity. */
  findings: Finding[];
  /** The errors of the touched Applications that the base has too. */
  baseErrors: Finding[];
  touched: readonly RenderedPair[];
  /** The head of the touched Applications, and of the others that were checked. */
  rendered: readonly Rendered[];
}

export async function planFleet(compared: Comparison, options: FleetOptions): Promise<FleetPlan> {
  const comparison = withMovedApplications(compared);
  const touched = await renderAffected(comparison);
  const comparable = withoutHiddenByFaults(touched);
  const diff = await diffFleet(comparison, comparable, options.revision);

  const { subject, checked } = await checkReached(comparison, touched, diff, options.definitions);
  const serverOf = serversOfMembers(subject);
  const syncs = await predictSyncs(diff, comparison, serverOf);
  const neighbours = neighboursAt(comparison.head);
  const findings = [
    ...await withToleratedAsWarnings(checked.brought, syncs, subject, serverOf),
    ...failingOnBothSides(touched, checked.inBaseToo),
    ...syncs.flatMap(({ outcomes }) => outcomes).flatMap(({ refusals }) => refusals ?? []),
    ...emptiedApplications(syncs),
    ...stillReferenced(await brokenReferences(comparison, comparable), syncs),
    ...dataLosses(syncs, comparison, options),
    ...await mendedParents(comparison),
    ...await missingReferences(syncs, neighbours),
    ...await remarksOn(syncs, neighbours),
  ];

  const names = new Set(touched.map(({ pair }) => pair.head?.name));
  const baseErrors = checked.inBaseToo.filter(({ severity }) => severity === "error")
    .filter(({ application }) => application === undefined || names.has(application));
  return {
    diff: { ...diff, applications: syncs.map(withEffects), warnings: warningsBeside(findings, diff) },
    findings,
    baseErrors,
    touched,
    rendered: subject.rendered,
  };
}

/** Nobody knows what is live below a parent that the change mends. One that stays broken is among the base's errors. */
async function mendedParents(comparison: Comparison): Promise<Finding[]> {
  const brokenAt = async (side: Side) => warnings("base", await baseRule.find({ ...comparison, base: side }));
  return sortOut(await brokenAt(comparison.base), await brokenAt(comparison.head)).brought;
}

/** A diff warns of some things that are findings in a plan. */
function warningsBeside(findings: readonly Finding[], { warnings }: FleetDiff): string[] {
  const said = new Set(findings.flatMap((finding) => [finding.message, `${formatPlace(finding)}: ${finding.message}`]));
  return warnings.filter((warning) => !said.has(warning));
}

/** An Application that only moves to another parent renders as it did, but its old parent may delete it. */
function withMovedApplications(comparison: Comparison): Comparison {
  const { pairs, affected, head: { preview } } = comparison;
  const known = new Set(affected.map(({ base }) => base));
  const moved = pairs.filter(({ base, head }) =>
    base && head && !known.has(base) && preview.selection.has(head) &&
    ownerOf(base, comparison).removal?.effect === "delete"
  );
  if (moved.length === 0) return comparison;
  return { ...comparison, affected: [...affected, ...moved.map((pair) => ({ ...pair, paths: [] }))] };
}

/** All that an Application or its parent holds would seem to be removed if that does not render at the head. */
function withoutHiddenByFaults(touched: readonly RenderedPair[]): RenderedPair[] {
  const failing = new Set(
    touched.filter(({ sides }) => sides.head?.faults.length).flatMap(({ pair }) => present(pair)),
  );
  const isHidden = ({ pair }: RenderedPair): boolean =>
    pair.head ? failing.has(pair.head) : ancestorsOf(pair.base).some((parent) => failing.has(parent));
  return touched.filter((it) => !isHidden(it));
}

function serversOfMembers(subject: FleetSubject): ServerOf {
  const serverOf = serversIn(subject);
  const renderedOf = new Map<Member, Rendered>(subject.rendered.map((it) => [it.member, it]));
  return ({ owner }) => serverOf(renderedOf.get(owner) as Rendered);
}
