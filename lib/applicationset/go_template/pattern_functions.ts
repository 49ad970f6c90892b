/** Sprig's functions on regular expressions. RE2 has Go's syntax, and takes linear time whatever a tenant writes. */

import { RE2JS } from "re2js";
import { cached } from "../../base/data.ts";
import { fail, messageOf } from "../../base/fault.ts";
import { LIMITS } from "../../base/limits.ts";
import { stepsForText } from "../budget.ts";
import { define, type Functions } from "./function.ts";

interface Match {
  start: number;
  end: number;
  /** By number, and by name where they have one. */
  groups: Map<string, string>;
}

const searchCost = (pattern: string, text: string): number =>
  stepsForText((compile(pattern)?.programSize() ?? 0) * (text.length + 1));

/** Each search for the next match may read all the rest of the text, and each match may copy it. */
const repeatedCost = (pattern: string, text: string, replacement: unknown): number =>
  searchCost(pattern, text) + stepsForText((text.length + 1) * (text.length + String(replacement).length));

export const patternFunctions: Functions = {
  // This one alone takes a pattern that cannot be read for one that does not match.
  regexMatch: define(
    ["string", "string"],
    (pattern, text) => compile(pattern)?.matcher(text).find() ?? false,
    searchCost,
  ),
  regexFind: define(
    ["string", "string"],
    (pattern, text) => findAll(pattern, text, 1)[0]?.groups.get("0") ?? "",
    searchCost,
  ),
  regexFindAll: define(
    ["string", "string", "int"],
    (pattern, text, limit) => findAll(pattern, text, limit).map(({ groups }) => groups.get("0")),
    repeatedCost,
  ),
  regexReplaceAll: define(
    ["string", "string", "string"],
    (pattern, text, replacement) => replaceAll(pattern, text, (match) => expand(replacement, match)),
    (pattern, text, replacement) =>
      repeatedCost(pattern, text, replacement) + stepsForText(text.length * replacement.length),
  ),
  regexReplaceAllLiteral: define(
    ["string", "string", "string"],
    (pattern, text, replacement) => replaceAll(pattern, text, () => replacement),
    repeatedCost,
  ),
  regexSplit: define(["string", "string", "int"], split, repeatedCost),
  regexQuoteMeta: define(["string"], (text) => text.replace(/[\\.+*?()|[\]{}^$]/g, "\\$&")),
};

const compiled = new Map<string, RE2JS | string>();

/** Gives the parser's message for a pattern that cannot be read. */
function tryCompile(pattern: string): RE2JS | string {
  if (pattern.length > LIMITS.globLength) fail(`a pattern is longer than ${LIMITS.globLength} characters`);
  if (compiled.size > 1000) compiled.clear();
  return cached(compiled, pattern, () => {
    try {
      return RE2JS.compile(pattern);
    } catch (error) {
      return messageOf(error);
    }
  });
}

function compile(pattern: string): RE2JS | undefined {
  const result = tryCompile(pattern);
  return typeof result === "string" ? undefined : result;
}

/** At most `limit` matches, or all if that is negative. As in Go, an empty match right after another does not count. */
function findAll(pattern: string, text: string, limit: number): Match[] {
  const expression = compile(pattern) ?? fail(tryCompile(pattern) as string);
  const matcher = expression.matcher(text);
  const names = [...Array(expression.groupCount() + 1).keys(), ...Object.keys(expression.namedGroups())];
  const matches: Match[] = [];
  while (matches.length !== limit && matcher.find()) {
    const [start, end] = [matcher.start(), matcher.end()];
    if (end === matches.at(-1)?.end) continue;
    matches.push({ start, end, groups: new Map(names.map((name) => [String(name), matcher.group(name) ?? ""])) });
  }
  return matches;
}

function replaceAll(pattern: string, text: string, replace: (match: Match) => string): string {
  let [result, at] = ["", 0];
  for (const match of findAll(pattern, text, -1)) {
    result += text.slice(at, match.start) + replace(match);
    at = match.end;
  }
  return result + text.slice(at);
}

/** Fills in `$1` and `${name}`. A name is as long as it can be, so `$1x` is the group "1x", which is empty. */
function expand(replacement: string, { groups }: Match): string {
  return replacement.replace(
    /\$(?:\$|(\w+)|\{(\w+)\})/g,
    (written, bare, braced) => written === "$$" ? "$" : groups.get(bare ?? braced) ?? "",
  );
}

function split(pattern: string, text: string, limit: number): string[] {
  if (limit === 0) return [];
  if (pattern !== "" && text === "") return [""];
  const parts: string[] = [];
  let [from, to] = [0, 0];
  for (const match of findAll(pattern, text, limit)) {
    if (parts.length === limit - 1) break;
    to = match.start;
    if (match.end !== 0) parts.push(text.slice(from, to));
    from = match.end;
  }
  return to === text.length ? parts : [...parts, text.slice(from)];
}
