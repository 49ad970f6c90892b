/**
 * YAML exactly as Go's library writes it for `toYaml`. The text often ends up in a field such as `helm.values`, so our
 * own writer, which quotes, sorts and wraps differently, would give another Application than Argo CD's.
 */

import { compareText, isMapping } from "../../base/data.ts";
import { ESCAPES } from "../../base/text.ts";
import { resolvePlain } from "../../manifest/scalar.ts";
import { unsupported } from "../unsupported.ts";
import { formatFloat } from "./format.ts";
import { isEmpty } from "./values.ts";

/** A line is broken at the first space past this column. */
const WIDTH = 80;
const UNPRINTABLE = /[^\n\x20-\x7e\xa0-\ud7ff\ue000-\ufefe\uff00-\ufffd]/u;
const NOT_PLAIN = /^(?:---|\.\.\.|[#,[\]{}&*!|>'"%@` ]|[-?](?: |$))|:(?: |$)| #| $/;
const DATE = /^\d{4}-\d\d?-\d\d?(?:[Tt]\d\d?:\d\d?:\d\d?(?:\.\d+)?(?:Z|[-+]\d\d:\d\d)| \d\d?:\d\d?:\d\d?(?:\.\d+)?)?$/;
const BASE_60 = /^[-+]?\d[\d_]*(?::[0-5]?\d)+(?:\.[\d_]*)?$/;
const ESCAPE_LETTERS = new Map(
  Object.entries({ ...ESCAPES, 0: "\0", e: "\x1b", _: "\xa0" }).map(([letter, character]) => [character, letter]),
);

export function toYaml(value: unknown): string {
  return (isBlock(value) ? block(value, "") : scalar(value, "  ", 0)).replace(/\n$/, "");
}

function isBlock(value: unknown): value is object {
  return typeof value === "object" && !isEmpty(value);
}

/** The lines of a mapping or list, the first without its indent. A list below a key is not indented. */
function block(value: object, indent: string): string {
  const inner = `${indent}  `;
  if (!isMapping(value)) {
    const item = (it: unknown): string => isBlock(it) ? block(it, inner) : scalar(it, inner, inner.length);
    return (value as unknown[]).map((it) => `- ${item(it)}`).join(indent);
  }
  return Object.keys(value).sort(compareKeys).map((key) => {
    if (key.length > 128 || key.includes("\n")) unsupported("nyl's toYaml does not write a key of this length");
    const [name, child] = [oneLine(key), value[key]];
    if (!isBlock(child)) return `${name}: ${scalar(child, inner, indent.length + [...name].length + 2)}`;
    const childIndent = Array.isArray(child) ? indent : inner;
    return `${name}:\n${childIndent}${block(child, childIndent)}`;
  }).join(indent);
}

/** A value that starts at `column`, up to and with the end of its last line. */
function scalar(value: unknown, indent: string, column: number): string {
  if (typeof value === "number" && !(Number.isInteger(value) && value >= -(2 ** 63) && value < 2 ** 64)) {
    return `${formatFloat(value)}\n`;
  }
  if (typeof value !== "string") return `${Array.isArray(value) ? "[]" : isMapping(value) ? "{}" : value ?? null}\n`;
  if (!value.includes("\n") || UNPRINTABLE.test(value) || / (\n|$)/.test(value)) {
    return `${wrap(oneLine(value), indent, column)}\n`;
  }
  const chomping = !value.endsWith("\n") ? "-" : value === "\n" || value.endsWith("\n\n") ? "+" : "";
  const lines = value.replace(/\n?$/, "\n").replace(/^(?=.)/gm, indent);
  return `|${/^[ \n]/.test(value) ? "2" : ""}${chomping}\n${lines}`;
}

function oneLine(text: string): string {
  if (/[\x85\u2028\u2029]/.test(text)) unsupported("nyl's toYaml does not write Unicode's own line breaks");
  const readsAsText = text !== "" && resolvePlain(text) === undefined && !DATE.test(text) && !BASE_60.test(text);
  if (readsAsText && !UNPRINTABLE.test(text) && !text.includes("\n")) {
    return NOT_PLAIN.test(text) ? `'${text.replaceAll("'", "''")}'` : text;
  }
  return `"${text.replace(new RegExp(`["\\\\\\n]|${UNPRINTABLE.source}`, "gu"), escape)}"`;
}

function escape(character: string): string {
  if (character === '"' || character === "\\") return `\\${character}`;
  const code = character.codePointAt(0)!;
  const [letter, digits] = code <= 0xff ? ["x", 2] : code <= 0xffff ? ["u", 4] : ["U", 8];
  return `\\${ESCAPE_LETTERS.get(character) ?? letter + code.toString(16).toUpperCase().padStart(digits, "0")}`;
}

/** Breaks a written scalar at spaces, though never next to its quotes. Only double quotes can break a run of spaces. */
function wrap(written: string, indent: string, start: number): string {
  const characters = [...written];
  const quote = /^["']/.exec(written)?.[0];
  let column = start;
  return characters.map((character, index) => {
    const startsRun = characters[index + 1] === " ";
    const breaks = character === " " && column > WIDTH && characters[index - 1] !== " " &&
      (!quote || (index > 1 && index < characters.length - 2)) && (!startsRun || quote === '"');
    column = breaks ? indent.length + Number(startsRun) : column + 1;
    return breaks ? `\n${indent}${startsRun ? "\\" : ""}` : character;
  }).join("");
}

/** Where two keys first differ, a letter comes after any other character, and numbers count by value: a9 before a10. */
function compareKeys(a: string, b: string): number {
  let at = 0;
  while (at < a.length && a[at] === b[at]) at++;
  if (at === a.length || at === b.length) return a.length - b.length;
  const [aIsLetter, bIsLetter] = [a, b].map((key) => /\p{L}/u.test(key[at]));
  if (aIsLetter || bIsLetter) return aIsLetter && bIsLetter ? compareText(a[at], b[at]) : aIsLetter ? 1 : -1;
  const [aDigits, bDigits] = [a, b].map((key) => /^\d*/.exec(key.slice(at))![0]);
  const lead = (a[at] === "0" || b[at] === "0") && /[1-9]0*$/.test(a.slice(0, at)) ? "1" : "";
  return Number(lead + aDigits) - Number(lead + bDigits) || aDigits.length - bDigits.length ||
    compareText(a[at], b[at]);
}
