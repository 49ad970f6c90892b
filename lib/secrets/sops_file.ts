import { isMapping, type Mapping, textAt } from "../base/data.ts";
import { emitJson } from "../manifest/emit.ts";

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
