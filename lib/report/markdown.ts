import { printable } from "../base/text.ts";
import { heading, type Report, statusOf, totals } from "./report.ts";

// Whatever comes from the repository goes in a code span or block, where no link, mention or HTML takes effect.

function fenceFor(text: string, shortest: number): string {
  return "`".repeat((text.match(/`+/g) ?? []).reduce((length, run) => Math.max(length, run.length + 1), shortest));
}

function span(text: string): string {
  const fence = fenceFor(text, 1);
  return fence.length === 1 ? `\`${printable(text)}\`` : `${fence} ${printable(text)} ${fence}`;
}

function block(language: string, lines: string[]): string {
  const text = lines.map(printable).join("\n");
  return `${fenceFor(text, 3)}${language}\n${text}\n${fenceFor(text, 3)}`;
}

/** For a comment on a pull request. */
export function formatMarkdown(report: Report, { summary }: { summary: boolean }): string {
  const paragraphs = [
    ...report.title === undefined ? [] : [`## ${span(report.title)}`],
    `**${totals(report)}**`,
    ...report.warnings.length > 0 ? ["### Warnings", block("text", report.warnings)] : [],
    ...report.sections.flatMap(({ title, status, profiles, notes, changes }) => [
      `### ${span(title)} (${statusOf({ status, profiles: profiles?.map(span) })})`,
      ...notes.length > 0 ? [block("text", notes)] : [],
      ...summary && changes.length > 0 ? [block("diff", changes.map(heading))] : [],
      ...summary ? [] : changes.flatMap((change) => [span(heading(change)), block("diff", change.lines)]),
    ]),
    ...report.notCompared?.length ? ["### Not compared", block("text", report.notCompared)] : [],
  ];
  return `${paragraphs.join("\n\n")}\n`;
}
