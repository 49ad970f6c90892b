// What Kubernetes asks of a CRD's schema. Above all it has to be "structural": it gives the type of every field
// outside of allOf, anyOf, oneOf and not, which may only narrow the values down.

import { withDefaults } from "../custom/defaults.ts";
import { JSON_TYPES, schemaOf } from "../custom/schema.ts";
import { checkFields } from "../fields.ts";
import type { Field } from "./field.ts";
import { check, dependingOn, each, forbids, needsWhen, oneOf, type Rules, unique, unlessEmpty } from "./rule.ts";

const INT_OR_STRING = "x-kubernetes-int-or-string";
const PRESERVES = "x-kubernetes-preserve-unknown-fields";
const EMBEDDED = "x-kubernetes-embedded-resource";
const LIST_TYPE = "x-kubernetes-list-type";
const LIST_KEYS = "x-kubernetes-list-map-keys";
const MAP_TYPE = "x-kubernetes-map-type";
const RULES = "x-kubernetes-validations";

const ONLY_OUTSIDE = [
  "type",
  "additionalProperties",
  "default",
  "title",
  "description",
  "nullable",
  PRESERVES,
  EMBEDDED,
  INT_OR_STRING,
  LIST_TYPE,
  LIST_KEYS,
  MAP_TYPE,
  RULES,
];

const UNSUPPORTED = unlessEmpty((field) => field.refuse("is not supported in a CRD"));

/** For every schema, within alternatives too. */
const KEYWORDS: Rules = {
  type: unlessEmpty(oneOf(...JSON_TYPES)),
  $ref: UNSUPPORTED,
  $schema: UNSUPPORTED,
  id: UNSUPPORTED,
  additionalItems: UNSUPPORTED,
  definitions: unsupportedMapping,
  dependencies: UNSUPPORTED,
  patternProperties: unsupportedMapping,
  uniqueItems: unlessEmpty((it) => it.refuse("cannot be true in a CRD", { hint: `Use ${LIST_TYPE}: set.` })),
  items: oneSchemaForAllItems,
  pattern: noLookaround,
};

const OUTSIDE_ALTERNATIVES: Rules = [
  KEYWORDS,
  hasType,
  propertiesOrMap,
  dependingOn("type", { array: needsWhen("for an array", "items") }),
  {
    [PRESERVES]: trueOrAbsent,
    [LIST_TYPE]: oneOf("atomic", "set", "map"),
    [MAP_TYPE]: oneOf("atomic", "granular"),
    [LIST_KEYS]: unique(),
    [RULES]: each(messageOnOneLine),
  },
];

export function rootSchema(root: Field): void {
  const type = root.at("type");
  if (!type.isEmpty && type.text !== "object") type.refuse("must be object at the root");
  if (root.at("nullable").value === true) root.at("nullable").refuse("cannot be true at the root");
  check(root, forbids("at the root", "additionalProperties"));
  checkResourceFields(root);
  checkOwnMetadata(root.at("properties", "metadata"));
  checkSchema(root);
}

function checkSchema(schema: Field): void {
  check(schema, OUTSIDE_ALTERNATIVES);
  if (schema.entries.some(([key]) => key.startsWith("x-"))) checkExtensions(schema);
  if (schema.at("default").isSet) checkDefault(schema);
  checkAlternatives(schema, true);
  for (const [, property] of schema.at("properties").entries) checkSchema(property);
  for (const inner of [schema.at("items"), schema.at("additionalProperties")]) {
    if (typeof inner.value === "object" && !Array.isArray(inner.value)) checkSchema(inner);
  }
}

function unsupportedMapping(field: Field): void {
  if (field.entries.length > 0) UNSUPPORTED(field);
}

function oneSchemaForAllItems(items: Field): void {
  if (items.items.length > 0) items.refuse("must be one schema, and not a list");
}

/** This is what most often keeps Go from compiling a pattern, and it shows without loading an engine. */
function noLookaround(pattern: Field): void {
  const syntax = pattern.text.replace(/\\Q.*|\\./g, "a").replace(/\[\^?\]?(?:\[:\w+:\]|[^\]])*\]?/g, "a");
  if (/\(\?<?[=!]/.test(syntax)) pattern.refuse("cannot look ahead or behind, since Go's regular expressions do not");
}

function trueOrAbsent(flag: Field): void {
  if (flag.value === false) flag.refuse("must be true or absent");
}

function hasType(schema: Field): void {
  if (schema.given(["type", INT_OR_STRING, PRESERVES]).length > 0) return;
  schema.at("type").refuseAsMissing("in a structural schema", {
    hint: `For a value of any type, set ${PRESERVES}: true.`,
  });
}

function propertiesOrMap(schema: Field): void {
  const others = schema.at("additionalProperties");
  if (!others.isSet || others.value === true || schema.at("properties").entries.length === 0) return;
  others.refuse("cannot be set together with properties", { rule: "conflicting-fields" });
}

function messageOnOneLine(rule: Field): void {
  const message = rule.at("message");
  if (/[\r\n]/.test(message.text.trim())) message.refuse("cannot have a line break");
}

function checkResourceFields(resource: Field): void {
  for (const [name, wanted] of [["apiVersion", "string"], ["kind", "string"], ["metadata", "object"]]) {
    const property = resource.at("properties", name);
    if (property.isSet && property.at("type").text !== wanted) property.at("type").refuse(`must be ${wanted}`);
  }
}

function checkOwnMetadata(metadata: Field): void {
  const others = metadata.at("properties").entries.filter(([name]) => name !== "name" && name !== "generateName");
  const keywords = metadata.given([
    "description",
    "title",
    "required",
    "nullable",
    "additionalProperties",
    "default",
    PRESERVES,
    RULES,
  ]);
  for (const field of [...others.map(([, it]) => it), ...keywords.map((it) => metadata.at(it))]) {
    field.refuse("cannot be set: of metadata, a CRD may describe only name and generateName");
  }
}

function checkExtensions(schema: Field): void {
  const type = schema.at("type");
  for (const [name, wanted] of [[LIST_TYPE, "array"], [MAP_TYPE, "object"], [EMBEDDED, "object"]]) {
    if (!schema.at(name).isEmpty && type.text !== wanted) {
      schema.at(name).conflictWith(type, `needs the type ${wanted}`);
    }
  }
  const [flag] = schema.at(INT_OR_STRING).isEmpty ? [] : schema.given([PRESERVES, EMBEDDED]);
  if (flag) check(schema, forbids(`together with ${INT_OR_STRING}`, flag));
  if (!schema.at(EMBEDDED).isEmpty) {
    checkResourceFields(schema);
    if (schema.at("properties").entries.length === 0) {
      check(schema, needsWhen(`with ${EMBEDDED} and no properties`, PRESERVES));
    }
  }
  const listType = schema.at(LIST_TYPE).text;
  if (listType === "map") checkListKeys(schema);
  else check(schema, forbids(`unless ${LIST_TYPE} is map`, LIST_KEYS));
  const items = schema.at("items");
  if (listType === "set" && items.at("type").text === "object" && items.at(MAP_TYPE).text !== "atomic") {
    items.at(MAP_TYPE).refuse("must be atomic in the items of a set");
  }
  if ((listType === "set" || listType === "map") && !items.at("nullable").isEmpty) {
    check(items, forbids(`in the items of a list of type ${listType}`, "nullable"));
  }
}

function checkListKeys(list: Field): void {
  check(list, needsWhen("for a list of type map", LIST_KEYS));
  const items = list.at("items");
  const required = items.at("required").items.map(({ text }) => text);
  for (const key of list.at(LIST_KEYS).items) {
    const property = items.at("properties", key.text);
    const isScalar = property.isSet && !["array", "object"].includes(property.at("type").text);
    if (isScalar && (required.includes(key.text) || property.at("default").isSet)) continue;
    key.conflictWith(items, "must name a scalar property of the items that is required or has a default");
  }
}

function checkDefault(schema: Field): void {
  const field = schema.at("default");
  const wanted = schemaOf(schema.value, "field");
  const options = { mode: "replace", secret: false, isPlaceholder: () => false } as const;
  const [first] = checkFields(withDefaults(field.value, wanted, options.mode), wanted, ["default"], options).objections;
  if (first) field.conflictWith(schema, "does not fit its own schema", { hint: `There, ${first.message}.` });
}

/** The one place for a type within alternatives is `anyOf: [{type: integer}, {type: string}]`. */
function checkAlternatives(schema: Field, mayBeIntOrString: boolean): void {
  const anyOf = schema.at("anyOf").items;
  const isIntOrString = mayBeIntOrString && anyOf.map((it) => it.at("type").text).join() === "integer,string";
  schema.at("allOf").items.forEach((part, index) => checkAlternative(part, mayBeIntOrString && index === 0));
  for (const part of [...isIntOrString ? [] : anyOf, ...schema.at("oneOf").items]) checkAlternative(part, false);
  if (schema.at("not").isSet) checkAlternative(schema.at("not"), false);
}

function checkAlternative(part: Field, mayBeIntOrString: boolean): void {
  check(part, [KEYWORDS, forbids("within allOf, anyOf, oneOf or not", ...part.given(ONLY_OUTSIDE))]);
  checkAlternatives(part, mayBeIntOrString);
  for (const [, property] of part.at("properties").entries) checkAlternative(property, false);
  if (part.at("items").isSet) checkAlternative(part.at("items"), false);
}
