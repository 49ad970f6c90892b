import { type KindFilter, passesKindFilter } from "../render/kind_filter.ts";
import { identityKey } from "../manifest/identity.ts";
import { type Change, objectOf, type Section } from "./report.ts";
import type { Review } from "./review.ts";

/**
 * The review without the changes of other kinds, which it counts instead. A change to an object that blocks the plan
 * stays, and so do all findings.
 */
export function withKinds(review: Review, filter: KindFilter): Review {
  const blockers = review.plan?.blockers ?? [];
  const blocking = new Set(blockers.flatMap(({ object }) => object ? [identityKey(object)] : []));
  const passes = passesKindFilter(filter);
  const isShown = (change: Change): boolean =>
    passes({ apiVersion: String(objectOf(change).apiVersion), kind: change.identity.kind }) ||
    blocking.has(identityKey(change.identity));

  function filtered(section: Section): Section[] {
    const changes = section.changes.filter(isShown);
    const isEmptied = changes.length === 0 && section.status === "changed" && section.notes.length === 0;
    return isEmptied ? [] : [{ ...section, changes }];
  }

  const all = review.reports.flatMap(({ sections }) => sections).flatMap(({ changes }) => changes);
  return {
    ...review,
    reports: review.reports.map((report) => ({ ...report, sections: report.sections.flatMap(filtered) })),
    leftOut: all.filter((change) => !isShown(change)),
  };
}
