import { isMapping } from "../base/data.ts";
import { decodeBase64, REPLACEMENT_CHARACTER } from "../base/text.ts";

/** Shorter values turn up in ordinary text by chance. */
export const MIN_EMBEDDED_LENGTH = 3;

/** The path of a key in the mapping at `path`. It has no list positions, since items move: `/spec/containers/env`. */
export function pathOfKey(path: string, key: string): string {
  return `${path}/${encodeURIComponent(key.toWellFormed())}`;
}

/** Every value with its path, and every key with the path of its mapping. */
export function* textsOf(value: unknown, path: string = ""): Generator<[path: string, text: string]> {
  if (Array.isArray(value)) yield* value.values().flatMap((item) => textsOf(item, path));
  else if (!isMapping(value)) yield [path, String(value)];
  else {
    for (const [key, item] of Object.entries(value)) {
      yield [path, key];
      yield* textsOf(item, pathOfKey(path, key));
    }
  }
}

/** What stands between blanks and YAML's punctuation. */
export function wordsOf(text: string): string[] {
  return text.split(/[\s"',:[\]{}]+/);
}

/** A message may quote only a part of a word. Shorter parts would be found in ordinary text too. */
export function partsOf(word: string): string[] {
  return word.match(/[\p{L}\p{N}]{6,}/gu) ?? [];
}

/** The ways in which a message may quote a secret. */
export function formsOf(secret: string): string[] {
  if (secret.length < MIN_EMBEDDED_LENGTH) return [];
  const lines = secret.split("\n").map((line) => line.trim());
  const json = JSON.stringify(secret).slice(1, -1);
  const goJson = json.replace(/[<>&]/g, (it) => `\\u00${it.charCodeAt(0).toString(16)}`);
  const encoded = [json, goJson, new TextEncoder().encode(secret).toBase64()];
  return [secret, ...lines, ...encoded].filter((form) => form.length >= MIN_EMBEDDED_LENGTH);
}

/** Empty unless `text` is text in base64. Many a plain word is base64 too, but of bytes that are no text. */
export function fromBase64(text: string): string {
  const decoded = decodeBase64(text) ?? "";
  return decoded.includes(REPLACEMENT_CHARACTER) ? "" : decoded;
}
