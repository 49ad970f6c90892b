import { basename } from "node:path";
import { scratchDir, temporaryDir } from "../base/cleanup.ts";
import { cached, once } from "../base/data.ts";
import { fail } from "../base/fault.ts";
import { MiB } from "../base/limits.ts";
import type { Log } from "../base/log.ts";
import { decodeOutput } from "../base/text.ts";
import { host } from "../host/mod.ts";
import { cacheRoots } from "./cache_roots.ts";
import { discard, recordSpace, trim } from "./cache_trim.ts";

/**
 * Folders that never change once published, in a place private to the user. Each is built aside and published by
 * one rename, so concurrent runs and killed ones need no locks. A key is any text; only its hash is stored.
 */
export interface Cache {
  readonly dir: string;
  /** The published folder for `key`, if there is one. */
  find(key: string): string | undefined;
  /** The folder for `key`. If there is none, `build` fills an empty one, once however many callers ask. */
  obtain(key: string, build: (dir: string) => Promise<void>): Promise<string>;
  /** Removes the folder for `key`, if the cache can be written. */
  forget(key: string): void;
  /** An empty folder on the cache's file system, removed when the process ends. */
  workDir(): string;
  /**
   * Runs `work`, which writes in a `workDir` that it asks for itself. If the disk turns out to be full, old entries
   * are removed, or else the rest of the run writes to a spare folder, and `work` runs again.
   */
  withRoom<T>(work: () => T | Promise<T>): Promise<T>;
  /** A small text that, unlike a folder, may be replaced. */
  readNote(key: string): string | undefined;
  writeNote(key: string, text: string): void;
  clean(): void;
}

const DEFAULT_MAX_MB = 2048;

function cacheDir(env: Record<string, string>): string {
  const base = env.XDG_CACHE_HOME || (env.HOME && `${env.HOME}/.cache`);
  const dir = env.NYL_CACHE_DIR || (base ? `${base}/nyl` : scratchDir());
  return dir.startsWith("/") ? dir : `${host.cwd()}/${dir}`;
}

/** With `lasting` off, what is built lasts for this run only. */
export function openCache(env: Record<string, string>, log: Log, lasting: boolean = true): Cache {
  const dir = once(() => lasting ? cacheDir(env) : scratchDir());
  // Our own subfolder, so that NYL_CACHE_DIR may name a folder that holds other things.
  const home = (): string => `${dir()}/nyl-v1`;
  const roots = cacheRoots(home, lasting && Boolean(env.ARGOCD_APP_NAME), log);
  const building = new Map<string, Promise<string>>();
  const maxBytes = once((): number => {
    const size = Number(env.NYL_CACHE_MAX_MB || DEFAULT_MAX_MB);
    return size > 0 ? size * MiB : fail(`NYL_CACHE_MAX_MB must be a positive number, not "${env.NYL_CACHE_MAX_MB}"`);
  });

  async function withRoom<T>(work: () => T | Promise<T>): Promise<T> {
    const root = roots.writable();
    try {
      return await work();
    } catch (error) {
      if (!roots.recover(root, error)) throw error;
      return withRoom(work);
    }
  }

  function find(key: string): string | undefined {
    const name = host.sha256(key);
    return roots.readable().values().map((root) => findIn(root, name)).find((it) => it !== undefined);
  }

  function writeNote(key: string, text: string): void {
    const root = roots.writable();
    try {
      const work = temporaryDir(root, "tmp-");
      host.writeFile(`${work}/note`, text, 0o600);
      host.rename(`${work}/note`, notePath(root, key));
    } catch (error) {
      if (!roots.recover(root, error)) throw error;
      writeNote(key, text);
    }
  }

  return {
    get dir() {
      return dir();
    },
    find,
    withRoom,
    writeNote,
    readNote: (key) => newestText(roots.readable().map((root) => notePath(root, key))),
    workDir: () => temporaryDir(roots.writable(), "tmp-"),
    forget: (key) => roots.readable().forEach((root) => discard(root, host.sha256(key))),
    obtain(key, build) {
      const found = building.has(key) ? undefined : find(key);
      if (found) return Promise.resolve(found);
      const publishOnce = (): Promise<string> => publish(roots.writable(), host.sha256(key), build, maxBytes());
      return cached(building, key, () => withRoom(publishOnce).finally(() => building.delete(key)));
    },
    clean() {
      for (const { name } of host.lstat(home()) ? host.readDir(home()) : []) {
        if (!discard(home(), name) && host.lstat(`${home()}/${name}`)) fail(`cannot remove ${home()}/${name}`);
      }
    },
  };
}

function findIn(root: string, name: string): string | undefined {
  const entry = `${root}/${name}`;
  let found = false;
  try {
    found = host.lstat(`${entry}/data`) !== undefined;
    if (found) host.touch(entry);
  } catch {
    // A cache that is read-only still serves, and one that is unreadable is empty.
  }
  return found ? `${entry}/data` : undefined;
}

async function publish(
  root: string,
  name: string,
  build: (dir: string) => Promise<void>,
  maxBytes: number,
): Promise<string> {
  const work = temporaryDir(root, "tmp-");
  try {
    host.makeDir(`${work}/data`, 0o700);
    await build(`${work}/data`);
    const bytes = recordSpace(work);
    // A cleaner of old files may have left the entry's folder without its data.
    if (host.lstat(`${root}/${name}`) && !findIn(root, name)) discard(root, name);
    try {
      host.rename(work, `${root}/${name}`);
    } catch (error) {
      // Another run was first, and built the same thing.
      if (!findIn(root, name)) throw error;
    }
    trim(root, maxBytes, bytes);
    return `${root}/${name}/data`;
  } catch (error) {
    // The next attempt may need the room.
    discard(root, basename(work));
    throw error;
  }
}

function notePath(root: string, key: string): string {
  return `${root}/note-${host.sha256(key)}`;
}

/** The text of the file that was written last. One that is missing or unreadable does not count. */
function newestText(files: string[]): string | undefined {
  const readable = files.flatMap((file) => {
    try {
      const info = host.lstat(file);
      return info ? [{ timeMs: info.modifiedMs, text: decodeOutput(host.readFile(file)) }] : [];
    } catch {
      return [];
    }
  });
  return readable.sort((a, b) => b.timeMs - a.timeMs).at(0)?.text;
}
