import { fail } from "../../base/fault.ts";
import { decodeOutput, ESCAPES } from "../../base/text.ts";

export interface GoToken {
  type: "literal" | "field" | "variable" | "word" | "sign";
  text: string;
  /** Of a literal. */
  value?: unknown;
  /** Whether white space stands before it: `$a.b` is one operand, and `$a .b` two. */
  spaced: boolean;
}

/** What stands between one `{{` and its `}}`. */
export interface Action {
  tokens: GoToken[];
  /** As written, with the braces. */
  text: string;
}

const SPACE = " \t\r\n";
const NAME = String.raw`[\p{L}\p{Nd}_]`;
const TOKEN = new RegExp(
  [
    String.raw`(?<quoted>"(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)+'|\`[^\`]*\`)`.replaceAll("\\`", "`"),
    String.raw`(?<number>[-+]?\.?\d(?:[eE][-+]|[\w.])*)`,
    String.raw`(?<field>\.${NAME}+)`,
    String.raw`(?<variable>\$${NAME}*)`,
    String.raw`(?<word>${NAME}+)`,
    String.raw`:=|[=|(),.]`,
  ].join("|"),
  "uy",
);

/** Cuts a template into plain text and actions. Comments are dropped, and `{{-` and `-}}` have trimmed the text. */
export function scan(source: string): (string | Action)[] {
  const pieces: (string | Action)[] = [];
  let at = 0;
  for (let start; (start = source.indexOf("{{", at)) !== -1;) {
    const trims = source[start + 2] === "-" && isSpace(source[start + 3]);
    let textEnd = start;
    while (trims && textEnd > at && isSpace(source[textEnd - 1])) textEnd--;
    pieces.push(source.slice(at, textEnd));

    const inside = start + (trims ? 4 : 2);
    const { tokens, end } = source.startsWith("/*", inside) ? scanComment(source, inside) : scanAction(source, inside);
    const trimsAfter = !source.startsWith("}}", end);
    at = end + (trimsAfter ? 4 : 2);
    if (tokens) pieces.push({ tokens, text: source.slice(start, at) });
    while (trimsAfter && isSpace(source[at])) at++;
  }
  pieces.push(source.slice(at));
  return pieces.filter((piece) => piece !== "");
}

function isSpace(character: string | undefined): boolean {
  return character !== undefined && SPACE.includes(character);
}

function closesAt(source: string, at: number): boolean {
  return source.startsWith("}}", at) || (isSpace(source[at]) && source.startsWith("-}}", at + 1));
}

function scanComment(source: string, from: number): { tokens?: GoToken[]; end: number } {
  const end = source.indexOf("*/", from + 2) + 2;
  if (end === 1 || !closesAt(source, end)) fail("a comment does not end with */}}");
  return { end };
}

function scanAction(source: string, from: number): { tokens: GoToken[]; end: number } {
  const tokens: GoToken[] = [];
  let at = from;
  while (!closesAt(source, at)) {
    if (at >= source.length) fail("a {{ has no }}");
    if (isSpace(source[at])) {
      at++;
      continue;
    }
    TOKEN.lastIndex = at;
    const match = TOKEN.exec(source);
    const followsName = source[at] === "-" && !isSpace(source[at - 1]) && tokens.at(-1)?.type === "field";
    if (!match || followsName) {
      fail(`unexpected ${JSON.stringify(source[at])} after ${JSON.stringify(source.slice(from, at).trim())}`, {
        hint: followsName ? 'Read a key that has a dash with index: {{ index .values "my-key" }}.' : undefined,
      });
    }
    tokens.push(tokenOf(match, isSpace(source[at - 1])));
    at = TOKEN.lastIndex;
  }
  return { tokens, end: at };
}

function tokenOf({ 0: text, groups }: RegExpExecArray, spaced: boolean): GoToken {
  const { quoted, number, field, variable, word } = groups!;
  if (quoted) return { type: "literal", text, value: unquote(text), spaced };
  if (number) return { type: "literal", text, value: parseNumber(text), spaced };
  if (word === "true" || word === "false") return { type: "literal", text, value: word === "true", spaced };
  return { type: field ? "field" : variable ? "variable" : word ? "word" : "sign", text, spaced };
}

function parseNumber(text: string): bigint | number {
  const digits = text.replaceAll("_", "");
  const integer = parseInteger(digits);
  if (integer !== undefined) return integer;
  return /[.eE]/.test(digits) && Number.isFinite(Number(digits)) ? Number(digits) : fail(`${text} is not a number`);
}

/** An integer of 64 bits as Go writes one, in which a leading zero means octal. */
export function parseInteger(text: string): bigint | undefined {
  const [, sign, digits] = /^([-+]?)(0x[\da-f]{1,16}|0b[01]{1,64}|0o?[0-7]{1,22}|0|[1-9]\d{0,18})$/i.exec(text) ?? [];
  if (digits === undefined) return undefined;
  const value = BigInt(digits.replace(/^0(?=\d)/, "0o")) * (sign === "-" ? -1n : 1n);
  return BigInt.asIntN(64, value) === value ? value : undefined;
}

/** The text of a string, or the code point of a character such as 'a'. */
function unquote(quoted: string): string | bigint {
  const [quote, body] = [quoted[0], quoted.slice(1, -1)];
  if (quote === "`") return body.replaceAll("\r", "");
  const escape = /((?:\\x[\da-fA-F]{2}|\\[0-3][0-7]{2})+)|\\(u[\da-fA-F]{4}|U00(?:0[\da-fA-F]|10)[\da-fA-F]{4}|.)/g;
  const text = body.replace(escape, (_, bytes?: string, code: string = "") => {
    if (bytes) return decodeOutput(Uint8Array.from(bytes.split("\\").slice(1), parseByte));
    if (code.length > 1) return String.fromCodePoint(parseInt(code.slice(1), 16));
    return code === "\\" || code === quote ? code : ESCAPES[code] ?? fail(`${quoted} has the unknown escape \\${code}`);
  });
  if (quote === '"') return text;
  if ([...text].length === 1) return BigInt(text.codePointAt(0)!);
  fail(`${quoted} is not one character`, { hint: "Put text in double quotes." });
}

function parseByte(code: string): number {
  return code[0] === "x" ? parseInt(code.slice(1), 16) : parseInt(code, 8);
}
