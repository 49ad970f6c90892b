/** Printing as by Go's package fmt. */

import { isMapping } from "../../base/data.ts";
import { ESCAPES } from "../../base/text.ts";
import { unsupported } from "../unsupported.ts";
import { isNil, sortedEntries, typeName } from "./values.ts";

/** `%v`, which is also how an action prints: `[a 1e+06 map[b:<nil>]]`. */
export function formatValue(value: unknown): string {
  return typeof value === "string" ? value : formatWith(value, formatScalar);
}

function formatWith(value: unknown, scalar: (value: unknown) => string): string {
  const inner = (it: unknown): string => isNil(it) ? "<nil>" : formatWith(it, scalar);
  if (Array.isArray(value)) return `[${value.map(inner).join(" ")}]`;
  if (!isMapping(value)) return scalar(value);
  return `map[${sortedEntries(value).map(([key, child]) => `${scalar(key)}:${inner(child)}`).join(" ")}]`;
}

function formatScalar(value: unknown): string {
  return typeof value === "number" ? formatFloat(value) : isNil(value) ? "<nil>" : String(value);
}

/** Go gives a float an exponent from a million on, which is why an account number can come out as 1.23456789e+08. */
export function formatFloat(value: number): string {
  if (value === 0 || (Math.abs(value) >= 1e-4 && Math.abs(value) < 1e6)) return String(value);
  return value.toExponential().replace(/e([-+])(\d)$/, "e$10$2");
}

const ESCAPE_LETTERS = new Map(Object.entries(ESCAPES).map(([letter, character]) => [character, letter]));

/** `%q`: text in double quotes, as Go's source code would have it. */
export function quoteText(text: string): string {
  const escaped = text.replace(/["\\]|[^\p{L}\p{M}\p{N}\p{P}\p{S} ]/gu, (character) => {
    if (character === '"' || character === "\\") return `\\${character}`;
    const code = character.codePointAt(0)!;
    const [letter, digits] = code < 0x80 ? ["x", 2] : code < 0x10000 ? ["u", 4] : ["U", 8];
    return `\\${ESCAPE_LETTERS.get(character) ?? letter + code.toString(16).padStart(digits, "0")}`;
  });
  return `"${escaped}"`;
}

/** `print` puts a space only between two values of which neither is text. */
export function sprint(...values: unknown[]): string {
  const isSpaced = (index: number): boolean =>
    index > 0 && typeof values[index] !== "string" && typeof values[index - 1] !== "string";
  return values.map((value, index) => (isSpaced(index) ? " " : "") + formatValue(value)).join("");
}

const DIRECTIVE = /%([-+# 0]*)(\d*)(?:\.(\d*))?(?:\[(\d+)\])?(.?)/gsu;

/** `printf`. As in Go, a wrong or missing argument is no fault: it prints as `%!d(float64=1)` or `%!s(MISSING)`. */
export function sprintf(format: string, ...values: unknown[]): string {
  let [next, reordered] = [0, false];
  const text = format.replace(DIRECTIVE, (directive, flags, width, precision, position, verb) => {
    if (verb === "%") return verb;
    if (verb === "") return "%!(NOVERB)";
    if (!"vsqdtfxXob".includes(verb) || /[# ]/.test(flags) || (verb === "q" && flags.includes("+"))) {
      unsupported(`nyl's printf does not have ${directive}`);
    }
    if (position) [next, reordered] = [position - 1, true];
    if (next < 0 || next >= values.length) return `%!${verb}(${position ? "BADINDEX" : "MISSING"})`;
    const style = { verb, flags, width: Number(width), precision: precision === undefined ? undefined : +precision };
    return formatWith(values[next++], (scalar) => formatByVerb(scalar, style));
  });
  if (reordered || next === values.length) return text;
  return `${text}%!(EXTRA ${values.slice(next).map(withType).join(", ")})`;
}

/** The most characters that the widths and precisions of a format can add to one value. */
export function paddingOf(format: string): number {
  return format.matchAll(DIRECTIVE).reduce((sum, match) => sum + Number(match[2]) + Number(match[3] ?? 0), 0);
}

interface Style {
  verb: string;
  flags: string;
  width: number;
  precision?: number;
}

const RADIXES: Record<string, number> = { v: 10, d: 10, x: 16, X: 16, o: 8, b: 2 };

function formatByVerb(value: unknown, style: Style): string {
  const { verb, flags, width, precision } = style;
  const inCase = (digits: string): string => verb === "X" ? digits.toUpperCase() : digits;
  let [sign, text] = ["", ""];
  if (typeof value === "string" && "vsqxX".includes(verb)) {
    text = precision === undefined ? value : [...value].slice(0, precision).join("");
    if (verb === "q") text = quoteText(text);
    else if (verb === "x" || verb === "X") text = inCase(new TextEncoder().encode(text).toHex());
  } else if (typeof value === "bigint" && RADIXES[verb]) {
    sign = signOf(value, style);
    text = inCase((value < 0 ? -value : value).toString(RADIXES[verb])).padStart(precision ?? 0, "0");
  } else if (typeof value === "number" && (verb === "f" || (verb === "v" && precision === undefined))) {
    sign = signOf(value, style);
    text = verb === "f" ? toFixed(Math.abs(value), precision ?? 6) : formatFloat(Math.abs(value));
  } else if ((typeof value === "boolean" && "vt".includes(verb)) || (isNil(value) && verb === "v")) {
    text = formatScalar(value);
  } else if ((typeof value === "number" && "vxXb".includes(verb)) || (typeof value === "bigint" && verb === "q")) {
    unsupported(`nyl's printf does not have this %${verb} for a ${typeName(value)}`);
  } else {return `%!${verb}(${
      isNil(value) ? "<nil>" : `${typeName(value)}=${formatByVerb(value, { ...style, verb: "v" })}`
    })`;}

  const missing = Math.max(width - sign.length - [...text].length, 0);
  if (flags.includes("-")) return sign + text + " ".repeat(missing);
  return flags.includes("0") ? sign + "0".repeat(missing) + text : " ".repeat(missing) + sign + text;
}

function signOf(value: number | bigint, { verb, flags }: Style): string {
  return value < 0 ? "-" : flags.includes("+") && verb !== "v" ? "+" : "";
}

function withType(value: unknown): string {
  return isNil(value) ? "<nil>" : `${typeName(value)}=${formatValue(value)}`;
}

/** JavaScript rounds an exact half up, and Go to the even digit: 2.5 is "2". */
function toFixed(value: number, digits: number): string {
  if (value >= 1e21 || digits > 50) unsupported("nyl's printf does not print a float of so many digits");
  const [whole, fraction] = value.toFixed(100).split(".");
  const cut = digits === 0 ? whole : `${whole}.${fraction.slice(0, digits)}`;
  return /^50*$/.test(fraction.slice(digits)) && /[02468]$/.test(cut) ? cut : value.toFixed(digits);
}
