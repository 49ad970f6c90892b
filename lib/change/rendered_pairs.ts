// Renders both sides of the affected Applications, with markers in the place of whatever is random in them.

import type { Member } from "../fleet/member.ts";
import type { Rendered } from "../fleet/member_result.ts";
import type { Preview } from "../fleet/preview.ts";
import { renderMember, renderMembers } from "../fleet/render.ts";
import { describeUnstable, findUnstable, withMarkers } from "../fleet/unstable.ts";
import type { AffectedPair } from "./affected_pairs.ts";
import type { Comparison } from "./compare.ts";
import { awaitSides, mapSides, type SideName, SIDES, type Sides } from "./sides.ts";

/** An affected pair, with what each side renders to. Either may have faults. */
export interface RenderedPair {
  readonly pair: AffectedPair;
  readonly sides: Sides<Rendered>;
}

export async function renderAffected(comparison: Comparison): Promise<RenderedPair[]> {
  const { affected } = comparison;
  const renderSide = (side: SideName): Promise<Rendered[]> =>
    renderMembers(comparison[side].preview, affected.flatMap((pair) => pair[side] ?? []));
  const rendered = (await Promise.all(SIDES.map(renderSide))).flat();
  const byMember = new Map<Member, Rendered>(rendered.map((it) => [it.member, it]));
  return affected.map((pair) => ({ pair, sides: mapSides(pair, (member) => byMember.get(member) as Rendered) }));
}

/** A result with a fixed marker for all that is unstable in it, so that it can be compared with another. */
export interface Stabilised extends Rendered {
  /** A sentence for each resource that is marked. */
  unstable: string[];
  /** The second render, if there was a reason for one and it succeeded. */
  again: Rendered | undefined;
}

/** Charts can print random passwords, fresh keys and the time. A second render of each side tells which fields those are. */
export async function stabiliseSides(sides: Sides<Rendered>, comparison: Comparison): Promise<Sides<Stabilised>> {
  const stabiliseBoth = (attempt: number): Promise<Sides<Stabilised>> =>
    awaitSides(mapSides(sides, (rendered, side) => stabilise(comparison[side].preview, rendered, attempt)));
  const stabilised = await stabiliseBoth(2);
  const { base, head } = stabilised;
  if (!base?.again || !head?.again || base.unstable.join() === head.unstable.join()) return stabilised;
  // A field may be unstable on one side only because a second ended between its renders. A second later it is on both.
  await new Promise((resolve) => setTimeout(resolve, 1000));
  return await stabiliseBoth(3);
}

async function stabilise(preview: Preview, rendered: Rendered, attempt: number): Promise<Stabilised> {
  if (!rendered.mayBeRandom) return { ...rendered, unstable: [], again: undefined };
  const { member, resources } = rendered;
  const again = { ...await renderMember(preview, member, { attempt }), member };
  const found = (findUnstable(resources, again.resources) ?? []).map((it) => ({ ...it, marked: withMarkers(it) }));
  const markedOf = new Map(found.map(({ resource, marked }) => [resource, marked]));
  return {
    ...rendered,
    resources: resources.map((resource) => markedOf.get(resource) ?? resource),
    unstable: found.map(({ marked, fields }) => describeUnstable(marked, fields)),
    again: again.faults.length === 0 ? again : undefined,
  };
}
