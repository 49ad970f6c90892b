import { emitJson } from "../manifest/emit.ts";
import { formatMarkdown } from "./markdown.ts";
import type { Report } from "./report.ts";
import { formatText } from "./text.ts";

export const REPORT_FORMATS = ["text", "markdown", "json"] as const;

export interface Style {
  format: typeof REPORT_FORMATS[number];
  /** Name the objects, and leave out their lines. */
  summary: boolean;
  color: boolean;
  /** The most that Markdown may take. */
  maxBytes: number;
}

export function formatReports(reports: readonly Report[], style: Style): string {
  if (style.format === "json") return formatJson(reports, style);
  return style.format === "markdown" ? formatMarkdown(reports, style) : formatText(reports, style);
}

function formatJson(reports: readonly Report[], { summary }: Style): string {
  const clusters = reports.map(({ title, profiles, warnings, notCompared, sections }) => ({
    cluster: title,
    profiles,
    warnings,
    notCompared,
    sections: sections.map(({ changes, ...section }) => ({
      ...section,
      changes: changes.map(({ action, identity, note, lines, edits }) => {
        const ignored = edits.filter((edit) => edit.ignored).map(({ field }) => field);
        const diff = summary ? undefined : lines.join("\n");
        return { action, ...identity, note, ignoredFields: ignored.length > 0 ? ignored : undefined, diff };
      }),
    })),
  }));
  return `${emitJson({ clusters }, 2)}\n`;
}
