import { withValueAt } from "../base/data.ts";
import { failIfAny, type Fault, formatPlace } from "../base/fault.ts";
import { emitJson } from "../manifest/emit.ts";
import { formatIdentity, groupOf, identify, identityKey, isCrd, type Scope, scopeAmong } from "../manifest/identity.ts";
import { metadataText, placeOf, type Resource, withObject } from "../manifest/resource.ts";
import type { Context } from "../project/context.ts";

/** The steps that need the whole render in view: namespaces are filled in, and each object is left in once. */
export function placeObjects(
  resources: Resource[],
  defaultNamespace: string | undefined,
  context: Context,
): Resource[] {
  const scope = scopeAmong(resources);
  return withoutRepeats(resources.map((resource) => withNamespace(resource, scope)), scope, defaultNamespace, context);
}

function withNamespace(resource: Resource, scope: Scope): Resource {
  const { object, defaultNamespace } = resource;
  if (defaultNamespace === undefined || metadataText(object, "namespace") !== undefined) return resource;
  if (scope(groupOf(object.apiVersion), object.kind) === "cluster") return resource;
  return withObject(resource, withValueAt(object, ["metadata", "namespace"], defaultNamespace));
}

/**
 * Of two copies of an object Argo CD applies the last, and only warns. nyl does the same where the user cannot remove
 * a copy: within the output of one chart, and for a CRD that two charts bring alike. Any other repeat is a fault.
 */
function withoutRepeats(
  resources: Resource[],
  scope: Scope,
  defaultNamespace: string | undefined,
  { notes: { warnings } }: Context,
): Resource[] {
  const seen = new Map<string, Resource>();
  const replaced = new Set<Resource>();
  const faults: Fault[] = [];
  for (const resource of resources) {
    const identity = identify(resource.object, scope, defaultNamespace);
    if (!identity) {
      faults.push(...nameFaults(resource));
      continue;
    }
    const earlier = seen.get(identityKey(identity));
    if (earlier) {
      const twice = `${formatIdentity(identity)} is defined twice`;
      const alike = emitJson(earlier.object) === emitJson(resource.object);
      const inOneOutput = earlier.document.source === resource.document.source;
      if (!earlier.origin || !resource.origin || !(inOneOutput || (alike && isCrd(resource.object)))) {
        const message = `${twice}; the first is at ${formatPlace(placeOf(earlier))}`;
        faults.push({ ...placeOf(resource), message, hint: hintFor(resource) ?? hintFor(earlier) ?? REMOVE_ONE });
        continue;
      }
      replaced.add(earlier);
      if (!alike) {
        const message = `${twice}, with differences; the one from ${resource.origin} replaces the one from ` +
          earlier.origin;
        warnings.push({ ...placeOf(resource), rule: "defined-twice", message });
      }
    }
    seen.set(identityKey(identity), resource);
  }
  failIfAny(faults);
  return replaced.size === 0 ? resources : resources.filter((resource) => !replaced.has(resource));
}

const REMOVE_ONE = "Remove or rename one.";

function hintFor({ clashHint, origin }: Resource): string | undefined {
  return clashHint ?? (origin && `One comes from ${origin}.`);
}

/** What is wrong with an object that has no identity, unless it has a `generateName`. */
export function nameFaults(resource: Resource): Fault[] {
  const { object } = resource;
  if (metadataText(object, "generateName") !== undefined) return [];
  const name = (object.metadata as { name?: unknown } | undefined)?.name;
  const place = placeOf(resource, ["metadata", "name"]);
  if (typeof name !== "number" && typeof name !== "boolean") {
    return [{ ...place, message: `the ${object.kind} has no metadata.name` }];
  }
  return [{ ...place, message: `metadata.name must be text, but is read as ${name}`, hint: "Put quotes around it." }];
}
