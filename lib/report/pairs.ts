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

type Pair = [Candidate<Removal>, Candidate<Addition>];

/** `choose` picks the pairs among the removals and additions that have one key. */
interface Match {
  keyOf(candidate: Candidate): unknown[];
  choose?(removals: Candidate<Removal>[], additions: Candidate<Addition>[]): Pair[];
}

/** From the surest to the least sure. Each is tried on what those before it have left. */
const MATCHES: Match[] = [
  { keyOf: ({ change }) => [identityKey(change.identity), textOf(change)] },
  { keyOf: ({ change }) => [identityKey(change.identity)] },
  { keyOf: ({ change, section }) => [section.title, keyWithoutHash(change.identity)] },
  { keyOf: ({ change }) => [keyWithoutHash(change.identity)] },
  { keyOf: (it) => [...kindInOwner(it), it.change.identity.name] },
  { keyOf: (it) => [...kindInOwner(it), textWithoutNames(it)] },
  { keyOf: kindInOwner, choose: mostAlike },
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
  for (const { keyOf, choose = solePair } of MATCHES) {
    if (additions.size === 0 || removals.size === 0) break;
    const keyInProfiles = (candidate: Candidate): string => emitJson([candidate.section.profiles, keyOf(candidate)]);
    const removalsByKey = Map.groupBy(removals, keyInProfiles);
    for (const [key, added] of Map.groupBy(additions, keyInProfiles)) {
      for (const [removal, addition] of choose(removalsByKey.get(key) ?? [], added)) {
        formers.set(addition.change, formerOf(removal, addition));
        additions.delete(addition);
        removals.delete(removal);
      }
    }
  }
  return formers;
}

function solePair(removals: Candidate<Removal>[], additions: Candidate<Addition>[]): Pair[] {
  return removals.length === 1 && additions.length === 1 ? [[removals[0], additions[0]]] : [];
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

/** Each removal is compared with each addition, so that is left undone where it would take more comparisons. */
const MOST_COMPARISONS = 400;
const LEAST_LIKENESS = 2 / 3;

/** The pairs in which each is more like the other than like any third, and in which most lines are the same. */
function mostAlike(removals: Candidate<Removal>[], additions: Candidate<Addition>[]): Pair[] {
  if (removals.length * additions.length > MOST_COMPARISONS) return [];
  const heads = additions.map((addition) => ({ addition, lines: contentLines(addition.change) }));
  const scored = removals.flatMap((removal) => {
    const base = contentLines(removal.change);
    return heads.map(({ addition, lines }) => ({ removal, addition, likeness: likenessOf(base, lines) }));
  }).filter(({ likeness }) => likeness >= LEAST_LIKENESS);
  const hasRival = (pair: typeof scored[number]): boolean =>
    scored.some((other) =>
      other !== pair && other.likeness >= pair.likeness &&
      (other.removal === pair.removal || other.addition === pair.addition)
    );
  return scored.filter((pair) => !hasRival(pair)).map(({ removal, addition }) => [removal, addition]);
}

/** The share of lines that both have, from 0 to 1. */
function likenessOf(base: Set<string>, head: Set<string>): number {
  return base.intersection(head).size / Math.max(base.size, head.size, 1);
}

/** The lines with a value, apart from the type and the metadata, in which any two objects of an Application agree. */
function contentLines(change: Change): Set<string> {
  const content = textOf(change).replace(/^(?:apiVersion|kind|metadata):.*(?:\n(?: .*)?$)*/gm, "");
  return new Set(content.split("\n").filter((line) => line !== "" && !line.endsWith(":")));
}
