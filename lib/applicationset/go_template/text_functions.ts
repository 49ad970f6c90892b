/** Sprig's functions on text, and Argo CD's `normalize` and `slugify`. */

import { compareText } from "../../base/data.ts";
import { fail } from "../../base/fault.ts";
import { countNewlines, decodeOutput } from "../../base/text.ts";
import { stepsForText } from "../budget.ts";
import { normalizeName } from "../normalize_name.ts";
import { formatValue, quoteText } from "./format.ts";
import { define, type Functions, variadic } from "./function.ts";
import { asStringMap, isNil } from "./values.ts";

const indentCost = (width: number, text: string): number => stepsForText(width * (countNewlines(text) + 1));

export const textFunctions: Functions = {
  toString: define(["printed"], (text) => text),
  toStrings: define(["data"], textsOf),
  lower: define(["string"], (text) => mapCharacters(text, (it) => it.toLowerCase())),
  upper: define(["string"], upper),
  title: define(["string"], (text) => text.replace(/(?<=^|[^\w\x80-\u{10ffff}])./gsu, upper)),
  trim: define(["string"], (text) => trim(text, (it) => /\p{White_Space}/u.test(it))),
  trimAll: define(["string", "string"], (cut, text) => trim(text, Set.prototype.has.bind(new Set(cut)))),
  trimPrefix: define(["string", "string"], (part, text) => text.startsWith(part) ? text.slice(part.length) : text),
  trimSuffix: define(
    ["string", "string"],
    (part, text) => part && text.endsWith(part) ? text.slice(0, -part.length) : text,
  ),
  nospace: define(["string"], (text) => text.replace(/\p{White_Space}/gu, "")),
  trunc: define(["int", "string"], (count, text) => count < 0 ? sliceBytes(text, count) : sliceBytes(text, 0, count)),
  substr: define(["int", "int", "string"], substring),
  contains: define(["string", "string"], (part, text) => text.includes(part)),
  hasPrefix: define(["string", "string"], (part, text) => text.startsWith(part)),
  hasSuffix: define(["string", "string"], (part, text) => text.endsWith(part)),
  replace: define(
    ["string", "string", "string"],
    (old, replacement, text) => (old === "" ? ["", ...text, ""] : text.split(old)).join(replacement),
    (old, replacement, text) => stepsForText((text.split(old).length + 1) * replacement.length),
  ),
  repeat: define(["int", "string"], repeat, (count, text) => stepsForText(count * text.length)),
  indent: define(["int", "string"], indent, indentCost),
  nindent: define(["int", "string"], (width, text) => `\n${indent(width, text)}`, indentCost),
  quote: variadic([], "data", (...values) => textsOf(values).map(quoteText).join(" ")),
  squote: variadic([], "data", (...values) => textsOf(values).map((text) => `'${text}'`).join(" ")),
  cat: variadic([], "data", (...values) => textsOf(values).join(" ")),
  join: define(
    ["string", "data"],
    (separator, list) => textsOf(list).join(separator),
    (separator, list) => stepsForText(Array.isArray(list) ? list.length * separator.length : 0),
  ),
  sortAlpha: define(["data"], (list) => Array.isArray(list) ? textsOf(list).sort(compareText) : [formatValue(list)]),
  splitList: define(["string", "string"], split),
  split: define(["string", "string"], (separator, text) => numbered(split(separator, text))),
  splitn: define(["string", "int", "string"], (separator, count, text) => {
    const parts = split(separator, text);
    if (count < 0 || count >= parts.length) return numbered(parts);
    return numbered(count === 0 ? [] : [...parts.slice(0, count - 1), parts.slice(count - 1).join(separator)]);
  }),

  base: define(["string"], (path) => path === "" ? "." : path.split("/").findLast((it) => it !== "") ?? "/"),
  dir: define(["string"], (path) => cleanPath(path.slice(0, path.lastIndexOf("/") + 1))),
  ext: define(["string"], (path) => /\.[^./]*$/.exec(path)?.[0] ?? ""),
  clean: define(["string"], cleanPath),
  isAbs: define(["string"], (path) => path.startsWith("/")),

  normalize: define(["string"], normalizeName),
  slugify: variadic([], "any", slugify, (...args) => stepsForText(String(args.at(-1)).length)),
};

/** The items of a list as text, without the nils. Any other value counts as a list of one. */
function textsOf(value: unknown): string[] {
  return (Array.isArray(value) ? value : [value]).filter((it) => !isNil(it)).map(formatValue);
}

/** Go changes case one character at a time, and never makes two of one: ß stays ß. */
function mapCharacters(text: string, map: (text: string) => string): string {
  return text.replace(/[\0-\x7f]+|./gsu, (it) => map(it).length === it.length ? map(it) : it);
}

function upper(text: string): string {
  return mapCharacters(text, (it) => it.toUpperCase());
}

function trim(text: string, isCut: (character: string) => boolean): string {
  const characters = [...text];
  const isKept = (character: string): boolean => !isCut(character);
  return characters.slice(Math.max(characters.findIndex(isKept), 0), characters.findLastIndex(isKept) + 1).join("");
}

/** Go counts text in bytes of UTF-8. */
function sliceBytes(text: string, from: number, to?: number): string {
  return decodeOutput(new TextEncoder().encode(text).subarray(from, to));
}

function substring(from: number, to: number, text: string): string {
  const { length } = new TextEncoder().encode(text);
  const [start, end] = from < 0 ? [0, to] : [from, to < 0 || to > length ? length : to];
  if (start > end || end > length) fail(`${from} to ${to} is outside a text of ${length} bytes`);
  return sliceBytes(text, start, end);
}

function repeat(count: number, text: string): string {
  return count < 0 ? fail("the count is negative") : text.repeat(count);
}

function indent(width: number, text: string): string {
  const padding = repeat(width, " ");
  return padding + text.replaceAll("\n", `\n${padding}`);
}

function split(separator: string, text: string): string[] {
  return separator === "" ? [...text] : text.split(separator);
}

/** `split` gives a mapping with the keys `_0`, `_1` and so on. */
function numbered(parts: string[]): unknown {
  return asStringMap(Object.fromEntries(parts.map((part, index) => [`_${index}`, part])));
}

function cleanPath(path: string): string {
  const isAbsolute = path.startsWith("/");
  const segments: string[] = [];
  for (const segment of path.split("/")) {
    if (segment === ".." && segments.length > 0 && segments.at(-1) !== "..") segments.pop();
    else if (segment === ".." ? !isAbsolute : segment !== "" && segment !== ".") segments.push(segment);
  }
  return (isAbsolute ? "/" : "") + segments.join("/") || ".";
}

/** `slugify [LENGTH [AT_DASH]] TEXT`. A slug that is too long is cut at a dash, unless AT_DASH is false. */
function slugify(...args: unknown[]): string {
  const [text = "", [limit = 50n, atDash = true]] = [args.at(-1), args.slice(0, -1)];
  if (
    typeof text !== "string" || typeof limit !== "bigint" || typeof atDash !== "boolean" || args.includes(undefined)
  ) {
    fail("slugify needs text, and before it optionally an int and then true or false");
  }
  const length = Number(limit);
  const whole = normalizeName(text);
  const slug = trim((atDash ? whole : whole.slice(0, length)).replace(/[-.]+/g, "-"), (it) => it === "-");
  if (length <= 0 || slug.length <= length) return slug;
  const dash = slug.lastIndexOf("-", length);
  return slug.slice(0, dash === -1 ? length : dash);
}
