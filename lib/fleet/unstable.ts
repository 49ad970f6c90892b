// Charts can print random passwords, fresh keys and the time. Two renders of the same files tell which fields those are.

import { type FieldPath, formatField, valueAt, withValueAt } from "../base/data.ts";
import { decodeBase64 } from "../base/text.ts";
import { differingPaths } from "../manifest/fields.ts";
import { isKind } from "../manifest/identity.ts";
import { type KubeObject, metadataText, type Resource, withObject } from "../manifest/resource.ts";

/** Stands for whatever differed between two renders. */
const UNSTABLE = "(unstable)";
const FIELDS_SHOWN = 3;

/** A resource, the object that a second render gave in its place, and the fields in which the two differ. */
export interface Unstable {
  resource: Resource;
  again: KubeObject;
  fields: FieldPath[];
}

/** The resources that differ between two renders. Undefined if the renders do not even hold the same kinds in order. */
export function findUnstable(first: readonly Resource[], second: readonly Resource[]): Unstable[] | undefined {
  if (first.length !== second.length || first.some(({ object }, index) => object.kind !== second[index].object.kind)) {
    return undefined;
  }
  return first.flatMap((resource, index) => {
    const { object: again, verbatim, document } = second[index];
    if (resource.verbatim && verbatim && resource.document.text === document.text) return [];
    const fields = differingPaths(resource.object, again);
    return fields.length > 0 ? [{ resource, again, fields }] : [];
  });
}

/** `Secret db changes on each render, in data.password` */
export function describeUnstable({ object }: Resource, fields: readonly FieldPath[]): string {
  const list = [...fields.slice(0, FIELDS_SHOWN).map(formatField), ...fields.length > FIELDS_SHOWN ? ["..."] : []];
  return `${object.kind} ${metadataText(object, "name") ?? ""} changes on each render, in ${list.join(", ")}`;
}

/** The resource with a fixed marker for all that is unstable in it, so that it can be compared with another. */
export function withMarkers({ resource, again, fields }: Unstable): Resource {
  const marked = fields.reduce((object: unknown, path) => {
    const a = valueAt(resource.object, path);
    const b = valueAt(again, path);
    if (typeof a !== "string" || typeof b !== "string") return withValueAt(object, path, UNSTABLE);
    const isEncoded = isKind(resource.object, "", "Secret") && path[0] === "data";
    return withValueAt(
      object,
      path,
      isEncoded ? markWords(decodeBase64(a) ?? a, decodeBase64(b) ?? b) : markWords(a, b),
    );
  }, resource.object);
  return withObject(resource, marked as KubeObject);
}

/** One word is a run of the characters of base64, a time such as `17:48:14.5`, or all the lines of a key in PEM form. */
const WORD = /((?:[\w+/=]|(?<=\d)[:.](?=\d)|(?<=[\w+/]{64})\s+(?=[\w+/=]))+)/;

/**
 * A text with only the words marked that differ in another, so that a real change beside a random word still shows.
 * `postgres://app:Zq81@db` and `postgres://app:x7Kd@db` give `postgres://app:(unstable)@db`.
 */
export function markWords(text: string, other: string): string {
  // What separates the words and the words themselves alternate.
  const a = text.split(WORD);
  const b = other.split(WORD);
  const isAligned = a.length === b.length && a.every((part, index) => index % 2 === 1 || part === b[index]);
  if (isAligned) {
    return a.map((part, index) => part === b[index] ? part : UNSTABLE).join("").replace(UUID_LIKE, UNSTABLE);
  }

  // Random punctuation, as from randAscii, leaves no words to go by. The lines around it can still be compared.
  const lines = text.split("\n");
  const others = other.split("\n");
  if (lines.length !== others.length) return UNSTABLE;
  const marked = lines.map((line, index) => line === others[index] ? line : UNSTABLE);
  return marked.filter((line, index) => line !== UNSTABLE || marked[index - 1] !== UNSTABLE).join("\n");
}

/** Markers joined by short groups of hex digits, which are the same in two UUIDs every so often. */
const UUID_LIKE = /\(unstable\)(?:-(?:[\da-f]{4}-)*\(unstable\))+/g;
