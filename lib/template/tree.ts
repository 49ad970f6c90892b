import type { Fault } from "../base/fault.ts";
import type { Expression, Part } from "./expression.ts";
import type { Statement } from "./statement.ts";

/** A file, parsed once. Lookups, the compiler and the generator's scan all read this. */
export interface Template {
  text: string;
  /** Our tags, in order. Everything between two of them is plain text, other programs' braces included. */
  tags: Tag[];
  /** Each `{{ }}` that is left for another program, outside comments and raw blocks. */
  foreign: Span[];
}

export type Tag = Print | StatementTag | Verbatim | Broken;

interface Span {
  start: number;
  end: number;
}

export interface Print extends Span {
  type: "print";
  expression: Expression;
  /** The delimiters, with their whitespace control. */
  open: string;
  close: string;
  /** Whether it is written in a YAML comment, where it is not evaluated. */
  inComment?: boolean;
}

export interface StatementTag extends Span {
  type: "statement";
  keyword: string;
  statement: Statement;
  open: string;
  close: string;
}

/** A Jinja comment or a whole raw block, which the engine takes as it is written. */
interface Verbatim extends Span {
  type: "comment" | "raw";
}

/** A tag that cannot be rendered. It is a fault only for a render that needs it. */
export interface Broken extends Span {
  type: "broken";
  fault: Fault;
  /** The first word, if it is a statement. */
  keyword?: string;
}

/** The expressions of a tag, among the words of its statement. */
export function partsOfTag(tag: Tag): (Part | undefined)[] {
  if (tag.type === "print") return [tag.expression];
  return tag.type === "statement" ? [...tag.statement.parts, tag.statement.ofBody] : [];
}

/** `text` with each of some parts, which are in order, replaced by what `replacement` gives for it. */
export function replaceSpans<T extends Span>(
  text: string,
  spans: readonly T[],
  replacement: (span: T, index: number) => string,
): string {
  let [result, at] = ["", 0];
  spans.forEach((span, index) => {
    result += text.slice(at, span.start) + replacement(span, index);
    at = span.end;
  });
  return result + text.slice(at);
}
