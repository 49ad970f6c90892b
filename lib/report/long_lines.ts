/** Shortens the long lines of a diff for a comment, where a reader would have to scroll sideways to find the change. */

import { clip } from "./names.ts";

const LONG_LINE = 160;
/** How many characters stay on either side of what differs. */
const MARGIN = 30;

/**
 * An unchanged line loses its end. A changed line loses only what it has in common with the line that it replaces, at
 * its start and at its end.
 */
export function withShortLines(diff: readonly string[]): string[] {
  const lines = diff.map((line) => line.startsWith(" ") ? clip(line, LONG_LINE) : line);
  for (let index = 1; index < lines.length; index++) {
    const base = lines[index - 1];
    const head = lines[index];
    if (!base.startsWith("-") || !head.startsWith("+") || Math.min(base.length, head.length) <= LONG_LINE) continue;
    const start = commonLength(base, head, (line, count) => line[count + 1]) + 1;
    const end = commonLength(base.slice(start), head.slice(start), (line, count) => line.at(-1 - count));
    lines[index - 1] = around(base, start, base.length - end);
    lines[index] = around(head, start, head.length - end);
  }
  return lines;
}

function commonLength(a: string, b: string, characterAt: (line: string, count: number) => string | undefined): number {
  let count = 0;
  while (characterAt(a, count) !== undefined && characterAt(a, count) === characterAt(b, count)) count++;
  return count;
}

/** The line's own start, which has its key, and what differs with its margins. */
function around(line: string, start: number, end: number): string {
  const keyEnd = line.length - line.slice(1).trimStart().length + MARGIN;
  const before = start - MARGIN > keyEnd
    ? `${line.slice(0, keyEnd)} … ${line.slice(start - MARGIN, start)}`
    : line.slice(0, start);
  return (before + line.slice(start, end) + clip(line.slice(end), MARGIN)).toWellFormed();
}
