/** Lists of names, and texts that differ only in the names that they hold. */

/** Joins names into a list. Markdown puts each in a code span, and leaves out most of a long list. */
export type Lister = (names: readonly string[]) => string;

export const listAll: Lister = (names) => names.join(", ");

/** Lists the first few names and counts the others: `a, b, c and 12 more`. */
export function listSome(most: number, mark: (name: string) => string = (name) => name): Lister {
  return (names) => {
    const shown = names.length > most + 1 ? names.slice(0, most) : names;
    const list = shown.map((name) => mark(name)).join(", ");
    return shown.length < names.length ? `${list} and ${names.length - shown.length} more` : list;
  };
}

export function distinct<T>(items: Iterable<T>): T[] {
  return [...new Set(items)];
}

/**
 * `text` with one mark in place of each of `names`, where it stands as a whole word. Two texts that are alike but for
 * their own names come out equal. A name without a letter stays, since it could be any number in the text.
 */
export function withoutNames(text: string, names: readonly string[]): string {
  const words = names.filter((name) => /\p{L}/u.test(name)).sort((a, b) => b.length - a.length);
  if (words.length === 0) return text;
  const choices = words.map((word) => RegExp.escape(word)).join("|");
  return text.replace(new RegExp(`(?<![A-Za-z0-9])(?:${choices})(?![A-Za-z0-9])`, "g"), "\0");
}

export function clip(text: string, length: number): string {
  return text.length <= length ? text : `${text.slice(0, length - 1).toWellFormed()}…`;
}
