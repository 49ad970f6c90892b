import { cached, isMapping, type Mapping } from "../base/data.ts";
import { host } from "../host/mod.ts";
import { asCiphertext, type SopsFile } from "./sops_file.ts";

const MAX_DIGITS = 15;
const made = new WeakMap<SopsFile, Mapping[]>();

/** A file's documents with a placeholder for each encrypted value, of that value's type and length. Needs no key. */
export function placeholdersOf(file: SopsFile): Mapping[] {
  return cached(made, file, () => withPlaceholders(file.documents) as Mapping[]);
}

function withPlaceholders(value: unknown): unknown {
  if (Array.isArray(value)) return value.map(withPlaceholders);
  if (isMapping(value)) {
    return Object.fromEntries(Object.entries(value).map(([key, it]) => [key, withPlaceholders(it)]));
  }
  const ciphertext = asCiphertext(value);
  if (!ciphertext) return value;
  const { type, length } = ciphertext;
  if (type === "bool") return length === "True".length;
  if (type === "time") return "2000-01-01T00:00:00Z";
  if (type === "int" || type === "float") return Number("1".repeat(Math.min(length, MAX_DIGITS)));
  return textOfLength(length, value as string);
}

/**
 * Text that changes when the ciphertext does, and that YAML reads as text. It is base64, so that `b64decode` takes it
 * where it takes the secret: `c2VjcmV0NDFh` is "secret41a". One of a single letter or two is no word of its own.
 */
function textOfLength(length: number, ciphertext: string): string {
  const start = length >= 12 ? "secret" : length >= 8 ? "sec" : length >= 3 ? "s" : "g";
  const digest = host.sha256(ciphertext);
  return btoa(start + digest.repeat(Math.ceil(length / digest.length))).slice(0, length);
}

/** How `textOfLength` starts, in either case: anywhere for a long text, and as a word of its own for a short one. */
const TEXT_START = /c2Vj|(?<![a-z\d])(?:c[z2][a-z\d]{1,5}|Z[z2]?)(?![a-z\d])/i;

/** Whether a value looks like a placeholder or holds one, for those who no longer know which were used. */
export function resemblesPlaceholder(value: unknown): boolean {
  return /^1+$/.test(String(value)) || TEXT_START.test(String(value));
}
