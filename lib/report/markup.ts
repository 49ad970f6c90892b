/** Whatever comes from the repository goes in a code span or block, where no link, mention or HTML takes effect. */

import { printable } from "../base/text.ts";
import { clip, type Lister, listSome } from "./names.ts";

function fenceFor(text: string, shortest: number): string {
  const runs = text.match(/`+/g) ?? [];
  return "`".repeat(runs.reduce((length, run) => Math.max(length, run.length + 1), shortest));
}

/** For a table's cell too, which a bar would end even inside backticks. */
export function span(text: string): string {
  if (text.includes("|") || text.trim() === "") return htmlSpan(text);
  const fence = fenceFor(text, 1);
  return fence.length === 1 ? `\`${printable(text)}\`` : `${fence} ${printable(text)} ${fence}`;
}

/** For a place where Markdown is not read, such as the summary of a fold. */
export function htmlSpan(text: string): string {
  return `<code>${escapeHtml(text)}</code>`;
}

/** Escapes what Markdown gives a meaning to as well. */
export function escapeHtml(text: string): string {
  return printable(text).replace(/[!-+:-@[-`{-~]/g, (character) => `&#${character.charCodeAt(0)};`);
}

export function block(language: string, lines: string[]): string {
  const text = lines.map(printable).join("\n");
  const fence = fenceFor(text, 3);
  return `${fence}${language}\n${text}\n${fence}`;
}

export function fold(summaryHtml: string, body: string[]): string {
  return [`<details><summary>${summaryHtml}</summary>`, ...body, "</details>"].join("\n\n");
}

export function link(text: string, url: URL): string {
  return `[${text}](<${url.href.replaceAll("\\", "%5C")}>)`;
}

/** Lists the first few names, each in a code span, and counts the others. */
export function listSpans(most: number, mark: (text: string) => string = span): Lister {
  return listSome(most, (name) => mark(clip(name, 200)));
}
