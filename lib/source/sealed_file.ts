import { decodeOutput } from "../base/text.ts";
import { host } from "../host/mod.ts";

// A sealed file starts with the digest of its content. One that is damaged, or that another process is still writing,
// reads as missing.

const DIGEST_LENGTH = 64;

export function writeSealed(path: string, content: Uint8Array): void {
  const bytes = new Uint8Array(DIGEST_LENGTH + content.length);
  new TextEncoder().encodeInto(host.sha256(content), bytes);
  bytes.set(content, DIGEST_LENGTH);
  host.writeFile(path, bytes);
}

export function readSealed(path: string): Uint8Array | undefined {
  try {
    const bytes = host.readFile(path);
    const content = bytes.subarray(DIGEST_LENGTH);
    return decodeOutput(bytes.subarray(0, DIGEST_LENGTH)) === host.sha256(content) ? content : undefined;
  } catch {
    return undefined;
  }
}
