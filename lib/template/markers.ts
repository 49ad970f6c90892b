// deno-lint-ignore-file no-control-regex
// A tag does not print its value, but a marker that stands for it. The text with markers, the skeleton, thus has the
// YAML structure that the author wrote. A marker starts with NUL, which no file that nyl reads can hold. It is
// ASCII, since one wider character doubles the memory of a whole text and of every value that is parsed from it.

const VALUE_MARKER = /\0\x01(\d+)\x01/g;
const LINE_MARKER = /\0\x02(\d+):(\d+)\x02/g;

/** A line of one of the files of a render, which are numbered from 0 for the one that is rendered. */
export interface Origin {
  file: number;
  line: number;
}

/** Stands for the value with that index. */
export function marker(index: number): string {
  return `\0\x01${index}\x01`;
}

export function markersIn(text: string, from: number, to: number): { index: number; start: number; end: number }[] {
  return Array.from(
    text.slice(from, to).matchAll(VALUE_MARKER),
    (match) => ({ index: Number(match[1]), start: from + match.index, end: from + match.index + match[0].length }),
  );
}

/** Says which line of the template printed what follows. Only a render that has to place a fault prints these. */
export function lineMarker({ file, line }: Origin): string {
  return `\0\x02${file}:${line}\x02`;
}

export function withoutLineMarkers(text: string): string {
  return text.replace(LINE_MARKER, "");
}

/** For each line of a skeleton with line markers, the line of the template that it came from. */
export function originsOf(skeleton: string): Origin[] {
  let origin: Origin = { file: 0, line: 1 };
  return skeleton.split("\n").map((text) => {
    const [, file, line] = text.matchAll(LINE_MARKER).next().value ?? [];
    return origin = line === undefined ? origin : { file: Number(file), line: Number(line) };
  });
}
