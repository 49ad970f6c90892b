// Finds the YAML scalars that hold markers. A parser cannot do this, because a template's source need not be valid
// YAML, and because a fault in one document must not hide the scalars of another.

import { splitDocuments } from "../manifest/document.ts";

/** A key or value in YAML text. What stands in no scalar is syntax or a comment. */
export type Scalar = InlineScalar | BlockScalar;

export interface InlineScalar {
  /** A "name" is that of an anchor, an alias or a YAML tag. */
  style: "plain" | "single" | "double" | "name";
  /** Quotes are part of the scalar. */
  start: number;
  end: number;
  /** Whether it stands inside `[ ]` or `{ }`. */
  inFlow: boolean;
  /** The column of the last key or dash before it, or -1. */
  parentColumn: number;
}

export interface BlockScalar {
  style: "block";
  /** The lines below the header. */
  start: number;
  end: number;
  /** Where the `|` or `>` stands, with its indicators. */
  header: { start: number; end: number };
  indent: number;
}

const BLOCK_HEADER = /[|>](?:([1-9])[-+]?|[-+]([1-9])?)?(?=[ \t]*(?:\n|$)|[ \t]+#)/y;
const BLOCK_INDENT = /[ \n]*/y;
const NAME = /[^\s,[\]{}]+/y;
// These find the first character that may end a scalar.
const PLAIN_END = { block: /:(?=[ \t\n]|$)|[ \t]#|\n/g, flow: /:(?=[ \t\n]|$)|[ \t]#|[\n,[\]{}]/g };
const QUOTED_END = { '"': /\\.|"/gs, "'": /''?/g };
const CONTENT = /[^ \t\n]/g;

/** Where the next match of a global pattern starts, or else where the text ends. */
function search(pattern: RegExp, text: string, from: number): number {
  pattern.lastIndex = from;
  return pattern.exec(text)?.index ?? text.length;
}

/** The scalars of a YAML stream that hold a marker, in order. */
export function scalarsIn(skeleton: string): Scalar[] {
  return splitDocuments({ file: "", text: skeleton }).flatMap(({ offset, text }) =>
    text.includes("\0") ? scalarsOfDocument(skeleton.slice(0, offset + text.length), offset) : []
  );
}

/** For the document that fills `text` from `at` on. */
function scalarsOfDocument(text: string, at: number): Scalar[] {
  const scalars: Scalar[] = [];
  let nextMarker = text.indexOf("\0", at);
  let [lineStart, flowDepth, parentColumn] = [at, 0, -1];
  /** Where the node starts that a colon would make a key. */
  let nodeColumn: number | undefined;

  function add(scalar: Scalar): void {
    if (nextMarker < scalar.start) nextMarker = text.indexOf("\0", scalar.start);
    if (nextMarker !== -1 && nextMarker < scalar.end) scalars.push(scalar);
    at = scalar.end;
  }

  while (at < text.length && nextMarker !== -1) {
    const character = text[at];
    const inFlow = flowDepth > 0;
    if (character === " " || character === "\t" || character === "\ufeff") at++;
    else if (character === "\n") [lineStart, nodeColumn] = [++at, undefined];
    else if (character === "#") at = text.indexOf("\n", at) + 1 ? text.indexOf("\n", at) : text.length;
    else if (isIndicator(text, at, inFlow)) {
      if (!inFlow) parentColumn = (character === ":" ? nodeColumn : undefined) ?? at - lineStart;
      nodeColumn = inFlow ? nodeColumn : undefined;
      at++;
    } else {
      nodeColumn ??= at - lineStart;
      const block = !inFlow && (character === "|" || character === ">") && blockAt(text, at, parentColumn);
      if (block) {
        add(block);
        [lineStart, nodeColumn] = [at, undefined];
      } else if (character === "[" || character === "{") [flowDepth, at] = [flowDepth + 1, at + 1];
      else if (inFlow && (character === "]" || character === "}")) [flowDepth, at] = [flowDepth - 1, at + 1];
      else add(inlineAt(text, at, inFlow, parentColumn));
    }
  }
  return scalars;
}

/** Whether the `-` of an item, the `?` or `:` of a key, or the `,` of flow style stands here. */
function isIndicator(text: string, at: number, inFlow: boolean): boolean {
  const character = text[at];
  if (inFlow && (character === "," || character === ":")) return true;
  return (character === "-" || character === ":" || character === "?") && " \t\n".includes(text[at + 1] ?? " ");
}

function inlineAt(text: string, start: number, inFlow: boolean, parentColumn: number): InlineScalar {
  const first = text[start];
  if (first === '"' || first === "'") {
    const pattern = QUOTED_END[first];
    pattern.lastIndex = start + 1;
    let match;
    do match = pattern.exec(text); while (match && match[0] !== first);
    const end = match ? pattern.lastIndex : text.length;
    return { style: first === '"' ? "double" : "single", start, end, inFlow, parentColumn };
  }
  if (first === "&" || first === "*" || first === "!") {
    NAME.lastIndex = start;
    return { style: "name", start, end: start + NAME.exec(text)![0].length, inFlow, parentColumn };
  }
  return { style: "plain", start, end: endOfPlain(text, start, inFlow, parentColumn), inFlow, parentColumn };
}

/** A plain scalar goes on in each line that is indented more than its parent, unless that line has a key. */
function endOfPlain(text: string, start: number, inFlow: boolean, parentColumn: number): number {
  const pattern = inFlow ? PLAIN_END.flow : PLAIN_END.block;
  let end = search(pattern, text, start + 1);
  while (text[end] === "\n") {
    const next = search(CONTENT, text, end);
    const column = next - text.lastIndexOf("\n", next - 1) - 1;
    if (next === text.length || text[next] === "#" || (!inFlow && column <= parentColumn)) break;
    const stop = search(pattern, text, next);
    if (stop === next || text[stop] === ":") break;
    end = stop;
  }
  while (text[end - 1] === " " || text[end - 1] === "\t") end--;
  return end;
}

function blockAt(text: string, at: number, parentColumn: number): BlockScalar | undefined {
  BLOCK_HEADER.lastIndex = at;
  const match = BLOCK_HEADER.exec(text);
  if (!match) return undefined;
  const start = BLOCK_INDENT.lastIndex = text.indexOf("\n", at) + 1 || text.length;
  const blanks = BLOCK_INDENT.exec(text)![0];
  const stated = match[1] ?? match[2];
  const found = blanks.length - blanks.lastIndexOf("\n") - 1;
  const indent = stated ? Math.max(parentColumn, 0) + Number(stated) : Math.max(found, parentColumn + 1);

  let end = start;
  for (let column = 0; end + column < text.length;) {
    if (text[end + column] === " ") column++;
    else if (column < indent && text[end + column] !== "\n") break;
    else [end, column] = [text.indexOf("\n", end + column) + 1 || text.length, 0];
  }
  return { style: "block", start, end, header: { start: at, end: at + match[0].length }, indent };
}
