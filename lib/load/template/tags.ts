import { fail } from "../../base/fault.ts";
import { countNewlines } from "../../base/text.ts";
import { type Token, tokenize } from "./tokens.ts";

/** A piece of Jinja in a file. Everything between two tags is plain text. */
export interface Tag {
  /** A comment and a whole raw block are "inert": the engine takes them as they are. */
  type: "print" | "statement" | "inert" | "broken";
  start: number;
  end: number;
  tokens: Token[];
  /** The delimiters, with their whitespace control. */
  open: string;
  close: string;
}

export const WAYS_OUT = "If the braces are meant for another program, put {% raw %} and {% endraw %} around them, " +
  'or make "# nyl: raw" the first line of the file.';

const RAW_FILE = /^#\s*nyl:\s*raw[ \t]*(\n|$)/;
const OPENER = /\{[{%#][-+]?/g;
const END_RAW = /\{%[-+]?\s*endraw\s*[-+]?%\}/g;
const QUOTED = /\\?"[^"]*(?:"|$)|'[^']*(?:'|$)/g;
const OURS = /^\s*(values|env|secrets)[.[]/;
/** A field or variable, a raw string, a comment, or a function given an argument without brackets. */
const GO_SYNTAX = /(?:^|[\s(|,=])\.(?!\d)|[$`]|^\s*\/\*|^\s*(?!not\b)\w+\s+""/;
const GO_KEYWORD = /^\s*(end|else|break|continue)\s*-?$/;
const SLIP = /(?:^|[\s(|,=$])\.(values|env|secrets)[.[]/;

/** Whether a file has anything that might be a tag. Most have not. */
export function mayHaveTags(text: string): boolean {
  return /\{[{%#]/.test(text) && !RAW_FILE.test(text);
}

/** The tags in a file. Text that cannot be Jinja, such as a Go template or a shell's `${#list}`, is not one. */
export function findTags(text: string, file: string): Tag[] {
  const tags: Tag[] = [];
  if (!mayHaveTags(text)) return tags;
  let sawGo = false;
  let commentsClose = true;
  OPENER.lastIndex = 0;
  for (let match; (match = OPENER.exec(text));) {
    const { 0: open, index: start } = match;
    const inside = start + open.length;
    const add = (type: Tag["type"], end: number, tokens: Token[] = [], close: string = ""): void => {
      tags.push({ type, start, end, tokens, open, close });
      OPENER.lastIndex = end;
    };
    if (text[start - 1] === "$") continue;
    if (open[1] === "#") {
      const end: number = commentsClose ? text.indexOf("#}", start + 2) : -1;
      commentsClose = end !== -1;
      if (commentsClose) add("inert", end + 2);
      continue;
    }
    const close = open[1] === "{" ? text.indexOf("}}", inside) : -1;
    const code = close === -1 ? "" : text.slice(inside, close).replace(QUOTED, '""');
    if (!OURS.test(code) && (GO_SYNTAX.test(code) || (sawGo && GO_KEYWORD.test(code)))) {
      const slip = SLIP.exec(code)?.[1];
      const line = slip === undefined ? 0 : countNewlines(text, 0, start) + 1;
      if (slip) fail(`".${slip}" is Helm's way of writing ${slip}`, { file, line, hint: `Drop the dot. ${WAYS_OUT}` });
      sawGo = true;
      OPENER.lastIndex = close + 2;
      continue;
    }
    const read = tokenize(text, inside, open[1] === "{" ? "{{" : "{%");
    if (!read) return [...tags, { type: "broken", start, end: inside, tokens: [], open, close: "" }];
    if (open[1] === "{" || read.tokens[0]?.text !== "raw") {
      add(open[1] === "{" ? "print" : "statement", read.end, read.tokens, read.close);
    } else {
      END_RAW.lastIndex = read.end;
      add("inert", END_RAW.test(text) ? END_RAW.lastIndex : text.length);
    }
  }
  return tags;
}
