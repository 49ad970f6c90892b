import { cached } from "../base/data.ts";
import { lineage } from "../repository/paths.ts";
import { touchTest } from "../repository/tree.ts";

/** Gives the changed paths that are at, above or below some reads. */
export type ChangedAmong = (reads: readonly string[]) => string[];

/** The function's results keep the order of `changed`. */
export function changedAmong(changed: readonly string[]): ChangedAmong {
  const positionOf = new Map(changed.map((path, position) => [path, position]));
  const positionsWithin = new Map<string, number[]>();
  for (const [path, position] of positionOf) {
    for (const dir of lineage(path)) cached(positionsWithin, dir, () => []).push(position);
  }
  const isTouched = touchTest(changed);
  return (reads) => {
    // A generator has several reads for each of its releases, of which a change touches few.
    const touched = reads.filter(isTouched);
    if (touched.length === 0) return [];
    const within = touched.flatMap((read) => positionsWithin.get(read) ?? []);
    const above = touched.flatMap(lineage).flatMap((dir) => positionOf.get(dir) ?? []);
    return [...new Set([...within, ...above])].sort((a, b) => a - b).map((position) => changed[position]);
  };
}
