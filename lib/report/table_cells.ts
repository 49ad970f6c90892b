/** What the table of a comment says of some changes: the objects that come and go, the images, and the fields. */

import { formatIdentity } from "../manifest/identity.ts";
import { ROUTINE_KINDS, SAME_MEANING_KINDS } from "./edit_kinds.ts";
import type { Edit } from "./edits.ts";
import type { Entry } from "./entries.ts";
import { fateOf, nameBeside, summaryOf } from "./entry_wording.ts";
import type { Group } from "./groups.ts";
import { type ImageChange, imageChanges } from "./images.ts";
import { listSpans, span } from "./markup.ts";
import { clip, distinct } from "./names.ts";

/** The first two cells of a row. `what` is Markdown. */
export interface Cells {
  label: string;
  what: string;
}

export const few = listSpans(3);
export const many = listSpans(20);

export function sentence(text: string): string {
  return span(clip(text, 400));
}

function objectsOf(entries: Entry[]): string[] {
  return distinct(entries.map(({ change }) => formatIdentity(change.identity)));
}

/** A plan knows each object's effect, and lists the removed ones by that. */
export function removedCells({ status }: Group, entries: Entry[]): Cells[] {
  const removed = entries.filter(({ change }) => change.action === "remove" && !change.effect);
  return status === "changed" && removed.length > 0 ? [{ label: "Removed", what: many(objectsOf(removed)) }] : [];
}

/** The objects that are renamed or moved, and what becomes of the old ones. */
export function pairCells(_group: Group, entries: Entry[]): Cells[] {
  const pairs = entries.flatMap(({ change, former }) => {
    if (!former || former.relation === "new hash") return [];
    const { identity } = former.removal;
    const origin = former.changesApplication ? ` from ${span(former.application)}` : "";
    const ending = `${origin}; the old is ${span(fateOf(former))}`;
    if (former.relation === "moved") return [{ label: "Moved", name: formatIdentity(identity), ending }];
    return [{
      label: "Renamed",
      name: `${formatIdentity(identity)} → ${nameBeside(change.identity, identity)}`,
      ending,
    }];
  });
  return [...Map.groupBy(pairs, ({ label, ending }) => label + ending).values()].map((same) => (
    { label: same[0].label, what: many(distinct(same.map(({ name }) => name))) + same[0].ending }
  ));
}

function imagesOfEntry({ change, former }: Entry): ImageChange[] {
  if (change.action === "change") return imageChanges(change.base, change.head);
  return change.action === "add" && former ? imageChanges(former.removal.base, change.head) : [];
}

export function imageCells(entry: Entry): Cells[] {
  return imagesOfEntry(entry).map(({ base, head }) => ({ label: "Image", what: `${image(base)} → ${image(head)}` }));
}

/** The start of a digest tells two apart, and the diff has the rest. */
function image(reference: string | undefined): string {
  return reference === undefined ? "none" : sentence(reference.replace(/(@\w+:.{12}).+/, "$1…"));
}

/** Names the objects that are added, and the fields that change. Removals and images have rows of their own. */
export function ordinaryCells({ status, notes }: Group, entries: Entry[]): Cells[] {
  if (status !== "added" && status !== "changed") return [];
  const added = objectsOf(entries.filter(({ change, former }) => change.action === "add" && !former));
  const parts: string[] = [];
  if (added.length > 0) parts.push(status === "added" ? few(added) : `adds ${few(added)}`);
  parts.push(...describeEdits(entries), ...notes.map(sentence));
  if (parts.length === 0 && entries.length > 0) return [];
  return [{ label: status === "added" ? "Added" : "Changed", what: parts.join("; ") }];
}

/** A field without the way to a workload's pod, and without the part that is too fine for a table. */
function shortField({ field }: Edit): string {
  return field
    .replace(/^(?:spec\.jobTemplate\.)?spec\.template\.spec\./, "")
    .replace(/\.openAPIV3Schema\..*/s, "")
    .replace(/\[\d+\]$/, "");
}

/** The kinds and the fields. What is routine is named only if there is nothing else, not even an image. */
function describeEdits(entries: Entry[]): string[] {
  const kindsOf = (some: Entry[]): string => few(distinct(some.map(({ change }) => change.identity.kind)));
  const edited = entries.map((entry) => ({ entry, edits: notableEdits(entry) })).filter(({ edits }) =>
    edits.length > 0
  );
  if (edited.length > 0) {
    const edits = edited.flatMap((it) => it.edits);
    const fields = few(distinct(edits.map(shortField)));
    const meansTheSame = edits.every(({ kind }) => SAME_MEANING_KINDS.includes(kind));
    return [`${kindsOf(edited.map(({ entry }) => entry))}: ${fields}${meansTheSame ? ", which means the same" : ""}`];
  }
  if (entries.some((entry) => imagesOfEntry(entry).length > 0)) return [];
  const routine = entries.filter(({ change, former }) => change.action === "change" || former?.relation === "new hash");
  const summaries = distinct(routine.flatMap((entry) => summaryOf(entry) ?? []));
  return summaries.length > 0 ? [`${kindsOf(routine)}: ${few(summaries)}`] : [];
}

function notableEdits(entry: Entry): Edit[] {
  const images = imagesOfEntry(entry);
  return entry.edits.filter(({ kind, base, head }) =>
    !ROUTINE_KINDS.includes(kind) && !images.some((image) => image.base === base && image.head === head)
  );
}
