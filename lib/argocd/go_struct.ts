// Argo CD reads an Application into Go structs and writes those out again. On the way an unknown field is dropped, most
// empty ones are too, and a few are always there. This file describes such structs, and does what Go does with them.

import { compareText, type FieldPath, formatField, isMapping, type Mapping, own, put } from "../base/data.ts";
import { failIfAny, type Fault, type Place } from "../base/fault.ts";

type Shape =
  | { type: "string" | "boolean" | "integer" | "any" }
  | { type: "list" | "map"; item: Field }
  | { type: "struct"; fields: Record<string, Field> };

/** `T` is the field's value once `withZeros` has filled it in. */
export type Field<T = unknown> = Shape & {
  /** When Go writes it: if it is not empty, if it was given at all, or in any case. */
  written: "filled" | "given" | "always";
  /** Never set. It only carries the type. */
  value?: T;
};

export type ValueOf<F> = F extends Field<infer T> ? T : never;

export const text: Field<string> = { type: "string", written: "filled" };
export const flag: Field<boolean> = { type: "boolean", written: "filled" };
export const integer: Field<number> = { type: "integer", written: "filled" };
export const anything: Field<unknown> = { type: "any", written: "given" };

export function listOf<T>(item: Field<T>): Field<T[]> {
  return { type: "list", item, written: "filled" };
}

export function mapOf<T>(item: Field<T>): Field<Record<string, T>> {
  return { type: "map", item, written: "filled" };
}

export function struct<F extends Record<string, Field>>(fields: F): Field<{ [Name in keyof F]: ValueOf<F[Name]> }> {
  return { type: "struct", fields, written: "given" };
}

/** The same field, written on another condition. */
export function written<T>(condition: Field["written"], field: Field<T>): Field<T> {
  return { ...field, written: condition };
}

/** What Go has in a field that was left out. */
const ZEROS = { string: "", boolean: false, integer: 0, any: null, list: [], map: {}, struct: {} };

const TYPES: Record<Field["type"], { name: string; fits(value: unknown): boolean }> = {
  string: { name: "text", fits: (value) => typeof value === "string" },
  boolean: { name: "true or false", fits: (value) => typeof value === "boolean" },
  integer: { name: "a whole number", fits: Number.isInteger },
  any: { name: "anything", fits: () => true },
  list: { name: "a list", fits: Array.isArray },
  map: { name: "a mapping", fits: isMapping },
  struct: { name: "a mapping", fits: isMapping },
};

/** How faults name a value and find its fields. */
export interface Subject {
  /** What the whole value is called, such as "the Application". */
  name: string;
  /** Stands before the path of each field. */
  prefix?: FieldPath;
  locate?(path: FieldPath): Place;
}

/** A value as Go writes it after reading it. Each value of the wrong type is a fault. */
export function rewritten(whole: unknown, root: Field, { name, prefix = [], locate }: Subject): unknown {
  const path = [...prefix];
  const faults: Fault[] = [];

  function below(step: string | number, value: unknown, field: Field): unknown {
    path.push(step);
    const result = rewrite(value ?? ZEROS[field.type], field);
    path.pop();
    return result;
  }

  function rewrite(value: unknown, field: Field): unknown {
    if (!TYPES[field.type].fits(value)) {
      const message = `${formatField(path) || name} must be ${TYPES[field.type].name}`;
      const hint = field.type === "string" && typeof value !== "object" ? "Put quotes around it." : undefined;
      faults.push({ ...locate?.(path), message, hint });
      return value;
    }
    switch (field.type) {
      case "list":
        return (value as unknown[]).map((item, index) => below(index, item, field.item));
      case "map":
        return mapValues(value as Mapping, (item, key) => below(key, item, field.item));
      case "struct":
        return rewriteStruct(value as Mapping, field.fields);
      default:
        return value;
    }
  }

  function rewriteStruct(value: Mapping, fields: Record<string, Field>): Mapping {
    const result: Mapping = {};
    for (const name in fields) {
      const field = fields[name];
      const child = own(value, name) ?? undefined;
      if (child === undefined && field.written !== "always") continue;
      const converted = below(name, child, field);
      if (field.written !== "filled" || !isZero(converted)) result[name] = converted;
    }
    return result;
  }

  const result = rewrite(whole ?? {}, root);
  failIfAny(faults);
  return result;
}

/** A value that `rewritten` gave, with every field of every struct in place. */
export function withZeros<T>(value: unknown, field: Field<T>): T {
  switch (field.type) {
    case "list":
      return ((value ?? []) as unknown[]).map((item) => withZeros(item, field.item)) as T;
    case "struct":
      return mapValues(field.fields, (child, name) => withZeros(own(value, name), child)) as T;
    default:
      return (value ?? ZEROS[field.type]) as T;
  }
}

/** The path of the first field that a value has and its struct does not. */
export function firstUnknownField(value: unknown, field: Field): FieldPath | undefined {
  if (field.type === "list" && Array.isArray(value)) {
    for (let index = 0; index < value.length; index++) {
      const inItem = firstUnknownField(value[index], field.item);
      if (inItem) return [index, ...inItem];
    }
  }
  if (field.type !== "struct" || !isMapping(value)) return undefined;
  for (const name of Object.keys(value)) {
    const child = value[name];
    if (child === undefined || child === null) continue;
    const below = Object.hasOwn(field.fields, name) ? firstUnknownField(child, field.fields[name]) : [];
    if (below) return [name, ...below];
  }
}

/**
 * What a struct holds after Go has decoded some JSON into it. A key names a field in any case, the keys come in
 * alphabetical order, and whatever the JSON leaves out stays as it was, even within an item of a list.
 */
export function decodedInto(present: unknown, json: unknown, field: Field): unknown {
  if (field.type === "list" && Array.isArray(json)) {
    const items = Array.isArray(present) ? present : [];
    return json.map((item, index) => decodedInto(items[index], item, field.item));
  }
  if (field.type === "map" && isMapping(json)) return { ...isMapping(present) && present, ...json };
  if (field.type !== "struct" || !isMapping(json)) return json;

  const result: Mapping = { ...isMapping(present) && present };
  for (const key of Object.keys(json).sort(compareText)) {
    const name = Object.keys(field.fields).find((it) => it.toLowerCase() === key.toLowerCase());
    if (name !== undefined) result[name] = decodedInto(result[name], json[key], field.fields[name]);
  }
  return result;
}

function isZero(value: unknown): boolean {
  return typeof value === "object" && value !== null ? Object.keys(value).length === 0 : !value;
}

function mapValues<T>(mapping: Record<string, T>, map: (value: T, key: string) => unknown): Mapping {
  const result: Mapping = {};
  for (const [key, value] of Object.entries(mapping)) put(result, key, map(value, key));
  return result;
}
