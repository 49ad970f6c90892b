import { countNewlines } from "../../base/text.ts";
import type { Tag } from "./tags.ts";

/** A brace that the engine would take for the start of a tag. */
const LOOSE_BRACE = /\{(?=[{%#]|$)/g;
const LINE_MARK = /\uE000(\d+)\uE001/;
/** A mark stands after the indent, where it leaves whitespace control as it was. */
const TEXT_LINE = /\S.*/g;
const RAW_LINE = /(?=\S)(?<=\n[ \t]*)(?!\{%-|-?[%#]\})\S.*/g;

/** The template for the engine: `text` with its tags rewritten. If `marked`, each line prints its own number too. */
export function assemble(text: string, tags: readonly Tag[], rewritten: readonly string[], marked: boolean): string {
  let [line, counted] = [1, 0];
  const markAt = (offset: number): string => {
    line += countNewlines(text.slice(counted, offset));
    counted = offset;
    return `\uE000${line}\uE001`;
  };
  const slice = (from: number, to: number, lines: RegExp): string =>
    marked ? text.slice(from, to).replace(lines, (rest, at: number) => markAt(from + at) + rest) : text.slice(from, to);
  const plain = (from: number, to: number): string => slice(from, to, TEXT_LINE).replace(LOOSE_BRACE, '{{ "{" }}');

  let template = "";
  let at = 0;
  tags.forEach(({ type, open, start, end }, index) => {
    template += plain(at, start);
    if (marked && open === "{{") template += markAt(start);
    template += type === "inert" ? slice(start, end, RAW_LINE) : rewritten[index];
    at = end;
  });
  return template + plain(at, text.length);
}

/** For each line of what a marked template printed, the line of the template that it came from. */
export function originsOf(markedOutput: string): number[] {
  let origin = 1;
  return markedOutput.split("\n").map((line) => origin = Number(LINE_MARK.exec(line)?.[1] ?? origin));
}
