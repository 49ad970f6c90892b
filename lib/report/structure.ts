/** The structure of a value apart from how it is written: the order of keys, the keys of lists, and JSON in a text. */

import { compareText, isMapping, own } from "../base/data.ts";
import { type KeyedList, keyedList, keyOf } from "../manifest/keyed_lists.ts";

const json = JSON as JSON & { rawJSON(text: string): unknown; isRawJSON(value: unknown): boolean };

export function withSortedKeys(value: unknown): unknown {
  if (Array.isArray(value)) return value.map(withSortedKeys);
  if (!isMapping(value) || json.isRawJSON(value)) return value;
  return Object.fromEntries(Object.keys(value).sort(compareText).map((key) => [key, withSortedKeys(value[key])]));
}

/** JSON that stands on one line, with a line for each value and sorted keys. Undefined for any other value. */
export function laidOutJson(value: unknown): string | undefined {
  if (typeof value !== "string" || !/^[[{][^\n]*\n?$/.test(value)) return undefined;
  // A number keeps its own digits, of which parsing would drop those past the seventeenth.
  const keepDigits = (_key: string, item: unknown, context?: { source: string }): unknown =>
    typeof item === "number" && context ? json.rawJSON(context.source) : item;
  try {
    return `${JSON.stringify(withSortedKeys(JSON.parse(value, keepDigits)), undefined, 2)}\n`;
  } catch {
    return undefined;
  }
}

const BY_NAME: KeyedList = { keys: ["name"], orderMatters: true };

/** How the items of a list are told apart: as Kubernetes does it, or else by their names if those are all different. */
export function keysOfList(field: string, items: readonly unknown[]): KeyedList | undefined {
  return keyedList(field, items) ?? (hasDistinctNames(items) ? BY_NAME : undefined);
}

/** What a path calls each item of a list: its name, or else its key, or else its index. */
export function itemLabels(field: string, items: readonly unknown[]): string[] {
  const list = hasDistinctNames(items) ? BY_NAME : keyedList(field, items);
  return items.map((item, index) => list ? keyOf(item, list.keys) : String(index));
}

function hasDistinctNames(items: readonly unknown[]): boolean {
  const names = items.map((item) => own(item, "name"));
  return names.every((name) => typeof name === "string") && new Set(names).size === names.length;
}

/** `spec` and `ports` give `spec.ports`. */
export function childField(field: string, key: string): string {
  return field === "" ? key : `${field}.${key}`;
}
