/** The table that opens a comment, with what a reviewer can least afford to miss first. */

import { plural } from "../base/text.ts";
import { formatIdentity } from "../manifest/identity.ts";
import { ROUTINE_KINDS, SAME_MEANING_KINDS } from "./edit_kinds.ts";
import { type Entry, notesOf, type Site } from "./entries.ts";
import { fateOf, isRoutine, nameBeside, summaryOf } from "./entry_wording.ts";
import type { Group, Item } from "./groups.ts";
import { imageChanges } from "./images.ts";
import { listSpans, span } from "./markup.ts";
import { clip, distinct } from "./names.ts";
import { acrossEnvironments, type Point, type Topic, topicsOf } from "./overview.ts";
import type { Section } from "./report.ts";
import type { Review } from "./review.ts";
import { objectNames, type Roster, rosterOf } from "./wording.ts";

export const TABLE_HEAD = "| | What | Applications |\n|---|---|---|";

/** More rows than this of one sort would push the rest of the table off the screen. */
const MOST_ROWS = 15;

const few = listSpans(3);
const many = listSpans(20);

export function summaryRows(review: Review, sites: Site[], groups: Group[]): string[] {
  const topics = topicsOf(review, sites, few);
  const warnings = acrossEnvironments(review.reports, (report) => report.warnings);
  return [
    ...topics.filter(({ isGrave }) => isGrave).flatMap(topicRows),
    ...warnings.map((warning) => row("**Warning**", sentence(warning))),
    ...applicationRows(sites, "removed", "**Removed**"),
    ...applicationRows(sites, "renamed", "**Renamed**"),
    ...groups.flatMap(removedRow),
    ...groups.flatMap(pairRows),
    ...applicationRows(sites, "changed, not previewed", "**Changed, not previewed**"),
    ...topics.filter(({ isGrave }) => !isGrave).flatMap((topic) => atMost(topicRows(topic), topic.title)),
    ...imageRows(sites),
    ...notComparedRow(review),
    ...atMost(groups.flatMap(ordinaryRow), "Changed"),
  ];
}

function row(label: string, what: string, applications: string = ""): string {
  return `| ${label} | ${what} | ${applications} |`;
}

function sentence(text: string): string {
  return span(clip(text, 400));
}

function listRoster({ names, where }: Roster, list = few): string {
  return list(names) + where;
}

function listSites(sites: Site[], list = few): string {
  return listRoster(rosterOf(sites, few), list);
}

function atMost(rows: string[], label: string): string[] {
  if (rows.length <= MOST_ROWS + 1) return rows;
  return [...rows.slice(0, MOST_ROWS), row(label, `and ${plural(rows.length - MOST_ROWS, "more row")}`)];
}

function topicRows({ title, isGrave, points }: Topic): string[] {
  const label = isGrave ? `**${title}**` : title;
  return points.map((point) => row(label, pointCell(point, isGrave), listRoster(point.applications)));
}

function pointCell(point: Point, isGrave: boolean): string {
  const lines = point.lines.slice(0, 6).map(sentence);
  if (point.type === "finding") return [...lines, `Rule ${span(point.rule)}`].join("<br>");
  return [(isGrave ? many : listSpans(5))(point.names), ...lines].join("<br>");
}

/** A row for each thing that is said of the Applications with a status. */
function applicationRows(sites: Site[], status: Section["status"], label: string): string[] {
  const relevant = sites.filter(({ section }) => section.status === status && notesOf(section).length > 0);
  const byText = Map.groupBy(relevant, ({ section }) => section.reason ?? section.notes.join(" "));
  return [...byText].map(([text, same]) => row(label, sentence(text), listSites(same, many)));
}

function entryOf({ occurrences }: Item): Entry {
  return occurrences[0].entry;
}

function objectsOf(items: Item[]): string[] {
  return objectNames(items.flatMap(({ occurrences }) => occurrences));
}

/** A plan knows each object's effect, and lists the removed ones by that. */
function removedRow({ status, sites, items }: Group): string[] {
  const removed = items.filter((item) => entryOf(item).change.action === "remove" && !entryOf(item).change.effect);
  if (status !== "changed" || removed.length === 0) return [];
  return [row("**Removed**", many(objectsOf(removed)), listSites(sites))];
}

/** The objects that are renamed or moved, and what becomes of the old ones. */
function pairRows({ sites, items }: Group): string[] {
  const pairs = items.flatMap(({ occurrences }) => occurrences).flatMap(({ entry: { change, former } }) => {
    if (!former || former.relation === "new hash") return [];
    const fate = span(fateOf(former));
    const name = formatIdentity(former.removal.identity);
    if (former.relation === "moved") {
      return [{ label: "**Moved**", name, ending: ` from ${span(former.application)}, where the old is ${fate}` }];
    }
    const target = nameBeside(change.identity, former.removal.identity);
    return [{ label: "**Renamed**", name: `${name} → ${target}`, ending: `; the old is ${fate}` }];
  });
  return [...Map.groupBy(pairs, ({ ending }) => ending)].map(([ending, same]) =>
    row(same[0].label, many(distinct(same.map(({ name }) => name))) + ending, listSites(sites))
  );
}

function imageRows(sites: Site[]): string[] {
  const image = (reference: string | undefined): string => reference === undefined ? "none" : sentence(reference);
  const all = sites.flatMap((site) =>
    site.entries.flatMap(({ change, former }) => {
      const base = change.action === "change" ? change.base : former?.removal.base;
      const changes = base && change.action !== "remove" ? imageChanges(base, change.head) : [];
      return changes.map(({ base, head }) => ({ what: `${image(base)} → ${image(head)}`, site }));
    })
  );
  return [...Map.groupBy(all, ({ what }) => what)]
    .map(([what, same]) => row("Image", what, listSites(same.map(({ site }) => site))));
}

function notComparedRow({ reports }: Review): string[] {
  const [first, ...others] = acrossEnvironments(reports, (report) => report.notCompared);
  if (first === undefined) return [];
  return [row("Not compared", sentence(first) + (others.length > 0 ? ` and ${others.length} more` : ""))];
}

/** Names the objects that are added, and the fields that change. Removals have a row of their own. */
function ordinaryRow({ status, sites, notes, items }: Group): string[] {
  if (status !== "added" && status !== "changed") return [];
  const added = objectsOf(items.filter((item) => entryOf(item).change.action === "add" && !entryOf(item).former));
  const changed = items.flatMap(({ occurrences }) => occurrences.map(({ entry }) => entry)).filter(isEdited);
  const parts: string[] = [];
  if (added.length > 0) parts.push(status === "added" ? few(added) : `adds ${few(added)}`);
  if (changed.length > 0) parts.push(describeEdits(changed));
  parts.push(...notes.map(sentence));
  if (parts.length === 0 && items.length > 0) return [];
  return [row(status === "added" ? "Added" : "Changed", parts.join("; "), listSites(sites))];
}

function isEdited({ change, edits }: Entry): boolean {
  return change.action === "change" || edits.some(({ kind }) => kind !== "identity");
}

/** The kinds and the fields. What is routine is named only if there is nothing else. */
function describeEdits(entries: Entry[]): string {
  const kindsOf = (some: Entry[]): string => few(distinct(some.map(({ change }) => change.identity.kind)));
  const substantial = entries.filter((entry) => !isRoutine(entry) && entry.edits.length > 0);
  if (substantial.length === 0) {
    return `${kindsOf(entries)}: ${few(distinct(entries.flatMap((it) => summaryOf(it) ?? [])))}`;
  }
  const edits = substantial.flatMap((entry) => entry.edits).filter(({ kind }) => !ROUTINE_KINDS.includes(kind));
  const meansTheSame = edits.every(({ kind }) => SAME_MEANING_KINDS.includes(kind)) ? ", which means the same" : "";
  return `${kindsOf(substantial)}: ${few(distinct(edits.map(({ field }) => field)))}${meansTheSame}`;
}
