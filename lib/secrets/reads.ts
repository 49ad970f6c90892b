import { compareText, type FieldPath, formatField, valueAt } from "../base/data.ts";
import { differingPaths } from "../manifest/fields.ts";
import type { SopsFile } from "./sops_file.ts";

/** The SOPS files that a render read, and the keys that it read of each. */
export type SecretReads = ReadonlyMap<SopsFile, readonly FieldPath[]>;

/** The keys that a render reads and whose ciphertext differs, in the files that it reads in both states. */
export function changedKeys(before: SecretReads, after: SecretReads): string[] {
  const [was, is] = [before, after].map((reads) => Map.groupBy(reads, ([{ file }]) => file));
  const changed = [...is].filter(([file]) => was.has(file)).flatMap(([file, now]) => {
    const sides = [was.get(file)!, now];
    const [from, to] = sides.map((reads) => reads.flatMap(([{ documents }]) => documents))
      .map((documents) => documents.length === 1 ? documents[0] : documents);
    const keys = sides.flat().flatMap(([, keys]) => keys);
    return keys.flatMap((key) => differingPaths(valueAt(from, key), valueAt(to, key), key));
  });
  return [...new Set(changed.map((path) => formatField(path) || "(all)"))].sort(compareText);
}
