import { decodeOutput } from "../base/text.ts";
import { host } from "../host/mod.ts";

const MINUTE_MS = 60_000;
/** Another run may still be reading an entry that it touched this recently. */
const IN_USE_MS = 10 * MINUTE_MS;
/** A temporary folder this old belongs to a run that was killed. */
const ABANDONED_MS = 60 * MINUTE_MS;
const BLOCK_BYTES = 4096;

/** Roughly the disk space below a path. */
export function sizeOf(path: string): number {
  const info = host.lstat(path);
  if (info?.kind !== "dir") return Math.ceil((info?.size ?? 0) / BLOCK_BYTES) * BLOCK_BYTES;
  return host.readDir(path).reduce((sum, { name }) => sum + sizeOf(`${path}/${name}`), BLOCK_BYTES);
}

/** Renames first, so that a run killed while removing leaves no half of an entry in place. */
export function discard(root: string, name: string): void {
  const bin = host.makeTempDir(root, "tmp-");
  try {
    host.rename(`${root}/${name}`, `${bin}/gone`);
  } catch {
    // Another run has removed it.
  }
  host.remove(bin);
}

let addedSinceTrim = 0;

/**
 * Removes the entries used longest ago until the cache fits. That takes a look at every entry, so it happens at
 * most once a minute, or after this run has added a hundredth of the bound.
 */
export function trim(root: string, maxBytes: number, addedBytes: number): void {
  const now = Date.now();
  const stamp = `${root}/trimmed`;
  addedSinceTrim += addedBytes;
  if (addedSinceTrim < maxBytes / 100 && now - (host.lstat(stamp)?.modifiedMs ?? 0) < MINUTE_MS) return;
  addedSinceTrim = 0;
  host.writeFile(stamp, "");

  const entries = host.readDir(root)
    .map(({ name }) => ({ name, age: now - (host.lstat(`${root}/${name}`)?.modifiedMs ?? now) }))
    .sort((a, b) => a.age - b.age);
  let total = 0;
  for (const { name, age } of entries) {
    if (/^[0-9a-f]+$/.test(name)) {
      total += recordedSize(`${root}/${name}`);
      if (total > maxBytes && age > IN_USE_MS) discard(root, name);
    } else if (name.startsWith("tmp-") && age > ABANDONED_MS) discard(root, name);
  }
}

function recordedSize(entry: string): number {
  try {
    return Number(decodeOutput(host.readFile(`${entry}/size`))) || 0;
  } catch {
    // Another run has removed it.
    return 0;
  }
}
