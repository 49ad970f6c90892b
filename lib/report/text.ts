/** A report for a terminal. No diff is cut. */

import { sitesOf } from "./entries.ts";
import { type Group, groupsOf } from "./groups.ts";
import { logLine } from "./log_line.ts";
import { listAll } from "./names.ts";
import { acrossEnvironments, pointLines, type Topic, topicsOf } from "./overview.ts";
import { filesWith, type Review } from "./review.ts";
import { footnotes, isReached, totals, verdictOf } from "./totals.ts";
import { rosterOf, textOf, titleOf } from "./wording.ts";

/** The terminal's codes for them. */
const COLORS = { bold: "1", alarm: "1;31", red: "31", green: "32", yellow: "33", cyan: "36" };

type Color = keyof typeof COLORS;

const COLORS_OF_SIGNS: Record<string, Color> = { "+": "green", "-": "red", "~": "yellow", "@": "cyan" };

interface Line {
  text: string;
  indent?: number;
  color?: Color;
}

export function formatText(review: Review, style: { summary: boolean; color: boolean }): string {
  const { reports, plan } = review;
  const sites = sitesOf(reports);
  const notCompared = acrossEnvironments(reports, (report) => report.notCompared);
  const paragraphs: Line[][] = [
    plan ? [{ text: verdictOf(plan), color: plan.verdict === "blocked" ? "alarm" : "bold" }] : [],
    ...topicsOf(review, sites, listAll).map(topicLines),
    acrossEnvironments(reports, ({ warnings }) => warnings).map((warning) => ({
      text: `! ${warning}`,
      color: "alarm",
    })),
    ...groupsOf(sites).map((group) => groupLines(group, style.summary)),
    notCompared.length > 0 ? [{ text: "Not compared:" }, ...indented(notCompared, 3)] : [],
    indented([...footnotes(review), ...closingTotals(review)], 0),
  ];
  return paragraphs
    .filter((lines) => lines.length > 0)
    .map((lines) => lines.map((line) => `${write(line, style.color)}\n`).join(""))
    .join("\n");
}

function write({ text, indent = 0, color }: Line, usesColor: boolean): string {
  const painted = usesColor && color ? `\x1b[${COLORS[color]}m${logLine(text)}\x1b[0m` : logLine(text);
  return " ".repeat(indent) + painted;
}

function indented(texts: string[], indent: number): Line[] {
  return texts.map((text) => ({ text, indent }));
}

function topicLines({ title, isGrave, points }: Topic): Line[] {
  const lines = points.map(pointLines).flatMap((
    [first, ...rest],
  ) => [{ text: first, indent: 3 }, ...indented(rest, 5)]);
  return [{ text: `${title}:`, color: isGrave ? "alarm" : "bold" }, ...lines];
}

function groupLines({ status, sites, notes, items }: Group, namesOnly: boolean): Line[] {
  const roster = rosterOf(sites, listAll);
  const { title, rest } = titleOf(roster, listAll);
  const signed = (text: string, indent: number): Line => ({ text, indent, color: COLORS_OF_SIGNS[text[0]] });
  return [
    { text: `== ${title} (${status}${roster.where})`, color: "bold" },
    ...indented([...rest, ...notes], 3),
    ...items.map((item) => textOf(item, namesOnly)).flatMap(({ heading, diff, remarks }) => [
      signed(heading, 0),
      ...diff.map((line) => signed(line, 4)),
      ...indented(remarks, 4),
    ]),
  ];
}

/** A line for each environment, or for those that have the same totals. */
function closingTotals(review: Review): string[] {
  const { reports } = review;
  if (reports.every(({ title }) => title === undefined)) return [totals(review)];
  // A file that is not compared may reach any environment, so none is then said to have no differences.
  const isPartial = filesWith(review, "not compared").length > 0;
  const byTotals = Map.groupBy(
    isPartial ? reports.filter(isReached) : reports,
    (report) => totals({ ...review, reports: [report], files: [] }),
  );
  const lines = [...byTotals].map(([text, same]) => `On ${listAll(same.flatMap(({ title }) => title ?? []))}: ${text}`);
  return isPartial ? [...lines, totals({ ...review, reports: [] })] : lines;
}
