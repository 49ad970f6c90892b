// The lists of Kubernetes' own kinds whose items are known by some of their fields, and not by their position.

import { isMapping, own } from "../base/data.ts";
import { emitJson } from "./emit.ts";

export interface KeyedList {
  /** The fields that together tell one item from the others. */
  keys: readonly string[];
  /** Whether the same items in another order mean something else, as init containers do, which run in turn. */
  orderMatters: boolean;
}

const ordered = (...keys: string[]): KeyedList => ({ keys, orderMatters: true });
const unordered = (...keys: string[]): KeyedList => ({ keys, orderMatters: false });

/** By the name of the list's field. Where kinds differ, the first that fits the items counts. */
const KEYED_LISTS = new Map<string, KeyedList[]>(Object.entries({
  containers: [ordered("name")],
  initContainers: [ordered("name")],
  env: [ordered("name")],
  ports: [unordered("containerPort", "protocol"), unordered("port", "protocol")],
  volumes: [unordered("name")],
  volumeMounts: [unordered("mountPath")],
  volumeDevices: [unordered("devicePath")],
  imagePullSecrets: [ordered("name")],
  hostAliases: [ordered("ip")],
  resourceClaims: [unordered("name")],
  schedulingGates: [unordered("name")],
  topologySpreadConstraints: [unordered("topologyKey", "whenUnsatisfiable")],
  ownerReferences: [unordered("uid")],
  webhooks: [ordered("name")],
  matchConditions: [unordered("name")],
  variables: [ordered("name")],
  versions: [unordered("name")],
}));

/**
 * How the items of a list are told apart. Undefined if only by their position, or if two of them have the same key.
 *
 *     keyedList("ports", [{ port: 80 }, { port: 443 }])  // { keys: ["port", "protocol"], orderMatters: false }
 */
export function keyedList(field: string, items: readonly unknown[]): KeyedList | undefined {
  return KEYED_LISTS.get(field)?.find(({ keys }) =>
    items.every((item) => isMapping(item) && own(item, keys[0]) !== undefined) &&
    new Set(items.map((item) => keyOf(item, keys))).size === items.length
  );
}

/** An item's key as text, such as `80/TCP`. */
export function keyOf(item: unknown, keys: readonly string[]): string {
  const values = keys.map((key) => own(item, key) ?? (key === "protocol" ? "TCP" : ""));
  return values.map((value) => typeof value === "object" ? emitJson(value) : value).join("/");
}
