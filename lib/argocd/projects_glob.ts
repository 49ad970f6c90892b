// The wildcards of an AppProject. Argo CD has one dialect for repositories, and another for everything else.

import { expandBraces, isWild, segmentMatcher } from "../repository/glob.ts";

/** Whether a name matches a pattern in which a star stands for any text. A pattern that is broken matches nothing. */
export function matchesGlob(pattern: string, name: string): boolean {
  if (!isWild(pattern) && !pattern.includes("{")) return pattern === name;
  try {
    return expandBraces(pattern).some((alternative) => segmentMatcher(alternative)(name));
  } catch {
    return false;
  }
}

/** Two stars, an escaped character, a class in brackets, or any other character. */
const TOKEN = /\*\*|\\.|\[[^\]]+\]|./gsu;

/** Whether a URL matches a pattern in which `*` stops at a slash, and `**` does not. */
export function matchesUrlGlob(pattern: string, url: string): boolean {
  if (pattern === "*") return true;
  const characters = [...url];
  // For each length, whether the tokens so far match that much of the URL.
  let matched = [true, ...characters.map(() => false)];
  for (const [token] of pattern.matchAll(TOKEN)) {
    const isStar = token.startsWith("*");
    const next = [isStar && matched[0]];
    for (const [index, character] of characters.entries()) {
      const canStep = isStar ? next[index] : matched[index];
      next.push((isStar && matched[index + 1]) || (canStep && accepts(token, character)));
    }
    matched = next;
  }
  return matched[characters.length];
}

function accepts(token: string, character: string): boolean {
  if (token === "**") return true;
  if (token === "*" || token === "?") return character !== "/";
  return token.length === 1 ? token === character : matchesGlob(token, character);
}
