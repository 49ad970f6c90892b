// The little of macOS's executable format that the build needs. Numbers are little-endian.

import type { Buffer } from "node:buffer";
import { readFileSync, writeFileSync } from "node:fs";

const HEADER = { commandCount: 16, commandBytes: 20, length: 32 };
const SEGMENT = { type: 0x19, fileOffset: 40, fileBytes: 48 };
export const CODE_SIGNATURE = { type: 0x1d, fileOffset: 8 };

/** The entries that follow the header, as views of `file`. Each starts with its type and its length. */
export function loadCommands(file: Buffer): Buffer[] {
  let at = HEADER.length;
  return Array.from(
    { length: file.readUInt32LE(HEADER.commandCount) },
    () => file.subarray(at, at += file.readUInt32LE(at + 4)),
  );
}

/** Does what `codesign --remove-signature` does on a Mac. A signature is the last command, and ends the last segment. */
export function removeSignature(path: string): void {
  const file = readFileSync(path);
  const commands = loadCommands(file);
  const signature = commands.pop()!;
  if (signature.readUInt32LE() !== CODE_SIGNATURE.type) throw new Error(`${path} does not end in a signature`);
  const end = signature.readUInt32LE(CODE_SIGNATURE.fileOffset);
  const segment = commands.findLast((command) => command.readUInt32LE() === SEGMENT.type)!;
  segment.writeBigUInt64LE(BigInt(end) - segment.readBigUInt64LE(SEGMENT.fileOffset), SEGMENT.fileBytes);
  file.writeUInt32LE(commands.length, HEADER.commandCount);
  file.writeUInt32LE(file.readUInt32LE(HEADER.commandBytes) - signature.length, HEADER.commandBytes);
  signature.fill(0);
  writeFileSync(path, file.subarray(0, end));
}
