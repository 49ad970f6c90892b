import { cached } from "../base/data.ts";

type Names = ReadonlyMap<string, unknown> | ReadonlySet<string>;

/** Up to this many names, a slip is compared with every one. */
const FEW = 64;
const NEIGHBOURS = 4;

const sorted = new WeakMap<Names, { forwards: string[]; backwards: string[] }>();

/**
 * The names that `slip` is worth comparing with. Among many, those are the ones that start or end most like it, so
 * that a thousand slips among a thousand names do not take a million comparisons.
 */
export function likelyNames(slip: string, names: Names | undefined): string[] {
  if (names === undefined) return [];
  if (names.size <= FEW) return [...names.keys()];
  const { forwards, backwards } = cached(sorted, names, () => ({
    forwards: [...names.keys()].sort(),
    backwards: [...names.keys()].map(reversed).sort(),
  }));
  return [...neighboursOf(slip, forwards), ...neighboursOf(reversed(slip), backwards).map(reversed)];
}

function reversed(text: string): string {
  return [...text].reverse().join("");
}

function neighboursOf(text: string, inOrder: readonly string[]): string[] {
  let low = 0;
  let high = inOrder.length;
  while (low < high) {
    const middle = (low + high) >>> 1;
    if (inOrder[middle] < text) low = middle + 1;
    else high = middle;
  }
  return inOrder.slice(Math.max(0, low - NEIGHBOURS), low + NEIGHBOURS);
}
