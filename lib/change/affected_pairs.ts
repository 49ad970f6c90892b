// Decides, without rendering anything more, which Applications a change may affect. It may keep too many, never too few.

import { isSameCluster } from "../argocd/clusters.ts";
import { objectSettingsOf } from "../argocd/deployed_objects.ts";
import { askedApis } from "../fleet/custom_apis.ts";
import type { Fleet } from "../fleet/fleet.ts";
import { ancestorsOf, type Member, sourcesIn } from "../fleet/member.ts";
import { isOpaque, localReads, type MemberResult, whyNotPreviewed } from "../fleet/member_result.ts";
import type { Selection } from "../fleet/selection.ts";
import { isLeftOut, type Uncovered } from "../fleet/uncovered.ts";
import { isSameValue } from "../report/compare.ts";
import { touchedBy } from "../repository/tree.ts";
import { changedAmong } from "./changed_paths.ts";
import { isRedefined, type Pair, setHidesChildren } from "./pairs.ts";
import { changedSecretKeys, onlyUnreadSecretsChanged } from "./secrets.ts";
import { latest, mapSides, present, type SideName } from "./sides.ts";

/** `paths` are the changed paths that it reads, at the base or at the head. */
export type AffectedPair = Pair & { readonly paths: string[] };

export type Fleets = Readonly<Record<SideName, Fleet>>;

interface Circumstances {
  fleets: Fleets;
  changed: readonly string[];
  uncovered: Uncovered;
  selection: Selection;
}

export function affectedPairs(pairs: readonly Pair[], circumstances: Circumstances): AffectedPair[] {
  const { fleets, changed, uncovered, selection } = circumstances;
  const hiding = membersHidingChildren(pairs, fleets);
  // Below a parent that is not rendered on one side, the other side's children would only seem to come or go.
  const onlySeemsToComeOrGo = (pair: Pair): boolean =>
    !(pair.base && pair.head) && ancestorsOf(latest(pair)).some((it) => hiding.has(it));
  const leftOut = new Set(pairs.filter(({ head }) => head && uncovered.members.has(head)).flatMap(present));
  const changedAmongReads = changedAmong(changed);
  return pairs
    .filter((pair) => !isCarriedOver(pair, fleets) && selection.has(latest(pair)))
    .filter((pair) => !isLeftOut({ ...uncovered, members: leftOut }, latest(pair)) && !onlySeemsToComeOrGo(pair))
    .map((pair): AffectedPair => ({ ...pair, paths: changedAmongReads(readsOfPair(pair, fleets)) }))
    .filter((pair) => mayDiffer(pair, fleets));
}

/** What a member reads of the previewed repository on either side. */
export function readsOfPair(pair: Pair, fleets: Fleets): string[] {
  return present(mapSides(pair, (member, side) => localReads(member, resultIn(fleets[side], member)))).flat();
}

/** Why a pair is not previewed, as far as the walks have shown. The head's reason comes first. */
export function whyPairIsNotPreviewed(pair: Pair, fleets: Fleets): string | undefined {
  const { base, head } = mapSides(pair, (member, side) => whyNotPreviewed(member, resultIn(fleets[side], member)));
  return head ?? base;
}

function resultIn({ results }: Fleet, { key }: Member): MemberResult | undefined {
  return results.get(key);
}

/** Both sides of each pair whose children are not known on one side. */
function membersHidingChildren(pairs: readonly Pair[], fleets: Fleets): Set<Member> {
  const isUnexplored = (member: Member, side: SideName): boolean =>
    fleets[side].unexplored.some(({ key }) => key === member.key);
  const hidesChildren = (pair: Pair): boolean => {
    if (present(mapSides(pair, isUnexplored)).includes(true)) return true;
    return latest(pair).kind === "set" ? setHidesChildren(pair) : whyPairIsNotPreviewed(pair, fleets) !== undefined;
  };
  const parents = new Set(pairs.flatMap(present).map((member) => member.kind === "root" ? member : member.parent));
  return new Set(
    pairs.filter((pair) => present(pair).some((it) => parents.has(it)) && hidesChildren(pair)).flatMap(present),
  );
}

/** Whether the base's walk took over a member's definition and inputs, as it does if no change touches them. */
function isCarriedOver({ base, head }: Pair, fleets: Fleets): boolean {
  if (base?.kind !== "application" || head?.kind !== "application") return false;
  if (resultIn(fleets.base, base) || resultIn(fleets.head, head) || isOpaque(head)) return false;
  return base.resource.object === head.resource.object && base.cluster.id === head.cluster.id &&
    isHandledAlike(base, head) &&
    base.sources.every(({ job, inputs }, index) =>
      inputs === head.sources[index].inputs && job.variables === head.sources[index].job.variables
    );
}

function mayDiffer(pair: AffectedPair, fleets: Fleets): boolean {
  const { base, head, paths } = pair;
  if (!base || !head || isRedefined(pair) || !isSameCluster(base.cluster, head.cluster)) return true;
  if (head.kind === "set" ? touchesUnknownOfSet(pair) : !isHandledAlike(base, head)) return true;

  // Where both were rendered on the way, the output says more than the inputs: a generator reads every release.
  const baseResult = resultIn(fleets.base, base);
  const headResult = resultIn(fleets.head, head);
  if (baseResult && headResult && isConclusive(head, baseResult, headResult)) {
    return !haveEqualObjects(baseResult, headResult) || changedSecretKeys(pair).length > 0;
  }
  if (!isSameValue(jobsOf(base), jobsOf(head))) return true;
  return paths.length > 0 && !onlyUnreadSecretsChanged(pair, paths);
}

/** Whether Argo CD excludes and tracks objects in the same way on both sides. */
function isHandledAlike({ installation: base }: Member, { installation: head }: Member): boolean {
  return !base || !head || isSameValue(objectSettingsOf(base), objectSettingsOf(head));
}

/** What a member's jobs say apart from its definition, such as the variables that a root hands on. */
function jobsOf(member: Member): unknown[] {
  return sourcesIn(member).map(({ job }) => ({ ...job, instance: undefined }));
}

/** Two results say nothing of a change if both are failures, or if either may lack a source or an object. */
function isConclusive(member: Member, base: MemberResult, head: MemberResult): boolean {
  if (base.faults.length > 0 && head.faults.length > 0) return false;
  if (askedApis(base).length + askedApis(head).length > 0) return false;
  return member.kind === "set" || !(base.notPreviewed || head.notPreviewed);
}

function haveEqualObjects(base: MemberResult, head: MemberResult): boolean {
  return base.faults.length === head.faults.length && base.resources.length === head.resources.length &&
    base.resources.every(({ object }, index) => isSameValue(object, head.resources[index].object));
}

/** Whether a change touches the part of an ApplicationSet that is not previewed. */
export function touchesUnknownOfSet(pair: AffectedPair): boolean {
  const sets = present(pair).filter((member) => member.kind === "set");
  // A set that finds no cluster on one side only has just gained its first cluster, or lost its last.
  if (!sets.every((set) => whyNotPreviewed(set, undefined))) return setHidesChildren(pair);
  const reads = sets.flatMap(({ expansion }) => [...expansion.parameterFiles, ...expansion.readsOfUnknown]);
  return isRedefined(pair) || setHidesChildren(pair) || touchedBy(pair.paths)(reads) !== undefined;
}
