import { escapeUnprintable, yamlEmitter } from "./emit_yaml.ts";
import type { Resource } from "./resource.ts";

const { rawJSON } = JSON as JSON & { rawJSON(text: string): unknown };

/** JSON in which large integers stay exact. */
export function emitJson(value: unknown, indent?: number): string {
  try {
    return JSON.stringify(value, undefined, indent);
  } catch {
    // A replacer makes stringify several times slower, and bigints are rare.
    return JSON.stringify(value, (_, item) => typeof item === "bigint" ? rawJSON(String(item)) : item, indent);
  }
}

const CHUNK_LENGTH = 64 * 1024;

/** Resources as a YAML stream, each in its own text where that is still exact. It comes in pieces, to save memory. */
export function* emitStream(resources: readonly Resource[]): Generator<string> {
  const emit = yamlEmitter();
  // Joining makes one plain text. Adding would keep each line as an object of its own for as long as the piece lives.
  let [texts, length] = [[] as string[], 0];
  for (let index = 0; index < resources.length; index++) {
    const { object, document: { text }, verbatim } = resources[index];
    const written = !verbatim ? emit(object) : text.endsWith("\n") ? text : `${text}\n`;
    texts.push(index === 0 ? "" : "---\n", written);
    if ((length += written.length) < CHUNK_LENGTH) continue;
    yield texts.join("");
    [texts, length] = [[], 0];
  }
  yield texts.join("");
}

/** Resources as one JSON `v1` List. */
export function emitList(resources: readonly Resource[]): string {
  return `${emitJson({ apiVersion: "v1", kind: "List", items: resources.map(({ object }) => object) }, 2)}\n`;
}

/** DEL and U+0085, as they are or as escapes. They survive Argo CD's two parses only as escapes in JSON. */
const NEEDS_JSON = /[\x7f\x85]|\\(?:(?:U000000|u00|x)(?:7[fF]|85)|N)/;

/** YAML, unless a resource holds a character that Argo CD would lose from it. */
export function emitForArgoCd(resources: readonly Resource[]): Iterable<string> {
  const needsJson = ({ object, document, verbatim }: Resource): boolean =>
    NEEDS_JSON.test(verbatim ? document.text : emitJson(object));
  if (!resources.some(needsJson)) return emitStream(resources);
  return resources.map(({ object }) => `${escapeUnprintable(emitJson(object))}\n`);
}
