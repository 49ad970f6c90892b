import { isEverApplied } from "../../argocd/sync_hooks.ts";
import { cached } from "../../base/data.ts";
import { formatPlace } from "../../base/fault.ts";
import type { Rendered } from "../../fleet/member_result.ts";
import { keyInFleet, type Owned, ownedBy } from "../../fleet/objects.ts";
import { formatIdentity, isApplication, isApplicationSet } from "../../manifest/identity.ts";
import { type KubeObject, metadataText, placeOf, type Resource } from "../../manifest/resource.ts";
import { assumedScopeIn } from "../known_scope.ts";
import type { Flaw, Rule } from "../rule.ts";

/** Two Applications hold one object on one cluster. */
export const ownedTwice: Rule<"fleet"> = {
  name: "owned-twice",
  severity: "error",
  scope: "fleet",
  find(subject) {
    const namesakes = namesakesIn(subject.rendered);
    const firstOf = new Map<string, Owned>();
    const flaws: Flaw[] = [];
    for (const { member, resources: all } of subject.rendered) {
      const resources = all.filter((resource) => namesakes.has(resource) && canClash(resource.object));
      if (resources.length === 0) continue;
      for (const owned of ownedBy({ member, resources }, assumedScopeIn(subject))) {
        const key = keyInFleet(owned);
        const first = firstOf.get(key);
        if (first) flaws.push(flawOf(owned, first));
        else firstOf.set(key, owned);
      }
    }
    return flaws;
  },
};

/** The resources that have the kind and the name of another. In a large fleet that spares most of the keys. */
function namesakesIn(rendered: readonly Rendered[]): Set<Resource> {
  const byKind = new Map<string, Map<string | undefined, Resource>>();
  const namesakes = new Set<Resource>();
  for (const { resources } of rendered) {
    for (const resource of resources) {
      const byName = cached(byKind, resource.object.kind, () => new Map());
      const name = metadataText(resource.object, "name");
      const first = byName.get(name);
      if (first) namesakes.add(first).add(resource);
      else byName.set(name, resource);
    }
  }
  return namesakes;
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
