import type { Mapping } from "../base/data.ts";
import { resolvePlain } from "./scalar.ts";

// Our own writer, because emitting is most of the cost of a large render, and because what has to be quoted depends
// on the readers: Kubernetes first, but YAML 1.1 and 1.2 libraries too.

/** Starts with a letter or a slash, and holds nothing that YAML gives a meaning to. */
const PLAIN = /^[A-Za-z_/](?:[\w./=@+;,()-]|[: ](?=[\w/(]))*$/;
/** A literal block can hold these lines as they are. */
// deno-lint-ignore no-control-regex
const UNFIT_FOR_BLOCK = /^\s|[ \t]\n|[ \t]$|\n\n$|[\x00-\x08\x0b-\x1f\x7f-\xa0\u2028\u2029\ufeff\ufffe\uffff]/;
const UNPRINTABLE = /[\x7f-\x9f\u2028\u2029\ufeff\ufffe\uffff]/g;
/** YAML allows no longer key without `?`. */
const MAX_KEY_LENGTH = 1000;

/** Text in double quotes, which YAML and JSON read alike. */
export function quote(text: string): string {
  return escapeUnprintable(JSON.stringify(text));
}

/** JSON without the characters that YAML takes for line breaks or does not allow. */
export function escapeUnprintable(json: string): string {
  return json.replace(UNPRINTABLE, (it) => `\\u${it.charCodeAt(0).toString(16).padStart(4, "0")}`);
}

function inline(text: string): string {
  return text.length < 4096 && PLAIN.test(text) && resolvePlain(text) === undefined ? text : quote(text);
}

function scalar(value: unknown, indent: string): string {
  if (typeof value === "string") {
    if (!value.includes("\n") || UNFIT_FOR_BLOCK.test(value)) return inline(value);
    const [header, lines] = value.endsWith("\n") ? ["|", value.slice(0, -1)] : ["|-", value];
    return `${header}\n${lines.replace(/^(?=.)/gm, indent || "  ")}`;
  }
  if (typeof value === "object" && value !== null) return Array.isArray(value) ? "[]" : "{}";
  // YAML 1.1 takes 1e+21 for text.
  return typeof value === "number" ? String(value).replace(/^(-?\d)e/, "$1.0e") : String(value ?? null);
}

/** The lines of a mapping or list, the first without its indent; empty if `value` fits after a key. */
function block(value: unknown, indent: string): string {
  if (typeof value !== "object" || value === null) return "";
  const inner = `${indent}  `;
  let text = "";
  if (Array.isArray(value)) {
    for (const item of value) text += `${text && indent}- ${block(item, inner) || `${scalar(item, inner)}\n`}`;
    return text;
  }
  for (const key of Object.keys(value)) {
    const child = (value as Mapping)[key];
    if (child === undefined) continue;
    const name = inline(key);
    const nested = block(child, inner);
    text += text && indent;
    text += name.length > MAX_KEY_LENGTH ? `? ${name}\n${indent}:` : `${name}:`;
    text += nested ? `\n${inner}${nested}` : ` ${scalar(child, inner)}\n`;
  }
  return text;
}

/** One YAML document that Kubernetes reads as exactly `value`. Keys whose value is undefined are left out. */
export function emitYaml(value: unknown): string {
  return block(value, "") || `${scalar(value, "")}\n`;
}
