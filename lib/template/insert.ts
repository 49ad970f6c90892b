// Puts printed values into a skeleton, each written so that Kubernetes reads exactly its text where it stands. With
// the value `a: "b"`:
//
//   k: {{ x }}           k: "a: \"b\""
//   k: 'is {{ x }}'      k: 'is a: "b"'
//   k: [1, v{{ x }}]     k: [1, "va: \"b\""]
//   k: 1 # {{ x }}       k: 1 # {{ x }}

import { fail } from "../base/fault.ts";
import { countNewlines } from "../base/text.ts";
import { emitInline, emitText, quote } from "../manifest/emit_yaml.ts";
import { parseYaml } from "../manifest/parse_yaml.ts";
import { markersIn } from "./markers.ts";
import type { PrintedValues } from "./printed.ts";
import { type BlockScalar, type InlineScalar, type Scalar, scalarsIn } from "./scalars.ts";
import { replaceSpans } from "./tree.ts";

/** Text that takes the place of part of a skeleton. */
export interface Splice {
  start: number;
  end: number;
  text: string;
}

/** Text that means itself anywhere in a line, between single quotes or in a block scalar. */
const ONE_LINE = /^[^\p{Cc}\u2028\u2029\ufeff\ufffe\uffff]*$/u;
/** Stands for a marker while the YAML parser, which refuses NUL, reads the text around it. */
const GAP = "\uFDD0\uFDD1\uFDD2";
/** Below a deeper indent, a block of many short lines would be mostly spaces. */
const MAX_BLOCK_INDENT = 40;

/** The edits that make YAML of a skeleton, in order. `refuse` reports a fault at an offset in the skeleton. */
export function editsFor(
  skeleton: string,
  values: PrintedValues,
  refuse: (error: unknown, offset: number) => never,
): Splice[] {
  const edits: Splice[] = [];
  let [at, length] = [0, skeleton.length];
  values.refuseLength(length);
  const add = (edit: Splice): void => {
    for (const { index, start, end } of markersIn(skeleton, at, edit.start)) {
      edits.push({ start, end, text: values.inComment(index) });
    }
    edits.push(edit);
    at = edit.end;
    values.refuseLength(length += edit.text.length - (edit.end - edit.start));
  };
  for (const scalar of scalarsIn(skeleton)) {
    try {
      rewrite(skeleton, scalar, values).forEach(add);
    } catch (error) {
      refuse(error, scalar.start);
    }
  }
  add({ start: skeleton.length, end: skeleton.length, text: "" });
  return edits;
}

/** For each line of the edited text, the line of the skeleton that it came from, counted from 0. */
export function skeletonLines(skeleton: string, edits: readonly Splice[]): number[] {
  const lines = [0];
  let [line, at] = [0, 0];
  for (const { start, end, text } of edits) {
    for (let count = countNewlines(skeleton.slice(at, start)); count > 0; count--) lines.push(++line);
    const last = line + countNewlines(skeleton.slice(start, end));
    for (let count = countNewlines(text); count > 0; count--) lines.push(count === 1 ? last : line);
    [line, at] = [last, end];
    // An edit that removes whole lines leaves the next line where the first of them was.
    if (text === "" && skeleton[end - 1] === "\n") lines[lines.length - 1] = last;
  }
  return lines;
}

function rewrite(skeleton: string, scalar: Scalar, values: PrintedValues): Splice[] {
  const { start, end } = scalar;
  const written = skeleton.slice(start, end);
  const markers = markersIn(written, 0, written.length);
  const texts = markers.map(({ index }) => values.at(index).text);
  values.refuseLength(texts.reduce((length, text) => length + text.length, 0));
  const filled = (escape: (text: string) => string = String): string =>
    replaceSpans(written, markers, (_, index) => escape(texts[index]));

  /** The scalar's whole text. The parser reads what the author wrote, with its escapes and folded lines. */
  function read(toYaml: (written: string) => string = String): string {
    const around = String(parseYaml(toYaml(replaceSpans(written, markers, () => GAP))).value).split(GAP);
    if (around.length !== texts.length + 1) fail("invalid YAML around a tag");
    return around.map((part, index) => part + (texts[index] ?? "")).join("");
  }

  if (scalar.style === "block") {
    const fits = texts.every((text) => ONE_LINE.test(text) && text !== "" && text === text.trim());
    return fits ? [{ start, end, text: filled() }] : rewriteBlock(skeleton, scalar, read);
  }
  const isOneLine = !written.includes("\n");
  let text: string;
  if (scalar.style === "name") {
    if (!texts.every((it) => /^[\w-]+$/.test(it))) fail("a value in an anchor or alias has to be a plain name");
    text = filled();
  } else if (scalar.style === "double") {
    text = isOneLine && !written.includes("\\") ? filled((it) => quote(it).slice(1, -1)) : quote(read());
  } else if (scalar.style === "single") {
    const fits = isOneLine && texts.every((it) => ONE_LINE.test(it));
    text = fits ? filled((it) => it.replaceAll("'", "''")) : quote(read());
  } else {
    const whole = markers.length === 1 && markers[0].end - markers[0].start === written.length;
    const isKey = /^[ \t]*:/.test(skeleton.slice(end, end + 100));
    const yaml = whole && !isKey ? values.at(markers[0].index).yaml : undefined;
    text = yaml ?? plain(isOneLine ? filled() : read((it) => `'${it.replaceAll("'", "''")}'`), scalar, skeleton);
  }
  return [{ start, end, text }];
}

function plain(text: string, scalar: InlineScalar, skeleton: string): string {
  if (text === "" && isSpareLine(scalar, skeleton)) return "";
  return scalar.inFlow && /[,:]/.test(text) ? quote(text) : emitInline(text);
}

/** Whether a scalar is alone on a line where no value is awaited, such as between two keys. */
function isSpareLine({ start, end, inFlow, parentColumn }: InlineScalar, skeleton: string): boolean {
  if (inFlow) return false;
  let column = 0;
  while (skeleton[start - column - 1] === " ") column++;
  const below = /^[ \t]*(?:$|\n(?:[ \t]*(?:#.*)?\n)*( *))/.exec(skeleton.slice(end, end + 2000));
  if (!below || (start > column && skeleton[start - column - 1] !== "\n")) return false;
  return parentColumn < 0 || column <= parentColumn || (below[1]?.length ?? 0) >= column;
}

/** Writes a block scalar afresh: as a literal block if that can hold the text, and else in double quotes. */
function rewriteBlock(
  skeleton: string,
  { start, end, header, indent }: BlockScalar,
  read: (toYaml: (written: string) => string) => string,
): Splice[] {
  const indicators = skeleton.slice(header.start, header.end).replace(/\d/, "");
  const oneSpace = (line: string): string => ` ${line.slice(indent)}`;
  const text = read((lines) => `- ${indicators}1\n${lines.replace(/[^\n]+/g, oneSpace)}`);
  const [first, ...lines] = (indent > MAX_BLOCK_INDENT ? quote(text) : emitText(text, " ".repeat(indent))).split("\n");
  return [{ ...header, text: first }, { start, end, text: lines.map((line) => `${line}\n`).join("") }];
}
