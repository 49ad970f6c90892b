// Turns OpenAPI into the notation that lib/schema/built_in.ts describes and reads.

import type { Cluster } from "../../tests/e2e/support/cluster.ts";
import { type Definition, type OpenApi, referenceIn } from "./openapi.ts";
import { BAD_TEXT, isRequired, objections, type Probe, probeOf } from "./probe.ts";

type Fields = Record<string, string>;

export interface Table {
  kinds: Map<string, string>;
  types: Map<string, Fields>;
}

/** Types that read their own JSON, so that OpenAPI says too little about them. */
const SELF_DECODING: Record<string, string> = {
  FieldsV1: "any",
  IntOrString: "int32,string",
  JSON: "any",
  JSONSchemaPropsOrArray: "JSONSchemaProps,[]any",
  JSONSchemaPropsOrBool: "JSONSchemaProps,boolean",
  JSONSchemaPropsOrStringArray: "JSONSchemaProps,[]string",
  MicroTime: "time",
  Quantity: "quantity,number",
  RawExtension: "any",
  Time: "time",
};

/** OpenAPI leaves these optional, for tools that fill them in before the server sees them. */
const ALSO_REQUIRED: Record<string, string[]> = { Container: ["image"] };

export async function tableOf({ kinds, definitions }: OpenApi, cluster: Cluster): Promise<Table> {
  const table: Table = { kinds: new Map(), types: new Map() };

  /** `above` holds the names of the types on the way here, of which `JSONSchemaProps` holds itself. */
  async function typeOf(definition: Definition, probe: Probe, field: string, above: string[]): Promise<string> {
    const { type, items, additionalProperties } = definition;
    const reference = referenceIn(definition);
    if (reference) {
      const name = reference.split(".").at(-1)!;
      if (above.includes(name)) return name;
      return SELF_DECODING[name] ??
        keep(name, await fieldsOf(definitions[reference], probe, [...above, name]), table.types);
    }
    if (items) return `[${keysOf(definition)}]${await typeOf(items, probe.below(0), "", above)}`;
    if (additionalProperties?.type === "string" && !additionalProperties.format) return textMapType(probe);
    if (additionalProperties) return `{}${await typeOf(additionalProperties, probe.below("a"), "", above)}`;
    if (type === "string") return textType(definition, probe, field);
    return type === "integer" ? definition.format! : type!;
  }

  async function fieldsOf(
    { properties = {}, required = [] }: Definition,
    probe: Probe,
    way: string[],
  ): Promise<Fields> {
    const fields: Fields = {};
    const candidates = [...required, ...ALSO_REQUIRED[way.at(-1)!] ?? []];
    for (const [field, definition] of Object.entries(properties)) {
      const isOwnName = way.length === 2 && way[1] === "ObjectMeta" && field === "name";
      const type = isOwnName ? "string" : await typeOf(definition, probe.below(field), field, way);
      // Go reads an absent struct as an empty one, which lacks whatever that struct requires.
      const needed = (definition.default && Object.keys(table.types.get(type) ?? {}).some((it) => it.endsWith("!"))) ||
        (candidates.includes(field) && await isRequired(probe, field, sampleOf(type)));
      fields[needed ? `${field}!` : field] = type;
    }
    return fields;
  }

  for (const kind of kinds) {
    table.kinds.set(`${kind.apiVersion} ${kind.kind}`, await typeOf(kind.definition, probeOf(cluster, kind), "", []));
  }
  return table;
}

function keysOf(list: Definition): string {
  return list["x-kubernetes-list-type"] === "set" ? "=" : list["x-kubernetes-list-map-keys"]?.join(" ") ?? "";
}

/** Adds a type, and returns its name. Where the server has other rules for it in another place, that gets a number. */
function keep(name: string, fields: Fields, types: Table["types"]): string {
  for (let number = 1;; number++) {
    const numbered = number === 1 ? name : `${name}_${number}`;
    if (!types.has(numbered)) types.set(numbered, fields);
    if (JSON.stringify(types.get(numbered)) === JSON.stringify(fields)) return numbered;
  }
}

async function textType({ format, enum: choices }: Definition, probe: Probe, field: string): Promise<string> {
  if (format === "byte") return "base64";
  if (!choices && field !== "name") return "string";
  const said = await objections(probe, BAD_TEXT);
  if (choices) return said ? `(${choices.join("|")})` : "string";
  return said.includes("RFC 1123 label") ? "dnsLabel" : said.includes("no more than 15 char") ? "portName" : "string";
}

async function textMapType(probe: Probe): Promise<string> {
  if ((await objections(probe, { a: BAD_TEXT })).includes("valid label")) return "labels";
  return (await objections(probe, { [BAD_TEXT]: "a" })).includes("name part") ? "annotations" : "{}string";
}

/** A value of a type that is not empty. It need not be valid. */
function sampleOf(type: string): unknown {
  if (type.startsWith("[")) return [sampleOf(type.slice(type.indexOf("]") + 1))];
  if (type.startsWith("{}")) return { a: sampleOf(type.slice(2)) };
  if (/^(int|quantity|number)/.test(type)) return 1;
  if (type === "time") return "2000-01-01T00:00:00.000000Z";
  return type === "boolean" ? true : /^[A-Z]|^any$/.test(type) ? {} : "aaaa";
}
