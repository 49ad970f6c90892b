import { once } from "../base/data.ts";
import { decodeOutput } from "../base/text.ts";
import { host } from "../host/mod.ts";
import type { Cache } from "./cache.ts";
import { traffic } from "./traffic.ts";

/**
 * What `make` gave for `key`, in this run or an earlier one. `make` has to fail for bytes that it cannot vouch for.
 * A power cut or a cleaner of old files can damage an entry, and short output would get the rest pruned, so the file
 * is named after its digest and checked, and a damaged entry is made again.
 */
export async function cachedBytes(cache: Cache, key: string, make: () => Promise<Uint8Array>): Promise<Uint8Array> {
  const found = findBytes(cache, key);
  if (found) return found;
  // A full disk makes the cache build twice, and that should not download twice.
  const made = once(make);
  const read = async (): Promise<Uint8Array | undefined> =>
    intactBytesIn(
      await cache.obtain(key, async (into) => {
        const bytes = await made();
        host.writeFile(`${into}/${host.sha256(bytes)}`, bytes);
      }),
    );
  const bytes = await read();
  if (bytes) return bytes;
  cache.forget(key);
  // A cache that is read-only keeps its damaged entry.
  return await read() ?? await made();
}

/** What `cachedBytes` has stored for `key`, if it is there and intact. */
export function findBytes(cache: Cache, key: string): Uint8Array | undefined {
  const dir = cache.find(key);
  const bytes = dir === undefined ? undefined : intactBytesIn(dir);
  if (bytes) traffic.cacheHits++;
  return bytes;
}

/** The plain data that `writeRecord` last stored for `key`, unless it is missing or damaged. */
export function readRecord<T>(cache: Cache, key: string): T | undefined {
  try {
    return JSON.parse(cache.readNote(key) ?? "");
  } catch {
    return undefined;
  }
}

export function writeRecord(cache: Cache, key: string, record: unknown): void {
  cache.writeNote(key, JSON.stringify(record));
}

function intactBytesIn(dir: string): Uint8Array | undefined {
  try {
    const [{ name }] = host.readDir(dir);
    const bytes = host.readFile(`${dir}/${name}`);
    return host.sha256(bytes) === name ? bytes : undefined;
  } catch {
    // Gone is as good as damaged.
    return undefined;
  }
}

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
