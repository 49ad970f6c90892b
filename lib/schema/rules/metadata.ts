import { LABEL_KEY } from "../../manifest/names.ts";
import { QUALIFIED_NAME } from "./common.ts";
import type { Field } from "./field.ts";
import { each, type Rules, text, unlessEmpty } from "./rule.ts";

/** For objects of every kind, custom ones included. */
export const METADATA: Rules = {
  metadata: {
    finalizers: each(QUALIFIED_NAME),
    ownerReferences: oneController,
  },
};

/** Most of Kubernetes' older kinds ask for more. */
export const FINALIZERS_WITH_DOMAIN: Rules = {
  metadata: {
    finalizers: each(unlessEmpty(text({
      ...LABEL_KEY,
      what: "finalizer",
      pattern: /\/|^(?:kubernetes|orphan|foregroundDeletion)$/,
      hint: "Start it with a domain, as in example.com/cleanup.",
    }))),
  },
};

function oneController(owners: Field): void {
  const [first, second] = owners.items.filter((owner) => owner.at("controller").value === true);
  second?.conflictWith(first, "is a second controller");
}
