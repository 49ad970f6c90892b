/**
 * Go's values as JavaScript holds them. An integer is a bigint and a float64 is a number, so every number that came
 * from YAML or JSON is a float, as in Argo CD. `null` is a nil that a mapping or list holds, and `undefined` is no
 * value at all.
 */

import { compareText, isMapping, type Mapping, own, put } from "../../base/data.ts";
import { fail } from "../../base/fault.ts";
import { LIMITS } from "../../base/limits.ts";

const stringMaps = new WeakSet<object>();

/**
 * Marks a mapping as a `map[string]string`, such as a cluster's labels. To `index`, a missing key in one is empty
 * text, and Sprig's functions for dicts refuse it.
 */
export function asStringMap(mapping: Record<string, string>): Mapping {
  stringMaps.add(mapping);
  return mapping;
}

export function isStringMap(value: object): boolean {
  return stringMaps.has(value);
}

export function isNil(value: unknown): value is null | undefined {
  return value === null || value === undefined;
}

/** What `if` takes for false, and `default` for missing. */
export function isEmpty(value: unknown): boolean {
  return typeof value === "object" && value !== null ? sizeOf(value) === 0 : !value;
}

export function sizeOf(collection: object): number {
  return (Array.isArray(collection) ? collection : Object.keys(collection)).length;
}

/** Go visits and prints a map in the order of its keys. */
export function sortedEntries(mapping: Mapping): [string, unknown][] {
  return Object.entries(mapping).sort(([a], [b]) => compareText(a, b));
}

export function typeName(value: unknown): string {
  if (isNil(value)) return "nil";
  if (Array.isArray(value)) return "[]interface {}";
  if (isMapping(value)) return isStringMap(value) ? "map[string]string" : "map[string]interface {}";
  return { bigint: "int", number: "float64", boolean: "bool" }[typeof value as string] ?? "string";
}

/** A copy of parsed YAML as Go holds it after decoding JSON, where even the largest integer is a float. */
export function fromJsonValue(value: unknown): unknown {
  return copy(value, (scalar) => typeof scalar === "bigint" ? Number(scalar) : scalar);
}

export function copy(value: unknown, convert: (scalar: unknown) => unknown = (it) => it): unknown {
  if (Array.isArray(value)) return value.map((item) => copy(item, convert));
  if (!isMapping(value)) return convert(value);
  const result = Object.fromEntries(Object.entries(value).map(([key, child]) => [key, copy(child, convert)]));
  if (isStringMap(value)) stringMaps.add(result);
  return result;
}

/**
 * Merges `source` into `target` as the Go library mergo does, for Sprig and for the matrix and merge generators.
 * Mappings merge key by key. For other values `target` wins unless it is empty, or unless `overwrite` is set. What
 * `target` lacks is shared with `source` and not copied, so a later merge can change both, as it does in Argo CD.
 */
export function mergeInto(target: Mapping, source: Mapping, overwrite: boolean, depth: number = 0): Mapping {
  refuseDeepNesting(depth);
  for (const [key, value] of Object.entries(source)) {
    const present = own(target, key);
    if (isMapping(present) && isMapping(value) && !isEmpty(present)) mergeInto(present, value, overwrite, depth + 1);
    else if (overwrite || (!isNil(value) && isEmpty(present))) {
      if (isStringMap(target) && !isStringMap(source)) {
        fail(`cannot merge "${key}" into a map[string]string from a mapping that may hold any type`, {
          hint: "Argo CD fails on this. The values of a clusters or git generator merge only with those of another.",
        });
      }
      put(target, key, value);
    }
  }
  return target;
}

/** `set` can put a mapping inside itself, and a loop can nest lists without end. */
export function refuseDeepNesting(depth: number): void {
  if (depth > LIMITS.nesting) fail(`a value nests more than ${LIMITS.nesting} levels deep, or holds itself`);
}
