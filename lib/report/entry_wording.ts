/** The words for one entry, which all formats share. */

import { emitJson } from "../manifest/emit.ts";
import { formatIdentity, type Identity } from "../manifest/identity.ts";
import { type EditKind, ROUTINE_KINDS, SAME_MEANING_KINDS } from "./edit_kinds.ts";
import type { Edit } from "./edits.ts";
import type { Entry } from "./entries.ts";
import { clip, distinct, listAll } from "./names.ts";
import { type Former, withoutHash } from "./pairs.ts";
import type { Change, Effect } from "./report.ts";

export const EFFECT_WORDS: Record<Effect, string> = {
  create: "created",
  update: "updated",
  replace: "replaced",
  delete: "deleted",
  keep: "kept in the cluster",
};

const SIGNS: Record<Change["action"], string> = { add: "+", change: "~", remove: "-" };

export function signOf({ change, former }: Entry): string {
  return SIGNS[former ? "change" : change.action];
}

/** What stands beside the object's name: where it comes from, and what a sync does to it. */
export function labelsOf({ change, former }: Entry): string[] {
  return [
    change.effect && EFFECT_WORDS[change.effect],
    change.restarts ? "restarts" : undefined,
    change.note,
    former && describeFormer(former, change),
  ].filter((label) => label !== undefined);
}

function describeFormer(former: Former, change: Change): string {
  const { relation, removal, application, changesApplication } = former;
  if (relation === "moved") return `moves from ${application}, where it is ${fateOf(former)}`;
  const verb = relation === "renamed" ? "renamed from" : "takes the place of";
  const owner = changesApplication ? ` of ${application}` : "";
  return `${verb} ${nameBeside(removal.identity, change.identity)}${owner}, which is ${fateOf(former)}`;
}

/** The name of an object, with its namespace only if that is not the namespace of `other`. */
export function nameBeside({ namespace, name }: Identity, other: Identity): string {
  return namespace === other.namespace ? name : `${namespace}/${name}`;
}

/** What becomes of the old object: "deleted". */
export function fateOf({ removal: { effect, note } }: Former): string {
  const fate = effect ? EFFECT_WORDS[effect] : "removed";
  return note ? `${fate}: ${note}` : fate;
}

/** `~ Deployment web/api (restarts)`. `more` stands after the entry's own labels. */
export function headingOf(entry: Entry, more: string[]): string {
  const labels = [...labelsOf(entry), ...more];
  const name = `${signOf(entry)} ${formatIdentity(entry.change.identity)}`;
  return labels.length > 0 ? `${name} (${labels.join("; ")})` : name;
}

/** Whether the heading says all about an entry, so that objects of any kind can share it. */
export function isRoutine({ edits, former }: Entry): boolean {
  if (edits.length === 0) return former?.relation === "moved";
  return !former && edits.every(({ kind }) => ROUTINE_KINDS.includes(kind));
}

/** For an entry without a diff, the few words that say why it has none. */
export function summaryOf(entry: Entry): string | undefined {
  const { change, edits, former, diff } = entry;
  if (diff.length > 0) return undefined;
  if (former) return edits.every(({ kind }) => kind === "identity") ? "nothing else changes" : undefined;
  if (edits.length === 0) return change.effect === "replace" ? "though it is unchanged" : "only in what is masked";
  if (isRoutine(entry)) return `only ${describeRoutine(edits)}`;
  if (edits.every(({ kind }) => kind === "ignored")) return "only under ignoreDifferences";
  const meansTheSame = edits.every(({ kind }) => SAME_MEANING_KINDS.includes(kind));
  return meansTheSame ? "means the same" : undefined;
}

/** A sentence for each edit that neither the diff nor the summary shows. */
export function remarksOf(entry: Entry): string[] {
  if (isRoutine(entry)) return [];
  const routine = describeRoutine(entry.edits);
  return [...entry.edits.flatMap((edit) => remarkOn(edit) ?? []), ...routine ? [`Also changes ${routine}`] : []];
}

function remarkOn(edit: Edit): string | undefined {
  const { kind, field, base, head } = edit;
  switch (kind) {
    case "ignored":
      return `Under ignoreDifferences: ${field}: ${brief(base)} → ${brief(head)}`;
    case "same meaning":
      return `The same to Kubernetes: ${field}: ${brief(base)} → ${brief(head)}`;
    case "harmless order":
      return `The same to Kubernetes: ${field} in another order${
        isInPodTemplate(edit) ? ", though the pod template changes" : ""
      }`;
    case "order":
      return `New order: ${field}: ${describeOrder(base as string[], head as string[])}`;
    case "json":
      return `${field} is one line of JSON, laid out here with sorted keys`;
    case "same json":
      return `The same JSON, written another way: ${field}`;
    default:
      return undefined;
  }
}

/** "version labels, 1.0 → 1.1, and checksums, in the pod template too", or nothing if there are no such edits. */
function describeRoutine(edits: Edit[]): string {
  const ofKind = (kind: EditKind): Edit[] => edits.filter((edit) => edit.kind === kind);
  const versions = distinct(ofKind("version label").map(({ base, head }) => `${base ?? "none"} → ${head ?? "none"}`));
  const references = distinct(ofKind("reference").map(({ head }) => withoutHash(String(head))));
  const parts: string[] = [];
  if (versions.length > 0) parts.push(`version labels, ${listAll(versions.sort())}`);
  if (ofKind("checksum").length > 0) parts.push("checksums");
  if (references.length > 0) parts.push(`references to the new ${listAll(references.sort())}`);
  const reachesPods = edits.some((edit) => ROUTINE_KINDS.includes(edit.kind) && isInPodTemplate(edit));
  return parts.join(", and ") + (reachesPods ? ", in the pod template too" : "");
}

function isInPodTemplate({ path }: Edit): boolean {
  return path[0] === "spec" && path[1] === "template";
}

/** Both orders, without the items at either end that stay where they are. */
function describeOrder(base: string[], head: string[]): string {
  const moves = (label: string, index: number): boolean => label !== head[index];
  const start = base.findIndex(moves);
  const end = base.findLastIndex(moves) + 1;
  return `${listAll(base.slice(start, end))} → ${listAll(head.slice(start, end))}`;
}

function brief(value: unknown): string {
  return value === undefined ? "none" : clip(emitJson(value), 100);
}
