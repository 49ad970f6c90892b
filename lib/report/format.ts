import { annotationsOf } from "./annotations.ts";
import { formatJson } from "./json.ts";
import { formatMarkdown } from "./markdown.ts";
import { formatPage } from "./page/page.ts";
import type { Review } from "./review.ts";
import { formatText } from "./text.ts";

export const REPORT_FORMATS = ["text", "markdown", "json", "html"] as const;
export const PLAN_FORMATS = [...REPORT_FORMATS, "github"] as const;

export interface Style {
  format: typeof PLAN_FORMATS[number];
  /** Name the objects, and leave out their lines. */
  summary: boolean;
  color: boolean;
  /** The most that Markdown may take. */
  maxBytes: number;
  /** Where the page of the same report is, for Markdown to link to. */
  pageUrl?: URL;
}

const FORMATTERS: Record<Style["format"], (review: Review, style: Style) => string> = {
  text: formatText,
  markdown: formatMarkdown,
  json: formatJson,
  html: formatPage,
  github: formatForGitHub,
};

/** For the log of a GitHub workflow: an annotation for each finding, and then the text. */
function formatForGitHub(review: Review, style: Style): string {
  const { blockers = [], remarks = [] } = review.plan ?? {};
  return [...annotationsOf([...blockers, ...remarks]), formatText(review, style)].join("\n");
}

export function formatReview(review: Review, style: Style): string {
  return FORMATTERS[style.format](review, style);
}
