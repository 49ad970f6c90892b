import { goTemplateAt } from "./foreign.ts";
import { type Token, tokenize } from "./tokens.ts";

/** A piece of Jinja in a file. Everything between two tags is plain text. */
export interface Tag {
  /**
   * A comment and a whole raw block are "inert": the engine takes them as they are. A "slip" is Go's syntax with one
   * of our names, which is its only token, and a "broken" tag does not close.
   */
  type: "print" | "statement" | "inert" | "slip" | "broken";
  start: number;
  end: number;
  tokens: Token[];
  /** The delimiters, with their whitespace control. */
  open: string;
  close: string;
}

export const WAYS_OUT = "If the braces are meant for another program, put {% raw %} and {% endraw %} around them, " +
  'or make "# nyl: raw" the first line of the file.';

const RAW_FILE = /^\s*(---\s+)?#[ \t]*nyl:[ \t]*raw(?!\S)/;
const OPENER = /(?<!\$)\{[{%#][-+]?/g;
const END_RAW = /\{%[-+]?\s*endraw\s*[-+]?%\}/g;

/** Whether a file has anything that might be a tag. Most have not. */
export function mayHaveTags(text: string): boolean {
  return /\{[{%#]/.test(text) && !RAW_FILE.test(text);
}

/** The tags in a file. Text that cannot be Jinja, such as a Go template or a shell's `${#list}`, is not one. */
export function findTags(text: string): Tag[] {
  const tags: Tag[] = [];
  if (!mayHaveTags(text)) return tags;
  const lastCommentEnd = text.lastIndexOf("#}");
  let afterGo = false;
  OPENER.lastIndex = 0;
  for (let match; (match = OPENER.exec(text));) {
    const { 0: open, index: start } = match;
    const add = (type: Tag["type"], end: number, tokens: Token[] = [], close: string = ""): void => {
      tags.push({ type, start, end, tokens, open, close });
      OPENER.lastIndex = end;
    };
    if (open[1] === "#") {
      if (lastCommentEnd >= start + 2) add("inert", text.indexOf("#}", start + 2) + 2);
      continue;
    }
    const isPrint = open[1] === "{";
    const go = isPrint && goTemplateAt(text, start + open.length, afterGo);
    if (go) {
      afterGo = true;
      if (go.slip) add("slip", go.end, [{ type: "name", text: go.slip }]);
      else OPENER.lastIndex = go.end;
      continue;
    }
    const read = tokenize(text, start + open.length, isPrint ? "{{" : "{%");
    if (!read) add("broken", text.length);
    else if (!isPrint && read.tokens[0]?.text === "raw") add("inert", endOfRaw(text, read.end));
    else add(isPrint ? "print" : "statement", read.end, read.tokens, read.close);
  }
  return tags;
}

/** `text` with each tag replaced by the text at its index. */
export function replaceTags(text: string, tags: readonly Tag[], texts: readonly string[]): string {
  const pieces = tags.map(({ start }, index) =>
    text.slice(index === 0 ? 0 : tags[index - 1].end, start) + texts[index]
  );
  return pieces.join("") + text.slice(tags[tags.length - 1].end);
}

function endOfRaw(text: string, from: number): number {
  END_RAW.lastIndex = from;
  return END_RAW.test(text) ? END_RAW.lastIndex : text.length;
}
