import { isEverApplied } from "../argocd/sync_hooks.ts";
import type { Fault } from "../base/fault.ts";
import { keyInFleet, type Owned, ownedBy, scopeIn } from "../fleet/objects.ts";
import { mayBeMadeBy } from "../fleet/operators.ts";
import { renderMembers } from "../fleet/render.ts";
import { blockedDeletions } from "../manager/guards.ts";
import { formatIdentity, type Identity } from "../manifest/identity.ts";
import { placeOf } from "../manifest/resource.ts";
import { manager } from "../render/controllers.ts";
import type { Comparison } from "./compare.ts";
import type { RenderedPair } from "./rendered_pairs.ts";
import { present, type SideName } from "./sides.ts";

/** A reference to an object that the base's fleet has and the head's lacks. It is placed at the reference. */
export interface BrokenReference extends Fault {
  /** The Application that has the reference. */
  application: string;
  /** The object that is referred to. */
  object: Identity;
}

export async function brokenReferences(
  { head }: Comparison,
  rendered: readonly RenderedPair[],
): Promise<BrokenReference[]> {
  const removed = removedAndProtected(rendered);
  if (removed.length === 0) return [];

  // Only now is it worth rendering the Applications that did not change.
  const clusters = Map.groupBy(removed, ({ owner }) => owner.cluster.id);
  const neighbours = await renderMembers(head.preview, head.fleet.members.filter((it) => clusters.has(it.cluster.id)));
  const scope = scopeIn([...rendered.flatMap(({ sides }) => sides.base ?? []), ...neighbours]);
  return [...clusters].flatMap(([cluster, targets]) => {
    const remaining = neighbours.filter(({ member }) => member.cluster.id === cluster)
      .flatMap((it) => ownedBy(it, scope))
      .filter(({ object }) => isEverApplied(object));
    return blockedDeletions(manager, targets, remaining).map(({ target, referrer, field }) => ({
      ...placeOf(referrer, field.replace(/\[\d+\]/g, "").split(".")),
      message: `${formatIdentity(target.identity)} is removed from ${target.owner.name}, but ` +
        `${formatIdentity(referrer.identity)} of ${referrer.owner.name} still refers to it in ${field}`,
      hint: "Keep it, move it to another Application, or remove the reference too.",
      application: referrer.owner.name,
      object: target.identity,
    }));
  });
}

/**
 * The objects that leave the affected Applications, and whose kind a deletion guard protects. One that the change hands
 * over to an operator, as a Secret to a new ExternalSecret, does not count.
 */
function removedAndProtected(rendered: readonly RenderedPair[]): Owned[] {
  const scope = scopeIn(rendered.flatMap(({ sides }) => present(sides)));
  const objectsAt = (side: SideName, pairs: readonly RenderedPair[]): Owned[] =>
    pairs.flatMap(({ sides }) => sides[side] ?? []).flatMap((it) => ownedBy(it, scope));
  // What an Application that fails or is not previewed would have held is not known, and that is reported anyway.
  const base = objectsAt("base", rendered.filter(({ sides: { head } }) => !head?.faults.length && !head?.notPreviewed));
  const head = objectsAt("head", rendered);
  const atBase = new Set(base.map(keyInFleet));
  const atHead = new Set(head.map(keyInFleet));
  const mayBeMade = mayBeMadeBy(head.filter((owned) => !atBase.has(keyInFleet(owned))));
  const isHandedOver = ({ identity: { group, namespace, name } }: Owned): boolean =>
    group === "" && namespace !== "" && mayBeMade(namespace, name);
  // A root that names no namespace may put an object into any.
  const stays = (owned: Owned): boolean =>
    atHead.has(keyInFleet(owned)) ||
    atHead.has(keyInFleet({ ...owned, identity: { ...owned.identity, namespace: "" } }));
  return base.filter((owned) => isProtected(owned) && !stays(owned) && !isHandedOver(owned));
}

function isProtected({ identity: { group, kind } }: Owned): boolean {
  return manager.guards.some(({ protects }) => protects.group === group && protects.kind === kind);
}
