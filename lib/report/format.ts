import { emitJson } from "../manifest/emit.ts";
import { formatMarkdown } from "./markdown.ts";
import type { Review } from "./review.ts";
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

export function formatReview(review: Review, style: Style): string {
  if (style.format === "json") return formatJson(review, style);
  return style.format === "markdown" ? formatMarkdown(review, style) : formatText(review, style);
}

function formatJson({ reports, files, plan, tools }: Review, { summary }: Style): string {
  const clusters = reports.map(({ title, profiles, warnings, notCompared, sections }) => ({
    cluster: title,
    profiles,
    warnings,
    notCompared,
    sections: sections.map(({ changes, ...section }) => ({
      ...section,
      changes: changes.map(({ action, identity, note, effect, restarts, lines, edits }) => {
        const ignored = edits.filter((edit) => edit.ignored).map(({ field }) => field);
        const diff = summary ? undefined : lines.join("\n");
        return {
          action,
          ...identity,
          effect,
          restarts,
          note,
          ignoredFields: ignored.length > 0 ? ignored : undefined,
          diff,
        };
      }),
    })),
  }));
  return `${emitJson({ ...plan, clusters, files, tools }, 2)}\n`;
}
