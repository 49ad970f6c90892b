/** The table that opens a comment, with what a reviewer can least afford to miss first. */

import { type Entry, notesOf, type Site } from "./entries.ts";
import type { Group } from "./groups.ts";
import { listSpans, span } from "./markup.ts";
import { distinct, type Lister } from "./names.ts";
import { acrossEnvironments, type Point, type Topic, topicsOf } from "./overview.ts";
import type { Section } from "./report.ts";
import { filesWith, type Review } from "./review.ts";
import { type Cells, few, imageCells, many, ordinaryCells, pairCells, removedCells, sentence } from "./table_cells.ts";
import { type Roster, rosterOf } from "./wording.ts";

export const TABLE_HEAD = "| | What | Applications |\n|---|---|---|";

interface Row extends Cells {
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
    ...grave.map((row) => writeRow({ ...row, label: `**${row.label}**` }, many)),
    ...others.map((row) => writeRow(row, few)),
  ];
}

function writeRow({ label, what, applications }: Row, list: Lister): string {
  return `| ${label} | ${what} | ${list(applications.names)}${applications.where} |`;
}

/** Too many rows of one sort would push the rest of the table off the screen, so one row stands for the last. */
function atMost(count: number, rows: Row[]): Row[] {
  if (rows.length <= count + 1) return rows;
  const rest = rows.slice(count);
  const names = distinct(rest.flatMap(({ applications }) => applications.names));
  const last = { label: rest[0].label, what: `and ${rest.length} more`, applications: { names, where: "" } };
  return [...rows.slice(0, count), last];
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
  if (point.type === "finding") return [...lines, `Rule ${span(point.rule)}`].join("<br>");
  return [list(point.names), ...lines].join("<br>");
}

/** What is said of some sites. */
interface Statement extends Cells {
  sites: Site[];
}

/** Statements that read the same are one row, whatever their diffs. */
function rowsOf(statements: Statement[]): Row[] {
  return [...Map.groupBy(statements, ({ label, what }) => `${label} ${what}`).values()].map((same) => (
    { label: same[0].label, what: same[0].what, applications: rosterOf(same.flatMap(({ sites }) => sites), few) }
  ));
}

function rowsOfGroups(groups: Group[], cellsOf: (group: Group, entries: Entry[]) => Cells[]): Row[] {
  return rowsOf(groups.flatMap((group) => {
    const entries = group.items.flatMap(({ occurrences }) => occurrences.map(({ entry }) => entry));
    return cellsOf(group, entries).map((cells) => ({ ...cells, sites: group.sites }));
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

function imageRows(sites: Site[]): Row[] {
  return rowsOf(
    sites.flatMap((site) => site.entries.flatMap(imageCells).map((cells) => ({ ...cells, sites: [site] }))),
  );
}

function notComparedRows({ reports }: Review): Row[] {
  const [first, ...others] = acrossEnvironments(reports, (report) => report.notCompared);
  if (first === undefined) return [];
  const more = others.length > 0 ? ` and ${others.length} more` : "";
  return [{ label: "Not compared", what: sentence(first) + more, applications: NOBODY }];
}
