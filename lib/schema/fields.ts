import { formatField, isMapping, type Mapping, own } from "../base/data.ts";
import { didYouMean, slipFor, suggest } from "../base/nearest.ts";
import { plural } from "../base/text.ts";
import type { TextRule } from "../manifest/names.ts";
import type { Objection } from "./objection.ts";
import { ANY, type Bounds, type JsonType, type Schema } from "./schema.ts";

export interface FieldOptions {
  /** Whether to keep values out of messages. */
  secret: boolean;
  /** Whether a value only stands in for another of its type, so that nothing but the type can be judged. */
  isPlaceholder(value: unknown): boolean;
}

interface Walk extends FieldOptions {
  /** The way to the value at hand. It is changed in place, since nearly every value is sound. */
  path: (string | number)[];
  objections: Objection[];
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
export function checkFields(value: unknown, schema: Schema, path: string[], options: FieldOptions): Objection[] {
  const walk: Walk = { ...options, path: [...path], objections: [] };
  checkValue(value, schema, walk);
  return walk.objections;
}

function checkValue(value: unknown, schema: Schema, walk: Walk): void {
  if (schema === ANY || (value === null && schema.builtIn)) return;
  const type = typeOf(value);
  if (schema.types && !schema.types.includes(type) && !(type === "integer" && schema.types.includes("number"))) {
    return refuseType(value, type, schema, walk);
  }
  if (type === "object") checkMapping(value as Mapping, schema, walk);
  else if (type === "array") checkList(value as unknown[], schema, walk);
  else if (type !== "null") {
    const before = walk.objections.length;
    checkScalar(value, schema, walk);
    if (walk.objections.length > before && walk.isPlaceholder(value)) walk.objections.length = before;
  }
}

function typeOf(value: unknown): JsonType {
  if (typeof value === "object") return value === null ? "null" : isMapping(value) ? "object" : "array";
  return typeof value === "bigint" || Number.isInteger(value) ? "integer" : typeof value as JsonType;
}

function checkMapping(mapping: Mapping, schema: Schema, walk: Walk): void {
  for (const key of Object.keys(mapping)) {
    // A field that is null is as good as absent, and one that a controller left undefined is never printed.
    if (mapping[key] === null || mapping[key] === undefined) continue;
    const field = schema.fields?.get(key) ?? schema.otherFields;
    walk.path.push(key);
    if (schema.keyRule?.pattern.test(key) === false) refuse(walk, "is not a valid key", schema.keyRule.hint);
    if (field) checkValue(mapping[key], field, walk);
    else {
      const hint = didYouMean(key, schema.fields?.keys() ?? []) ??
        "The server drops it, or refuses it if told to be strict.";
      refuse(walk, "is an unknown field", hint, { rule: "unknown-field", verdict: "doubtful" });
    }
    walk.path.pop();
  }
  for (const key of schema.required ?? []) {
    const value = own(mapping, key);
    if (isGiven(value, schema.fields?.get(key))) continue;
    walk.path.push(key);
    refuse(walk, value === undefined ? "is missing" : "is empty", undefined, { rule: "missing-field" });
    walk.path.pop();
  }
}

function isGiven(value: unknown, schema: Schema = ANY): boolean {
  if (value === null) return !schema.builtIn && schema.types?.includes("null") !== false;
  return value !== undefined && !(schema.builtIn && (value === "" || (Array.isArray(value) && value.length === 0)));
}

function checkList(list: unknown[], { items = ANY, itemCount }: Schema, walk: Walk): void {
  const bound = brokenBound(list.length, itemCount, (count) => plural(count, "item"));
  if (bound) refuse(walk, `must have ${bound}`);
  list.forEach((item, index) => {
    walk.path.push(index);
    checkValue(item, items, walk);
    walk.path.pop();
  });
}

function checkScalar(value: unknown, schema: Schema, walk: Walk): void {
  if (typeof value === "string") {
    if (schema.textRule?.pattern.test(value) === false) refuseText(value, schema.textRule, walk);
    const bound = schema.length && brokenBound([...value].length, schema.length, (it) => plural(it, "character"));
    if (bound) refuse(walk, `must have ${bound}`);
  } else if (typeof value !== "boolean") {
    const bound = brokenBound(Number(value), schema.range, String);
    if (bound) refuse(walk, `must be ${bound}`);
  }
  const { choices, builtIn } = schema;
  if (!choices || choices.includes(value) || (builtIn && value === "")) return;
  const [text, names] = [String(value), choices.map(String)];
  refuse(walk, `cannot be ${shown(value, walk) ?? "that"}`, suggest(text, names), {
    verdict: builtIn && !slipFor(text, names) ? "unknown" : "refused",
  });
}

/** Such as "at least 2 items". */
function brokenBound(count: number, bounds: Bounds | undefined, unit: (count: number) => string): string | undefined {
  if (bounds?.min !== undefined && count < bounds.min) return `at least ${unit(bounds.min)}`;
  return bounds?.max !== undefined && count > bounds.max ? `at most ${unit(bounds.max)}` : undefined;
}

function refuseType(value: unknown, type: JsonType, { types: allowed = [], typeName }: Schema, walk: Walk): void {
  const wanted = typeName ?? allowed.filter((it) => it !== "null").map((it) => TYPE_NAMES[it]).join(" or ");
  const needsQuotes = typeof value !== "object" && allowed.includes("string");
  const hasQuotes = typeof value === "string" && /^(?:-?[\d.]+|true|false)$/.test(value) &&
    allowed.some((it) => it !== "object" && it !== "array");
  const hint = needsQuotes ? "Put quotes around it." : hasQuotes ? "Take the quotes off." : undefined;
  refuse(walk, `must be ${wanted}, not ${shown(value, walk) ?? TYPE_NAMES[type]}`, hint);
}

function refuseText(text: string, { what, hint }: TextRule, walk: Walk): void {
  const quoted = shown(text, walk);
  refuse(walk, `is not a valid ${what}${quoted ? `: ${quoted}` : ""}`, hint);
}

/** A value as a message quotes it, if it is a short scalar and no secret. */
function shown(value: unknown, { secret, path }: Walk): string | undefined {
  if (typeof value === "object" || (secret && path[0] !== "metadata")) return undefined;
  if (typeof value !== "string") return `the ${typeof value === "boolean" ? "boolean" : "number"} ${value}`;
  return value.length <= LONGEST_QUOTE ? JSON.stringify(value) : undefined;
}

function refuse({ path, objections }: Walk, what: string, hint?: string, details: Partial<Objection> = {}): void {
  const message = `${formatField(path)} ${what}`;
  objections.push({ rule: "invalid-field", verdict: "refused", path: [...path], message, hint, ...details });
}
