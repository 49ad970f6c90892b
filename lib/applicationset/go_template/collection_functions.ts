/** Sprig's functions on lists and dicts. */

import { compareText, isMapping, type Mapping, own, put } from "../../base/data.ts";
import { fail } from "../../base/fault.ts";
import { formatValue } from "./format.ts";
import { define, type Functions, type GoFunction, variadic } from "./function.ts";
import { copy, isEmpty, isNil, isStringMap, mergeInto, sizeOf, sortedEntries, typeName } from "./values.ts";

const list = variadic([], "any", (...items) => items.map((item) => item ?? null));
const append = define(["list", "any"], (items, item) => [...items, item ?? null]);

export const collectionFunctions: Functions = {
  list,
  tuple: list,
  append,
  push: append,
  prepend: define(["list", "any"], (items, item) => [item ?? null, ...items]),
  concat: variadic([], "list", (...lists) => lists.flat()),
  first: define(["list"], (items) => items[0]),
  last: define(["list"], (items) => items.at(-1)),
  rest: define(["list"], (items) => items.slice(1)),
  initial: define(["list"], (items) => items.slice(0, -1)),
  reverse: define(["list"], (items) => items.toReversed()),
  compact: define(["list"], (items) => items.filter((item) => !isEmpty(item))),
  uniq: define(["data"], (items) => [...new Map(listOf(items).map((item) => [fingerprint(item), item])).values()]),
  without: variadic(["data"], "data", (items, ...unwanted) => {
    const prints = new Set(unwanted.map(fingerprint));
    return listOf(items).filter((item) => !prints.has(fingerprint(item)));
  }),
  has: define(["data", "data"], (item, items) => listOf(items ?? []).map(fingerprint).includes(fingerprint(item))),
  deepEqual: define(["data", "data"], (a, b) => fingerprint(a) === fingerprint(b)),
  // Sprig's slice hides Go's own, so it does not cut text.
  slice: variadic(["list"], "integer", (items, ...[from = 0n, to = BigInt(items.length)]) => {
    if (items.length === 0) return null;
    if (from < 0 || from > to || to > items.length) fail(`${from} to ${to} is outside a list of ${items.length}`);
    return items.slice(Number(from), Number(to));
  }),

  dict: variadic([], "data", (...args) => {
    const keys = args.filter((_, index) => index % 2 === 0).map(formatValue);
    return Object.fromEntries(
      keys.map((key, index) => [key, 2 * index + 1 < args.length ? args[2 * index + 1] ?? null : ""]),
    );
  }),
  get: define(["dict", "string"], (dict, key) => Object.hasOwn(dict, key) ? dict[key] : ""),
  hasKey: define(["dict", "string"], (dict, key) => Object.hasOwn(dict, key)),
  set: define(["dict", "string", "any"], (dict, key, value) => (put(dict, key, value ?? null), dict)),
  unset: define(["dict", "string"], (dict, key) => (delete dict[key], dict)),
  dig: variadic(["any", "any", "any"], "any", (...args) => dig(args.slice(0, -2), args.at(-2), args.at(-1))),
  // Go gives these two in a random order.
  keys: variadic([], "dict", (...dicts) => dicts.flatMap((dict) => Object.keys(dict).sort(compareText))),
  values: define(["dict"], (dict) => sortedEntries(dict).map(([, value]) => value)),
  pluck: variadic(
    ["string"],
    "dict",
    (key, ...dicts) => dicts.map((it) => own(it, key)).filter((it) => it !== undefined),
  ),
  pick: filterKeys((isNamed) => isNamed),
  omit: filterKeys((isNamed) => !isNamed),
  merge: mergeAll(false),
  mergeOverwrite: mergeAll(true),
  deepCopy: define(["data"], (value) => copy(value ?? fail("deepCopy is given no value"))),
};

function listOf(value: unknown): unknown[] {
  return Array.isArray(value) ? value : fail(`a list is needed, not ${typeName(value)}`);
}

/** Text that is the same for two values just if they are deeply equal. The int 1 and the float 1 are not. */
export function fingerprint(value: unknown): string {
  if (Array.isArray(value)) return `[${value.map(fingerprint).join()}]`;
  if (isMapping(value)) return `{${sortedEntries(value).map(fingerprint).join()}}`;
  return typeof value === "bigint" ? `${value}n` : JSON.stringify(value ?? null);
}

function dig(keys: unknown[], fallback: unknown, dict: unknown): unknown {
  let value = dict;
  for (const key of keys) {
    if (typeof key !== "string") fail(`dig needs text for a key, not ${typeName(key)}`);
    if (!isMapping(value) || isStringMap(value)) fail(`dig cannot look for "${key}" in ${typeName(value)}`);
    if (!Object.hasOwn(value, key)) return fallback;
    value = value[key];
  }
  return value;
}

function filterKeys(keeps: (isNamed: boolean) => boolean): GoFunction {
  return variadic(["dict"], "string", (dict, ...keys) => {
    const named = new Set(keys);
    return Object.fromEntries(Object.entries(dict).filter(([key]) => keeps(named.has(key))));
  }, (dict) => sizeOf(dict));
}

function mergeAll(overwrite: boolean): GoFunction {
  const dictOf = (value: unknown): Mapping =>
    isNil(value) ? {} : isMapping(value) && !isStringMap(value) ? value : fail(`cannot merge ${typeName(value)}`);
  return variadic(["data"], "data", (...dicts) => dicts.map(dictOf).reduce((a, b) => mergeInto(a, b, overwrite)));
}
