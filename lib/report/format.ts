import { printable } from "../base/text.ts";
import { emitJson } from "../manifest/emit.ts";
import { formatMarkdown } from "./markdown.ts";
import { heading, type Report, statusOf, totals } from "./report.ts";

export const REPORT_FORMATS = ["text", "markdown", "json"] as const;

export interface Style {
  format: typeof REPORT_FORMATS[number];
  /** Name the objects, and leave out their lines. */
  summary: boolean;
  color: boolean;
}

const COLORS: Record<string, string> = { "+": "32", "-": "31", "~": "33", "@": "36", "!": "1;31", "=": "1" };

export function formatReports(reports: readonly Report[], style: Style): string {
  if (style.format === "json") return formatJson(reports, style);
  const format = style.format === "markdown" ? formatMarkdown : formatText;
  return reports.map((report) => format(report, style)).join("\n");
}

function formatText(report: Report, { summary, color }: Style): string {
  const paint = (sign: string, text: string): string =>
    color && COLORS[sign] ? `\x1b[${COLORS[sign]}m${printable(text)}\x1b[0m` : printable(text);
  const paragraphs = [
    report.title === undefined ? [] : [paint("=", `# ${report.title}`)],
    report.warnings.map((warning) => paint("!", `! ${warning}`)),
    ...report.sections.map((section) => [
      paint("=", `== ${section.title} (${statusOf(section)})`),
      ...section.notes.map((note) => `   ${printable(note)}`),
      ...section.changes.flatMap((change) => [
        paint(heading(change)[0], heading(change)),
        ...summary ? [] : change.lines.map((line) => `    ${paint(line[0], line)}`),
      ]),
    ]),
    report.notCompared?.length ? ["Not compared:", ...report.notCompared.map((it) => `   ${printable(it)}`)] : [],
    [totals(report)],
  ];
  return paragraphs.filter((lines) => lines.length > 0).map((lines) => `${lines.join("\n")}\n`).join("\n");
}

function formatJson(reports: readonly Report[], { summary }: Style): string {
  const clusters = reports.map(({ title, profiles, warnings, notCompared, sections }) => ({
    cluster: title,
    profiles,
    warnings,
    notCompared,
    sections: sections.map(({ changes, ...section }) => ({
      ...section,
      changes: changes.map(({ action, identity, note, lines }) => (
        { action, ...identity, note, diff: summary ? undefined : lines.join("\n") }
      )),
    })),
  }));
  return `${emitJson({ clusters }, 2)}\n`;
}
