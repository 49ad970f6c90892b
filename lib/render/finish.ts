import { withValueAt } from "../base/data.ts";
import { failIfAny, type Fault, formatPlace } from "../base/fault.ts";
import { formatIdentity, groupOf, identify, identityKey, type Scope, scopeAmong } from "../manifest/identity.ts";
import { metadataText, placeOf, type Resource, withObject } from "../manifest/resource.ts";

/** The steps that need the whole render in view. */
export function finish(resources: Resource[], defaultNamespace: string | undefined): Resource[] {
  const scope = scopeAmong(resources);
  const placed = resources.map((resource) => withNamespace(resource, scope));
  failIfAny(identityFaults(placed, scope, defaultNamespace));
  return placed;
}

function withNamespace(resource: Resource, scope: Scope): Resource {
  const { object, defaultNamespace } = resource;
  if (defaultNamespace === undefined || metadataText(object, "namespace") !== undefined) return resource;
  if (scope(groupOf(object.apiVersion), object.kind) === "cluster") return resource;
  return withObject(resource, withValueAt(object, ["metadata", "namespace"], defaultNamespace));
}

/** Of two copies of an object Argo CD keeps the last and only warns. */
function identityFaults(resources: Resource[], scope: Scope, defaultNamespace: string | undefined): Fault[] {
  const seen = new Map<string, Resource>();
  const faults: Fault[] = [];
  for (const resource of resources) {
    const identity = identify(resource.object, scope, defaultNamespace);
    const first = identity && seen.get(identityKey(identity));
    if (first) {
      const message = `${formatIdentity(identity)} is defined twice; the first is at ${formatPlace(placeOf(first))}`;
      faults.push({
        ...placeOf(resource),
        message,
        hint: resource.clashHint ?? first.clashHint ?? "Remove or rename one.",
      });
    } else if (identity) seen.set(identityKey(identity), resource);
    else faults.push(...nameFaults(resource));
  }
  return faults;
}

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
