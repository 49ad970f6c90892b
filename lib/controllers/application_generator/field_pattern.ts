import { adjustableApplication } from "../../argocd/application_schema.ts";
import { fail } from "../../base/fault.ts";
import { didYouMean } from "../../base/nearest.ts";
import { expandBraces, isWild, type Segments } from "../../source/glob.ts";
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

/** The parts of a valibot schema that lead to others. */
interface Shape {
  wrapped?: Shape;
  entries?: Record<string, Shape>;
  item?: Shape;
}

function childrenOf({ wrapped, entries = {}, item }: Shape): [name: string, shape: Shape][] {
  return wrapped ? childrenOf(wrapped) : item ? [["*", item]] : Object.entries(entries);
}

function withDescendants(shape: Shape): Shape[] {
  return [shape, ...childrenOf(shape).flatMap(([, child]) => withDescendants(child))];
}

/** Refuses a segment that is a slip for a field of an Application. `fixed` are the paths that its schema leaves out. */
export function refuseMisspeltPath(pattern: string, fixed: readonly string[]): void {
  for (const segments of expandBraces(pattern).map(splitFieldPath)) {
    let shapes = [adjustableApplication as Shape];
    for (const [index, segment] of segments.entries()) {
      const children = shapes.flatMap(childrenOf);
      if (segment === "**") shapes = [...new Set(shapes.flatMap(withDescendants))];
      else shapes = children.filter(([name]) => isWild(segment) || name === segment).map(([, shape]) => shape);
      if (shapes.length > 0 || isWild(segment)) continue;

      const parent = segments.slice(0, index).map((it) => `${it}.`).join("");
      const others = fixed.filter((it) => it.startsWith(parent)).map((it) => it.slice(parent.length).split(".")[0]);
      const names = [...children.map(([name]) => name).filter((name) => name !== "*"), ...others];
      const hint = names.includes(segment) ? undefined : didYouMean(segment, names);
      if (hint === undefined) break;
      fail(`the denied path ${pattern} denies nothing, since an Application has no field "${segment}" there`, { hint });
    }
  }
}
