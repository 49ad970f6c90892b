import { fail } from "../../base/fault.ts";
import { LIMITS, MiB } from "../../base/limits.ts";
import { decodeOutput } from "../../base/text.ts";
import { host } from "../../host/mod.ts";
import type { Access } from "../access.ts";
import { readSealed, writeSealed } from "../cached_bytes.ts";
import { dirOf, isWithin, nameOf } from "../paths.ts";
import { refuseLargeFile } from "../store.ts";
import type { CachedCommit } from "./cached_commit.ts";
import type { GitEntry, Listing } from "./listing.ts";
import { runGitSync } from "./run.ts";

const WEEK_MS = 7 * 24 * 60 * 60 * 1000;
/** How many files are read ahead at first, how many more for each that proved useful, and within which sizes. */
const READ_AHEAD = { files: 16, growth: 4, fileBytes: MiB / 4, totalBytes: 16 * MiB };

export type BlobReader = (path: string, entry: GitEntry) => Uint8Array;

/**
 * Reads the files of a cached commit. A file is taken out of Git's packs when it is first read, and is kept under its
 * id, where later runs and later commits find it without starting a process.
 */
export async function blobReader(commit: CachedCommit, { cache, env }: Access): Promise<BlobReader> {
  // A new folder each week, so that the versions which nobody reads any more do not pile up.
  const keyOf = (week: number): string => `git blobs\0${commit.url}\0${week}`;
  const week = Math.floor(Date.now() / WEEK_MS);
  const folder = await cache.obtain(keyOf(week), () => Promise.resolve(cache.forget(keyOf(week - 1))));

  let batch = new Map<string, Uint8Array>();
  let readFromBatches = 0;

  function extract(path: string, { id }: GitEntry): void {
    const ahead = following(commit.listing, path, READ_AHEAD.files + READ_AHEAD.growth * readFromBatches);
    const ids = new Set([id, ...ahead.filter((it) => !host.lstat(`${folder}/${it}`))]);
    const run = { env, cwd: "/", stdin: `${[...ids].join("\n")}\n` };
    const { success, stdout } = runGitSync([`--git-dir=${commit.gitDir}`, "cat-file", "--batch"], run);
    batch = success ? parseBatch(stdout) : new Map();
    if (!batch.has(id)) {
      commit.forget();
      fail(`the cached copy of ${commit.url} was damaged, and has been removed`, { hint: "Try again." });
    }
    try {
      for (const [name, content] of batch) writeSealed(`${folder}/${name}`, content);
    } catch {
      // A cache that is read-only or full costs a process the next time, and nothing else.
    }
  }

  return (path, entry) => {
    if (entry.size > LIMITS.fileBytes) refuseLargeFile(path);
    if (!batch.has(entry.id)) {
      const kept = readSealed(`${folder}/${entry.id}`);
      if (kept) return kept;
      extract(path, entry);
    }
    readFromBatches++;
    return batch.get(entry.id)!;
  };
}

/**
 * The ids of the small files that will probably be read after `path`: those with its extension, in its folder and in
 * the next ones below the same top-level folder. A generator reads thousands in that order, and one process for each
 * would take minutes.
 */
function following({ folders, entriesOf }: Listing, path: string, count: number): string[] {
  const extension = /(\.[^./]*)?$/.exec(path)![0];
  const first = folders.indexOf(dirOf(path));
  const [top] = path.split("/", 1);
  const ids: string[] = [];
  let bytes = 0;
  for (const dir of folders.slice(first, first + count).filter((it) => it === folders[first] || isWithin(it, top))) {
    for (const { name, type, id, size } of entriesOf(dir)!.values()) {
      if (type !== "file" || size > READ_AHEAD.fileBytes || !name.endsWith(extension)) continue;
      if (dir === folders[first] && name <= nameOf(path)) continue;
      if (ids.push(id) >= count || (bytes += size) > READ_AHEAD.totalBytes) return ids;
    }
  }
  return ids;
}

/** The contents in what `git cat-file --batch` printed, by id. An object that git lacks is left out. */
export function parseBatch(output: Uint8Array): Map<string, Uint8Array> {
  const blobs = new Map<string, Uint8Array>();
  for (let at = 0, start; (start = output.indexOf(0x0a, at) + 1) > 0;) {
    const [id, , size] = decodeOutput(output.subarray(at, start - 1)).split(" ");
    if (size !== undefined) blobs.set(id, output.subarray(start, start + Number(size)));
    at = size === undefined ? start : start + Number(size) + 1;
  }
  return blobs;
}
