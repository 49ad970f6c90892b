import { hash } from "node:crypto";
import { readFileSync } from "node:fs";
import { CODE_SIGNATURE, loadCommands } from "../../scripts/build/mach_o.ts";

const PROCESSORS = { 0x01000007: "amd64", 0x0100000c: "arm64" };

/** What macOS looks at before it starts a program: its processor, and whether each page has the digest that was signed. */
export function readMachO(path) {
  const file = readFileSync(path);
  const command = loadCommands(file).find((it) => it.readUInt32LE() === CODE_SIGNATURE.type);
  const isValid = command && signsAllBefore(file, command.readUInt32LE(CODE_SIGNATURE.fileOffset));
  return { processor: PROCESSORS[file.readUInt32LE(4)], signature: isValid ? "valid" : command ? "invalid" : "absent" };
}

/** The signature at `start` is big-endian. Its first entry is the code directory, which has a SHA-256 for each page. */
function signsAllBefore(file, start) {
  const directory = file.subarray(start + file.readUInt32BE(start + 16));
  const [digests, signedBytes] = [directory.subarray(directory.readUInt32BE(16)), directory.readUInt32BE(32)];
  const pageBytes = 2 ** directory[39];
  for (let page = 0; page * pageBytes < signedBytes; page++) {
    const content = file.subarray(page * pageBytes, Math.min((page + 1) * pageBytes, signedBytes));
    if (hash("sha256", content) !== digests.toString("hex", 32 * page, 32 * (page + 1))) return false;
  }
  return signedBytes === start;
}
