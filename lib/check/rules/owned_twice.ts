import { isEverApplied } from "../../argocd/sync_hooks.ts";
import { cached } from "../../base/data.ts";
import { formatPlace } from "../../base/fault.ts";
import type { Rendered } from "../../fleet/member_result.ts";
import { keyInFleet, type Owned, ownedBy, scopeIn } from "../../fleet/objects.ts";
import { formatIdentity, isApplication, isApplicationSet } from "../../manifest/identity.ts";
import { type KubeObject, metadataText, placeOf } from "../../manifest/resource.ts";
import type { Flaw, Rule } from "../rule.ts";

/** Two Applications hold one object on one cluster. */
export const ownedTwice: Rule<"fleet"> = {
  name: "owned-twice",
  severity: "error",
  scope: "fleet",
  find({ rendered }) {
    const scope = scopeIn(rendered);
    const hasNamesake = namesakeTest(rendered);
    const firstOf = new Map<string, Owned>();
    const flaws: Flaw[] = [];
    for (const one of rendered) {
      const resources = one.resources.filter(({ object }) => hasNamesake(object) && canClash(object));
      for (const owned of ownedBy({ member: one.member, resources }, scope)) {
        const key = keyInFleet(owned);
        const first = firstOf.get(key);
        if (first) flaws.push(flawOf(owned, first));
        else firstOf.set(key, owned);
      }
    }
    return flaws;
  },
};

/** Makes a test of whether another object has the same kind and name. In a large fleet that spares most of the keys. */
function namesakeTest(rendered: readonly Rendered[]): (object: KubeObject) => boolean {
  const countsByKind = new Map<string, Map<string | undefined, number>>();
  for (const { resources } of rendered) {
    for (const { object } of resources) {
      const counts = cached(countsByKind, object.kind, () => new Map());
      const name = metadataText(object, "name");
      counts.set(name, (counts.get(name) ?? 0) + 1);
    }
  }
  return (object) => countsByKind.get(object.kind)?.get(metadataText(object, "name")) !== 1;
}

function canClash(object: KubeObject): boolean {
  // The walk has dealt with an Application that manages itself or stands twice.
  if (isApplication(object) || isApplicationSet(object)) return false;
  return metadataText(object, "name") !== undefined && isEverApplied(object);
}

function flawOf(owned: Owned, first: Owned): Flaw {
  const owners = `${owned.owner.name} and ${first.owner.name} (${formatPlace(placeOf(first))})`;
  return {
    ...placeOf(owned),
    message: `${formatIdentity(owned.identity)} belongs to both ${owners}`,
    hint: "They would undo each other's syncs, and pruning one takes it from both. Keep it in one.",
    object: owned.identity,
  };
}
