import type { Token } from "./tokens.ts";

const KEYWORDS = new Set("and or not in is if else recursive true false none True False None".split(" "));

/** Whether a value starts here, rather than an operator, a test or the name of an argument. */
export function startsOperand(tokens: readonly Token[], at: number): boolean {
  const { type, text } = tokens[at];
  if (type !== "name") return type !== "operator";
  return !KEYWORDS.has(text) && !namesTest(tokens, at) && tokens[at + 1]?.text !== "=";
}

/** Whether this is the `odd` of `is odd` or `is not odd`. */
export function namesTest(tokens: readonly Token[], at: number): boolean {
  return tokens[at]?.text !== "not" && tokens[tokens[at - 1]?.text === "not" ? at - 2 : at - 1]?.text === "is";
}

/** Whether `is defined` or one of its opposites starts here. */
export function testsDefinedness(tokens: readonly Token[], at: number): boolean {
  const test = tokens[tokens[at + 1]?.text === "not" ? at + 2 : at + 1]?.text;
  return tokens[at]?.text === "is" && (test === "defined" || test === "undefined");
}
