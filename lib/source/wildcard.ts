import { fail } from "../base/fault.ts";

/** An escaped character, a class in brackets, a run of stars, or any other character. */
const TOKEN = /\\(.)|\[([!^]?)(.[^\]]*)\]|\*+|./gsu;

/**
 * Tests one name against one segment of a pattern that has no braces left. Glob libraries backtrack, and take minutes
 * over a few stars and a long name; here each piece between two stars is matched once, as early as it can be.
 */
export function segmentMatcher(segment: string): (name: string) => boolean {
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
