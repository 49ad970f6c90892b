// Holds a value to its schema, field by field.

import { isMapping, type Mapping, own } from "../base/data.ts";
import { didYouMean, slipFor, suggest } from "../base/nearest.ts";
import { plural } from "../base/text.ts";
import { emitJson } from "../manifest/emit.ts";
import { keyOf } from "../manifest/keyed_lists.ts";
import type { TextRule } from "../manifest/names.ts";
import { likelyNames } from "./likely_names.ts";
import { type Details, type Objection, objectionAt } from "./objection.ts";
import type { ApplyMode } from "./request.ts";
import { ANY, type Bounds, type JsonType, type Schema } from "./schema.ts";

export interface FieldOptions {
  mode: ApplyMode;
  /** Whether to keep values out of messages. */
  secret: boolean;
  /** Whether a value only stands in for another of its type, so that nothing but the type can be judged. */
  isPlaceholder(value: unknown): boolean;
  placeholdersAreUntyped?: boolean;
  /** Given for a schema that has patterns. */
  matches?(pattern: string, text: string): boolean;
}

export interface FieldReview {
  objections: Objection[];
  /** Whether every value has the right type. Rules that relate fields would misread any other. */
  isWellTyped: boolean;
  /** Numbers that do not fit into 32 bits. Except in a new object that kubectl sends whole, the server cuts them down. */
  overflows: Objection[];
}

interface Walk extends FieldOptions, FieldReview {
  /** The way to the value at hand. It is changed in place, since nearly every value is sound. */
  path: (string | number)[];
}

const TYPE_NAMES: Record<JsonType, string> = {
  object: "a mapping",
  array: "a list",
  string: "text",
  integer: "a whole number",
  number: "a number",
  boolean: "true or false",
  null: "empty",
};
const LONGEST_QUOTE = 80;

/** All that `schema` has against `value`, which stands at `path` in its object. */
export function checkFields(value: unknown, schema: Schema, path: Walk["path"], options: FieldOptions): FieldReview {
  const walk: Walk = { ...options, path: [...path], objections: [], isWellTyped: true, overflows: [] };
  checkValue(value, schema, walk);
  return { objections: walk.objections, isWellTyped: walk.isWellTyped, overflows: walk.overflows };
}

/** Whether a value is a placeholder, or has one at any depth. */
export function holdsPlaceholder(value: unknown, options: Pick<FieldOptions, "isPlaceholder">): boolean {
  if (typeof value !== "object" || value === null) return options.isPlaceholder(value);
  return Object.values(value).some((it) => holdsPlaceholder(it, options));
}

function checkValue(value: unknown, schema: Schema, walk: Walk): void {
  if (schema === ANY || (value === null && schema.builtIn)) return;
  const type = typeOf(value);
  if (schema.types && !schema.types.includes(type) && !(type === "integer" && schema.types.includes("number"))) {
    return refuseType(value, type, schema, walk);
  }
  if (type === "null") return;
  if (type === "object") checkMapping(value as Mapping, schema, walk);
  else if (type === "array") checkList(value as unknown[], schema, walk);
  else checkScalar(value, schema, walk);
  if (schema.allOf || schema.anyOf || schema.oneOf || schema.not) checkAlternatives(value, schema, walk);
}

function typeOf(value: unknown): JsonType {
  if (value === null) return "null";
  if (Array.isArray(value)) return "array";
  return typeof value === "bigint" || Number.isInteger(value) ? "integer" : typeof value as JsonType;
}

function checkMapping(mapping: Mapping, schema: Schema, walk: Walk): void {
  for (const key of Object.keys(mapping)) {
    const value = mapping[key];
    // A controller may leave a field undefined, and that is never printed.
    if (value === undefined) continue;
    const field = schema.fields?.get(key) ?? schema.otherFields;
    walk.path.push(key);
    // A null is as good as absent, except to server-side apply.
    if (value !== null || walk.mode === "server-side") {
      if (schema.keyRule?.pattern.test(key) === false) {
        refuse(walk, "is not a valid key", { hint: schema.keyRule.hint });
      }
      if (field) checkValue(value, field, walk);
      else refuseUnknown(key, schema, walk);
    }
    walk.path.pop();
  }
  for (const key of schema.required ?? []) {
    const value = own(mapping, key);
    if (isGiven(value, schema.fields?.get(key))) continue;
    walk.path.push(key);
    refuse(walk, value === undefined ? "is missing" : "is empty", { rule: "missing-field" });
    walk.path.pop();
  }
  if (schema.fieldCount) {
    const bound = brokenBound(keptFields(mapping, schema).length, schema.fieldCount, (it) => plural(it, "field"));
    if (bound) refuse(walk, `must have ${bound}`);
  }
}

/** The fields that the server does not drop. */
function keptFields(mapping: Mapping, { fields, otherFields }: Schema): string[] {
  return Object.keys(mapping).filter((key) => {
    const field = fields?.get(key) ?? otherFields;
    return field !== undefined && isGiven(mapping[key], field);
  });
}

function isGiven(value: unknown, schema: Schema = ANY): boolean {
  if (value === null) return !schema.builtIn && schema.types?.includes("null") !== false;
  return value !== undefined && !(schema.builtIn && (value === "" || (Array.isArray(value) && value.length === 0)));
}

function refuseUnknown(key: string, { fields, builtIn }: Schema, walk: Walk): void {
  const names = likelyNames(key, fields);
  const isRefused = walk.mode === "server-side";
  const consequence = isRefused
    ? "Server-side apply refuses it."
    : "The server drops it, or refuses it if told to be strict.";
  const refusal = builtIn && !slipFor(key, names) ? "unknown" : "refused";
  refuse(walk, "is an unknown field", {
    rule: "unknown-field",
    verdict: isRefused ? refusal : "doubtful",
    hint: didYouMean(key, names) ?? consequence,
  });
}

function checkList(list: unknown[], schema: Schema, walk: Walk): void {
  const { items = ANY, itemCount } = schema;
  const bound = itemCount && brokenBound(list.length, itemCount, (count) => plural(count, "item"));
  if (bound) refuse(walk, `must have ${bound}`);
  for (let index = 0; index < list.length; index++) {
    const item = list[index];
    walk.path.push(index);
    // Go reads a null in a list as an item with nothing in it.
    checkValue(item === null && items.builtIn ? emptyOf(items) : item, items, walk);
    walk.path.pop();
  }
  if (schema.listKeys) checkRepeats(list, schema, schema.listKeys, walk);
}

function emptyOf({ fields }: Schema): unknown {
  return fields ? {} : null;
}

function checkRepeats(list: unknown[], { builtIn }: Schema, keys: readonly string[], walk: Walk): void {
  if (list.length === 1 && list[0] !== null) return;
  const firstIndexes = new Map<string, number>();
  list.forEach((item, index) => {
    if (item === null && builtIn && walk.mode === "server-side") {
      walk.objections.push(objectionAt([...walk.path, index], "is empty, which server-side apply refuses"));
    }
    const identity = builtIn && keys.length > 0 ? keyOf(item, keys) : identityOf(item, keys);
    const first = firstIndexes.get(identity);
    if (first === undefined) return firstIndexes.set(identity, index);
    if (holdsPlaceholder(keys.length === 0 ? item : keys.map((key) => own(item, key)), walk)) return;
    const what = keys.length === 0 ? `repeats item ${first}` : `has the same ${keys.join(" and ")} as item ${first}`;
    const isRefused = !builtIn || walk.mode === "server-side";
    walk.objections.push(objectionAt([...walk.path, index], what, {
      rule: "repeated-item",
      verdict: isRefused ? "refused" : "doubtful",
      hint: isRefused ? "Keep one." : "Keep one. A later change may lose both, and server-side apply refuses them.",
    }));
  });
}

function identityOf(item: unknown, keys: readonly string[]): string {
  return emitJson(keys.length === 0 ? item : keys.map((key) => own(item, key) ?? null));
}

function checkScalar(value: unknown, schema: Schema, walk: Walk): void {
  const count = walk.objections.length;
  if (typeof value === "string") checkText(value, schema, walk);
  else if (typeof value !== "boolean") checkNumber(Number(value), schema, walk);
  if (schema.choices) checkChoice(value, schema, schema.choices, walk);
  if (walk.objections.length > count && walk.isPlaceholder(value)) walk.objections.length = count;
}

function checkText(text: string, { textRule, length, pattern }: Schema, walk: Walk): void {
  if (textRule?.pattern.test(text) === false) refuseText(text, textRule, walk);
  const bound = length && brokenBound([...text].length, length, (count) => plural(count, "character"));
  if (bound) refuse(walk, `must have ${bound}`);
  if (pattern !== undefined && walk.matches?.(pattern, text) === false) {
    refuse(walk, `cannot be ${shown(text, walk) ?? "that"}`, { hint: `Its CRD asks for the pattern ${pattern}` });
  }
}

function checkNumber(number: number, { range, multipleOf, builtIn }: Schema, walk: Walk): void {
  const bound = range && brokenBound(number, range, String);
  if (bound && builtIn && !walk.isPlaceholder(number)) {
    walk.overflows.push(objectionAt([...walk.path], `must be ${bound}`));
  } else if (bound) refuse(walk, `must be ${bound}`);
  // With fractions, the outcome depends on how the server rounds.
  if (multipleOf && Number.isInteger(multipleOf) && Number.isSafeInteger(number) && number % multipleOf !== 0) {
    refuse(walk, `must be a multiple of ${multipleOf}`);
  }
}

function checkChoice(value: unknown, { builtIn }: Schema, choices: readonly unknown[], walk: Walk): void {
  if (choices.includes(value) || (builtIn && value === "")) return;
  const text = String(value);
  const names = choices.map(String);
  refuse(walk, `cannot be ${shown(value, walk) ?? "that"}`, {
    verdict: builtIn && !slipFor(text, names) ? "unknown" : "refused",
    hint: suggest(text, names),
  });
}

/** `allOf`, `anyOf`, `oneOf` and `not`. */
function checkAlternatives(value: unknown, { allOf, anyOf, oneOf, not }: Schema, walk: Walk): void {
  for (const part of allOf ?? []) checkValue(value, part, walk);
  const reasonsAgainst = (form: Schema): Objection[] => checkFields(value, form, walk.path, walk).objections;
  const refuseForm = (what: string, hint?: string): void => {
    if (!holdsPlaceholder(value, walk)) refuse(walk, what, { rule: "crd-rule", hint });
  };
  for (const forms of [anyOf, oneOf]) {
    if (!forms) continue;
    const reasons = forms.map(reasonsAgainst);
    const fitting = reasons.filter(({ length }) => length === 0).length;
    if (fitting === 0) {
      const examples = new Set(reasons.slice(0, 3).map(([first]) => first.message));
      refuseForm("has none of the forms that its CRD allows", `For example, ${[...examples].join(", and ")}.`);
    }
    if (fitting > 1 && forms === oneOf) refuseForm(`has ${fitting} of the forms of which its CRD allows only one`);
  }
  if (not && reasonsAgainst(not).length === 0) refuseForm("has a form that its CRD forbids");
}

/** Such as "at least 2 items". */
function brokenBound(count: number, bounds: Bounds, unit: (count: number) => string): string | undefined {
  const { min = -Infinity, max = Infinity, excludesMin, excludesMax } = bounds;
  if (excludesMin && count <= min) return `more than ${unit(min)}`;
  if (excludesMax && count >= max) return `less than ${unit(max)}`;
  if (count < min) return `at least ${unit(min)}`;
  return count > max ? `at most ${unit(max)}` : undefined;
}

function refuseType(value: unknown, type: JsonType, schema: Schema, walk: Walk): void {
  const { types: allowed = [], typeName } = schema;
  const wanted = typeName ?? allowed.filter((it) => it !== "null").map((it) => TYPE_NAMES[it]).join(" or ");
  walk.isWellTyped = false;
  if (type === "string" && walk.placeholdersAreUntyped && walk.isPlaceholder(value)) return;
  // The server's validator lets a list pass for a text that has a format.
  const mayPass = type === "array" && schema.format !== undefined && allowed.includes("string") &&
    walk.mode !== "server-side";
  refuse(walk, `must be ${wanted}, not ${shown(value, walk) ?? TYPE_NAMES[type]}`, {
    verdict: mayPass ? "doubtful" : "refused",
    hint: quoteHint(value, allowed),
  });
}

function quoteHint(value: unknown, allowed: readonly JsonType[]): string | undefined {
  if (typeof value !== "object" && allowed.includes("string")) return "Put quotes around it.";
  const hasQuotes = typeof value === "string" && /^(?:-?[\d.]+|true|false)$/.test(value) &&
    allowed.some((it) => it !== "object" && it !== "array");
  return hasQuotes ? "Take the quotes off." : undefined;
}

function refuseText(text: string, { what, hint }: TextRule, walk: Walk): void {
  const quote = shown(text, walk);
  refuse(walk, `is not a valid ${what}${quote ? `: ${quote}` : ""}`, { hint });
}

function shown(value: unknown, { secret, path }: Walk): string | undefined {
  return secret && path[0] !== "metadata" ? undefined : quoted(value);
}

/** A value as a message quotes it, if it is a short scalar. */
export function quoted(value: unknown): string | undefined {
  if (value === undefined || value === null || isMapping(value) || Array.isArray(value)) return undefined;
  if (typeof value !== "string") return `the ${typeof value === "boolean" ? "boolean" : "number"} ${value}`;
  return value.length <= LONGEST_QUOTE ? JSON.stringify(value) : undefined;
}

function refuse({ path, objections }: Walk, what: string, details?: Details): void {
  objections.push(objectionAt([...path], what, details));
}
