// Whose braces are they? Go templates, Kyverno, Argo Workflows and Grafana all write `{{ }}` too.

import { editDistance } from "../base/nearest.ts";
import { FILTER_NAMES } from "./filters.ts";

export const GLOBALS = ["values", "env", "profile", "secrets", "release"];
/** The functions that read a file of the repository. */
export const READERS = ["read_file", "read_yaml"];

export const WAY_OUT = "If the braces are meant for another program, put {% raw %} and {% endraw %} around them.";

/** A text, even in quotes that are escaped as inside YAML's; Go's raw string or comment; or a delimiter. */
const PART =
  /\\".*?(?:\\"|$)|"[^"\\]*(?:\\.[^"\\]*)*"?|'[^'\\]*(?:\\.[^'\\]*)*'?|`[^`]*`?|\/\*.*?(?:\*\/|$)|\{\{|\}\}/gs;
/** One of our names without a dot in front. To Go it would be a function, which no program has. */
const OUR_NAME = /(?<![\w.$])((values|env|secrets)[.[]|profile\b|release\.name|read_(file|yaml)\()/;
/** A field or variable, a raw string or comment, or a function given an argument without brackets. */
const GO_SYNTAX = /(?:^|[\s(|,=])\.(?!\d|\w+\()|[$`]|^\s*(?:(?:with|range|if)\s+)?(?!not\b)\w+\s+""/;
const HELM_SPELLING = /(?:^|[\s(|,=$])\.(values|env|secrets)[.[]/;
/** A name with its keys, and the bar before a filter. Argo's `steps.get-env.ip` is one reference, to `steps`. */
const REFERENCE = /(?<![\w.$])(?:(?<!\|)(\|)\s*)?([A-Za-z_]\w*)((?:[-./]\w+)*\[?)/g;
const NESTED_TAG = /\{\{[-+]?\s*(?:(?:values|env|secrets)[.[]|profile\b|release\.name(?:space)?\b)/;

/** The inside of a `{{ }}` in any language. */
export interface TagCode {
  /** With its texts and comments emptied, since those may hold anything. */
  code: string;
  /** Undefined if no `}}` closes it. */
  end?: number;
  /** How far the text was read. */
  reached: number;
}

export function tagCodeAt(text: string, from: number): TagCode {
  let [code, at] = ["", from];
  PART.lastIndex = from;
  let match;
  // A quote that is never closed would hide all later tags.
  for (; (match = PART.exec(text)) && match[0] !== "{{"; at = PART.lastIndex) {
    if (match[0] !== "}}" && PART.lastIndex === text.length) break;
    code += text.slice(at, match.index);
    if (match[0] === "}}") return { code, end: PART.lastIndex, reached: PART.lastIndex };
    code += "`/".includes(match[0][0]) ? "``" : '""';
  }
  // A brace is missing, and what follows the line is not part of the tag.
  const [line] = (code + text.slice(at, match?.index)).split(/[}\n]/, 1);
  return { code: line, reached: match ? PART.lastIndex : text.length };
}

/** Whether a tag that is not Jinja is a Go template. */
export function isGoTemplate(code: string): boolean {
  return GO_SYNTAX.test(code) && !OUR_NAME.test(code);
}

/** Whether a tag that could be Jinja is the `end` or `else` of a Go template. */
export function isGoKeyword(code: string): boolean {
  return /^\s*(end|else|break|continue)\s*-?$/.test(code);
}

/** The name of ours that a Go template has with a dot in front, as Helm would write it. */
export function helmSpellingIn(code: string): string | undefined {
  return HELM_SPELLING.exec(code)?.[1];
}

/**
 * Whether a tag is ours, or a slip for one of ours. `bound` are the names that the file's statements bind. Filters
 * count only in Jinja, since Kyverno has a `| length(@)` too.
 */
export function isOurs(code: string, written: string, isJinja: boolean, bound: ReadonlySet<string>): boolean {
  for (const [, bar, name, keys] of code.matchAll(REFERENCE)) {
    if (bar ? isJinja && FILTER_NAMES.includes(name) : bound.has(name) || resemblesGlobal(name, keys)) return true;
  }
  // Kyverno lets a tag stand in a text inside another.
  return NESTED_TAG.test(written.slice(2));
}

function resemblesGlobal(name: string, keys: string): boolean {
  if (keys.startsWith(".NYL_") || READERS.includes(name)) return true;
  // Dashboards and ApplicationSets have a `release` of their own, so only our two keys make it ours.
  if (editDistance(name, "release", 1) <= 1) {
    return [".name", ".namespace"].some((it) => editDistance(keys, it, 1) <= 1);
  }
  const looksInto = keys[0] === "." || keys[0] === "[";
  return GLOBALS.some((global) => (looksInto || global === "profile") && editDistance(name, global, 1) <= 1);
}
