/** Whatever comes from the repository goes in a code span or block, where no link, mention or HTML takes effect. */

import { printable } from "../base/text.ts";
import { clip, type Lister } from "./wording.ts";

function fenceFor(text: string, shortest: number): string {
  return "`".repeat((text.match(/`+/g) ?? []).reduce((length, run) => Math.max(length, run.length + 1), shortest));
}

/** For a table's cell too, which a bar would end even inside backticks. */
export function span(text: string): string {
  if (text.includes("|") || text.trim() === "") return htmlSpan(text);
  const fence = fenceFor(text, 1);
  return fence.length === 1 ? `\`${printable(text)}\`` : `${fence} ${printable(text)} ${fence}`;
}

/** For a place where Markdown is not read, such as the summary of a fold. */
export function htmlSpan(text: string): string {
  return `<code>${printable(text).replace(/[!-+:-@[-`{-~]/g, (it) => `&#${it.charCodeAt(0)};`)}</code>`;
}

export function block(language: string, lines: string[]): string {
  const text = lines.map(printable).join("\n");
  return `${fenceFor(text, 3)}${language}\n${text}\n${fenceFor(text, 3)}`;
}

export function fold(summaryHtml: string, body: string[]): string {
  return [`<details><summary>${summaryHtml}</summary>`, ...body, "</details>"].join("\n\n");
}

/** Lists the first few names, and counts the others. */
export function listSome(most: number, mark: (text: string) => string = span): Lister {
  return (names) => {
    const shown = names.length > most + 1 ? names.slice(0, most) : names;
    const more = names.length - shown.length;
    return shown.map((name) => mark(clip(name, 120))).join(", ") + (more > 0 ? ` and ${more} more` : "");
  };
}
