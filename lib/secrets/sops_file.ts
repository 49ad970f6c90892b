import { compareText, type FieldPath, formatField, isMapping, type Mapping, textAt, valueAt } from "../base/data.ts";
import { emitJson } from "../manifest/emit.ts";
import { differingPaths } from "../manifest/fields.ts";

/** Documents that SOPS encrypted together. Their keys are in clear, and their values ciphertext or in clear. */
export interface SopsFile {
  file: string;
  /** What sops needs to decrypt it. */
  text: string;
  /** Without SOPS's metadata, and without the comments that it turns into items of lists. */
  documents: Mapping[];
  /** Text that changes with the keys that can decrypt the file, but not with its values. */
  recipients: string;
}

export interface Ciphertext {
  type: string;
  /** The length of the value in bytes, which SOPS does not hide. */
  length: number;
}

export const CIPHERTEXT_START = "ENC[AES256_GCM,";
const CIPHERTEXT = /^ENC\[AES256_GCM,data:([\w+/]*)=*,iv:[^,]*,tag:[^,]*,type:(\w+)\]$/;

export function asCiphertext(value: unknown): Ciphertext | undefined {
  const match = typeof value === "string" ? CIPHERTEXT.exec(value) : null;
  return match ? { type: match[2], length: Math.floor(match[1].length * 3 / 4) } : undefined;
}

/** The checksum of a document that SOPS encrypted. It is the same in all documents of one file. */
export function macOf(document: unknown): string | undefined {
  return textAt(document, ["sops", "mac"]);
}

/** `parts` are the file's documents, as written and as parsed. */
export function sopsFileOf(file: string, parts: readonly { text: string; value: unknown }[]): SopsFile {
  const values = parts.map(({ value }) => value as Mapping);
  const { mac: _mac, lastmodified: _time, version: _version, ...recipients } = values[0].sops as Mapping;
  return {
    file,
    text: parts.map(({ text }) => text.replace(/\n?$/, "\n")).join("---\n"),
    documents: values.map(({ sops: _metadata, ...content }) => withoutComments(content) as Mapping),
    recipients: emitJson(recipients),
  };
}

function withoutComments(value: unknown): unknown {
  if (Array.isArray(value)) return value.filter((it) => asCiphertext(it)?.type !== "comment").map(withoutComments);
  if (!isMapping(value)) return value;
  return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, withoutComments(item)]));
}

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
