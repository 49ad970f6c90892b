// A fault that the base has too is not the change's. Among many roots, it stops only the comparison of what it breaks.

import { type Fault, formatOnOneLine } from "../base/fault.ts";
import type { Rendered } from "../fleet/member_result.ts";
import { needsCluster } from "../fleet/uncovered.ts";
import type { Comparison } from "./compare.ts";
import type { RenderedPair } from "./rendered_pairs.ts";

/** The faults of the head's fleet that end a comparison. For a root that the user named, those are all. */
export function blockingFaults({ run, base, head }: Comparison): Fault[] {
  const { faults } = head.fleet;
  if (run.config.isArgument || faults.some((fault) => needsCluster(run, fault))) return faults;
  return newFaults(faults, base.fleet.faults);
}

/** An edit above a fault moves its line, so lines do not count. */
function newFaults(head: readonly Fault[], base: readonly Fault[]): Fault[] {
  const keyOf = ({ file, message }: Fault): string => `${file}\0${message}`;
  const standing = new Set(base.map(keyOf));
  return head.filter((fault) => !standing.has(keyOf(fault)));
}

/** Makes an Application that has the same faults on both sides one that is not previewed. */
export function withStandingFaultsAsReason(rendered: RenderedPair): RenderedPair {
  const { base, head } = rendered.sides;
  if (!base || !head || head.faults.length === 0 || newFaults(head.faults, base.faults).length > 0) return rendered;
  const notPreviewed = `it is broken at the base too (${formatOnOneLine(head.faults[0])})`;
  const excused = (side: Rendered): Rendered => (
    { ...side, faults: [], notPreviewed, bySource: side.bySource.map((it) => ({ ...it, notPreviewed })) }
  );
  return { ...rendered, sides: { base: excused(base), head: excused(head) } };
}
