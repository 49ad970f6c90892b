import { Failure } from "./fault.ts";

const strict = new TextDecoder("utf-8", { fatal: true });
const lenient = new TextDecoder();

/** Stands for a byte that is not UTF-8, or for a character that cannot be shown. */
export const REPLACEMENT_CHARACTER = "\uFFFD";

/** The character that each letter stands for after a backslash, in C and so in Go and Git. */
export const ESCAPES: Record<string, string> = { a: "\x07", b: "\b", f: "\f", n: "\n", r: "\r", t: "\t", v: "\v" };

/** A user's file as text: UTF-8, without its byte order mark, and with Unix line ends. */
export function decodeFile(bytes: Uint8Array, file: string): string {
  const { text, isDamaged } = decodeLeniently(bytes);
  if (isDamaged) throw notText(file);
  return text;
}

/** As `decodeFile`, but gives what can be read of a file that is not UTF-8. */
export function decodeLeniently(bytes: Uint8Array): { text: string; isDamaged: boolean } {
  let text: string | undefined;
  try {
    text = strict.decode(bytes);
  } catch {
    // Dealt with below, along with UTF-16 that happens to be valid UTF-8.
  }
  const isDamaged = text === undefined || text.includes("\0");
  if (isDamaged) text = lenient.decode(bytes).replaceAll("\0", REPLACEMENT_CHARACTER);
  return { text: text!.includes("\r") ? text!.replace(/\r\n?/g, "\n") : text!, isDamaged };
}

export function notText(file: string): Failure {
  return new Failure([{ file, message: "is not UTF-8 text", hint: "Save the file as UTF-8." }]);
}

/** What a program printed. */
export function decodeOutput(bytes: Uint8Array): string {
  return lenient.decode(bytes);
}

/** A copy of a text. A part that was cut from a longer text keeps all of that in memory, and its copy does not. */
export function detached(text: string): string {
  return new TextDecoder("utf-8", { ignoreBOM: true }).decode(new TextEncoder().encode(text));
}

/** Whether Go reads a text as base64, which it does only with full padding, and whatever line breaks are in it. */
export function isBase64(text: string): boolean {
  // One expression would have to repeat a group for each four characters, which engines give up on in a long text.
  const digits = text.replace(/[\r\n]/g, "");
  return digits.length % 4 === 0 && /^[A-Za-z\d+/]*={0,2}$/.test(digits);
}

/** The text that some base64 stands for, or undefined if it is not base64. */
export function decodeBase64(text: string): string | undefined {
  return isBase64(text) ? decodeOutput(Uint8Array.fromBase64(text)) : undefined;
}

export function countNewlines(text: string, from: number = 0, to: number = text.length): number {
  let count = 0;
  for (let at = text.indexOf("\n", from); at !== -1 && at < to; at = text.indexOf("\n", at + 1)) count++;
  return count;
}

/** The offset at which each line starts. */
export function startsOfLines(text: string): number[] {
  const starts = [0];
  for (let at = text.indexOf("\n"); at !== -1; at = text.indexOf("\n", at + 1)) starts.push(at + 1);
  return starts;
}

/** The line, counted from 1, that holds `offset`. */
export function lineAt(starts: readonly number[], offset: number): number {
  let [low, high] = [0, starts.length];
  while (low < high) {
    const middle = (low + high) >>> 1;
    if (starts[middle] <= offset) low = middle + 1;
    else high = middle;
  }
  return low;
}

export function plural(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? "" : "s"}`;
}

/** One line of a user's text, with no character that would drive a terminal or start another line. */
export function printable(line: string): string {
  // deno-lint-ignore no-control-regex
  return line.replace(/[\x00-\x08\x0a-\x1f\x7f-\x9f]/g, REPLACEMENT_CHARACTER);
}
