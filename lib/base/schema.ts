import * as v from "valibot";
import { type FieldPath, formatField, isMapping, own } from "./data.ts";
import { Failure, type Fault, type Place } from "./fault.ts";
import { suggest } from "./nearest.ts";

type Issue = v.BaseIssue<unknown>;

/** Stands in for a list where a mapping is wanted, since valibot would take one for the other. */
const LIST = Symbol("a list");

const TYPE_NAMES: Record<string, string> = {
  string: "text",
  number: "a number",
  boolean: "true or false",
  Array: "a list",
  Object: "a mapping",
};

/** A mapping with exactly these fields. An unknown one is a fault that names the nearest known one. */
export function fields<const E extends v.ObjectEntries>(
  entries: E,
): v.GenericSchema<unknown, v.InferOutput<v.StrictObjectSchema<E, undefined>>> {
  const refuse = (key: string): unknown => ({
    kind: "validation",
    path: [{ key }],
    message: `is an unknown field\n${suggest(key, Object.keys(entries)) ?? "Remove it."}`,
  });
  // A strict object would stop at the first unknown field.
  const base = v.strictObject(entries);
  const lenient = v.object(entries);
  return {
    ...base,
    "~run"(dataset, config) {
      const input = dataset.value;
      const result = lenient["~run"](Array.isArray(input) ? { value: LIST } : dataset, config);
      const unknown = isMapping(input) ? Object.keys(input).filter((key) => !Object.hasOwn(entries, key)) : [];
      if (unknown.length > 0) {
        return { ...result, typed: false, issues: [...result.issues ?? [], ...unknown.map(refuse)] };
      }
      return result;
    },
  } as v.GenericSchema<unknown, v.InferOutput<typeof base>>;
}

/** A mapping of any keys to values of one type. Unlike valibot's own, it keeps keys such as `constructor`. */
export function mapOf<T>(
  value: v.GenericSchema<unknown, T>,
  key: v.GenericSchema<string, string> = v.string(),
): v.GenericSchema<unknown, Record<string, T>> {
  const entries = v.map(key, value);
  return {
    ...v.record(key, value),
    "~run"(dataset, config) {
      const input = dataset.value;
      if (!isMapping(input)) return v.object({})["~run"]({ value: Array.isArray(input) ? LIST : input }, config);
      const result = entries["~run"]({ value: new Map(Object.entries(input)) }, config);
      return { ...result, value: Object.fromEntries(result.value as Map<string, T>) };
    },
  } as v.GenericSchema<unknown, Record<string, T>>;
}

export const anyMapping: v.GenericSchema<unknown, Record<string, unknown>> = mapOf(v.unknown());

/** Text that says something. */
export const filledText: v.GenericSchema<string, string> = v.pipe(v.string(), v.regex(/\S/, "must not be empty"));

/** The schema of what stands at `path` in a mapping; undefined if nothing may. */
export function schemaAt(schema: v.GenericSchema, [key, ...rest]: readonly string[]): v.GenericSchema | undefined {
  const parts = schema as { wrapped?: v.GenericSchema; entries?: v.ObjectEntries; value?: v.GenericSchema };
  if (parts.wrapped) return schemaAt(parts.wrapped, key === undefined ? [] : [key, ...rest]);
  if (key === undefined) return schema;
  const inner = parts.entries ? own(parts.entries, key) as v.GenericSchema | undefined : parts.value;
  return inner && schemaAt(inner, rest);
}

/** Checks a user's value, and reports all its faults at the places that `locate` gives for their fields. */
export function validate<T>(
  schema: v.GenericSchema<unknown, T>,
  value: unknown,
  locate: (path: FieldPath) => Place,
): T {
  const result = v.safeParse(schema, value);
  if (result.success) return result.output;
  throw new Failure(result.issues.map((issue): Fault => {
    const path = (issue.path ?? []).map((item) => item.key as string | number);
    const [message, hint] = describe(issue).split("\n");
    return { ...locate(path), message: `${formatField(path) || "the document"} ${message}`, hint };
  }));
}

function describe({ kind, type, input, expected, message }: Issue): string {
  if (kind !== "schema") return message;
  if (input === undefined) return "is missing";
  const wanted = TYPE_NAMES[expected ?? ""] ?? expected?.replace(/[()]/g, "").replaceAll(" | ", " or ");
  if (input === null) return `is empty, but must be ${wanted}`;
  if (type === "string" && typeof input !== "object") {
    const read = typeof input === "boolean" ? "the boolean" : "the number";
    return `must be text, but is read as ${read} ${input}\nPut quotes around it.`;
  }
  const found = input === LIST || Array.isArray(input) ? "a list" : isMapping(input) ? "a mapping" : `"${input}"`;
  return `must be ${wanted}, not ${found}`;
}
