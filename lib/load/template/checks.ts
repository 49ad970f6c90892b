import { fail } from "../../base/fault.ts";

// The Jinja that is wrapped around a value to test it. `__undefined(step)` reports the fault, and `._` on its result
// stops the engine.

const MAX_REPEATED_LENGTH = 64 * 1024;

/** Evaluates `code` only once, so that nested references stay linear. `parent` supplies the names for a hint. */
export function required(code: string, step: number, parent?: string): string {
  const siblings = parent === undefined ? "" : `, ${parent}|list if ${parent} is mapping else []`;
  return `([${code}]|select("defined")|list or __undefined(${step}${siblings})._)[0]`;
}

/** For a list, each of whose items must have an attribute. */
export function allHave(code: string, attribute: string, step: number): string {
  if (code.length > MAX_REPEATED_LENGTH) fail("the expression is too long", { hint: "Split it with {% set %}." });
  const lacking = `${code}|map(attribute=${attribute})|select("undefined")|list`;
  return `(__undefined(${step}, ${code}|select("mapping")|first|default({})|list)._ if ${lacking} else ${code})`;
}

/** Python's `get` with a fallback, which the engine has only without one. */
export function getOr(code: string, key: string, fallback: string): string {
  return `(${code}[${key}]|default(${fallback}))`;
}

/** Any key of the result can be asked for, and is undefined if the value was. */
export function optional(code: string): string {
  return `(${code}|default({}))`;
}

/**
 * A call of one of nyl's filters. It takes JSON, the one form in which null and large integers reach it intact, and
 * gives a list unless it fails, so that `first` stops the engine at that line.
 */
export function ownFilter(name: string): string {
  return `|tojson|__${name}|first`;
}
