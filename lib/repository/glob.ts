import { fail } from "../base/fault.ts";
import { LIMITS } from "../base/limits.ts";
import { nameOf } from "./paths.ts";

const INNERMOST_BRACES = /(?<!\\)\{([^{},]*,[^{}]*|\d+\.\.\d+)\}/;

export function isWild(segment: string): boolean {
  return /[*?[\\]/.test(segment);
}

/** The patterns that one with braces stands for: `{a,b}` and `{1..3}`. */
export function expandBraces(pattern: string): string[] {
  if (pattern.length > LIMITS.globLength) fail(`a pattern is longer than ${LIMITS.globLength} characters`);
  const done = new Set<string>();
  const pending = [pattern];
  for (let steps = 0, next; (next = pending.pop()) !== undefined; steps++) {
    if (steps + pending.length > 2 * LIMITS.globAlternatives) refuseAlternatives(pattern);
    const braces = INNERMOST_BRACES.exec(next);
    if (!braces) done.add(next);
    else {
      const [before, after] = [next.slice(0, braces.index), next.slice(braces.index + braces[0].length)];
      pending.push(...alternatives(braces[1], pattern).map((it) => before + it + after).reverse());
    }
  }
  return [...done];
}

function alternatives(body: string, pattern: string): string[] {
  if (body.includes(",")) return body.split(",");
  const [first, last] = body.split("..");
  const [from, to] = [Number(first), Number(last)].sort((a, b) => a - b);
  if (to - from >= LIMITS.globAlternatives) refuseAlternatives(pattern);
  const width = first.startsWith("0") ? first.length : 0;
  return Array.from({ length: to - from + 1 }, (_, index) => String(from + index).padStart(width, "0"));
}

function refuseAlternatives(pattern: string): never {
  fail(`the pattern "${pattern}" stands for more than ${LIMITS.globAlternatives} alternatives`);
}

/** A pattern as one test for each segment; `**` stays as it is. */
export type Segments = ("**" | ((name: string) => boolean))[];

/**
 * How far a path gets in a pattern: "match" if it is covered whole, "partial" if only longer paths could be, and
 * undefined if none could.
 */
export function matchSegments(pattern: Segments, path: readonly string[]): "match" | "partial" | undefined {
  // The positions in the pattern that the path so far can have led to, in rising order.
  let states = reach(pattern, [], 0);
  for (const name of path) {
    const next: number[] = [];
    for (const state of states) {
      const test = pattern[state];
      if (test === "**") reach(pattern, next, state);
      else if (test?.(name)) reach(pattern, next, state + 1);
    }
    if (next.length === 0) return undefined;
    states = next;
  }
  return states[states.length - 1] === pattern.length ? "match" : "partial";
}

/** Adds a position, and those after it that a `**` matching nothing leads on to. */
function reach(pattern: Segments, states: number[], state: number): number[] {
  if (states.length > 0 && states[states.length - 1] >= state) return states;
  states.push(state);
  return pattern[state] === "**" ? reach(pattern, states, state + 1) : states;
}

/**
 * Makes a test that gives the first of `patterns` to match a repository path. A pattern with no slash is tested
 * against the file's name, and any other against the whole path.
 */
export function fileMatcher(patterns: readonly string[]): (path: string) => string | undefined {
  const tests = patterns.flatMap((pattern) => expandBraces(pattern).map((it) => ({ pattern, test: pathTest(it) })));
  return (path) => tests.find(({ test }) => test(path))?.pattern;
}

function pathTest(pattern: string): (path: string) => boolean {
  if (!pattern.includes("/")) {
    const test = segmentMatcher(pattern);
    return (path) => test(nameOf(path));
  }
  const segments: Segments = pattern.replace(/\/$/, "/**").split("/").filter((it) => it !== "" && it !== ".")
    .map((segment) => segment === "**" ? segment : segmentMatcher(segment));
  return (path) => matchSegments(segments, path.split("/")) === "match";
}

/** An escaped character, a class in brackets, a run of stars, or any other character. */
const TOKEN = /\\(.)|\[([!^]?)(.[^\]]*)\]|\*+|./gsu;

/**
 * Tests one name against one segment of a pattern that has no braces left. Glob libraries backtrack, and take minutes
 * over a few stars and a long name; here each piece between two stars is matched once, as early as it can be.
 */
export function segmentMatcher(segment: string): (name: string) => boolean {
  if (/^[\w.-]*$/.test(segment)) return (name) => name === segment;
  const [first, ...rest] = piecesOf(segment);
  const last = rest.pop();
  const middle = rest.map((piece, index) => `(?=(.*?${piece}))(?:\\${index + 1})`).join("");
  try {
    const pattern = new RegExp(`^${first}${middle}${last === undefined ? "" : `.*${last}`}$`, "su");
    return (name) => pattern.test(name);
  } catch {
    fail(`"${segment}" has a range that runs backwards`);
  }
}

/** What stands between the stars, as regular expressions. */
function piecesOf(segment: string): string[] {
  if (segment.includes("[[:")) fail(`"${segment}" has a named class`, { hint: "Write a range, such as [0-9]." });
  const pieces = [""];
  for (const [token, escaped, negation, members] of segment.matchAll(TOKEN)) {
    if (token[0] === "*") pieces.push("");
    else if (members) pieces[pieces.length - 1] += `[${negation && "^"}${members.replace(/\\?(.)/gsu, member)}]`;
    else pieces[pieces.length - 1] += token === "?" ? "." : RegExp.escape(escaped ?? token);
  }
  return pieces;
}

function member(written: string, character: string): string {
  return written === "-" ? written : RegExp.escape(character);
}
