// Finding a fleet's CRDs takes rendering all of it. A comparison does that only if they could matter, which it learns by
// rendering the affected charts once more, with every custom API that they ask about.

import { cached } from "../base/data.ts";
import { askedApis, definedApis } from "../fleet/custom_apis.ts";
import type { Fleet } from "../fleet/fleet.ts";
import type { Member, Source, Sources } from "../fleet/member.ts";
import type { Rendered } from "../fleet/member_result.ts";
import type { Preview } from "../fleet/preview.ts";
import { OUTCOME_ONLY, renderMember } from "../fleet/render.ts";
import type { RootConfig } from "../fleet/root_config.ts";
import { renderWholeFleet } from "../fleet/whole_fleet.ts";
import { groupOf, identityKey, scopeAmong } from "../manifest/identity.ts";
import { dependsOnApis } from "../project/custom_apis.ts";
import { isSameValue } from "../report/compare.ts";
import type { Change } from "../report/report.ts";
import type { AffectedPair } from "./affected_pairs.ts";
import { changedObjects, isComparable } from "./changed_objects.ts";
import { type Compared, compareRun, type Comparison } from "./compare.ts";
import { renderAffected, type RenderedPair, stabiliseSides } from "./rendered_pairs.ts";
import { awaitSides, mapSides, present, type Sides } from "./sides.ts";

/** What the APIs that a pair's charts ask about would do to its diff. */
interface Influence {
  altersDiff: boolean;
  /** The changes of which the diff shows only a part, or nothing. */
  hidden: Change[];
}

const NO_INFLUENCE: Influence = { altersDiff: false, hidden: [] };
const UNKNOWN_INFLUENCE: Influence = { altersDiff: true, hidden: [] };

/** Makes each comparison that the fleet's CRDs could change again, with fleets whose charts are told of those. */
export async function withFleetCrds(compared: Compared): Promise<Compared> {
  const { base, head, changed } = compared;
  const settled = async (comparison: Comparison): Promise<Comparison> =>
    await needsFleetCrds(comparison) ? compareRun(base, head, comparison.run, changed, walkWholeFleet) : comparison;
  const roots = compared.roots.map(async ({ config, comparisons }) => (
    { config, comparisons: await Promise.all(comparisons.map(settled)) }
  ));
  return { ...compared, roots: await Promise.all(roots) };
}

async function walkWholeFleet(preview: Preview, config: RootConfig): Promise<Fleet> {
  return (await renderWholeFleet(preview, config, OUTCOME_ONLY, () => {})).fleet;
}

/** Whether a comparison may come out differently once its charts are told of the fleet's CRDs. */
async function needsFleetCrds(comparison: Comparison): Promise<boolean> {
  const walked = [comparison.base, comparison.head].flatMap(({ fleet }) => [...fleet.results.values()]);
  if (walked.some((it) => it.notPreviewed && askedApis(it).length > 0)) return true;
  const rendered = await renderAffected(comparison);
  if (rendered.some(({ sides }) => changesCrds(sides))) return true;
  const influences = await Promise.all(rendered.map((it) => influenceOn(it, comparison)));
  return influences.some(({ altersDiff }) => altersDiff);
}

/** Why a pair's diff cannot be trusted, if a part of the change shows only on a cluster with APIs that nyl does not know of. */
export async function whyApisHideChange(rendered: RenderedPair, comparison: Comparison): Promise<string | undefined> {
  const { hidden } = await influenceOn(rendered, comparison);
  if (hidden.length === 0) return undefined;
  const asked = present(rendered.sides).flatMap(askedApis);
  const ofHidden = asked.filter((api) => hidden.some(({ identity }) => identity.group === groupOf(api)));
  return dependsOnApis("what changes", ofHidden.length > 0 ? ofHidden : asked);
}

function changesCrds({ base, head }: Sides<Rendered>): boolean {
  return !isSameValue(base ? definedApis(base).sort() : [], head ? definedApis(head).sort() : []);
}

const influences = new WeakMap<AffectedPair, Promise<Influence>>();

function influenceOn({ pair, sides }: RenderedPair, comparison: Comparison): Promise<Influence> {
  return cached(influences, pair, async () => {
    const asking = present(sides).filter((it) => askedApis(it).length > 0);
    if (asking.length === 0) return NO_INFLUENCE;
    if (asking.some((it) => it.notPreviewed)) return UNKNOWN_INFLUENCE;

    const told = await awaitSides(mapSides(sides, (it, side) => renderWithAskedApis(comparison[side].preview, it)));
    if (present(told).some((it) => it.faults.length > 0) || !isComparable(sides)) return UNKNOWN_INFLUENCE;
    const [shown, whole] = await Promise.all([sides, told].map((it) => changesIn(it, comparison)));
    const outline = new Set(shown.flatMap(outlineOf));
    const hidden = whole.filter((change) => !outlineOf(change).every((it) => outline.has(it)));
    return { altersDiff: hidden.length > 0 || !isSameValue(shown.map(changedLines), whole.map(changedLines)), hidden };
  });
}

async function renderWithAskedApis(preview: Preview, rendered: Rendered): Promise<Rendered> {
  const asked = askedApis(rendered);
  if (asked.length === 0 || rendered.member.kind === "set") return rendered;
  const told = (source: Source): Source => (
    { ...source, job: { ...source.job, customApis: [...source.job.customApis ?? [], ...asked] } }
  );
  const [first, ...others] = rendered.member.sources;
  const sources: Sources = [told(first), ...others.map(told)];
  const member: Member = { ...rendered.member, sources };
  return { ...await renderMember(preview, member), member };
}

async function changesIn(sides: Sides<Rendered>, comparison: Comparison): Promise<Change[]> {
  const scope = scopeAmong(present(sides).flatMap(({ resources }) => resources));
  return changedObjects(await stabiliseSides(sides, comparison), scope);
}

/** That an object comes, goes or changes, and each line that changes in one that stays. */
function outlineOf(change: Change): string[] {
  const title = `${change.action} ${identityKey(change.identity)}`;
  return [title, ...change.action === "change" ? changedLines(change).map((line) => `${title}\n${line}`) : []];
}

function changedLines({ lines }: Change): string[] {
  return lines.filter((line) => /^[-+]/.test(line));
}
