import { host } from "../host/mod.ts";
import type { Cache } from "./cache.ts";

/**
 * What `make` gave for `key`, in this run or an earlier one. A power cut or a cleaner of old files can damage an
 * entry, and short output would get the rest pruned, so the file is named after its digest and checked.
 */
export async function cachedBytes(cache: Cache, key: string, make: () => Promise<Uint8Array>): Promise<Uint8Array> {
  const dir = await cache.obtain(key, async (into) => {
    const bytes = await make();
    host.writeFile(`${into}/${host.sha256(bytes)}`, bytes);
  });
  try {
    const [{ name }] = host.readDir(dir);
    const bytes = host.readFile(`${dir}/${name}`);
    if (host.sha256(bytes) === name) return bytes;
  } catch {
    // Gone is as good as damaged.
  }
  cache.forget(key);
  return await make();
}
