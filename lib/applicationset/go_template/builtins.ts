/** The functions of text/template itself, and Sprig's for choosing between values. */

import { isMapping, own } from "../../base/data.ts";
import { fail } from "../../base/fault.ts";
import { stepsForText } from "../budget.ts";
import { unsupported } from "../unsupported.ts";
import { formatValue, paddingOf, sprint, sprintf } from "./format.ts";
import { define, type Functions, variadic } from "./function.ts";
import { isEmpty, isNil, isStringMap, sizeOf, typeName } from "./values.ts";

export const builtins: Functions = {
  // The interpreter itself goes through the written arguments of these two, and leaves only a piped one.
  and: define(["any"], (value) => value),
  or: define(["any"], (value) => value),
  not: define(["any"], isEmpty),
  eq: variadic(["data", "data"], "data", (first, ...others) => others.some((other) => equals(first, other))),
  ne: define(["data", "data"], (a, b) => !equals(a, b)),
  lt: define(["data", "data"], isLess),
  le: define(["data", "data"], (a, b) => !isLess(b, a)),
  gt: define(["data", "data"], (a, b) => isLess(b, a)),
  ge: define(["data", "data"], (a, b) => !isLess(a, b)),
  len: define(["any"], (value) => BigInt(lengthOf(value)), (value) => Array.isArray(value) ? 0 : lengthOf(value)),
  index: variadic(["any"], "any", (value, ...keys) => keys.reduce(itemAt, value ?? fail("index is given no value"))),
  print: variadic([], "data", sprint),
  println: variadic([], "printed", (...texts) => `${texts.join(" ")}\n`),
  printf: variadic(["string"], "data", sprintf, printfCost),
  urlquery: variadic([], "data", (...values) => escapeQuery(sprint(...values.map((it) => it ?? "<no value>")))),
  html: variadic([], "data", (...values) => escapeHtml(sprint(...values.map((it) => it ?? "<no value>")))),

  default: variadic(["any"], "any", (fallback, ...[value]) => isEmpty(value) ? fallback : value),
  empty: define(["any"], isEmpty),
  coalesce: variadic([], "any", (...values) => values.find((it) => !isEmpty(it))),
  all: variadic([], "any", (...values) => !values.some(isEmpty)),
  any: variadic([], "any", (...values) => !values.every(isEmpty)),
  ternary: define(["any", "any", "bool"], (ifTrue, ifFalse, condition) => condition ? ifTrue : ifFalse),
  fail: define(["string"], (message) => fail(message)),
  kindOf: define(["any"], kindOf),
  kindIs: define(["string", "any"], (kind, value) => isKind(kind, value)),
};

function equals(a: unknown, b: unknown): boolean {
  if (isNil(a) || isNil(b)) return isNil(a) && isNil(b);
  return typeof a === typeof b && typeof a !== "object" ? a === b : refuseComparison(a, b);
}

function isLess(a: unknown, b: unknown): boolean {
  if (typeof a !== typeof b || !["string", "number", "bigint"].includes(typeof a)) refuseComparison(a, b);
  return a! < b!;
}

function refuseComparison(a: unknown, b: unknown): never {
  const hint = [a, b].some((it) => typeof it === "number") && [a, b].some((it) => typeof it === "bigint")
    ? "Every number in a parameter is a float64. Pass it through int, or compare it with one such as 1.0."
    : undefined;
  fail(`cannot compare ${typeName(a)} with ${typeName(b)}`, { hint });
}

function lengthOf(value: unknown): number {
  if (typeof value === "string") return new TextEncoder().encode(value).length;
  return typeof value === "object" && value !== null ? sizeOf(value) : fail(`${typeName(value)} has no length`);
}

function itemAt(collection: unknown, key: unknown): unknown {
  if (isMapping(collection) && typeof key === "string") {
    return own(collection, key) ?? (isStringMap(collection) ? "" : null);
  }
  if (typeof collection === "string" && typeof key === "bigint") unsupported("nyl's index does not read text by bytes");
  if (!Array.isArray(collection) || typeof key !== "bigint") {
    fail(`cannot index ${typeName(collection)} with ${typeName(key)}`);
  }
  if (key < 0 || key >= collection.length) fail(`there is no item ${key} in a list of ${collection.length}`);
  return collection[Number(key)];
}

/** A width applies to every item of a list, and `%[1]s` can print one argument many times. */
function printfCost(format: string, ...values: unknown[]): number {
  const size = values.reduce((sum: number, value) => sum + formatValue(value).length, 0);
  const items = values.some((value) => typeof value === "object") ? size : 1;
  return stepsForText(paddingOf(format) * items + (format.split("[").length - 1) * size);
}

function escapeQuery(text: string): string {
  return encodeURIComponent(text.toWellFormed()).replaceAll("%20", "+")
    .replace(/[!'()*]/g, (it) => `%${it.charCodeAt(0).toString(16).toUpperCase()}`);
}

function escapeHtml(text: string): string {
  const entities: Record<string, string> = { "&": "&amp;", "<": "&lt;", ">": "&gt;", '"': "&#34;", "'": "&#39;" };
  return text.replace(/[&<>"']/g, (it) => entities[it]);
}

function kindOf(value: unknown): string {
  if (typeof value === "bigint") unsupported("nyl does not tell an int from an int64, as kindOf and kindIs do");
  return isNil(value) ? "invalid" : Array.isArray(value) ? "slice" : isMapping(value) ? "map" : typeName(value);
}

function isKind(kind: string, value: unknown): boolean {
  return (typeof value !== "bigint" || kind.startsWith("int")) && kindOf(value) === kind;
}
