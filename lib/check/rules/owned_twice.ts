import { isEverApplied } from "../../argocd/sync_hooks.ts";
import { formatPlace } from "../../base/fault.ts";
import { keyInFleet, type Owned, ownedBy, scopeIn } from "../../fleet/objects.ts";
import { formatIdentity, isApplication, isApplicationSet } from "../../manifest/identity.ts";
import { metadataText, placeOf } from "../../manifest/resource.ts";
import type { Flaw, Rule } from "../rule.ts";

/** Two Applications hold one object on one cluster. */
export const ownedTwice: Rule<"fleet"> = {
  name: "owned-twice",
  severity: "error",
  scope: "fleet",
  find({ rendered }) {
    const scope = scopeIn(rendered);
    const firstOf = new Map<string, Owned>();
    const flaws: Flaw[] = [];
    for (const one of rendered) {
      for (const owned of ownedBy(one, scope).filter(canClash)) {
        const key = keyInFleet(owned);
        const first = firstOf.get(key);
        if (first) flaws.push(flawOf(owned, first));
        else firstOf.set(key, owned);
      }
    }
    return flaws;
  },
};

function canClash({ object }: Owned): boolean {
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
