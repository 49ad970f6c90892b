import { fail } from "../../base/fault.ts";
import { segmentMatcher, type Segments } from "../../source/glob.ts";

/** In a key a slash is an ordinary character, so both sides trade it for one that the glob library lets be. */
const unslashed = (text: string): string => text.replaceAll("/", "\uE000").replace(/^\.\.?$/, "\uE001$&");

/** Splits a dotted path. Double quotes keep dots within a segment, and inside them a backslash escapes. */
export function splitFieldPath(path: string): string[] {
  const segments = [""];
  for (const [token, quoted] of path.matchAll(/"((?:[^"\\]|\\.)*)"|[^]/g)) {
    if (token === '"') fail(`the path ${path} has a quote that is not closed`);
    if (token === ".") segments.push("");
    else segments[segments.length - 1] += quoted?.replace(/\\(.)/g, "$1") ?? token;
  }
  if (segments.includes("")) fail(`the path ${path} has an empty segment`);
  return segments;
}

/** The inverse of `splitFieldPath`. An append key keeps its plus sign. */
export function formatFieldPath(segments: readonly string[]): string {
  return segments.map((it) => /^\+?[\w-]+$/.test(it) ? it : `"${it.replace(/["\\]/g, "\\$&")}"`).join(".");
}

/** A pattern of `allowedPaths` or `deniedPaths`: `*` stays within a segment, and `**` is any number of them. */
export function compileFieldPattern(pattern: string): Segments {
  return splitFieldPath(pattern).map((segment) => {
    if (segment === "**") return segment;
    if (segment.includes("**")) fail(`the path ${pattern} has ** within a segment`, { hint: "Put dots around it." });
    const test = segmentMatcher(unslashed(segment.replaceAll("\\", "\\\\")));
    return (key) => segment === "*" || test(unslashed(key));
  });
}
