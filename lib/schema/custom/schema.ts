// Reads the OpenAPI schema of one version of a CRD.

import { isMapping, listAt, own, textAt, valueAt } from "../../base/data.ts";
import { metadataSchema } from "../built_in.ts";
import { textsAt } from "../custom.ts";
import { ANY, type Bounds, type CelRule, type JsonType, type Schema } from "../schema.ts";
import { formatRule } from "./formats.ts";

export const JSON_TYPES: readonly string[] = ["object", "array", "string", "integer", "number", "boolean"];

/** Where a schema stands decides what it does with the fields that it does not list. */
type Setting = "field" | "item of an open list" | "alternative";

/** The schema for objects of one entry of a CRD's `versions`. */
export function schemaOfVersion(version: unknown): Schema {
  const root = valueAt(version, ["schema", "openAPIV3Schema"]);
  return asResource(isMapping(root) ? schemaOf(root, "field") : { otherFields: ANY });
}

/** A resource has these three fields whether or not its schema lists them. */
function asResource(schema: Schema): Schema {
  const text: Schema = { types: ["string"] };
  const metadata = metadataSchema();
  const ownName = schema.fields?.get("metadata")?.fields?.get("name");
  const implied = Object.entries({
    apiVersion: text,
    kind: text,
    metadata: ownName ? { ...metadata, fields: new Map([...metadata.fields ?? [], ["name", ownName]]) } : metadata,
  });
  return { ...schema, fields: new Map([...schema.fields ?? [], ...implied]) };
}

export function schemaOf(node: unknown, setting: Setting): Schema {
  const keepsUnknown = setting !== "field" || own(node, "x-kubernetes-preserve-unknown-fields") === true;
  const below = setting === "alternative" ? setting : "field";
  const properties = own(node, "properties");
  const others = own(node, "additionalProperties");
  const items = own(node, "items");
  const choices = listAt(node, ["enum"]).filter((choice) => typeof choice !== "object");
  const format = textAt(node, ["format"]);
  const schema: Schema = {
    types: typesOf(node),
    choices: choices.length > 0 ? choices : undefined,
    default: own(node, "default") ?? undefined,

    fields: new Map(
      Object.entries(isMapping(properties) ? properties : {}).map(([name, it]) => [name, schemaOf(it, below)]),
    ),
    required: textsAt(node, "required"),
    fieldCount: boundsOf(node, "minProperties", "maxProperties"),

    items: items ? schemaOf(items, keepsUnknown && below === "field" ? "item of an open list" : below) : undefined,
    itemCount: boundsOf(node, "minItems", "maxItems"),
    listKeys: listKeysOf(node),

    format,
    textRule: format === undefined ? undefined : formatRule(format),
    pattern: textAt(node, ["pattern"]),
    length: boundsOf(node, "minLength", "maxLength"),

    range: rangeOf(node),
    multipleOf: numberOf(node, "multipleOf"),

    allOf: alternativesOf(node, "allOf"),
    anyOf: alternativesOf(node, "anyOf"),
    oneOf: alternativesOf(node, "oneOf"),
    not: own(node, "not") ? schemaOf(own(node, "not"), "alternative") : undefined,

    rules: rulesOf(node),
  };
  if (others) schema.otherFields = schemaOf(others, below);
  else if (keepsUnknown) schema.otherFields = ANY;
  if (own(node, "x-kubernetes-embedded-resource") !== true) return schema;
  return asResource({ ...schema, required: [...new Set(["apiVersion", "kind", ...schema.required ?? []])] });
}

function typesOf(node: unknown): JsonType[] | undefined {
  const types = own(node, "x-kubernetes-int-or-string") === true
    ? ["integer", "string"]
    : [textAt(node, ["type"]) ?? ""];
  if (!JSON_TYPES.includes(types[0])) return undefined;
  return (own(node, "nullable") === true ? [...types, "null"] : types) as JsonType[];
}

function listKeysOf(node: unknown): string[] | undefined {
  const type = own(node, "x-kubernetes-list-type");
  if (type === "set") return [];
  return type === "map" ? textsAt(node, "x-kubernetes-list-map-keys") : undefined;
}

function numberOf(node: unknown, keyword: string): number | undefined {
  const value = own(node, keyword);
  return typeof value === "number" ? value : undefined;
}

function boundsOf(node: unknown, minKeyword: string, maxKeyword: string): Bounds | undefined {
  const min = numberOf(node, minKeyword);
  const max = numberOf(node, maxKeyword);
  return min === undefined && max === undefined ? undefined : { min, max };
}

function rangeOf(node: unknown): Bounds | undefined {
  const bounds = boundsOf(node, "minimum", "maximum");
  return bounds && {
    ...bounds,
    excludesMin: own(node, "exclusiveMinimum") === true,
    excludesMax: own(node, "exclusiveMaximum") === true,
  };
}

function alternativesOf(node: unknown, keyword: string): Schema[] | undefined {
  const nodes = listAt(node, [keyword]);
  return nodes.length > 0 ? nodes.map((it) => schemaOf(it, "alternative")) : undefined;
}

function rulesOf(node: unknown): CelRule[] | undefined {
  const rules = listAt(node, ["x-kubernetes-validations"]).map((rule) => ({
    rule: textAt(rule, ["rule"]) ?? "",
    message: textAt(rule, ["message"]),
    messageExpression: textAt(rule, ["messageExpression"]),
    optionalOldSelf: own(rule, "optionalOldSelf") === true,
  }));
  return rules.length > 0 ? rules : undefined;
}
