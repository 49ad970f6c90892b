import { isMapping } from "../../base/data.ts";
import { mapAll } from "../../base/fault.ts";
import { emitJson } from "../../manifest/emit.ts";
import { matchSegments, type Segments } from "../../source/glob.ts";
import { compileFieldPattern, refuseMisspeltPath } from "./field_pattern.ts";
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
