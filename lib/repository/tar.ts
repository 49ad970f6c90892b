import { compareText } from "../base/data.ts";
import { fail } from "../base/fault.ts";
import { decodeOutput } from "../base/text.ts";

/** Contents by relative path. */
export type Files = Map<string, Uint8Array>;

const BLOCK = 512;
const encoder = new TextEncoder();

const padded = (size: number): number => Math.ceil(size / BLOCK) * BLOCK;

/** The regular files of a tar archive, under the names that it gives them, which may be anything. */
export function readTar(archive: Uint8Array): Files {
  return new Map(tarEntries(archive).filter(({ kind }) => kind === "file").map(({ name, content }) => [name, content]));
}

/** Its regular files and its symbolic links. */
export function* tarEntries(
  archive: Uint8Array,
): Generator<{ name: string; kind: "file" | "link"; content: Uint8Array }> {
  const text = (from: number, length: number): string =>
    decodeOutput(archive.subarray(from, from + length)).split("\0", 1)[0];
  let longName: string | undefined;
  for (let at = 0; at + BLOCK <= archive.length && archive.subarray(at, at + BLOCK).some((byte) => byte !== 0);) {
    const [size, type, body] = [parseInt(text(at + 124, 12), 8), text(at + 156, 1), at + BLOCK];
    if (!(size >= 0 && body + size <= archive.length)) fail("the archive is damaged");
    const prefix = text(at + 257, 6) === "ustar" ? text(at + 345, 155) : "";
    if (type === "L") longName = text(body, size);
    else if (type === "x") longName = /(?:^|\n)\d+ path=([^\n]*)/.exec(text(body, size))?.[1] ?? longName;
    else {
      const name = longName ?? (prefix && `${prefix}/`) + text(at, 100);
      const content = archive.subarray(body, body + size);
      if (type === "0" || type === "") yield { name, kind: "file", content };
      else if (type === "2") yield { name, kind: "link", content };
      longName = undefined;
    }
    at = body + padded(size);
  }
}

/** A tar archive that depends on nothing but the names and contents. */
export function writeTar(files: Files): Uint8Array {
  const entries = [...files].sort(([a], [b]) => compareText(a, b)).flatMap(([path, content]) => {
    const name = encoder.encode(path);
    const file = { name, type: "0", content };
    return name.length <= 100 ? [file] : [{ name: encoder.encode("././@LongLink"), type: "L", content: name }, file];
  });
  const archive = new Uint8Array(entries.reduce((sum, { content }) => sum + BLOCK + padded(content.length), 2 * BLOCK));
  let at = 0;
  for (const { name, type, content } of entries) {
    const header = archive.subarray(at, at + BLOCK);
    const octal = (value: number, digits: number): string => `${value.toString(8).padStart(digits, "0")}\0`;
    header.set(name.subarray(0, 100));
    // Mode, owner, group, size, time, blanks for the checksum, type.
    const fields = [octal(0o644, 7), octal(0, 7), octal(0, 7), octal(content.length, 11), octal(0, 11), " ".repeat(8)];
    header.set(encoder.encode(fields.join("") + type), 100);
    header.set(encoder.encode("ustar  "), 257);
    header.set(encoder.encode(octal(header.reduce((sum, byte) => sum + byte), 6)), 148);
    archive.set(content, at + BLOCK);
    at += BLOCK + padded(content.length);
  }
  return archive;
}
