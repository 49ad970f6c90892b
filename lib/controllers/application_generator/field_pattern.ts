import { fail } from "../../base/fault.ts";
import { expandBraces, type Segments } from "../../source/glob.ts";
import { segmentMatcher } from "../../source/wildcard.ts";

/** Splits a dotted path. Double quotes keep dots within a segment, and inside them a backslash escapes. */
export function splitFieldPath(path: string): string[] {
  const segments = [""];
  for (const [token, quoted] of path.matchAll(/"((?:[^"\\]|\\.)*)"|./gs)) {
    if (token === '"') fail(`the path ${path} has a quote that is not closed`);
    if (token === ".") segments.push("");
    else segments[segments.length - 1] += quoted?.replace(/\\(.)/gs, "$1") ?? token;
  }
  if (segments.includes("")) fail(`the path ${path} has an empty segment`);
  return segments;
}

/** The inverse of `splitFieldPath`. An append key keeps its plus sign. */
export function formatFieldPath(segments: readonly string[]): string {
  return segments.map((it) => /^\+?[\w-]+$/.test(it) ? it : `"${it.replace(/["\\]/g, "\\$&")}"`).join(".");
}

/**
 * A pattern of `allowedPaths` or `deniedPaths`, once for each alternative of its braces: `*` stays within a segment,
 * and `**` is any number of them.
 */
export function compileFieldPattern(pattern: string): Segments[] {
  return expandBraces(pattern).map((alternative) =>
    splitFieldPath(alternative).map((segment) => {
      if (segment === "**") return segment;
      if (segment.includes("**")) fail(`the path ${pattern} has ** within a segment`, { hint: "Put dots around it." });
      return segmentMatcher(segment.replaceAll("\\", "\\\\"));
    })
  );
}
