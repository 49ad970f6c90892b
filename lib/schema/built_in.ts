/**
 * Kubernetes' own kinds, from the table that scripts/schemas.ts writes. The table gives each type's fields:
 *
 *     "ContainerPort": {"containerPort!": "int32", "name": "portName", "protocol": "(SCTP|TCP|UDP)"}
 *
 * `!` marks a required field. `[]T` is a list of T, `{}T` a mapping of any keys to T, `(a|b)` a choice of texts, and
 * `A,B` either of two types. `[port protocol]T` is a list whose items differ in those fields, and `[=]T` a set.
 */

import { cached, once } from "../base/data.ts";
import { LABEL_KEY, LABEL_VALUE, type TextRule } from "../manifest/names.ts";
import table from "./kubernetes.json" with { type: "json" };
import { ANY, type Kinds, type Schema } from "./schema.ts";
import { ANNOTATION_KEY, BASE64, DNS_LABEL, PORT_NAME, QUANTITY, TIME } from "./text_rules.ts";

/** The release that the table describes, such as `1.34`. */
export const KUBERNETES_RELEASE: string = table.version.replace(/\.\d+$/, "");

const text = (textRule?: TextRule): Schema => ({ builtIn: true, types: ["string"], textRule });
const integer = (bits: number): Schema => (
  { builtIn: true, types: ["integer"], range: { min: -(2 ** (bits - 1)), max: 2 ** (bits - 1) - 1 } }
);
const mapOf = (otherFields: Schema, keyRule?: TextRule): Schema => (
  { builtIn: true, types: ["object"], otherFields, keyRule }
);

const schemas = new Map<string, Schema>(Object.entries({
  any: ANY,
  boolean: { builtIn: true, types: ["boolean"] },
  number: { builtIn: true, types: ["number"] },
  int32: integer(32),
  int64: integer(64),
  string: text(),
  // Go also takes bytes as a list of numbers.
  base64: { ...text(BASE64), types: ["string", "array"], items: integer(32), typeName: BASE64.what },
  dnsLabel: text(DNS_LABEL),
  portName: text(PORT_NAME),
  quantity: text(QUANTITY),
  time: text(TIME),
  labels: mapOf(text(LABEL_VALUE), LABEL_KEY),
  annotations: mapOf(text(), ANNOTATION_KEY),
}));

export const builtInKinds: () => Kinds = once(() => {
  const kinds = new Map<string, Map<string, Schema>>();
  for (const [name, type] of Object.entries(table.kinds)) {
    const [apiVersion, kind] = name.split(" ");
    cached(kinds, apiVersion, () => new Map()).set(kind, schemaOf(type));
  }
  return kinds;
});

/** Whether the table has a schema for an object's kind and API version. */
export function isBuiltIn({ apiVersion, kind }: { apiVersion: string; kind: string }): boolean {
  return builtInKinds().get(apiVersion)?.has(kind) ?? false;
}

/** Accepts anything for a kind that is not built in. */
export function builtInSchemaOf({ apiVersion, kind }: { apiVersion: string; kind: string }): Schema {
  return builtInKinds().get(apiVersion)?.get(kind) ?? ANY;
}

/** What the server asks of the `metadata` of any object that it stores. */
export function metadataSchema(): Schema {
  return schemaOf(table.types.ConfigMap.metadata);
}

export function podTemplateSchema(): Schema {
  return schemaOf(table.types.DeploymentSpec["template!"]);
}

function schemaOf(type: string): Schema {
  return cached(schemas, type, (): Schema => {
    if (type.startsWith("[")) return listOf(type);
    if (type.startsWith("{}")) return mapOf(schemaOf(type.slice(2)));
    if (type.startsWith("(")) return { ...text(), choices: type.slice(1, -1).split("|") };
    if (!type.includes(",")) return structOf(type);
    const [first, second] = type.split(",").map(schemaOf);
    return { ...first, ...second, types: [...first.types!, ...second.types!] };
  });
}

function listOf(type: string): Schema {
  const end = type.indexOf("]");
  const keys = type.slice(1, end);
  const list: Schema = { builtIn: true, types: ["array"], items: schemaOf(type.slice(end + 1)) };
  if (keys === "") return list;
  return { ...list, listKeys: keys === "=" ? [] : keys.split(" ") };
}

function structOf(name: string): Schema {
  const fields = new Map<string, Schema>();
  const required: string[] = [];
  const schema: Schema = { builtIn: true, name: name.replace(/_\d+$/, ""), types: ["object"], fields, required };
  // A type may hold itself, so it is known before its fields are.
  schemas.set(name, schema);
  for (const [marked, type] of Object.entries(table.types[name as keyof typeof table.types])) {
    const field = marked.replace(/!$/, "");
    fields.set(field, schemaOf(type));
    if (field !== marked) required.push(field);
  }
  return schema;
}
