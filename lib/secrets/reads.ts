import { compareText, isMapping, own } from "../base/data.ts";
import { differingPaths, fieldAt, type FieldPath, formatField } from "../manifest/fields.ts";
import type { SopsFile } from "./sops_file.ts";

/** The SOPS files that a render read, and the keys that it read of each. */
export type SecretReads = ReadonlyMap<SopsFile, readonly FieldPath[]>;

const STEP = /\.(\w+)|\[(?:"([^"\\]*)"|'([^'\\]*)')\]/g;
const MENTION = new RegExp(String.raw`(?<!\w)secrets\b(?<steps>(?:${STEP.source})*)(?<call>\s*\()?`, "g");

/**
 * The keys of `file` that a template can read. Where its text does not spell a key out, that is all the keys below the
 * last one that it does: `secrets.db[name]` and `secrets.db.get("user")` read `db`, and `secrets | length` reads all.
 */
export function keysNamedIn(template: string, file: SopsFile): FieldPath[] {
  return [...template.matchAll(MENTION)].flatMap(({ groups, index }) => {
    const keys = [...groups!.steps.matchAll(STEP)].map((step) => step[1] ?? step[2] ?? step[3]);
    // A bare word is more often YAML, such as the `secrets:` of a ServiceAccount.
    if (keys.length === 0 && !mayBeInTag(template, index)) return [];
    if (groups!.call) keys.pop();
    const end = keys.findIndex((_, depth) => !isMapping(keys.slice(0, depth).reduce(own, file.documents[0])));
    return [end === -1 ? keys : keys.slice(0, end)];
  });
}

/** A `}}` may close two mappings and not the tag, so any tag that opens on the same line counts. */
function mayBeInTag(text: string, index: number): boolean {
  const last = (...marks: string[]): number => Math.max(...marks.map((mark) => text.lastIndexOf(mark, index)));
  return last("{{", "{%") > Math.min(last("}}", "%}"), last("\n"));
}

/** The keys that a render reads and whose ciphertext differs, in the files that it reads in both states. */
export function changedKeys(before: SecretReads, after: SecretReads): string[] {
  const [was, is] = [before, after].map((reads) => Map.groupBy(reads, ([{ file }]) => file));
  const changed = [...is].filter(([file]) => was.has(file)).flatMap(([file, now]) => {
    const sides = [was.get(file)!, now];
    const [from, to] = sides.map((reads) => reads.flatMap(([{ documents }]) => documents))
      .map((documents) => documents.length === 1 ? documents[0] : documents);
    const keys = sides.flat().flatMap(([, keys]) => keys);
    return keys.flatMap((key) => differingPaths(fieldAt(from, key), fieldAt(to, key), key));
  });
  return [...new Set(changed.map((path) => formatField(path) || "(all)"))].sort(compareText);
}
