// An operator makes objects that are in no Git repository, such as the Secret of an ExternalSecret or a Certificate.

import { isMapping } from "../base/data.ts";
import type { Placed } from "../manager/controller.ts";
import { isBuiltInGroup } from "../manifest/identity.ts";

/**
 * Makes a test for whether a custom resource among `objects` may make an object of some name in a namespace. An operator
 * uses a name that its resource spells out, or one that starts with the resource's own.
 */
export function mayBeMadeBy(objects: readonly Placed[]): (namespace: string, name: string) => boolean {
  const custom = objects.filter(({ identity }) => !isBuiltInGroup(identity.group));
  const byNamespace = Map.groupBy(custom, ({ identity }) => identity.namespace);
  return (namespace, name) =>
    [...byNamespace.get(namespace) ?? [], ...byNamespace.get("") ?? []]
      .some(({ object, identity }) => name.startsWith(identity.name) || mentions(object.spec, name));
}

function mentions(value: unknown, text: string): boolean {
  if (Array.isArray(value)) return value.some((item) => mentions(item, text));
  return isMapping(value) ? Object.values(value).some((item) => mentions(item, text)) : value === text;
}
