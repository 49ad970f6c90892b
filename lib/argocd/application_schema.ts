// The parts of an Application that a generator or a release may set, as schemas that refuse an unknown field.

import * as v from "valibot";
import type { Mapping } from "../base/data.ts";
import { fields, mapOf } from "../base/schema.ts";
import { annotations, labels } from "../manifest/names.ts";
import { ADJUSTABLE_METADATA, ADJUSTABLE_SPEC, SYNC_POLICY } from "./application_fields.ts";
import { type Field, struct } from "./go_struct.ts";

/** Kubernetes has rules for the keys and values of these, wherever they stand. */
const BY_NAME: Record<string, v.GenericSchema> = { labels, annotations };

const SCALARS = {
  string: v.string(),
  boolean: v.boolean(),
  integer: v.pipe(v.number(), v.safeInteger("must be a whole number")),
  any: v.unknown(),
};

function schemaOf(field: Field): v.GenericSchema {
  switch (field.type) {
    case "list":
      return v.array(schemaOf(field.item));
    case "map":
      return mapOf(schemaOf(field.item));
    case "struct":
      return fields(Object.fromEntries(Object.entries(field.fields).map(([name, it]) => [name, entryOf(name, it)])));
    default:
      return SCALARS[field.type];
  }
}

/** A list or a mapping with nothing written under its key is null, and counts as left out. */
function entryOf(name: string, field: Field): v.GenericSchema {
  const schema = BY_NAME[name] ?? schemaOf(field);
  if (field.written === "always") return schema;
  return field.type in SCALARS ? v.optional(schema) : v.nullish(schema);
}

export const syncPolicy = schemaOf(SYNC_POLICY) as v.GenericSchema<unknown, Mapping>;

export const adjustableApplication = schemaOf(
  struct({ metadata: struct(ADJUSTABLE_METADATA), spec: struct(ADJUSTABLE_SPEC) }),
);
