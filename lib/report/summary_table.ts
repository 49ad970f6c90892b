/** The table that opens a comment, with what a reviewer can least afford to miss first. */

import { formatIdentity } from "../manifest/identity.ts";
import { ROUTINE_KINDS, SAME_MEANING_KINDS } from "./edit_kinds.ts";
import type { Edit } from "./edits.ts";
import { type Entry, notesOf, type Site } from "./entries.ts";
import { fateOf, nameBeside, summaryOf } from "./entry_wording.ts";
import type { Group } from "./groups.ts";
import { type ImageChange, imageChanges } from "./images.ts";
import { listSpans, span } from "./markup.ts";
import { clip, distinct, type Lister } from "./names.ts";
import { acrossEnvironments, type Point, type Topic, topicsOf } from "./overview.ts";
import type { Section } from "./report.ts";
import { filesWith, type Review } from "./review.ts";
import { type Roster, rosterOf } from "./wording.ts";

export const TABLE_HEAD = "| | What | Applications |\n|---|---|---|";

const few = listSpans(3);
const many = listSpans(20);

/** `what` is Markdown. */
interface Row {
  label: string;
  what: string;
  applications: Roster;
}

const NOBODY: Roster = { names: [], where: "" };

export function summaryRows(review: Review, sites: Site[], groups: Group[]): string[] {
  const topics = topicsOf(review, sites, few);
  const warnings = acrossEnvironments(review.reports, (report) => report.warnings);
  const grave: Row[] = [
    ...topics.filter(({ isGrave }) => isGrave).flatMap((topic) => atMost(10, topicRows(topic, listSpans(10)))),
    ...warnings.map((warning) => ({ label: "Warning", what: sentence(warning), applications: NOBODY })),
    ...applicationRows(sites, "removed", "Removed"),
    ...applicationRows(sites, "renamed", "Renamed"),
    ...rowsOfGroups(groups, removedCells),
    ...rowsOfGroups(groups, pairCells),
    ...atMost(5, applicationRows(withoutReaders(review, sites), "changed, not previewed", "Changed, not previewed")),
  ];
  const others: Row[] = [
    ...topics.filter(({ isGrave }) => !isGrave).flatMap((topic) => atMost(5, topicRows(withListsJoined(topic), few))),
    ...imageRows(sites),
    ...atMost(15, rowsOfGroups(groups, ordinaryCells)),
    ...notComparedRows(review),
  ];
  return [
    ...grave.map(({ label, what, applications: { names, where } }) =>
      `| **${label}** | ${what} | ${many(names)}${where} |`
    ),
    ...others.map(({ label, what, applications: { names, where } }) =>
      `| ${label} | ${what} | ${few(names)}${where} |`
    ),
  ];
}

function sentence(text: string): string {
  return span(clip(text, 400));
}

/** Too many rows of one sort would push the rest of the table off the screen, so one row stands for the last. */
function atMost(count: number, rows: Row[]): Row[] {
  if (rows.length <= count + 1) return rows;
  const rest = rows.slice(count);
  const names = distinct(rest.flatMap(({ applications }) => applications.names));
  return [...rows.slice(0, count), {
    label: rest[0].label,
    what: `and ${rest.length} more`,
    applications: { names, where: "" },
  }];
}

/** Thirty Applications that each restart a workload take one row, and not thirty. */
function withListsJoined(topic: Topic): Topic {
  const lists = topic.points.filter((point) => point.type === "list");
  if (lists.length < topic.points.length) return topic;
  const points = [...Map.groupBy(lists, ({ applications }) => applications.where)].map(([where, same]): Point => ({
    ...same[0],
    names: distinct(same.flatMap(({ names }) => names)),
    applications: { names: distinct(same.flatMap(({ applications }) => applications.names)), where },
  }));
  return { ...topic, points };
}

function topicRows({ title, points }: Topic, list: Lister): Row[] {
  return points.map((point) => ({ label: title, what: pointCell(point, list), applications: point.applications }));
}

function pointCell(point: Point, list: Lister): string {
  const lines = point.lines.slice(0, 6).map(sentence);
  return (point.type === "finding" ? [...lines, `Rule ${span(point.rule)}`] : [list(point.names), ...lines]).join(
    "<br>",
  );
}

/** What is said of some sites. */
interface Cell {
  label: string;
  what: string;
  sites: Site[];
}

/** Cells that read the same are one row, whatever their diffs. */
function rowsOf(cells: Cell[]): Row[] {
  return [...Map.groupBy(cells, ({ label, what }) => `${label} ${what}`).values()].map((same) => (
    { label: same[0].label, what: same[0].what, applications: rosterOf(same.flatMap(({ sites }) => sites), few) }
  ));
}

function rowsOfGroups(groups: Group[], cellsOf: (group: Group, entries: Entry[]) => Omit<Cell, "sites">[]): Row[] {
  return rowsOf(groups.flatMap((group) => {
    const entries = group.items.flatMap(({ occurrences }) => occurrences.map(({ entry }) => entry));
    return cellsOf(group, entries).map((cell) => ({ ...cell, sites: group.sites }));
  }));
}

/** Of an Application that goes, what becomes of its workloads matters more than why it is not previewed. */
function applicationRows(sites: Site[], status: Section["status"], label: string): Row[] {
  const said = ({ section: { notes, reason = "" } }: Site): string =>
    status === "changed, not previewed" ? reason || notes.join(" ") : notes.join(" ") || reason;
  const relevant = sites.filter(({ section }) => section.status === status && notesOf(section).length > 0);
  return rowsOf(relevant.map((site) => ({ label, what: sentence(said(site)), sites: [site] })));
}

/** An Application that is named beside a file which it may read needs no second row. */
function withoutReaders(review: Review, sites: Site[]): Site[] {
  const readers = new Set(filesWith(review, "not compared").flatMap((file) => file.readers.map(({ name }) => name)));
  return sites.filter(({ section }) => !readers.has(section.title));
}

function objectsOf(entries: Entry[]): string[] {
  return distinct(entries.map(({ change }) => formatIdentity(change.identity)));
}

/** A plan knows each object's effect, and lists the removed ones by that. */
function removedCells({ status }: Group, entries: Entry[]): Omit<Cell, "sites">[] {
  const removed = entries.filter(({ change }) => change.action === "remove" && !change.effect);
  return status === "changed" && removed.length > 0 ? [{ label: "Removed", what: many(objectsOf(removed)) }] : [];
}

/** The objects that are renamed or moved, and what becomes of the old ones. */
function pairCells(_group: Group, entries: Entry[]): Omit<Cell, "sites">[] {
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

function imageRows(sites: Site[]): Row[] {
  // The start of a digest tells two apart, and the diff has the rest.
  const image = (reference?: string): string =>
    reference ? sentence(reference.replace(/(@\w+:.{12}).+/, "$1…")) : "none";
  return rowsOf(sites.flatMap((site) =>
    site.entries.flatMap(imagesOfEntry)
      .map(({ base, head }) => ({ label: "Image", what: `${image(base)} → ${image(head)}`, sites: [site] }))
  ));
}

function notComparedRows({ reports }: Review): Row[] {
  const [first, ...others] = acrossEnvironments(reports, (report) => report.notCompared);
  if (first === undefined) return [];
  const more = others.length > 0 ? ` and ${others.length} more` : "";
  return [{ label: "Not compared", what: sentence(first) + more, applications: NOBODY }];
}

/** Names the objects that are added, and the fields that change. Removals and images have rows of their own. */
function ordinaryCells({ status, notes }: Group, entries: Entry[]): Omit<Cell, "sites">[] {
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
