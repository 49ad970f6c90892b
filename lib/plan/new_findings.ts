// Applies the rules of `check` to the head, and tells the findings that the change brings from those that the base has too.

import type { Comparison } from "../change/compare.ts";
import type { FleetDiff } from "../change/diff.ts";
import type { RenderedPair } from "../change/rendered_pairs.ts";
import { APPLICATION_FINDINGS, placedIn } from "../check/application_findings.ts";
import type { FleetSubject } from "../check/rule.ts";
import { applyRules } from "../check/table.ts";
import type { Member } from "../fleet/member.ts";
import type { Rendered } from "../fleet/member_result.ts";
import type { Preview } from "../fleet/preview.ts";
import { renderMembers, summariseMembers } from "../fleet/render.ts";
import { identityKey, isBuiltInGroup } from "../manifest/identity.ts";
import type { KubeObject } from "../manifest/resource.ts";
import type { Finding } from "../report/finding.ts";
import { withoutHash } from "../report/pairs.ts";
import { checkableMembers, reachedMembers } from "./reach.ts";

export interface SortedFindings {
  brought: Finding[];
  inBaseToo: Finding[];
}

/** Checks the touched Applications, together with the others that the change reaches. */
export async function checkReached(
  comparison: Comparison,
  touched: readonly RenderedPair[],
  diff: FleetDiff,
  definitions: readonly KubeObject[],
): Promise<{ subject: FleetSubject; checked: SortedFindings }> {
  const { preview, fleet } = comparison.head;
  async function checkWith(others: readonly Member[]): Promise<{ subject: FleetSubject; checked: SortedFindings }> {
    const wanted = new Set([...touched.map(({ pair }) => pair.head), ...others]);
    const rendered = await renderMembers(preview, fleet.members.filter((member) => wanted.has(member)));
    const subject = { preview, fleet, rendered, definitions, comparison };
    return { subject, checked: await checkBothSides(comparison, touched, subject) };
  }

  const reached = reachedMembers(comparison, diff.applications);
  const first = await checkWith(reached);
  // Another Application may excuse a custom resource, with a newer CRD or with a webhook that fills in a field.
  const isInDoubt = first.checked.brought.some(({ object }) => object && !isBuiltInGroup(object.group));
  const all = checkableMembers(comparison);
  return isInDoubt && reached.length < all.length ? await checkWith(all) : first;
}

async function checkBothSides(
  comparison: Comparison,
  touched: readonly RenderedPair[],
  subject: FleetSubject,
): Promise<SortedFindings> {
  const { base, head } = comparison;
  const own = await ownFindings(head.preview, touched.flatMap(({ pair }) => pair.head ?? []));
  // The report itself names what is not previewed.
  const ofFleet = (await applyRules("fleet", subject)).filter(({ rule }) => rule !== "not-previewed");

  // The base is checked only as far as the head has findings.
  const faulty = new Set(own.map(({ application }) => application));
  const counterparts = touched.flatMap(({ pair }) => pair.base && faulty.has(pair.head?.name) ? pair.base : []);
  const ofBase = [
    ...await ownFindings(base.preview, counterparts),
    ...ofFleet.length > 0 ? await applyRules("fleet", subjectAtBase(comparison, touched, subject)) : [],
  ];
  return sortOut([...ofFleet, ...own], ofBase);
}

async function ownFindings(preview: Preview, members: readonly Member[]): Promise<Finding[]> {
  const findings: Finding[] = [];
  await summariseMembers(preview, members, APPLICATION_FINDINGS, ({ member }, found) => {
    findings.push(...placedIn(member, found));
  });
  return findings;
}

/** An untouched Application renders at the base to what it does at the head. */
function subjectAtBase(
  { base, pairs }: Comparison,
  touched: readonly RenderedPair[],
  head: FleetSubject,
): FleetSubject {
  const atHead = new Map<Member | undefined, Rendered>(head.rendered.map((it) => [it.member, it]));
  const atBase = new Map(touched.map(({ pair, sides }) => [pair.base, sides.base]));
  const headOf = new Map(pairs.map((pair) => [pair.base, pair.head]));
  const rendered = base.fleet.members.flatMap((member) => {
    const same = atHead.get(headOf.get(member));
    return atBase.get(member) ?? (same ? { ...same, member } : []);
  });
  return { ...base, rendered, definitions: head.definitions, comparison: undefined };
}

/** Each finding of the base excuses one of the head, so a second error of the same kind in one object is a new one. */
export function sortOut(head: readonly Finding[], base: readonly Finding[]): SortedFindings {
  const excuses = Map.groupBy(base, likenessOf);
  // A path annotation that is wrong misses every file that its Application gains, and that is still the one mistake.
  const badlyAnnotated = new Set(base.filter(({ rule }) => rule === "not-covered").map((it) => it.application));
  const isInBase = (finding: Finding): boolean =>
    finding.rule === "not-covered"
      ? badlyAnnotated.has(finding.application)
      : excuses.get(likenessOf(finding))?.pop() !== undefined;
  const { brought = [], inBaseToo = [] } = Object.groupBy(head, (it) => isInBase(it) ? "inBaseToo" : "brought");
  return { brought, inBaseToo };
}

/** What stays the same of a finding when lines, list items, sizes and the hashes in names shift. */
function likenessOf({ rule, severity, application, object, file, message }: Finding): string {
  const subject = object ? identityKey({ ...object, name: withoutHash(object.name) }) : file;
  const wording = (object ? message.replaceAll(object.name, "") : message).replace(/\d+/g, "0");
  return [rule, severity, application, subject, wording].join("\0");
}
