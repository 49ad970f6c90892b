import { decodeOutput } from "../base/text.ts";
import { host } from "../host/mod.ts";

const MINUTE_MS = 60_000;
/** Another run may still be reading an entry that it touched this recently. */
const IN_USE_MS = 10 * MINUTE_MS;
/** A temporary folder this old belongs to a run that was killed. */
const ABANDONED_MS = 60 * MINUTE_MS;
const BLOCK_BYTES = 4096;

/** The disk space of a file or folder, roughly. Hard links to one file have the same inode. */
interface Space {
  bytes: number;
  inode?: string;
}

function spaceBelow(path: string): Space[] {
  const info = host.lstat(path);
  if (!info) return [];
  if (info.kind !== "dir") return [{ bytes: Math.ceil(info.size / BLOCK_BYTES) * BLOCK_BYTES, inode: `${info.inode}` }];
  return [{ bytes: BLOCK_BYTES }, ...host.readDir(path).flatMap(({ name }) => spaceBelow(`${path}/${name}`))];
}

/** Writes into an entry what its files take, so that trimming need not walk it. Returns the total. */
export function recordSpace(entry: string): number {
  const spaces = spaceBelow(entry);
  host.writeFile(`${entry}/size`, spaces.map(({ bytes, inode = "" }) => `${bytes} ${inode}`).join("\n"));
  return spaces.reduce((sum, { bytes }) => sum + bytes, 0);
}

function recordedSpace(entry: string): Space[] {
  try {
    const lines = decodeOutput(host.readFile(`${entry}/size`)).split("\n");
    return lines.map((line) => line.split(" ")).map(([bytes, inode]) => ({ bytes: Number(bytes) || 0, inode }));
  } catch {
    // Another run has removed it.
    return [];
  }
}

/** Renames first, so that a run killed while removing leaves no half of an entry in place. That takes no disk space. */
export function discard(root: string, name: string): boolean {
  const bin = `${root}/tmp-${crypto.randomUUID()}`;
  try {
    host.rename(`${root}/${name}`, bin);
    host.remove(bin);
    return true;
  } catch {
    // Another run has removed it, or the cache is read-only.
    return false;
  }
}

const isEntry = (name: string): boolean => /^[0-9a-f]+$/.test(name);

/** What lies in the cache, the most recently used first. */
function contentsOf(root: string): { name: string; ageMs: number }[] {
  const now = Date.now();
  return (host.lstat(root) ? host.readDir(root) : [])
    .map(({ name }) => ({ name, ageMs: now - (host.lstat(`${root}/${name}`)?.modifiedMs ?? now) }))
    .sort((a, b) => a.ageMs - b.ageMs);
}

function isAbandoned(name: string, ageMs: number): boolean {
  return name.startsWith("tmp-") && ageMs > ABANDONED_MS;
}

/** For a disk that is full: removes all that no run can be using, and returns how many folders that were. */
export function discardUnused(root: string): number {
  const unused = contentsOf(root).filter(({ name, ageMs }) =>
    isEntry(name) ? ageMs > IN_USE_MS : isAbandoned(name, ageMs)
  );
  return unused.filter(({ name }) => discard(root, name)).length;
}

let addedSinceTrim = 0;
/** How far the cache was below its bound when this run last trimmed it. */
let roomAtTrim = 0;

/**
 * Removes the entries used longest ago until the cache fits. That takes a look at every entry, so it happens at
 * most once a minute, or after this run has filled half of the room that was left, but at least a hundredth of the bound.
 */
export function trim(root: string, maxBytes: number, addedBytes: number): void {
  const stamp = `${root}/trimmed`;
  addedSinceTrim += addedBytes;
  const mayBeFull = addedSinceTrim >= Math.max(roomAtTrim / 2, maxBytes / 100);
  if (!mayBeFull && Date.now() - (host.lstat(stamp)?.modifiedMs ?? 0) < MINUTE_MS) return;
  addedSinceTrim = 0;
  host.writeFile(stamp, "");

  const counted = new Set<string>();
  let total = 0;
  for (const { name, ageMs } of contentsOf(root)) {
    if (isAbandoned(name, ageMs)) discard(root, name);
    if (!isEntry(name)) continue;
    for (const { bytes, inode } of recordedSpace(`${root}/${name}`)) {
      if (!inode || !counted.has(inode)) total += bytes;
      if (inode) counted.add(inode);
    }
    if (total > maxBytes && ageMs > IN_USE_MS) discard(root, name);
  }
  roomAtTrim = maxBytes - total;
}
