import type * as v from "valibot";
import { type FieldPath, isMapping, type Mapping, own } from "../base/data.ts";
import { fail, failIfAny, Failure, type Fault, faultsOf, mapAll, type Place } from "../base/fault.ts";
import { nearest } from "../base/nearest.ts";
import { validate } from "../base/schema.ts";
import {
  type Document,
  parseDocument,
  placeOfField,
  placeOfLine,
  repeatedKeysIn,
  type Source,
  splitDocuments,
} from "./document.ts";
import { isNylApi } from "./nyl_api.ts";
import type { RepeatedKey } from "./outline.ts";

export interface KubeObject extends Mapping {
  apiVersion: string;
  kind: string;
}

/** A Kubernetes object and where it came from. Neither is ever changed in place. */
export interface Resource {
  object: KubeObject;
  /** What it was read from; for a generated object, the document that gave rise to it. */
  document: Document;
  /** Where it stands in the document, if that is a list. */
  item?: FieldPath;
  /** Whether the document's text is exactly this object, so that it can be printed as it was written. */
  verbatim?: boolean;
  /** Filled in at the end of the render if the object has no namespace and its kind needs one. */
  defaultNamespace?: string;
  /** Set in a program's or a server's output, such as "web/templates/job.yaml of HelmChart shop". */
  origin?: string;
  /** What to do if another resource turns out to be the same object. */
  clashHint?: string;
  /** Whether a key stands twice in one mapping of the document. */
  repeatsKey?: boolean;
}

/** Every resource in a source, with the faults of all its documents. */
export function readResources(source: Source): Resource[] {
  return mapAll(splitDocuments(source), resourcesIn).flat();
}

/** The resources in one document: none if it is null, and the items if it is a list. */
export function resourcesIn(document: Document): Resource[] {
  const { value, repeatsKey } = parseDocument(document);
  if (value === null || value === undefined) return [];
  // Kubernetes would keep the last resource, and Argo CD would prune the others.
  const joined = repeatsKey && document.source.inRepository && repeatedKeysIn(document).find(startsResource);
  if (joined) throw new Failure([repeatedKeyFault(document, joined)]);
  return flatten(value, document).map(([object, item]) => (
    { object, document, item, verbatim: document.portable && object === value && !mayHaveLongKey(document), repeatsKey }
  ));
}

/** To Kubernetes, a key without `?` has to end within 1,024 characters. A template may have printed a longer one. */
function mayHaveLongKey({ source, text }: Document): boolean {
  return Boolean(source.inRepository) && text.length > 1000 && /^.{1000}.*?(:(\s|$)|["']:)/m.test(text);
}

function flatten(value: unknown, document: Document, path?: FieldPath): [KubeObject, FieldPath?][] {
  const object = requireObject(value, document, path);
  const { apiVersion, kind, items } = object;
  if (items === null && kind.endsWith("List") && !("spec" in object) && !("status" in object)) return [];
  // Kubernetes knows a list by its items, whatever its kind. In one of ours they are an unknown field.
  if (!Array.isArray(items) || isNylApi(apiVersion)) return [[object, path]];
  const implied = (item: unknown): unknown =>
    isMapping(item) && !item.kind && !item.apiVersion ? { apiVersion, kind: kind.replace(/List$/, ""), ...item } : item;
  return items.flatMap((item, index) => flatten(implied(item), document, [...path ?? [], "items", index]));
}

function requireObject(value: unknown, document: Document, path: FieldPath | undefined): KubeObject {
  if (!isMapping(value)) {
    const found = Array.isArray(value) ? "a list" : value === null ? "empty" : "plain text";
    fail(`the ${path ? "item" : "document"} is ${found}, not a Kubernetes resource`, {
      ...placeOfField(document, path),
      hint: "Write a mapping with apiVersion and kind, and put --- between resources.",
    });
  }
  for (const key of ["apiVersion", "kind"]) {
    if (typeof value[key] === "string" && value[key] !== "") continue;
    const slip = nearest(key, Object.keys(value));
    fail(`the resource has no ${key}`, {
      ...placeOfField(document, path),
      hint: slip && `Is "${slip}" meant to be ${key}?`,
    });
  }
  return value as KubeObject;
}

export function placeOf({ document, item = [] }: Resource, path: FieldPath = []): Place {
  return placeOfField(document, [...item, ...path]);
}

/** The same resource with another object, which is then printed afresh. */
export function withObject(resource: Resource, object: Mapping): Resource {
  return { ...resource, object: object as KubeObject, verbatim: false };
}

/** Text in the object's metadata; empty text counts as none. */
export function metadataText(object: KubeObject, key: string): string | undefined {
  const value = own(object.metadata, key);
  return typeof value === "string" && value !== "" ? value : undefined;
}

/** Checks one of nyl's own resources, in which a repeated key is a fault too. */
export function validateResource<T>(schema: v.GenericSchema<unknown, T>, resource: Resource): T {
  failIfAny(repeatedKeyFaults(resource));
  return validate(schema, resource.object, (path) => placeOf(resource, path));
}

/** Whether a repeated key shows that a separator is missing. */
function startsResource({ key, isAtTop }: RepeatedKey): boolean {
  return isAtTop && ["apiVersion", "kind", "metadata"].includes(key);
}

function repeatedKeyFault(document: Document, repeated: RepeatedKey): Fault {
  const isResource = startsResource(repeated);
  return {
    ...placeOfLine(document, repeated.line),
    message: `${isResource || !document.source.secret ? `the key "${repeated.key}"` : "a key"} is repeated`,
    hint: isResource
      ? "Put --- between two resources, and in a loop before each. Otherwise only the last one counts."
      : "Keep one. Only the last counts.",
  };
}

/** A fault for each key that is repeated in a resource's document. */
export function repeatedKeyFaults({ document, repeatsKey }: Resource): Fault[] {
  return repeatsKey ? repeatedKeysIn(document).map((it) => repeatedKeyFault(document, it)) : [];
}

/** Places the faults of `work` at a field. */
export function atField<T>(resource: Resource, field: string[], work: () => T): T {
  try {
    return work();
  } catch (error) {
    throw new Failure(faultsOf(error, placeOf(resource, field)));
  }
}
