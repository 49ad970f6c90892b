/** A comment for a pull request: the verdict and the totals, a table, and folded details. */

import { plural } from "../base/text.ts";
import { sitesOf } from "./entries.ts";
import { type Group, groupsOf } from "./groups.ts";
import { withShortLines } from "./long_lines.ts";
import { block, fold, htmlSpan, link, listSpans, span } from "./markup.ts";
import { clip, listAll } from "./names.ts";
import { acrossEnvironments, pointLines, type Topic, topicsOf } from "./overview.ts";
import type { Review } from "./review.ts";
import { summaryRows, TABLE_HEAD } from "./summary_table.ts";
import { describeEnvironments, footnotes, headline } from "./totals.ts";
import { rosterOf, textOf, titleOf, wrap } from "./wording.ts";

/** The headline and the note on what was cut always fit in this many bytes. */
export const SMALLEST_LIMIT = 500;

export interface MarkdownStyle {
  summary: boolean;
  maxBytes: number;
  /** Where the same report can be read as a page. */
  pageUrl?: URL;
}

/** All that the comment would hold if it had no limit. */
interface Content {
  headline: string;
  rows: string[];
  folds: Fold[];
  /** The environments and the link to the page, which stand under the headline, and the footnotes. */
  opening: string[];
  footnotes: string[];
}

/** A part of the comment that opens on a click. */
interface Fold {
  summaryHtml: string;
  blocks: Block[];
}

/** The lines about one object, or a list of sentences or names. Only the body is ever shortened. */
interface Block {
  language: "diff" | "text";
  heading: string[];
  body: string[];
}

/** How much of a comment is kept. Each is lowered only once those before it are at zero. */
interface Allowance {
  /** Characters of each block's body, so that a long diff is cut before a short one. */
  body: number;
  blocks: number;
  rows: number;
  /** The sentences of the opening, and then the footnotes. */
  sentences: number;
}

/** The comment never takes more than `maxBytes`. */
export function formatMarkdown(review: Review, style: MarkdownStyle): string {
  const content = contentOf(withShortTitles(review), style);
  const fits = (allowance: Allowance): boolean =>
    new TextEncoder().encode(comment(content, allowance)).length <= style.maxBytes;
  const allowance: Allowance = {
    body: style.maxBytes,
    blocks: content.folds.flatMap(({ blocks }) => blocks).length,
    rows: content.rows.length,
    sentences: content.opening.length + content.footnotes.length,
  };
  for (const key of ["body", "blocks", "rows", "sentences"] as const) {
    if (!fits(allowance)) allowance[key] = largest(allowance[key], (value) => fits({ ...allowance, [key]: value }));
  }
  return comment(content, allowance);
}

/** The largest number below `tooLarge` that is accepted, or else 0. */
function largest(tooLarge: number, accepts: (value: number) => boolean): number {
  let low = 0;
  let high = tooLarge;
  while (high - low > 1) {
    const middle = Math.floor((low + high) / 2);
    if (accepts(middle)) low = middle;
    else high = middle;
  }
  return low;
}

/** Environments are named by their paths, and a comment repeats them often. The folder that all are in is left out. */
function withShortTitles(review: Review): Review {
  const titles = review.reports.map(({ title }) => title ?? "");
  let folder = titles.length > 1 ? titles[0].replace(/[^/]*$/, "") : "";
  while (!titles.every((title) => title.startsWith(folder))) folder = folder.replace(/[^/]*\/$/, "");
  const reports = review.reports.map((report) => ({ ...report, title: report.title?.slice(folder.length) }));
  return { ...review, reports };
}

function contentOf(review: Review, { summary, pageUrl }: MarkdownStyle): Content {
  const { reports } = review;
  const sites = sitesOf(reports);
  const groups = groupsOf(sites);
  const folds = [
    ...topicsOf(review, sites, listAll).filter(isLong).map(foldOfTopic),
    { summaryHtml: "Warnings", blocks: textBlocks(acrossEnvironments(reports, ({ warnings }) => warnings)) },
    ...groups.filter((group) => !isOnlyNotPreviewed(group)).map((group) => foldOf(group, summary)),
    { summaryHtml: "Changed, not previewed", blocks: textBlocks(groups.filter(isOnlyNotPreviewed).flatMap(noteLines)) },
    { summaryHtml: "Not compared", blocks: textBlocks(acrossEnvironments(reports, ({ notCompared }) => notCompared)) },
  ];
  const opening = [
    pageUrl && `${link("Open the whole report", pageUrl)}.`,
    describeEnvironments(review, listSpans(10)),
  ];
  return {
    headline: headline(review),
    rows: summaryRows(review, sites, groups),
    folds,
    opening: opening.filter((sentence) => sentence !== undefined),
    footnotes: footnotes(review, span),
  };
}

function textBlocks(body: string[]): Block[] {
  return body.length > 0 ? [{ language: "text", heading: [], body }] : [];
}

/** The table has only the start of a long topic. */
function isLong({ points }: Topic): boolean {
  const names = points.flatMap((point) => point.type === "list" ? point.names : []);
  return points.length > 5 || names.length > 4 || points.some(({ lines }) => lines.length > 5);
}

function foldOfTopic({ title, points }: Topic): Fold {
  return { summaryHtml: title, blocks: textBlocks(points.flatMap(pointLines)) };
}

/** Such Applications have no diffs, so they share one fold. */
function isOnlyNotPreviewed({ status, items }: Group): boolean {
  return status === "changed, not previewed" && items.length === 0;
}

function noteLines({ sites, notes }: Group): string[] {
  const { names, where } = rosterOf(sites, listAll);
  return [...wrap(names.with(-1, `${names.at(-1)}${where}:`)), ...notes.map((note) => `  ${note}`)];
}

function foldOf({ status, sites, notes, items }: Group, namesOnly: boolean): Fold {
  const list = listSpans(5, htmlSpan);
  const roster = rosterOf(sites, list);
  const { title, rest } = titleOf(roster, list);
  const changes = items.map((item): Block => {
    const { heading, diff, remarks } = textOf(item, namesOnly);
    const body = [...withShortLines(diff), ...remarks.map((remark) => `# ${remark}`)];
    return { language: "diff", heading: [clip(heading, 600)], body };
  });
  return {
    summaryHtml: `${title} (${status}${roster.where})`,
    blocks: [...textBlocks(notes), ...changes, ...textBlocks(rest)],
  };
}

interface Losses {
  rows: number;
  blocks: number;
  lines: number;
}

function comment(content: Content, allowance: Allowance): string {
  const { details, losses } = detailsOf(content.folds, allowance);
  const rows = content.rows.slice(0, allowance.rows);
  const opening = content.opening.slice(0, allowance.sentences);
  const paragraphs = [
    `**${content.headline}**`,
    opening.join(" "),
    rows.length > 0 ? [TABLE_HEAD, ...rows].join("\n") : "",
    describeLosses({ ...losses, rows: content.rows.length - rows.length }, details.length > 0),
    ...details,
    content.footnotes.slice(0, allowance.sentences - opening.length).join(" "),
  ];
  return `${paragraphs.filter((paragraph) => paragraph !== "").join("\n\n")}\n`;
}

function detailsOf(folds: Fold[], allowance: Allowance): { details: string[]; losses: Omit<Losses, "rows"> } {
  const details: string[] = [];
  const losses = { blocks: 0, lines: 0 };
  let blocksLeft = allowance.blocks;
  for (const { summaryHtml, blocks } of folds) {
    const kept = blocks.slice(0, blocksLeft);
    blocksLeft -= kept.length;
    losses.blocks += blocks.length - kept.length;
    const written = kept.map(({ language, heading, body }) => {
      const lines = firstLines(body, allowance.body);
      const missing = body.length - lines.length;
      losses.lines += missing;
      return block(language, [...heading, ...lines, ...missing > 0 ? [`# ${plural(missing, "line")} cut`] : []]);
    });
    if (written.length > 0) details.push(fold(summaryHtml, written));
  }
  return { details, losses };
}

function firstLines(lines: string[], characters: number): string[] {
  let left = characters;
  const end = lines.findIndex((line) => (left -= line.length + 1) < 0);
  return end === -1 ? lines : lines.slice(0, end);
}

function describeLosses({ rows, blocks, lines }: Losses, hasDetails: boolean): string {
  const losses: string[] = [];
  if (rows > 0) losses.push(`the last ${plural(rows, "row")} of the table`);
  if (blocks > 0) losses.push(hasDetails ? `the last ${plural(blocks, "block")} of details` : "all details");
  if (lines > 0) losses.push(`${plural(lines, "line")} within the details`);
  if (losses.length === 0) return "";
  return `**Cut to fit:** ${losses.join(", and ")}. \`--output html\` and \`--output text\` show everything.`;
}
