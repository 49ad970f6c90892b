import { plural } from "../base/text.ts";
import { type Group, groupsOf, sitesOf } from "./groups.ts";
import { block, fold, htmlSpan, listSome } from "./markup.ts";
import { closingSentences, headline, openingTopics, verdictOf } from "./overview.ts";
import type { Review } from "./review.ts";
import { summaryRows, TABLE_HEAD } from "./summary_table.ts";
import { acrossClusters, clip, rosterOf, textOf, titleOf } from "./wording.ts";

/** The totals and the note on what was cut always fit in this many bytes. */
export const SMALLEST_LIMIT = 500;

/** A part of the comment that opens on a click. */
interface Fold {
  summaryHtml: string;
  entries: Entry[];
}

/** The lines about one object, or a list of sentences or names. Only the body is ever shortened. */
interface Entry {
  language: "diff" | "text";
  heading?: string;
  body: string[];
}

/** How much of a comment is kept. Each is lowered only once those before it are at zero. */
interface Allowance {
  /** Characters of each entry's body, so that a long diff is cut before a short one. */
  body: number;
  entries: number;
  rows: number;
}

/** A comment for a pull request: the totals, a table, and folded details. It never takes more than `maxBytes`. */
export function formatMarkdown(review: Review, style: { summary: boolean; maxBytes: number }): string {
  const { reports, plan } = review;
  const sites = sitesOf(reports);
  const groups = groupsOf(sites);
  const rows = summaryRows(reports, sites, groups);
  const listed = (summaryHtml: string, body: string[]): Fold[] =>
    body.length > 0 ? [{ summaryHtml, entries: [{ language: "text", body }] }] : [];
  const folds = [
    ...openingTopics(review).flatMap(({ title, lines }) => listed(title, lines)),
    ...listed("Warnings", acrossClusters(reports, ({ warnings }) => warnings)),
    ...groups.map((group) => foldOf(group, style.summary)),
    ...listed("Not compared", acrossClusters(reports, ({ notCompared }) => notCompared)),
    ...listed("About this report", closingSentences(review)),
  ];
  const opening = plan ? `${verdictOf(plan)} ${headline(review)}` : headline(review);

  const write = (allowance: Allowance): string => comment(opening, rows, folds, allowance);
  const fits = (allowance: Allowance): boolean => new TextEncoder().encode(write(allowance)).length <= style.maxBytes;
  const entries = folds.reduce((sum, it) => sum + it.entries.length, 0);
  const allowance = { body: style.maxBytes, entries, rows: rows.length };
  for (const key of ["body", "entries", "rows"] as const) {
    if (!fits(allowance)) allowance[key] = largest(allowance[key], (value) => fits({ ...allowance, [key]: value }));
  }
  return write(allowance);
}

/** The largest number below `tooLarge` that is accepted, or else 0. */
function largest(tooLarge: number, accepts: (value: number) => boolean): number {
  let [low, high] = [0, tooLarge];
  while (high - low > 1) {
    const middle = Math.floor((low + high) / 2);
    if (accepts(middle)) low = middle;
    else high = middle;
  }
  return low;
}

function foldOf({ status, sites, notes, items }: Group, summary: boolean): Fold {
  const list = listSome(5, htmlSpan);
  const roster = rosterOf(sites, list);
  const { title, rest } = titleOf(roster, list);
  const changes = items.map((item) => textOf(item, summary)).map(({ heading, remarks, diff }): Entry => (
    { language: "diff", heading: clip(heading, 600), body: [...diff, ...remarks.map((it) => `# ${it}`)] }
  ));
  const text = (body: string[]): Entry[] => body.length > 0 ? [{ language: "text", body }] : [];
  return { summaryHtml: `${title} (${status}${roster.where})`, entries: [...text(notes), ...changes, ...text(rest)] };
}

function comment(headline: string, rows: string[], folds: Fold[], allowance: Allowance): string {
  const cut = { rows: rows.length - allowance.rows, entries: 0, lines: 0 };
  let entriesLeft = allowance.entries;
  const details = folds.flatMap(({ summaryHtml, entries }) => {
    const kept = entries.slice(0, entriesLeft);
    entriesLeft -= kept.length;
    cut.entries += entries.length - kept.length;
    const blocks = kept.map(({ language, heading, body }) => {
      const lines = firstLines(body, allowance.body);
      const missing = body.length - lines.length;
      cut.lines += missing;
      const ending = missing > 0 ? [`# ${plural(missing, "line")} cut`] : [];
      return block(language, [...heading ? [heading] : [], ...lines, ...ending]);
    });
    return blocks.length > 0 ? [fold(summaryHtml, blocks)] : [];
  });
  const losses = [
    ...cut.rows > 0 ? [`the last ${plural(cut.rows, "row")} of the table`] : [],
    ...cut.entries > 0
      ? [allowance.entries === 0 ? "all details" : `the last ${plural(cut.entries, "block")} of details`]
      : [],
    ...cut.lines > 0 ? [`${plural(cut.lines, "line")} within the details`] : [],
  ];
  const paragraphs = [
    `**${headline}**`,
    ...allowance.rows > 0 ? [[TABLE_HEAD, ...rows.slice(0, allowance.rows)].join("\n")] : [],
    ...losses.length > 0
      ? [`**Cut to fit:** ${losses.join(", and ")}. \`nyl diff --output text\` shows everything.`]
      : [],
    ...details,
  ];
  return `${paragraphs.join("\n\n")}\n`;
}

function firstLines(lines: string[], characters: number): string[] {
  let left = characters;
  const end = lines.findIndex((line) => (left -= line.length + 1) < 0);
  return end === -1 ? lines : lines.slice(0, end);
}
