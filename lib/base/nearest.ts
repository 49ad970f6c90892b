/** Edits between two names, ignoring case; swapping neighbours counts as one. Exact only up to `limit`. */
export function editDistance(first: string, second: string, limit: number): number {
  if (first === second) return 0;
  if (Math.abs(first.length - second.length) > limit) return limit + 1;
  const [a, b] = [first.slice(0, 300).toLowerCase(), second.slice(0, 300).toLowerCase()];
  let older: number[] = [];
  let previous = Array.from({ length: b.length + 1 }, (_, index) => index);
  for (let i = 1; i <= a.length; i++) {
    const row = [i];
    for (let j = 1; j <= b.length; j++) {
      row[j] = Math.min(previous[j] + 1, row[j - 1] + 1, previous[j - 1] + (a[i - 1] === b[j - 1] ? 0 : 1));
      if (i > 1 && j > 1 && a[i - 1] === b[j - 2] && a[i - 2] === b[j - 1]) row[j] = Math.min(row[j], older[j - 2] + 1);
    }
    [older, previous] = [previous, row];
  }
  return previous[b.length];
}

/** The candidate that `name` is most likely a slip for. */
export function nearest(name: string, candidates: Iterable<string>): string | undefined {
  let limit = Math.min(4, Math.max(1, Math.ceil(name.length / 3)));
  let best: string | undefined;
  for (const candidate of candidates) {
    const distance = editDistance(name, candidate, limit);
    if (distance <= limit && candidate !== name) [best, limit] = [candidate, distance - 1];
  }
  return best;
}

/** A hint that names the nearest candidate, if any is near. */
export function didYouMean(name: string, candidates: Iterable<string>): string | undefined {
  const best = nearest(name, candidates);
  return best === undefined ? undefined : `Did you mean "${best}"?`;
}

/** A hint that names the nearest candidate, or else lists a few. */
export function suggest(name: string, candidates: string[]): string | undefined {
  const hint = didYouMean(name, candidates);
  if (hint !== undefined || candidates.length === 0) return hint;
  return `Choose from: ${candidates.slice(0, 15).join(", ")}${candidates.length > 15 ? ", ..." : "."}`;
}

/** The candidate that is so near to `name`, two edits at most, that `name` is hardly meant as a word of its own. */
export function slipFor(name: string, candidates: Iterable<string>): string | undefined {
  const best = nearest(name, candidates);
  return best !== undefined && editDistance(name, best, 2) <= 2 ? best : undefined;
}
