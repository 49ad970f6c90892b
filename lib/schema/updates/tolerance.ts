// An update is merged into the object that is there. That can mend what the server would refuse in a new object.

import { isMapping, listAt, own, valueAt } from "../../base/data.ts";
import type { Objection } from "../objection.ts";
import type { ApplyMode } from "../request.ts";
import { type Pair, pairAt } from "./differences.ts";

/** What the server removes from a Service when it changes to a type that has no use for it. */
const OF_SERVICE_TYPE: readonly unknown[] = [
  "allocateLoadBalancerNodePorts",
  "clusterIP",
  "clusterIPs",
  "externalTrafficPolicy",
  "healthCheckNodePort",
  "ipFamilies",
  "ipFamilyPolicy",
  "loadBalancerClass",
  "nodePort",
];

/** Whether the merged object may be free of what is objected to in the head. */
export function mayBeMended(objection: Objection, object: Pair, mode: ApplyMode): boolean {
  const { path, rule } = objection;
  const way = path.map((_, index) => pairAt(object, ...path.slice(0, index + 1)));
  if (mode === "client-side" && way.some(hasRepeatedKey)) return true;
  if (object.schema.name === "Service") return isMendedInService(objection, object);
  // What was once in stringData stays in data.
  return object.schema.name === "Secret" && mode !== "replace" && rule === "missing-field" &&
    pairAt(object, "stringData", ...path.slice(-1)).base !== undefined;
}

function isMendedInService({ path, rule }: Objection, service: Pair): boolean {
  const address = pairAt(service, "spec", "clusterIP");
  // A Service that names no address stays headless, and then needs no port.
  if (rule === "missing-field") return path.at(-1) === "ports" && address.base === "None" && address.head === undefined;
  const type = pairAt(service, "spec", "type");
  const changesType = (type.base ?? "ClusterIP") !== (type.head ?? "ClusterIP");
  const staysHeadless = path.at(-1) === "clusterIP" && address.head === "None" && type.head !== "ExternalName";
  return rule === "conflicting-fields" && changesType && OF_SERVICE_TYPE.includes(path.at(-1)) && !staysHeadless;
}

/** kubectl merges the items of a list by their first key, and makes one of two that have the same. */
function hasRepeatedKey({ schema, base, head }: Pair): boolean {
  const key = schema.listKeys?.[0];
  return key !== undefined &&
    [listAt(base, []), listAt(head, [])].some((list) => new Set(list.map((it) => own(it, key))).size < list.length);
}

/** Server-side apply removes a mapping along with the last of its fields. */
export function withoutEmptied(base: unknown, head: unknown): unknown {
  if (Array.isArray(head)) return head.map((item, index) => withoutEmptied(valueAt(base, [index]), item) ?? item);
  if (!isMapping(base) || !isMapping(head)) return head;
  const entries = Object.entries(head).map(([key, value]) => [key, withoutEmptied(own(base, key), value)])
    .filter(([, value]) => value !== undefined && value !== null);
  return entries.length === 0 && Object.keys(base).length > 0 ? undefined : Object.fromEntries(entries);
}
