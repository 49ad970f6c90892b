// A custom resource's values as Kubernetes shows them to CEL.

import { evaluate } from "@marcbachmann/cel-js";
import { isMapping } from "../../base/data.ts";
import { ANY, type Schema } from "../schema.ts";

/** The lists whose order means nothing to `==`, since their type is `set` or `map`. */
export const unorderedLists: WeakSet<unknown[]> = new WeakSet();

/** Stands for a value that we cannot show as the server does. No rule that reads it can be evaluated. */
export class Unreadable {}

/** The CEL function that reads each format of text. */
const READERS: Record<string, string> = { "duration": "duration", "date-time": "timestamp" };
const LONGEST_TIME = 64;

/** Mappings become Maps without the fields that the server drops, and whole numbers become bigints. */
export function celValueOf(value: unknown, schema: Schema = ANY): unknown {
  if (Array.isArray(value)) {
    const list = value.map((item) => celValueOf(item, schema.items));
    if (schema.listKeys) unorderedLists.add(list);
    return list;
  }
  if (isMapping(value)) {
    return new Map(
      Object.entries(value).flatMap(([key, it]): [string, unknown][] => {
        const field = schema.fields?.get(key) ?? schema.otherFields ?? (schema === ANY ? ANY : undefined);
        const keepsNull = field === schema.otherFields && field?.types?.includes("null") !== false;
        return field === undefined || it === undefined || (it === null && !keepsNull)
          ? []
          : [[key, celValueOf(it, field)]];
      }),
    );
  }
  if (typeof value === "string") return textValueOf(value, schema.format);
  if (typeof value !== "number" && typeof value !== "bigint") return value;
  return schema.types?.includes("number") || !Number.isInteger(Number(value)) ? Number(value) : BigInt(value);
}

function textValueOf(text: string, format: string = ""): unknown {
  if (format === "byte" || format === "date") return new Unreadable();
  if (!Object.hasOwn(READERS, format)) return text;
  try {
    return text.length > LONGEST_TIME ? new Unreadable() : evaluate(`${READERS[format]}(text)`, { text });
  } catch {
    return new Unreadable();
  }
}
