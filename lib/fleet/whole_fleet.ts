import { failIfAny } from "../base/fault.ts";
import { emitJson } from "../manifest/emit.ts";
import { type ApisByMember, askedApis, withAnswers } from "./custom_apis.ts";
import { faultsOfFleet, type Fleet } from "./fleet.ts";
import { type Member, sourcesIn } from "./member.ts";
import { handlingOf, type Rendered } from "./member_result.ts";
import type { Preview } from "./preview.ts";
import { concernsWalk, OUTCOME_ONLY, summariseMembers, type Summariser } from "./render.ts";
import { jobKey } from "./results.ts";
import type { RootConfig } from "./root_config.ts";
import type { Selection } from "./selection.ts";
import { NOTHING_REVEALED, walkFleet } from "./walk.ts";

/** A rendered member, with what a command kept of its summary. */
export interface Summarised<Kept> extends Rendered {
  kept: Kept;
}

export interface WholeFleet<Kept> {
  fleet: Fleet;
  /** The selected members, in the fleet's order. */
  rendered: Summarised<Kept>[];
}

/**
 * Walks a fleet and renders every selected member. That also shows the Applications that no input gave away, such as
 * those in a downloaded chart, and these are followed too. And it shows the CRDs, so a chart that asks about one is
 * rendered again. `keep` is given each summary as soon as it is made.
 */
export async function renderWholeFleet<Facts, Summary, Kept>(
  preview: Preview,
  config: RootConfig,
  summariser: Summariser<Facts, Summary>,
  keep: (summary: Summary, rendered: Rendered) => Kept,
): Promise<WholeFleet<Kept>> {
  let revealed = NOTHING_REVEALED;
  const done = new Map<string, Summarised<Kept>>();
  for (;;) {
    const fleet = await walkFleet(preview, config, revealed);
    const selected = fleet.members.filter((it) => preview.selection.has(it));
    const pending = selected.filter((it) => !isRenderedAlike(it, done.get(it.key)?.member));
    await summariseMembers(preview, pending, summariser, (rendered, summary) => {
      done.set(rendered.member.key, { ...rendered, kept: keep(summary, rendered) });
    });

    const rendered = selected.flatMap((member) => {
      const summarised = done.get(member.key);
      if (!summarised) return [];
      return [summarised.member === member ? summarised : { ...summarised, member }];
    });
    const unforeseen = rendered.filter((it) => !fleet.results.has(it.member.key) && concernsWalk(it));
    const customApis = await withFleetCrds(revealed.customApis, preview, fleet, rendered);
    if (unforeseen.length === 0 && customApis === revealed.customApis) return { fleet, rendered };
    revealed = { holders: new Set([...revealed.holders, ...unforeseen.map(({ member }) => member.key)]), customApis };
  }
}

/** A CRD counts even if `--app` leaves out the Application that deploys it. */
async function withFleetCrds(
  told: ApisByMember,
  preview: Preview,
  fleet: Fleet,
  selected: readonly Rendered[],
): Promise<ApisByMember> {
  if (selected.every((it) => askedApis(it).length === 0)) return told;
  const rendered = [...selected];
  const others = fleet.members.filter((it) => !preview.selection.has(it));
  await summariseMembers(preview, others, OUTCOME_ONLY, (it) => rendered.push(it));
  return withAnswers(told, rendered);
}

/** Whether a member has the very sources that it had in an earlier walk. A set may have been given other clusters. */
function isRenderedAlike(member: Member, earlier: Member | undefined): boolean {
  const jobsOf = (it: Member): string => sourcesIn(it).map(({ job }) => jobKey(job)).join();
  return earlier !== undefined && member.kind !== "set" && jobsOf(member) === jobsOf(earlier) &&
    emitJson([handlingOf(member)]) === emitJson([handlingOf(earlier)]);
}

/** Fails with the faults of a fleet and of all its rendered members. */
export function requireNoFaults(fleet: Fleet, rendered: readonly Rendered[], selection: Selection): void {
  failIfAny([...new Set([...faultsOfFleet(fleet, selection), ...rendered.flatMap(({ faults }) => faults)])]);
}
