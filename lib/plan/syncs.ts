// Works out what the sync of each affected Application does with each object. The base stands for what is live.

import { isSameCluster } from "../argocd/clusters.ts";
import { policyOfSet } from "../argocd/set_policy.ts";
import { outlastsSync } from "../argocd/sync_hooks.ts";
import { isComparable } from "../change/changed_objects.ts";
import type { Comparison } from "../change/compare.ts";
import type { ApplicationDiff, FleetDiff } from "../change/diff.ts";
import { ownerOf } from "../change/removal.ts";
import { mapSides } from "../change/sides.ts";
import { ancestorsOf, type Member } from "../fleet/member.ts";
import { keyInFleet, type Owned, ownedBy } from "../fleet/objects.ts";
import { identityKey } from "../manifest/identity.ts";
import { metadataText } from "../manifest/resource.ts";
import { unchanged } from "../report/compare.ts";
import type { Change } from "../report/report.ts";
import { isOutOfSync, outcomeOfApply, outcomeOfUnchanged, replacement, type ServerOf } from "./applies.ts";
import type { Outcome } from "./outcome.ts";
import { outcomesOfRemoval, withContentsDeleted } from "./removals.ts";

/** One affected Application, with its objects on both sides. */
export interface Sync {
  diff: ApplicationDiff;
  base: Owned[];
  head: Owned[];
  /** False if a side is not known. There are no outcomes then. */
  isPredicted: boolean;
  outcomes: Outcome[];
}

export async function predictSyncs(
  { applications, scope }: FleetDiff,
  comparison: Comparison,
  serverOf: ServerOf,
): Promise<Sync[]> {
  const hasBrokenBase = brokenAtBase(applications);
  const syncs = applications.map((diff): Sync => {
    const { base = [], head = [] } = mapSides(diff.sides, (rendered) => ownedBy(rendered, scope));
    return { diff, base, head, isPredicted: isComparable(diff.sides) && !hasBrokenBase(diff), outcomes: [] };
  });

  // Removals come first, since one Application may take over what another leaves in the cluster.
  const removals = withContentsDeleted(syncs.flatMap((sync) => sync.isPredicted ? removalsOf(sync, comparison) : []));
  const removalsByOwner = Map.groupBy(removals, ({ target }): Member | undefined => target.owner);
  const orphans = new Map(
    removals.filter((it) => it.effect === "keep").map(({ target }) => [keyInFleet(target), target]),
  );

  return await Promise.all(syncs.map(async (sync) => {
    if (!sync.isPredicted) return sync;
    const own = removalsByOwner.get(sync.diff.pair.base) ?? [];
    return { ...sync, outcomes: await outcomesOf(sync, own, orphans, serverOf) };
  }));
}

/** Makes a test for the Applications of which nobody knows what is live, since they or a parent failed at the base. */
function brokenAtBase(applications: readonly ApplicationDiff[]): (diff: ApplicationDiff) => boolean {
  const parents = new Set(applications.filter(({ sides }) => sides.base?.faults.length).map(({ pair }) => pair.head));
  return ({ sides }) =>
    sides.base ? sides.base.faults.length > 0 : ancestorsOf(sides.head.member).some((it) => parents.has(it));
}

function removalsOf({ diff: { pair }, base, head }: Sync, comparison: Comparison): Outcome[] {
  return pair.base ? outcomesOfRemoval(ownerOf(pair.base, comparison), base, head) : [];
}

async function outcomesOf(
  { diff: { pair, changes }, base, head }: Sync,
  removals: Outcome[],
  orphans: ReadonlyMap<string, Owned>,
  serverOf: ServerOf,
): Promise<Outcome[]> {
  const staysInPlace = pair.base && pair.head && isSameCluster(pair.base.cluster, pair.head.cluster);
  const ownLive = new Map((staysInPlace ? base : []).filter(canBeUpdated).map((it) => [keyOf(it), it]));
  const liveOf = (target: Owned): Owned | undefined => ownLive.get(keyOf(target)) ?? orphans.get(keyInFleet(target));
  const changed = new Set(changes.map(keyOf));
  const removalOf = new Map((staysInPlace ? removals : []).map((it) => [keyOf(it.target), it]));
  const isSynced = removals.some(({ effect }) => effect === "delete") ||
    head.some((target) => changed.has(keyOf(target)) && isOutOfSync(target, liveOf(target)));

  const set = pair.head?.kind === "set" ? pair.head : undefined;
  const onlyCreates = set !== undefined && !policyOfSet(set.resource.object, set.installation).updates;

  const applies: Outcome[] = [];
  for (const target of onlyCreates ? head.filter((it) => !liveOf(it)) : head) {
    const removal = removalOf.get(keyOf(target));
    if (removal) applies.push(withComeback(removal, target));
    else if (changed.has(keyOf(target))) applies.push(await outcomeOfApply(target, liveOf(target), isSynced, serverOf));
    else if (isSynced && staysInPlace) applies.push(outcomeOfUnchanged(target));
  }
  const applied = new Set(applies.map(({ target }) => keyOf(target)));
  return [...applies, ...removals.filter(({ target }) => !applied.has(keyOf(target)))];
}

/** An object that is deleted with its Application, which the head still has, is created again. */
function withComeback(removal: Outcome, target: Owned): Outcome {
  if (removal.effect !== "delete" || !outlastsSync(target.object)) return removal;
  return { ...removal, ...replacement(target, removal.target, "its Application is deleted and created anew") };
}

/** Each object that has only a `generateName` is a new one. */
function canBeUpdated({ object }: Owned): boolean {
  return outlastsSync(object) && metadataText(object, "name") !== undefined;
}

function keyOf({ identity }: Owned | Change): string {
  return identityKey(identity);
}

/** An Application's diff with the effect of each change, and with the objects that are replaced although they do not change. */
export function withEffects({ diff, outcomes }: Sync): ApplicationDiff {
  const outcomeOf = new Map(outcomes.map((outcome) => [keyOf(outcome.target), outcome]));
  const changed = new Set(diff.changes.map(keyOf));
  const alsoReplaced = outcomes.filter(({ target, effect }) => effect === "replace" && !changed.has(keyOf(target)));
  const changes = [...diff.changes, ...alsoReplaced.map(({ target }) => unchanged(target))].map((change) => {
    const outcome = outcomeOf.get(keyOf(change));
    if (!outcome) return change;
    return { ...change, effect: outcome.effect, restarts: outcome.restarts || undefined, note: outcome.note };
  });
  return { ...diff, changes };
}
