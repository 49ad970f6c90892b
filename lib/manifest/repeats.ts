// Of several copies of one object, Argo CD applies the last, and only warns.

import { failIfAny, type Fault, formatPlace } from "../base/fault.ts";
import { emitJson } from "./emit.ts";
import {
  formatIdentity,
  identify,
  type Identity,
  identityKey,
  isApplication,
  isApplicationSet,
  scopeAmong,
} from "./identity.ts";
import { metadataText, placeOf, type Resource } from "./resource.ts";

/** A resource that is the same object as one before it. */
export interface Repeat {
  identity: Identity;
  earlier: Resource;
  later: Resource;
  isAlike: boolean;
}

/**
 * The last copy of each object, and the repeats on the way. `namespace` is where the objects go that name none. It fails
 * for an object without a name, and with the faults that `refuse` finds in a repeat.
 */
export function lastCopies(
  resources: Resource[],
  namespace: string | undefined,
  refuse: (repeat: Repeat) => Fault | undefined = () => undefined,
): { resources: Resource[]; repeats: Repeat[] } {
  const scope = scopeAmong(resources);
  const latest = new Map<string, Resource>();
  const repeats: Repeat[] = [];
  const faults: Fault[] = [];
  for (const later of resources) {
    const identity = identify(later.object, scope, namespace);
    if (!identity) {
      faults.push(...nameFaults(later));
      continue;
    }
    const key = identityKey(identity);
    const earlier = latest.get(key);
    const repeat = earlier &&
      { identity, earlier, later, isAlike: emitJson(earlier.object) === emitJson(later.object) };
    const fault = repeat && refuse(repeat);
    if (fault) faults.push(fault);
    else latest.set(key, later);
    if (repeat) repeats.push(repeat);
  }
  failIfAny(faults);
  const replaced = new Set(repeats.map(({ earlier }) => earlier));
  return { resources: replaced.size === 0 ? resources : resources.filter((it) => !replaced.has(it)), repeats };
}

/** A warning for each repeat that differs from the copy that it replaces. */
export function repeatWarnings(repeats: readonly Repeat[]): (Fault & { rule: "defined-twice" | "name-reused" })[] {
  return repeats.filter(({ isAlike }) => !isAlike).map(({ identity, earlier, later }) => {
    const [last, first] = [later, earlier].map((it) => it.origin ?? formatPlace(placeOf(it)));
    const message = `${formatIdentity(identity)} is defined twice, with differences; the one from ${last} replaces ` +
      `the one from ${first}`;
    if (!isApplication(later.object) && !isApplicationSet(later.object)) {
      return { ...placeOf(later), rule: "defined-twice", message };
    }
    const hint = "Argo CD would prune all that the first one deploys. Give each a name of its own.";
    return { ...placeOf(later), rule: "name-reused", message, hint };
  });
}

/** What is wrong with an object that has no identity, unless it has a `generateName`. */
function nameFaults(resource: Resource): Fault[] {
  const { object } = resource;
  if (metadataText(object, "generateName") !== undefined) return [];
  const name = (object.metadata as { name?: unknown } | undefined)?.name;
  const place = placeOf(resource, ["metadata", "name"]);
  if (typeof name !== "number" && typeof name !== "boolean") {
    return [{ ...place, message: `the ${object.kind} has no metadata.name` }];
  }
  return [{ ...place, message: `metadata.name must be text, but is read as ${name}`, hint: "Put quotes around it." }];
}
