// Names the Applications that a change touches, without rendering them.

import { failIfAny } from "../base/fault.ts";
import { type Coverage, coverProfiles, type Found } from "../fleet/coverage.ts";
import type { Fleet } from "../fleet/fleet.ts";
import type { Member } from "../fleet/member.ts";
import { localReads, whyNotPreviewed } from "../fleet/member_result.ts";
import type { Preview } from "../fleet/preview.ts";
import type { ProfileRun } from "../fleet/profiles.ts";
import { envFileReads } from "../fleet/root_config.ts";
import { uncoveredIn } from "../fleet/uncovered.ts";
import { walkFleet } from "../fleet/walk.ts";
import { emitJson } from "../manifest/emit.ts";
import { touchedBy } from "../repository/tree.ts";
import { type AffectedPair, whyPairIsNotPreviewed } from "./affected_pairs.ts";
import { changedAmong } from "./changed_paths.ts";
import type { Comparison, RootComparison, RootRuns } from "./compare.ts";
import { isRedefined } from "./pairs.ts";
import { changedSecretKeys } from "./secrets.ts";
import { latest } from "./sides.ts";
import { blockingFaults } from "./standing_faults.ts";

export interface Affected {
  name: string;
  reason: "added" | "removed" | "input" | "application" | "parent";
  /** The changed paths that it reads. */
  paths: string[];
  secretKeys?: string[];
  /** Why `diff` will not be able to show how it changes, if that is known without rendering it. */
  notPreviewed?: string;
}

/** The Applications of one root that differ between the base and the head, in any of its profiles. */
export function affectedSinceBase({ comparisons }: RootComparison): Promise<Coverage<Affected>> {
  return coverProfiles(comparisons, (comparison) => {
    const { affected, newDuplicates, uncovered } = comparison;
    failIfAny(blockingFaults(comparison));
    failIfAny(newDuplicates);
    return { items: affected.map((pair) => describePair(pair, comparison)), uncovered: uncovered.faults };
  }, emitJson);
}

function describePair(pair: AffectedPair, comparison: Comparison): Affected {
  const secretKeys = changedSecretKeys(pair);
  return {
    name: latest(pair).name,
    reason: reasonFor(pair, comparison),
    paths: pair.paths,
    secretKeys: secretKeys.length > 0 ? secretKeys : undefined,
    notPreviewed: whyPairIsNotPreviewed(pair, { base: comparison.base.fleet, head: comparison.head.fleet }),
  };
}

function reasonFor(pair: AffectedPair, { base }: Comparison): Affected["reason"] {
  if (!pair.head) return "removed";
  // A parent that does not render at the base hides its children, which therefore only seem to be new.
  if (!pair.base) return base.fleet.faults.length > 0 ? "parent" : "added";
  return pair.paths.length === 0 && isRedefined(pair) ? "application" : "input";
}

/** The Applications of one root that some changed paths may touch. With no base to compare with, it assumes the worst. */
export function affectedByPaths(
  preview: Preview,
  { runs }: RootRuns,
  changed: readonly string[],
): Promise<Coverage<Affected>> {
  return coverProfiles(runs.map((run) => ({ run })), ({ run }) => touchedInProfile(preview, run, changed), emitJson);
}

async function touchedInProfile(
  preview: Preview,
  run: ProfileRun,
  changed: readonly string[],
): Promise<Found<Affected>> {
  const fleet = await walkFleet(preview, run.config);
  if (run.config.isArgument) failIfAny(fleet.faults);
  const touches = touchedBy(changed);
  const changedAmongReads = changedAmong(changed);
  const isEnvFileTouched = touches(envFileReads(run.config, preview.tree)) !== undefined;
  /** The parents that may define their children otherwise than they did. */
  const redefining = new Set<Member>();
  const items: Affected[] = [];
  for (const member of fleet.members) {
    const mayBeRedefined = member.kind === "root" ? isEnvFileTouched : redefining.has(member.parent);
    if (mayBeRedefined || touches(definingReads(member))) redefining.add(member);
    const result = fleet.results.get(member.key);
    const paths = changedAmongReads([...localReads(member, result), ...settingsFilesOf(member, fleet)]);
    if (!preview.selection.has(member) || (paths.length === 0 && !mayBeRedefined)) continue;
    const reason = paths.length > 0 ? "input" : "parent";
    items.push({ name: member.name, reason, paths, notPreviewed: whyNotPreviewed(member, result) });
  }
  return { items, uncovered: uncoveredIn(run, fleet).faults };
}

/**
 * The paths in which a change may redefine any of a member's children: a generator's own file or a set's parameters,
 * but not the releases and folders that they search.
 */
function definingReads(member: Member): string[] {
  if (member.kind !== "set") return localReads(member, undefined);
  const { parameterFiles, readsOfUnknown, clusterFiles } = member.expansion;
  return [...parameterFiles, ...readsOfUnknown, ...clusterFiles];
}

/** The paths from which come the cluster Secrets or the settings of Argo CD that a member depends on. */
function settingsFilesOf(member: Member, fleet: Fleet): readonly string[] {
  if (member.kind === "set") return member.expansion.clusterFiles;
  return member.sources.some(({ job }) => job.argoCd) ? fleet.settingsFiles : [];
}
