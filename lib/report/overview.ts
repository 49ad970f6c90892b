/** What a report says of a whole run, apart from its diffs. Text, Markdown and HTML share these words. */

import { formatIdentity } from "../manifest/identity.ts";
import type { Entry, Site } from "./entries.ts";
import type { Finding } from "./finding.ts";
import { describeFindings, describeReach, groupFindings } from "./finding_groups.ts";
import { distinct, listAll, type Lister } from "./names.ts";
import type { Change, Effect, Report } from "./report.ts";
import { filesWith, type Review } from "./review.ts";
import { type Roster, rosterOf, wrap } from "./wording.ts";

/** One thing to know before the diffs. */
export type Point = FindingPoint | ListPoint;

/** A finding, and the Applications that it reaches. */
export interface FindingPoint {
  type: "finding";
  lines: string[];
  rule: string;
  applications: Roster;
}

/** Objects or files of which the same is true. */
export interface ListPoint {
  type: "list";
  names: string[];
  /** Sentences that hold for them all. */
  lines: string[];
  applications: Roster;
}

export interface Topic {
  title: string;
  /** Whether it is something that a reviewer must not miss. */
  isGrave: boolean;
  points: Point[];
}

/** In the order of what a reviewer can least afford to miss. `list` writes the names of environments and profiles. */
export function topicsOf(review: Review, sites: Site[], list: Lister): Topic[] {
  const objects = (changesOf: (entry: Entry) => Change[]): Point[] => objectPoints(sites, list, changesOf);
  const withEffect = (effect: Effect): Point[] =>
    objects((entry) => lastingChanges(entry).filter((change) => change.effect === effect));
  return [
    { title: "Blocks", isGrave: true, points: findingPoints(review.plan?.blockers ?? []) },
    {
      title: "Changed, not compared",
      isGrave: true,
      points: [...notComparedPoints(review), ...uncomparedApplicationPoints(review, sites, list)],
    },
    { title: "Deleted", isGrave: true, points: withEffect("delete") },
    { title: "Replaced", isGrave: true, points: withEffect("replace") },
    { title: "Kept in the cluster", isGrave: false, points: withEffect("keep") },
    { title: "Restarts", isGrave: false, points: objects(({ change }) => change.restarts ? [change] : []) },
    { title: "Remarks", isGrave: false, points: findingPoints(review.plan?.remarks ?? []) },
    { title: "Not deployed", isGrave: false, points: notDeployedPoints(review) },
  ].filter(({ points }) => points.length > 0);
}

/** The ConfigMap with the old hash is left out: nothing is lost with it, and its successor's entry tells its fate. */
function lastingChanges({ change, former }: Entry): Change[] {
  return former && former.relation !== "new hash" ? [former.removal, change] : [change];
}

function findingPoints(findings: Finding[]): Point[] {
  return groupFindings(findings).map((group) => ({
    type: "finding",
    lines: describeFindings(group),
    rule: group.first.rule,
    applications: { names: group.applications, where: "" },
  }));
}

/** A point for each set of objects, with the Applications and environments that have exactly that set. */
function objectPoints(sites: Site[], list: Lister, changesOf: (entry: Entry) => Change[]): Point[] {
  const found = sites
    .map((site) => ({ site, names: site.entries.flatMap(changesOf).map(({ identity }) => formatIdentity(identity)) }))
    .filter(({ names }) => names.length > 0);
  return [...Map.groupBy(found, ({ names }) => listAll(names)).values()].map((same) => ({
    type: "list",
    names: same[0].names,
    lines: [],
    applications: rosterOf(same.map(({ site }) => site), list),
  }));
}

/** A point for each reason, however many files and Applications it holds for. */
function notComparedPoints(review: Review): Point[] {
  const readings = filesWith(review, "not compared").flatMap(({ path, readers }) =>
    readers.map((it) => ({ path, ...it }))
  );
  // The base and the head may word one reason differently, if only by a line's number, so each reader keeps its first.
  const all = [...Map.groupBy(readings, ({ path, name }) => `${path}\n${name}`).values()].map(([first]) => first);
  return [...Map.groupBy(all, ({ reason, remedy }) => `${reason}\n${remedy}`).values()].map((same) => ({
    type: "list",
    names: distinct(same.map(({ path }) => path)),
    lines: [`Not previewed: ${same[0].reason}`, same[0].remedy],
    applications: { names: distinct(same.map(({ name }) => name)), where: "" },
  }));
}

/** A plan is also blocked by an Application that no changed file names, as when only its chart's version changes. */
function uncomparedApplicationPoints(review: Review, sites: Site[], list: Lister): Point[] {
  if (!review.plan) return [];
  const named = new Set(filesWith(review, "not compared").flatMap(({ readers }) => readers.map(({ name }) => name)));
  const others = sites.filter(({ section }) => section.reason !== undefined && !named.has(section.title));
  return [...Map.groupBy(others, ({ section }) => section.reason).values()].map((same) => ({
    type: "list",
    names: ["its objects"],
    lines: [`Not previewed: ${same[0].section.reason}`, same[0].section.remedy ?? WAIVING],
    applications: rosterOf(same, list),
  }));
}

const WAIVING = "To merge it all the same, waive not-previewed for the Application in nyl.toml.";

function notDeployedPoints(review: Review): Point[] {
  const names = filesWith(review, "not deployed").filter(({ content }) => content !== "other").map(({ path }) => path);
  return names.length > 0 ? [{ type: "list", names, lines: [], applications: { names: [], where: "" } }] : [];
}

/** A point as plain text. */
export function pointLines(point: Point): string[] {
  const { names, where } = point.applications;
  if (point.type === "finding") return [...point.lines, describeReach(point.rule, names)];
  const owners = names.length > 0 ? `${listAll(names)}${where}: ` : "";
  return [...wrap(point.names.with(0, owners + point.names[0])), ...point.lines];
}

/** The texts of several environments, each once, and with its environments unless it holds for all of them. */
export function acrossEnvironments(
  reports: readonly Report[],
  textsOf: (report: Report) => string[] | undefined,
): string[] {
  const all = reports.flatMap((report) => distinct(textsOf(report) ?? []).map((text) => ({ text, report })));
  return [...Map.groupBy(all, ({ text }) => text)].map(([text, same]) => {
    if (same.length === reports.length) return text;
    return `On ${listAll(same.flatMap(({ report }) => report.title ?? []))}: ${text}`;
  });
}
