import { failIfAny, formatPlace } from "../../base/fault.ts";
import { emitJson } from "../../manifest/emit.ts";
import { formatIdentity, identify, identityKey, scopeAmong } from "../../manifest/identity.ts";
import { placeOf, type Resource } from "../../manifest/resource.ts";
import { nameFaults } from "../placement.ts";
import type { SourceRequest } from "./source.ts";

/** Of two copies of an object Argo CD applies the last, and warns. */
export function withoutRepeats(resources: Resource[], { application, notes }: SourceRequest): Resource[] {
  const scope = scopeAmong(resources);
  const identities = resources.map(({ object }) => identify(object, scope, application?.destinationNamespace));
  failIfAny(resources.filter((_, index) => !identities[index]).flatMap(nameFaults));

  const latest = new Map<string, Resource>();
  const replaced = new Set<Resource>();
  for (const [index, resource] of resources.entries()) {
    const identity = identities[index];
    if (!identity) continue;
    const earlier = latest.get(identityKey(identity));
    latest.set(identityKey(identity), resource);
    if (!earlier) continue;
    replaced.add(earlier);
    if (emitJson(earlier.object) === emitJson(resource.object)) continue;
    const [last, first] = [resource, earlier].map((it) => it.origin ?? formatPlace(placeOf(it)));
    const message = `${formatIdentity(identity)} is defined twice, with differences; the one from ${last} replaces ` +
      `the one from ${first}`;
    notes.warnings.push({ ...placeOf(resource), rule: "defined-twice", message });
  }
  return resources.filter((resource) => !replaced.has(resource));
}
