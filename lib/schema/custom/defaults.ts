import { cached, isMapping, type Mapping, own, put } from "../../base/data.ts";
import type { ApplyMode } from "../request.ts";
import { ANY, type Schema } from "../schema.ts";

const defaulted = new WeakMap<Schema, string[]>();

/** A copy of a custom resource's value with its CRD's defaults, as the server has it when it starts to validate. */
export function withDefaults(value: unknown, schema: Schema, mode: ApplyMode): unknown {
  if (schema === ANY || schema.builtIn) return value;
  // kubectl drops a null before it is sent.
  const keepsNull = mode !== "client-side" && schema.types?.includes("null");
  const isAbsent = value === undefined || (value === null && !keepsNull);
  const given = isAbsent && schema.default !== undefined ? schema.default : value;
  if (Array.isArray(given)) return given.map((item) => withDefaults(item, schema.items ?? ANY, mode));
  if (!isMapping(given)) return given;
  const copy: Mapping = {};
  for (const key of new Set([...Object.keys(given), ...fieldsWithDefaults(schema)])) {
    const field = withDefaults(own(given, key), schema.fields?.get(key) ?? schema.otherFields ?? ANY, mode);
    if (field !== undefined) put(copy, key, field);
  }
  return copy;
}

function fieldsWithDefaults(schema: Schema): string[] {
  return cached(
    defaulted,
    schema,
    () => [...schema.fields ?? []].filter(([, it]) => it.default !== undefined).map(([name]) => name),
  );
}
