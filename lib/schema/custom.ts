// The kinds that CustomResourceDefinitions define. A CRD is a user's text, so nothing in it is taken to be well formed.

import { cached, isMapping, listAt, own, textAt, valueAt } from "../base/data.ts";
import { groupOf, sameType } from "../manifest/identity.ts";
import type { KubeObject } from "../manifest/resource.ts";
import { metadataSchema } from "./built_in.ts";
import { ANY, type Bounds, type JsonType, type Schema } from "./schema.ts";

/** CRDs, by the group and then by the kind that they define. */
export type Definitions = ReadonlyMap<string, ReadonlyMap<string, KubeObject>>;

const TYPES: readonly unknown[] = ["object", "array", "string", "integer", "number", "boolean"];
const servedByCrd = new WeakMap<KubeObject, Map<string, Schema>>();

/** Whether an object is a CRD in the one version that Kubernetes serves. */
export function isDefinition(object: KubeObject): boolean {
  return sameType(object, { apiVersion: "apiextensions.k8s.io/v1", kind: "CustomResourceDefinition" });
}

/** The CRDs among some objects. Of two for one kind, the later counts. */
export function definitionsAmong(objects: Iterable<KubeObject>): Definitions {
  const definitions = new Map<string, Map<string, KubeObject>>();
  for (const object of objects) {
    if (!isDefinition(object)) continue;
    const [group, kind] = [textAt(object, ["spec", "group"]), textAt(object, ["spec", "names", "kind"])];
    if (group && kind) cached(definitions, group, () => new Map()).set(kind, object);
  }
  return definitions;
}

/** The schema of each API version that the CRD of an object's kind serves. Undefined if there is no such CRD. */
export function servedVersions(
  { apiVersion, kind }: KubeObject,
  definitions: Definitions,
): ReadonlyMap<string, Schema> | undefined {
  const group = groupOf(apiVersion);
  const crd = definitions.get(group)?.get(kind);
  return crd && cached(servedByCrd, crd, () => {
    const served = listAt(crd, ["spec", "versions"]).filter((version) => own(version, "served") === true);
    return new Map(served.map((version) => [`${group}/${own(version, "name")}`, schemaOfVersion(version)]));
  });
}

function schemaOfVersion(version: unknown): Schema {
  const root = valueAt(version, ["schema", "openAPIV3Schema"]);
  const schema = asResource(isMapping(root) ? schemaOf(root) : { otherFields: ANY });
  if (!isMapping(valueAt(version, ["subresources", "status"]))) return schema;
  // The server then ignores any status that comes with the object.
  return { ...schema, fields: new Map([...schema.fields!, ["status", ANY]]) };
}

/** A resource has these three fields whether or not its schema lists them. */
function asResource(schema: Schema): Schema {
  const text: Schema = { types: ["string"] };
  const implied = Object.entries({ apiVersion: text, kind: text, metadata: metadataSchema() });
  return { ...schema, fields: new Map([...schema.fields ?? [], ...implied]) };
}

/** A list that keeps unknown fields passes that on to its items. */
function schemaOf(node: unknown, inOpenList: boolean = false): Schema {
  const open = inOpenList || own(node, "x-kubernetes-preserve-unknown-fields") === true;
  const [properties, others, items, choices] = ["properties", "additionalProperties", "items", "enum"]
    .map((keyword) => own(node, keyword));
  const schema: Schema = {
    types: typesOf(node),
    choices: Array.isArray(choices) && choices.length > 0 ? choices : undefined,
    fields: new Map(Object.entries(isMapping(properties) ? properties : {}).map(([name, it]) => [name, schemaOf(it)])),
    // The server fills in defaults before it looks for what is missing.
    required: listAt(node, ["required"]).map(String)
      .filter((name) => (valueAt(properties, [name, "default"]) ?? null) === null),
    otherFields: others ? schemaOf(others) : open ? ANY : undefined,
    items: items ? schemaOf(items, open) : undefined,
    itemCount: boundsOf(node, "minItems", "maxItems"),
    length: boundsOf(node, "minLength", "maxLength"),
    range: boundsOf(node, "minimum", "maximum"),
  };
  return own(node, "x-kubernetes-embedded-resource") === true ? asResource(schema) : schema;
}

function typesOf(node: unknown): JsonType[] | undefined {
  const type = own(node, "type");
  const types = own(node, "x-kubernetes-int-or-string") === true ? ["integer", "string"] : [type];
  if (!TYPES.includes(types[0])) return undefined;
  const takesNull = own(node, "nullable") === true || own(node, "default") !== undefined;
  return (takesNull ? [...types, "null"] : types) as JsonType[];
}

function boundsOf(node: unknown, ...keywords: [min: string, max: string]): Bounds | undefined {
  const [min, max] = keywords.map((keyword) => own(node, keyword)).map((it) => typeof it === "number" ? it : undefined);
  return min === undefined && max === undefined ? undefined : { min, max };
}
