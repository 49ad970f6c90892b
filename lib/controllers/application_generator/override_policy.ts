import { adjustableApplication } from "../../argocd/application_schema.ts";
import { isMapping } from "../../base/data.ts";
import { fail, mapAll } from "../../base/fault.ts";
import { didYouMean } from "../../base/nearest.ts";
import { emitJson } from "../../manifest/emit.ts";
import { expandBraces, isWild, matchSegments, segmentMatcher, type Segments } from "../../repository/glob.ts";
import type { GeneratorSpec } from "./schema.ts";

const DEFAULT_ALLOWED = [
  'metadata.annotations."pref.argocd.argoproj.io/*"',
  "spec.info.**",
  "spec.ignoreDifferences.**",
  "spec.syncPolicy.**",
];

/** What decides whose Application this is, what it deploys and where. No policy can open these. */
const IMMUTABLE = [
  ..."apiVersion kind operation status".split(" "),
  ..."name generateName namespace".split(" ").map((key) => `metadata.${key}`),
  ..."project source sources sourceHydrator destination".split(" ").map((key) => `spec.${key}`),
];

export interface Policy {
  allowed: Segments[];
  denied: Segments[];
}

export function compilePolicy(customization: GeneratorSpec["releaseCustomization"]): Policy {
  const denied = mapAll(customization?.deniedPaths ?? [], (pattern) => {
    const compiled = compileFieldPattern(pattern);
    // A slip in an allowed path shows, as a warning on the Application. One in a denied path never would.
    refuseMisspeltPath(pattern, IMMUTABLE);
    return compiled;
  });
  return {
    allowed: mapAll(customization?.allowedPaths ?? DEFAULT_ALLOWED, compileFieldPattern).flat(),
    // Denying a field denies all that is in it.
    denied: [...IMMUTABLE.map(compileFieldPattern), ...denied].flat().map((segments) => [...segments, "**"]),
  };
}

export function isImmutable([first, second]: readonly string[]): boolean {
  return IMMUTABLE.includes(first) || IMMUTABLE.includes(`${first}.${second}`);
}

/** Whether a release may change the value at `path` from `before` to `after`. */
export function permits(
  policy: Policy,
  path: readonly string[],
  before: unknown,
  after: unknown,
  isMap: boolean,
): boolean {
  const matches = (patterns: Segments[], at: readonly string[]): boolean =>
    patterns.some((pattern) => matchSegments(pattern, at) === "match");
  // Whatever replaces a mapping takes its children away, the denied ones too.
  const wipesDenied = isMap && !isMapping(after) && policy.denied.some((it) => matchSegments(it, path) === "partial");
  if (wipesDenied || matches(policy.denied, path)) return false;

  const inside = [...itemsOnlyIn(before, after), ...itemsOnlyIn(after, before)].flatMap((item) => pathsIn(item, path));
  if (inside.some((at) => matches(policy.denied, at))) return false;
  return matches(policy.allowed, path) || (inside.length > 0 && inside.every((at) => matches(policy.allowed, at)));
}

function itemsOnlyIn(list: unknown, other: unknown): unknown[] {
  const others = new Set(Array.isArray(other) ? other.map((item) => emitJson(item)) : []);
  return Array.isArray(list) ? list.filter((item) => !others.has(emitJson(item))) : [];
}

/** In a list, text is its own segment (`syncOptions."Replace=true"`), and a mapping is reached through `*`. */
function pathsIn(item: unknown, list: readonly string[]): string[][] {
  if (!isMapping(item)) return [[...list, String(item)]];
  return Object.entries(item).flatMap(([key, value]) =>
    Array.isArray(value) && value.length > 0
      ? value.flatMap((inner) => pathsIn(inner, [...list, "*", key]))
      : [[...list, "*", key]]
  );
}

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
function compileFieldPattern(pattern: string): Segments[] {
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
function refuseMisspeltPath(pattern: string, fixed: readonly string[]): void {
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
