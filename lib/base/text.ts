import { fail } from "./fault.ts";

const strict = new TextDecoder("utf-8", { fatal: true });
const lenient = new TextDecoder();

/** A user's file as text: UTF-8, without its byte order mark, and with Unix line ends. */
export function decodeFile(bytes: Uint8Array, file: string): string {
  let text: string | undefined;
  try {
    text = strict.decode(bytes);
  } catch {
    // Reported below, along with UTF-16 that happens to be valid UTF-8.
  }
  if (text === undefined || text.includes("\0")) fail("is not UTF-8 text", { file, hint: "Save the file as UTF-8." });
  return text.includes("\r") ? text.replace(/\r\n?/g, "\n") : text;
}

/** What a program printed. */
export function decodeOutput(bytes: Uint8Array): string {
  return lenient.decode(bytes);
}

export function countNewlines(text: string, from: number = 0, to: number = text.length): number {
  let count = 0;
  for (let at = text.indexOf("\n", from); at !== -1 && at < to; at = text.indexOf("\n", at + 1)) count++;
  return count;
}

export function plural(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? "" : "s"}`;
}

/** One line of a user's text, with no character that would drive a terminal or start another line. */
export function printable(line: string): string {
  // deno-lint-ignore no-control-regex
  return line.replace(/[\x00-\x08\x0a-\x1f\x7f-\x9f]/g, "\uFFFD");
}
