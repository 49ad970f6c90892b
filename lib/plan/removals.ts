// What a sync does with the objects that the base has and the head has not.

import { isSameCluster } from "../argocd/clusters.ts";
import { exclusionTest } from "../argocd/deployed_objects.ts";
import { hookOf, outlastsSync } from "../argocd/sync_hooks.ts";
import { isTracked, type Removal } from "../argocd/sync_removal.ts";
import { type Owner, removalFrom } from "../change/removal.ts";
import { handlingOf } from "../fleet/member_result.ts";
import type { Owned } from "../fleet/objects.ts";
import { definedKind, identityKey, isKind } from "../manifest/identity.ts";
import type { KubeObject } from "../manifest/resource.ts";
import type { Outcome } from "./outcome.ts";

/** An outcome for each live object that leaves an Application or is deleted with it. */
export function outcomesOfRemoval(owner: Owner, base: readonly Owned[], head: readonly Owned[]): Outcome[] {
  const handling = handlingOf(owner.head ?? owner.base);
  // Argo CD loses sight of a kind that is newly excluded.
  const isExcluded = handling ? exclusionTest(handling) : () => false;
  const staysInPlace = owner.head !== undefined && isSameCluster(owner.base.cluster, owner.head.cluster);
  const holding = staysInPlace ? head.filter(({ object }) => holdsItsName(object)) : [];
  const held = new Set(holding.map(({ identity }) => identityKey(identity)));
  const isDeleted = owner.removal?.effect === "delete";

  return base.filter(({ object }) => outlastsSync(object) && !isExcluded(object)).flatMap((live) => {
    const isHeld = held.has(identityKey(live.identity));
    if (isHeld && !isDeleted) return [];
    const removal: Removal = isTracked(live.object, handling)
      ? removalFrom(owner, live.object, head)
      : { effect: "keep", reason: "Argo CD does not delete a CRD" };
    return isHeld && removal.effect === "keep" ? [] : [{ ...outcomeOf(live, removal), isCascade: isDeleted }];
  });
}

/** Whether an object of the head keeps Argo CD from pruning the live object of its name. A Helm test does not. */
function holdsItsName(object: KubeObject): boolean {
  const hook = hookOf(object);
  return hook === undefined || hook.runs === "on sync" || hook.events.includes("Skip");
}

function outcomeOf(live: Owned, removal: Removal): Outcome {
  if (removal.effect === "keep") return { target: live, live, effect: "keep", note: removal.reason };
  const { needsConfirmation } = removal;
  const note = needsConfirmation ? "once somebody confirms it in Argo CD" : undefined;
  return { target: live, live, effect: "delete", needsConfirmation, note };
}

/** Kubernetes deletes all that is in a deleted Namespace, and all objects of a deleted CRD, whatever Argo CD would keep. */
export function withContentsDeleted(removals: readonly Outcome[]): Outcome[] {
  const containers = new Map<string, Outcome>();
  for (const outcome of removals.filter(({ effect }) => effect === "delete")) {
    const { object, identity, owner } = outcome.target;
    const contents = isKind(object, "", "Namespace") ? identity.name : definedKind(object);
    if (contents !== undefined) containers.set(`${owner.cluster.id} ${contents}`, outcome);
  }
  return removals.map((outcome) => {
    const { identity: { namespace, group, kind }, owner: { cluster } } = outcome.target;
    const container = containers.get(`${cluster.id} ${namespace}`) ?? containers.get(`${cluster.id} ${group}/${kind}`);
    if (!container || outcome.effect === "delete") return outcome;
    const { needsConfirmation, target } = container;
    return { ...outcome, effect: "delete", needsConfirmation, note: `with its ${target.identity.kind}` };
  });
}
