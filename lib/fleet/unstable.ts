// Charts can print random passwords, fresh keys and the time. Two renders of the same files tell which fields those are.

import { type FieldPath, formatField, valueAt, withValueAt } from "../base/data.ts";
import { decodeOutput } from "../base/text.ts";
import { differingPaths } from "../manifest/fields.ts";
import { isKind } from "../manifest/identity.ts";
import { type KubeObject, metadataText, type Resource, withObject } from "../manifest/resource.ts";
import { renderMember } from "./member.ts";
import type { Preview } from "./preview.ts";
import type { RenderedMember } from "./render_fleet.ts";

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

/** A member with a fixed marker for all that is unstable in it, so that it can be compared with another. */
export interface Stabilised extends RenderedMember {
  /** A sentence for each resource that is marked. */
  unstable: string[];
  /** The second render, if there was a reason for one. */
  again?: RenderedMember;
}

/** One Application in the two states of a change. It may be missing from either. */
export async function stabiliseSides(
  sides: [Preview, RenderedMember | undefined][],
): Promise<(Stabilised | undefined)[]> {
  const both = (attempt: number): Promise<(Stabilised | undefined)[]> =>
    Promise.all(sides.map(([preview, member]) => member && stabilise(preview, member, attempt)));
  const [before, after] = await both(2);
  if (!before?.again || !after?.again || before.unstable.join() === after.unstable.join()) return [before, after];
  // A field may be unstable on one side only because a second ended between its renders. A second later it is on both.
  await new Promise((resolve) => setTimeout(resolve, 1000));
  return await both(3);
}

async function stabilise(preview: Preview, member: RenderedMember, attempt: number): Promise<Stabilised> {
  if (!member.mayBeRandom) return { ...member, unstable: [] };
  const again = { ...member, ...await renderMember(preview.results, member, { attempt }) };
  const found = findUnstable(member.resources, again.resources) ?? [];
  const marked = new Map(found.map((it) => [it.resource, withMarkers(it)]));
  return {
    ...member,
    resources: member.resources.map((resource) => marked.get(resource) ?? resource),
    unstable: found.map(({ resource, fields }) => describeUnstable(marked.get(resource)!, fields)),
    again: again.faults.length === 0 ? again : undefined,
  };
}

function withMarkers({ resource, again, fields }: Unstable): Resource {
  const marked = fields.reduce((object: unknown, path) => {
    const [a, b] = [valueAt(resource.object, path), valueAt(again, path)];
    if (typeof a !== "string" || typeof b !== "string") return withValueAt(object, path, UNSTABLE);
    const isEncoded = isKind(resource.object, "", "Secret") && path[0] === "data";
    return withValueAt(object, path, isEncoded ? markWords(fromBase64(a), fromBase64(b)) : markWords(a, b));
  }, resource.object);
  return withObject(resource, marked as KubeObject);
}

function fromBase64(text: string): string {
  try {
    return decodeOutput(Uint8Array.fromBase64(text));
  } catch {
    // The cluster will refuse it, but it can still be compared as it is.
    return text;
  }
}

/** One word is a run of the characters of base64, a time such as `17:48:14.5`, or all the lines of a key in PEM form. */
const WORD = /((?:[\w+/=]|(?<=\d)[:.](?=\d)|(?<=[\w+/]{64})\s+(?=[\w+/=]))+)/;

/**
 * A text with only the words marked that differ in another, so that a real change beside a random word still shows.
 * `postgres://app:Zq81@db` and `postgres://app:x7Kd@db` give `postgres://app:(unstable)@db`.
 */
export function markWords(text: string, other: string): string {
  // What separates the words and the words themselves alternate.
  const [a, b] = [text, other].map((it) => it.split(WORD));
  const isAligned = a.length === b.length && a.every((part, index) => index % 2 === 1 || part === b[index]);
  if (isAligned) {
    return a.map((part, index) => part === b[index] ? part : UNSTABLE).join("").replace(UUID_LIKE, UNSTABLE);
  }

  // Random punctuation, as from randAscii, leaves no words to go by. The lines around it can still be compared.
  const [lines, others] = [text, other].map((it) => it.split("\n"));
  if (lines.length !== others.length) return UNSTABLE;
  const marked = lines.map((line, index) => line === others[index] ? line : UNSTABLE);
  return marked.filter((line, index) => line !== UNSTABLE || marked[index - 1] !== UNSTABLE).join("\n");
}

/** Markers joined by short groups of hex digits, which are the same in two UUIDs every so often. */
const UUID_LIKE = /\(unstable\)(?:-(?:[\da-f]{4}-)*\(unstable\))+/g;
