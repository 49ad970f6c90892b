/**
 * Finds the removed and the added object that are one thing under a new name, or in another Application. A pair only
 * changes how the two are shown: the old object is still removed, and the new one added.
 */

import { emitJson } from "../manifest/emit.ts";
import { type Identity, identityKey } from "../manifest/identity.ts";
import { withoutNames } from "./names.ts";
import type { Addition, Change, Removal, Report, Section } from "./report.ts";

/** The removed object that an added one takes the place of. */
export interface Former {
  /** `new hash` is for a ConfigMap or Secret whose name ends in a hash of its content. */
  relation: "new hash" | "renamed" | "moved";
  removal: Removal;
  /** The Application that had it, and whether that is another than the one that has the new object. */
  application: string;
  changesApplication: boolean;
}

interface Candidate<C extends Change = Addition | Removal> {
  change: C;
  section: Section;
}

/** A removal and an addition are a pair if they, and no others, have one key, and `accepts` does not object. */
interface Match {
  keyOf(candidate: Candidate): unknown[];
  accepts?(removal: Removal, addition: Addition): boolean;
}

/** From the surest to the least sure. Each is tried on what those before it have left. */
const MATCHES: Match[] = [
  { keyOf: ({ change }) => [identityKey(change.identity), textOf(change)] },
  { keyOf: ({ change }) => [identityKey(change.identity)] },
  { keyOf: ({ change, section }) => [section.title, keyWithoutHash(change.identity)] },
  { keyOf: ({ change }) => [keyWithoutHash(change.identity)] },
  { keyOf: (it) => [...kindInOwner(it), it.change.identity.name] },
  { keyOf: (it) => [...kindInOwner(it), textWithoutNames(it)] },
  { keyOf: kindInOwner, accepts: areMostlyAlike },
];

export function findFormers({ sections }: Report): Map<Change, Former> {
  const additions = new Set<Candidate<Addition>>();
  const removals = new Set<Candidate<Removal>>();
  for (const section of sections) {
    for (const change of section.changes) {
      if (change.action === "add") additions.add({ change, section });
      if (change.action === "remove") removals.add({ change, section });
    }
  }

  const formers = new Map<Change, Former>();
  for (const { keyOf, accepts } of MATCHES) {
    if (additions.size === 0 || removals.size === 0) break;
    const keyInProfiles = (candidate: Candidate): string => emitJson([candidate.section.profiles, keyOf(candidate)]);
    const removalsByKey = Map.groupBy(removals, keyInProfiles);
    for (const [key, added] of Map.groupBy(additions, keyInProfiles)) {
      const removed = removalsByKey.get(key);
      if (added.length !== 1 || removed?.length !== 1 || accepts?.(removed[0].change, added[0].change) === false) {
        continue;
      }
      formers.set(added[0].change, formerOf(removed[0], added[0]));
      additions.delete(added[0]);
      removals.delete(removed[0]);
    }
  }
  return formers;
}

function formerOf(removed: Candidate<Removal>, added: Candidate): Former {
  return {
    relation: relationOf(removed.change.identity, added.change.identity),
    removal: removed.change,
    application: removed.section.title,
    changesApplication: removed.section.title !== added.section.title,
  };
}

function relationOf(base: Identity, head: Identity): Former["relation"] {
  if (identityKey(base) === identityKey(head)) return "moved";
  const isGenerated = head.group === "" && ["ConfigMap", "Secret"].includes(head.kind);
  return isGenerated && keyWithoutHash(base) === keyWithoutHash(head) ? "new hash" : "renamed";
}

/** Kustomize ends a name in ten characters of its own alphabet, and charts in a part of a SHA-256 sum. */
export function withoutHash(name: string): string {
  return name.replace(/-(?:[2456789bcdfghkmt]{10}|[\da-f]{5,64})$/, "");
}

export function keyWithoutHash(identity: Identity): string {
  return identityKey({ ...identity, name: withoutHash(identity.name) });
}

/** An object gets a new name within its Application, or along with it when the Application is renamed. */
function kindInOwner({ change: { identity }, section: { status, title } }: Candidate): string[] {
  return [status === "renamed" || status === "added" ? "" : title, identity.group, identity.kind];
}

function yamlLines({ lines }: Change): string[] {
  return lines.map((line) => line.slice(1));
}

function textOf(change: Change): string {
  return yamlLines(change).join("\n");
}

function textWithoutNames({ change, section }: Candidate): string {
  return withoutNames(textOf(change), [section.title, change.identity.name, change.identity.namespace]);
}

/** Whether two in three lines are the same, of those that say what the objects are for. */
function areMostlyAlike(removal: Removal, addition: Addition): boolean {
  const base = contentLines(removal);
  const head = contentLines(addition);
  return base.intersection(head).size * 3 >= Math.max(base.size, head.size, 1) * 2;
}

/** The lines with a value, apart from the type and the metadata, in which any two objects of an Application agree. */
function contentLines(change: Change): Set<string> {
  const content = textOf(change).replace(/^(?:apiVersion|kind|metadata):.*(?:\n(?: .*)?$)*/gm, "");
  return new Set(content.split("\n").filter((line) => line !== "" && !line.endsWith(":")));
}
