// @ts-types="@types/js-yaml"
import { FAILSAFE_SCHEMA, load, type LoadOptions, Type, YAMLException } from "js-yaml";
import { fail } from "../base/fault.ts";
import { LIMITS } from "../base/limits.ts";
import { decodeOutput } from "../base/text.ts";
import { expandAliases, MERGE_MARK, NOT_FINITE_MARK, NULL_MARK } from "./expand_aliases.ts";
import { resolvePlain } from "./scalar.ts";

export interface Parsed {
  value: unknown;
  /** Whether a key stands twice in one mapping. As in Kubernetes, the last value won. */
  repeatsKey: boolean;
}

/** With "as written", what would not be printed as it is written stays text: `1.20`, `0123456`, `12e3`. */
export type Numbers = "as Kubernetes" | "as written";

/** How the current parse reads numbers. */
let numbers: Numbers = "as Kubernetes";
/** How many marks the current parse has left for `expandAliases`. */
let marks = 0;

/** Whether an unquoted scalar is anything but text. */
function resolves(text: string): boolean {
  const value = resolvePlain(text);
  return numbers === "as written" && isNumber(value) ? String(value) === text : value !== undefined || text === "<<";
}

function constructPlain(text: string): unknown {
  if (text === "<<") return MERGE_MARK + marks++;
  const value = resolvePlain(text);
  if (value !== null && !Number.isNaN(value)) return value;
  marks++;
  return value === null ? NULL_MARK : NOT_FINITE_MARK;
}

function tagged(name: string, accepts: (value: unknown) => boolean): Type {
  const resolve = (text: string | null): boolean => accepts(text === null ? null : resolvePlain(text));
  return new Type(`tag:yaml.org,2002:${name}`, { kind: "scalar", resolve, construct: (t) => t && constructPlain(t) });
}

const isNumber = (value: unknown): boolean => typeof value === "number" || typeof value === "bigint";

const SCHEMA = FAILSAFE_SCHEMA.extend({
  implicit: [
    new Type("tag:nyl,2027:plain", { kind: "scalar", resolve: resolves, construct: constructPlain }),
  ],
  explicit: [
    tagged("null", (value) => value === null),
    tagged("bool", (value) => typeof value === "boolean"),
    tagged("int", (value) => typeof value === "bigint" || Number.isInteger(value)),
    tagged("float", isNumber),
    new Type("tag:yaml.org,2002:binary", {
      kind: "scalar",
      resolve: (text: string | null) => /^[\w+/=\s]*$/.test(text ?? ""),
      construct: (text: string | null) => decodeOutput(Uint8Array.fromBase64(text ?? "")),
    }),
    // Kubernetes ignores a tag that it does not know.
    ...(["scalar", "sequence", "mapping"] as const).map((kind) =>
      new Type("", { kind, multi: true, construct: (data) => data ?? "" })
    ),
  ],
});

const OPTIONS = { schema: SCHEMA, maxDepth: LIMITS.nesting };

function parse(text: string, lastKeyWins: boolean, file: object): unknown {
  marks = 0;
  const value = load(text, lastKeyWins ? { ...OPTIONS, json: true } : OPTIONS);
  const isUnfinished = marks > 0 || /\{\s*\{/.test(text) || (text.includes("&") && text.includes("*"));
  return isUnfinished ? expandAliases(value, text.length, file) : value;
}

/** Tells `listener` where each node of a document starts and ends, as far as it can be read. */
export function traceYaml(text: string, listener: LoadOptions["listener"]): void {
  numbers = "as Kubernetes";
  try {
    load(text, { ...OPTIONS, json: true, listener });
  } catch (error) {
    if (!(error instanceof YAMLException)) throw error;
  }
}

/**
 * Reads one YAML or JSON document as Kubernetes does. A fault has no file, and its line counts from 0. Documents
 * with the same `file` share one limit on what aliases may add.
 */
export function parseYaml(text: string, file: object = {}, readNumbers: Numbers = "as Kubernetes"): Parsed {
  numbers = readNumbers;
  for (let repeatsKey = false;; repeatsKey = true) {
    try {
      return { value: parse(text, repeatsKey, file), repeatsKey };
    } catch (error) {
      if (!(error instanceof YAMLException)) throw error;
      if (repeatsKey || error.reason !== "duplicated mapping key") {
        refuseSyntax(text, error.mark?.line ?? 0, error.reason);
      }
    }
  }
}

/** What pasting and merging leave in a file. The parser stumbles only some way past it, and blames something else. */
const DEBRIS: [pattern: RegExp, what: string, hint: string][] = [
  [/^(<{7}|={7}|>{7})( |$)/, "a conflict marker", "Resolve the merge conflict."],
  [/^```/, "a Markdown fence", "Remove the lines of backticks."],
  [/^ *(- +)?([\w./-]+:|-)?\u00a0/, "a no-break space", "Replace it with an ordinary space."],
  [/^\/\/ /, "a // comment", "JSON has no comments, and those of YAML start with #."],
];

/** Reports a document that the parser gave up on at `line`, by the likeliest cause. */
function refuseSyntax(text: string, line: number, reason: string): never {
  const lines = text.split("\n", line + 1);
  for (const [pattern, what, hint] of DEBRIS) {
    const found = lines.findIndex((it) => pattern.test(it));
    if (found !== -1) fail(`invalid YAML: ${what}`, { line: found, hint });
  }
  const hint = /^ *\t/.test(lines[line] ?? "") ? "Indent with spaces, not tabs." : undefined;
  fail(`invalid YAML: ${reason}`, { line, hint });
}
