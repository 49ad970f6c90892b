// Compares two values of a built-in kind as the server does: after defaults, and with quantities by their amounts.

import { type FieldPath, isMapping, valueAt } from "../../base/data.ts";
import { amountOf } from "../../manifest/quantity.ts";
import { ANY, type Schema } from "../schema.ts";
import { QUANTITY } from "../text_rules.ts";
import { isPointer, outlivesRemoval, storedValue } from "./defaults.ts";

/** One place in both sides of a change, with the value that the server stores for each. */
export interface Pair {
  path: FieldPath;
  schema: Schema;
  base: unknown;
  head: unknown;
}

export function pairAt(pair: Pair, ...steps: FieldPath): Pair {
  return steps.reduce(({ path, schema, base, head }: Pair, step): Pair => {
    const valueIn = (parent: unknown): unknown => {
      if (typeof step === "string" && schema.name !== undefined) return storedValue(parent, schema.name, step);
      return valueAt(parent, [step]) || undefined;
    };
    const inner = typeof step === "number" ? schema.items : schema.fields?.get(step) ?? schema.otherFields;
    return { path: [...path, step], schema: inner ?? ANY, base: valueIn(base), head: valueIn(head) };
  }, pair);
}

/** The innermost places at which the two sides differ. */
export function differencesIn(pair: Pair): Pair[] {
  const { schema, base, head } = pair;
  if (base === head) return [];
  if (schema.fields) return [...schema.fields.keys()].flatMap((field) => differencesInField(pair, field));
  if (schema.otherFields) return differencesInMap(pair);
  if (schema.types?.length === 1 && schema.items) return differencesInList(pair);
  return isSameScalar(pair) ? [] : [pair];
}

function differencesInField(parent: Pair, field: string): Pair[] {
  if (outlivesRemoval(parent.base, parent.head, parent.schema.name ?? "", field)) return [];
  const pair = pairAt(parent, field);
  const isAddedOrRemoved = (pair.base === undefined) !== (pair.head === undefined);
  return isAddedOrRemoved && isPointer(parent.schema.name ?? "", field) ? [pair] : differencesIn(pair);
}

function differencesInMap(pair: Pair): Pair[] {
  const baseKeys = new Set(isMapping(pair.base) ? Object.keys(pair.base) : []);
  const headKeys = new Set(isMapping(pair.head) ? Object.keys(pair.head) : []);
  return [...baseKeys.union(headKeys)].flatMap((key) => {
    const entry = pairAt(pair, key);
    // Whether a null makes an entry depends on how it was sent, so it is the same as an empty entry and as none.
    const isAddedOrRemoved = baseKeys.has(key) !== headKeys.has(key) &&
      (valueAt(pair.base, [key]) ?? valueAt(pair.head, [key]) ?? null) !== null;
    return isAddedOrRemoved ? [entry] : differencesIn(entry);
  });
}

function differencesInList(pair: Pair): Pair[] {
  const base = Array.isArray(pair.base) ? pair.base : [];
  const head = Array.isArray(pair.head) ? pair.head : [];
  return base.length === head.length ? head.flatMap((_, index) => differencesIn(pairAt(pair, index))) : [pair];
}

function isSameScalar({ schema, base, head }: Pair): boolean {
  // We cannot tell how the server reads a value that has no schema.
  return schema === ANY || (schema.textRule === QUANTITY && amountOf(base ?? 0) === amountOf(head ?? 0));
}
