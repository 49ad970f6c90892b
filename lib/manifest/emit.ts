import { emitYaml, escapeUnprintable } from "./emit_yaml.ts";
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

/** One resource as YAML: its own text where that is still exact. */
export function emitResource({ object, document: { text }, verbatim }: Resource): string {
  if (!verbatim) return emitYaml(object);
  return text.endsWith("\n") ? text : `${text}\n`;
}

const CHUNK_LENGTH = 64 * 1024;

/** Resources as a YAML stream, in pieces, so that a large one never stands in memory whole. */
export function* emitStream(resources: readonly Resource[]): Generator<string> {
  let chunk = "";
  for (let index = 0; index < resources.length; index++) {
    chunk += (index === 0 ? "" : "---\n") + emitResource(resources[index]);
    if (chunk.length < CHUNK_LENGTH) continue;
    yield chunk;
    chunk = "";
  }
  yield chunk;
}

/** Resources as one JSON `v1` List. */
export function emitList(resources: readonly Resource[]): string {
  return `${emitJson({ apiVersion: "v1", kind: "List", items: resources.map(({ object }) => object) }, 2)}\n`;
}

/** YAML, unless a resource holds DEL or U+0085, which survive Argo CD's two parses only as escapes in JSON. */
export function emitForArgoCd(resources: readonly Resource[]): string[] {
  const chunks = [...emitStream(resources)];
  if (!chunks.some((chunk) => /\\(u00|x)(7[fF]|85)|\\N/.test(chunk))) return chunks;
  return resources.map(({ object }) => `${escapeUnprintable(emitJson(object))}\n`);
}
