// What becomes of an Application that a change removes, and of the live objects that it takes away from one.

import { isSameCluster } from "../argocd/clusters.ts";
import { alwaysReplaces, applicationOptions, applyMethodOf, isReplacedByEverySync } from "../argocd/sync_options.ts";
import {
  refusesToEmpty,
  type Removal,
  removalByCascade,
  removalByPrune,
  removalFromSet,
} from "../argocd/sync_removal.ts";
import { cached, valueAt } from "../base/data.ts";
import type { ApplicationSet, Child, Member } from "../fleet/member.ts";
import { syncedBy } from "../fleet/synced_by.ts";
import { cascades } from "../manifest/identity.ts";
import type { KubeObject, Resource } from "../manifest/resource.ts";
import { isSameValue } from "../report/compare.ts";
import type { Comparison } from "./compare.ts";
import { isRedefined } from "./pairs.ts";

/** A member of the base, as the owner of live objects. */
export interface Owner {
  base: Member;
  head: Member | undefined;
  /** What its parent does with the member itself. Undefined if it stays with that parent. */
  removal: Removal | undefined;
}

const DELETED: Removal = { effect: "delete", needsConfirmation: false };

const knownOwners = new WeakMap<Comparison, Map<Member, Owner>>();

/**
 * A member that moves to another parent has a removal as well as a head, since its old parent may prune it before the
 * new one has taken it over.
 */
export function ownerOf(base: Member, comparison: Comparison): Owner {
  return cached(knownOwners, comparison, () => ownersIn(comparison)).get(base) as Owner;
}

function ownersIn(comparison: Comparison): Map<Member, Owner> {
  const headOf = new Map(comparison.pairs.map((pair) => [pair.base, pair.head]));
  const affected = new Set(comparison.affected.map((pair) => pair.base));
  const owners = new Map<Member, Owner>();
  // Each parent comes before its children.
  for (const base of comparison.base.fleet.members) {
    const head = headOf.get(base);
    const owner: Owner = { base, head, removal: undefined };
    owners.set(base, owner);
    if (base.kind === "root" || head?.kind === "root") continue;
    const parent = owners.get(base.parent) as Owner;
    if (head && head.parent === parent.head && parent.removal?.effect !== "delete") {
      if (affected.has(parent.base) && isReplaced(base, head)) owner.removal = DELETED;
      continue;
    }
    const remaining = parent.head && comparison.head.fleet.results.get(parent.head.key)?.resources;
    owner.removal = removalFrom(parent, base.resource.object, remaining);
  }
  return owners;
}

/** Whether the parent's sync deletes a member and creates it anew. Its finalizer acts on that as on any deletion. */
function isReplaced(base: Child, head: Child): boolean {
  if (head.parent.kind === "set") return false;
  const application = syncedBy(head.parent);
  const { object } = head.resource;
  if (isReplacedByEverySync(application, object)) return true;
  const method = applyMethodOf(applicationOptions(application), object, base.resource.object);
  return alwaysReplaces(method) && isRedefined({ base, head });
}

/**
 * What becomes of a live object that leaves its owner, or goes with it. `remaining` is what the owner renders at the
 * head, if that is known.
 */
export function removalFrom(
  { base, head, removal }: Owner,
  live: KubeObject,
  remaining: readonly Resource[] | undefined,
): Removal {
  if (removal?.effect === "delete" && base.kind !== "root") {
    const { object } = base.resource;
    const cascade = base.kind === "set"
      ? removalFromSet(object, base.installation, true)
      : removalByCascade(live, object);
    // Whoever confirms the deletion of an Application is asked about all that goes with it.
    return cascade.effect === "delete" && removal.needsConfirmation ? removal : cascade;
  }
  if (!head) return { effect: "keep", reason: `${base.name} is not deleted` };
  if (head.kind === "set") return removalFromSet(head.resource.object, head.installation, false);
  if (!isSameCluster(base.cluster, head.cluster)) return { effect: "keep", reason: "it is left on the old cluster" };
  const application = syncedBy(head);
  if (application && remaining && refusesToEmpty(application, remaining)) {
    return { effect: "keep", reason: "automated sync does not empty an Application" };
  }
  const underBase = removalByPrune(live, syncedBy(base));
  const isUnasked = underBase.effect === "delete" && !underBase.needsConfirmation;
  return isUnasked && maySyncWithOldPolicy(base, head) ? underBase : removalByPrune(live, application);
}

/**
 * An Application can see a commit before its parent has given it the policy of that commit. That matters unless its
 * objects change only because its own sources or destination do.
 */
function maySyncWithOldPolicy(base: Member, head: Member): boolean {
  const inputsOf = (member: Member): unknown[] =>
    ["source", "sources", "destination"].map((field) => valueAt(syncedBy(member), ["spec", field]));
  return isSameValue(inputsOf(base), inputsOf(head));
}

/** `successor` is the same thing under a new name. */
export function removalNotes(member: Child, successor: Member | undefined, comparison: Comparison): string[] {
  const renamed = successor ? [`It becomes ${successor.name}; to Argo CD that is a removal and an addition.`] : [];
  const { removal } = ownerOf(member, comparison);
  if (removal?.effect === "keep") {
    return [...renamed, `It stays in Argo CD with its workloads: ${removal.reason}.`];
  }
  return [...renamed, member.kind === "set" ? noteOnSet(member) : noteOnWorkloads(member, successor)];
}

function noteOnSet({ resource, installation, expansion }: ApplicationSet): string {
  const removal = removalFromSet(resource.object, installation, true);
  if (removal.effect === "keep") return `Its Applications stay: ${removal.reason}.`;
  if (expansion.applications.length === 0) return "Any Applications that it has are deleted with it.";
  const deletesWorkloads = expansion.applications.some(({ object }) => cascades(object));
  return `Its Applications are deleted with it, and their workloads ${deletesWorkloads ? "are DELETED too" : "stay"}.`;
}

function noteOnWorkloads({ resource, parent }: Child, successor: Member | undefined): string {
  const preserves = parent.kind === "set" &&
    valueAt(parent.resource.object, ["spec", "syncPolicy", "preserveResourcesOnDeletion"]) === true;
  if (cascades(resource.object)) {
    const reason = parent.kind === "set" && !preserves
      ? `${parent.name} does not have preserveResourcesOnDeletion`
      : "it has Argo CD's resources finalizer";
    return `Its workloads are DELETED with it: ${reason}.`;
  }
  const fate = successor ? `for ${successor.name} to take over where it has the same objects` : "managed by nobody";
  const reason = preserves ? `${parent.name} has preserveResourcesOnDeletion` : "it has no resources finalizer";
  return `Its workloads stay in the cluster, ${fate}: ${reason}.`;
}
