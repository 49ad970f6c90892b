import { fail } from "../../base/fault.ts";
import { decodeOutput } from "../../base/text.ts";
import { host } from "../../host/mod.ts";
import type { Access } from "../access.ts";
import { readSealed, writeSealed } from "../cached_bytes.ts";
import { traffic } from "../traffic.ts";
import { listCommit, type Listing, parseListing } from "./listing.ts";
import type { Revision } from "./revision.ts";
import { gitKey, type GitRun, gitTimeout, runGit } from "./run.ts";
import { GITMODULES, parseGitmodules, type Submodule } from "./submodules.ts";

/** One commit of one URL in the cache: a bare repository that is never checked out, and an index of it. */
export interface CachedCommit extends Header {
  url: string;
  gitDir: string;
  listing: Listing;
  /** Removes it from the cache, once it has turned out to be damaged. */
  forget(): void;
}

/** The first line of the index. The listing follows it. */
interface Header {
  commit: string;
  submodules: Submodule[];
  /** The size of each file in objects/pack, by which one that was cut short or removed is noticed. */
  packs: Record<string, number>;
}

/** The commit, if the cache has it and it is whole. No process is started. */
export function findCommit(url: string, commit: string, access: Access): CachedCommit | undefined {
  const found = openIfCached(url, commit, access);
  if (found) traffic.cacheHits++;
  return found;
}

function openIfCached(url: string, commit: string, { cache, env }: Access): CachedCommit | undefined {
  const key = gitKey(url, env, "commit", commit);
  const dir = cache.find(key);
  return dir === undefined ? undefined : openEntry(url, dir, () => cache.forget(key));
}

/** The commit from the cache, or else fetched: once, however many processes ask for it at the same time. */
export async function obtainCommit(url: string, target: Revision, access: Access): Promise<CachedCommit> {
  const found = findCommit(url, target.commit, access);
  if (found) return found;
  const { cache, env, log } = access;
  const [{ fetchCommit }, { withRetries }] = await Promise.all([import("./fetch.ts"), import("../retry.ts")]);
  const key = gitKey(url, env, "commit", target.commit);
  const latestNote = gitKey(url, env, "latest commit");

  async function fill(dir: string): Promise<void> {
    log.debug("git", `fetching ${url} at ${target.commit}`);
    const run = { env, cwd: `${dir}/git` };
    const seed = openIfCached(url, cache.readNote(latestNote) ?? "", access);
    await writeIndex(dir, await fetchCommit(url, target, run, cache, seed?.gitDir), run);
  }

  async function fetchIntoCache(): Promise<CachedCommit> {
    // A damaged entry in a cache that is read-only cannot be removed, so the new one needs another key.
    const freeKey = cache.find(key) === undefined ? key : `${key}\0again`;
    const entry = openEntry(url, await cache.obtain(freeKey, fill), () => cache.forget(freeKey));
    cache.writeNote(latestNote, target.commit);
    return entry ?? fail(`cannot keep ${url} in the cache ${cache.dir}: what was written is damaged`);
  }

  const request = { url, action: `fetch ${url}`, key, seconds: gitTimeout(env), isCached: true };
  const attempt = async (): Promise<CachedCommit> => findCommit(url, target.commit, access) ?? await fetchIntoCache();
  return withRetries({ ...request, client: "git" }, access, attempt);
}

async function writeIndex(dir: string, commit: string, run: GitRun): Promise<void> {
  const [listing, submodules] = await Promise.all([listCommit(commit, run), readSubmodules(commit, run)]);
  const packDir = `${run.cwd}/objects/pack`;
  const packs = Object.fromEntries(host.readDir(packDir).map(({ name }) => [name, sizeOf(`${packDir}/${name}`)!]));
  const header: Header = { commit, submodules, packs };
  writeSealed(`${dir}/index`, new TextEncoder().encode(`${JSON.stringify(header)}\n${listing}`));
}

async function readSubmodules(commit: string, run: GitRun): Promise<Submodule[]> {
  // This prints nothing if there is no such file.
  const { stdout } = await runGit(["--git-dir=.", "cat-file", "blob", `${commit}:${GITMODULES}`], run);
  return parseGitmodules(decodeOutput(stdout));
}

function openEntry(url: string, dir: string, forget: () => void): CachedCommit | undefined {
  const index = readSealed(`${dir}/index`);
  if (index) {
    const [text, gitDir] = [decodeOutput(index), `${dir}/git`];
    const end = text.indexOf("\n");
    const header: Header = JSON.parse(text.slice(0, end));
    const isWhole = Object.entries(header.packs).every(([name, size]) =>
      sizeOf(`${gitDir}/objects/pack/${name}`) === size
    );
    if (isWhole) return { ...header, url, gitDir, listing: parseListing(text.slice(end + 1)), forget };
  }
  forget();
}

function sizeOf(file: string): number | undefined {
  return host.lstat(file)?.size;
}
