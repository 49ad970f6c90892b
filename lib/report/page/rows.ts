/** Turns a unified diff into the rows of a side-by-side one, with the changed words marked. */

import { diffArrays } from "diff";
import type { Row, Words } from "./data.ts";

/** Lines that differ in more words than this are marked as a whole. */
const MAX_WORD_EDITS = 40;

export function rowsOf(diff: readonly string[]): Row[] {
  const rows: Row[] = [];
  let removed: string[] = [];
  let added: string[] = [];

  function endRun(): void {
    for (let index = 0; index < Math.max(removed.length, added.length); index++) {
      rows.push(changedRow(removed.at(index), added.at(index)));
    }
    removed = [];
    added = [];
  }

  for (const line of diff) {
    if (line.startsWith("-")) removed.push(line.slice(1));
    else if (line.startsWith("+")) added.push(line.slice(1));
    else {
      endRun();
      const isHeading = line.startsWith("@");
      rows.push(
        isHeading ? { type: "hunk", field: line.replace(/^@@.*?@@ ?/, "") } : { type: "same", text: line.slice(1) },
      );
    }
  }
  endRun();
  return rows;
}

function changedRow(base: string | undefined, head: string | undefined): Row {
  const whole = (line: string | undefined): Words | undefined => line === undefined ? undefined : [line];
  const parts = base && head && diffArrays(wordsOf(base), wordsOf(head), { maxEditLength: MAX_WORD_EDITS });
  if (!parts) return { type: "changed", base: whole(base), head: whole(head) };
  const pieces = parts.map(({ value, added, removed }) => ({ text: value.join(""), added, removed }));
  return {
    type: "changed",
    base: alternating(pieces.filter(({ added }) => !added).map(({ text, removed }) => ({ text, isMarked: removed }))),
    head: alternating(pieces.filter(({ removed }) => !removed).map(({ text, added }) => ({ text, isMarked: added }))),
  };
}

function wordsOf(line: string): string[] {
  return line.match(/[\p{L}\p{N}]+|\s+|./gsu) ?? [];
}

function alternating(pieces: { text: string; isMarked: boolean }[]): Words {
  const words = [""];
  for (const { text, isMarked } of pieces) {
    const endsMarked = words.length % 2 === 0;
    if (isMarked === endsMarked) words[words.length - 1] += text;
    else words.push(text);
  }
  return words;
}
