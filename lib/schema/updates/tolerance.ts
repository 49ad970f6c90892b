// An update is merged into the object that is there. That can mend what the server would refuse in a new object.

import { isMapping, listAt, own } from "../../base/data.ts";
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
export function mayBeMended({ path, rule }: Objection, object: Pair, mode: ApplyMode): boolean {
  const way = path.map((_, index) => pairAt(object, ...path.slice(0, index + 1)));
  if (mode === "client-side" && way.some(hasRepeatedKey)) return true;
  if (mode === "server-side" && rule === "missing-field" && way.some(isEmptied)) return true;
  if (object.schema.name !== "Service" || rule !== "conflicting-fields") return false;
  const type = pairAt(object, "spec", "type");
  return (type.base ?? "ClusterIP") !== (type.head ?? "ClusterIP") && OF_SERVICE_TYPE.includes(path.at(-1)) &&
    way.at(-1)?.head !== "None";
}

/** kubectl merges the items of a list by their first key, and makes one of two that have the same. */
function hasRepeatedKey({ schema, base, head }: Pair): boolean {
  const key = schema.listKeys?.[0];
  return key !== undefined &&
    [listAt(base, []), listAt(head, [])].some((list) => new Set(list.map((it) => own(it, key))).size < list.length);
}

/** Server-side apply removes a mapping along with the last of its fields. */
function isEmptied({ base, head }: Pair): boolean {
  return isMapping(base) && isMapping(head) && Object.keys(head).length === 0;
}
