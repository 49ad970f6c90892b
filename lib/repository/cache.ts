import { scratchDir, temporaryDir } from "../base/cleanup.ts";
import { cached, once } from "../base/data.ts";
import { codeOf, fail, messageOf } from "../base/fault.ts";
import { MiB } from "../base/limits.ts";
import type { Log } from "../base/log.ts";
import { decodeOutput } from "../base/text.ts";
import { host } from "../host/mod.ts";
import { discard, sizeOf, trim } from "./cache_trim.ts";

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
   * Runs `work`, which writes in a `workDir` that it asks for itself. If the disk turns out to be full, `work` runs
   * once more, and it and the rest of the run write to a temporary folder.
   */
  withRoom<T>(work: () => T | Promise<T>): Promise<T>;
  /** A small text that, unlike a folder, may be replaced. */
  readNote(key: string): string | undefined;
  writeNote(key: string, text: string): void;
  clean(): void;
}

const DEFAULT_MAX_MB = 2048;
/** How the system says that there is no room, to nyl and to the programs that it runs. */
const DISK_FULL = /no space left on device|quota exceeded|\b(ENOSPC|EDQUOT)\b/i;

function cacheDir(env: Record<string, string>): string {
  const base = env.XDG_CACHE_HOME || (env.HOME && `${env.HOME}/.cache`);
  const dir = env.NYL_CACHE_DIR || (base ? `${base}/nyl` : scratchDir());
  return dir.startsWith("/") ? dir : `${host.cwd()}/${dir}`;
}

/** With `lasting` off, or where the cache cannot be written, what is built lasts for this run only. */
export function openCache(env: Record<string, string>, log: Log, lasting: boolean = true): Cache {
  const dir = once(() => lasting ? cacheDir(env) : scratchDir());
  const building = new Map<string, Promise<string>>();
  // Our own subfolder, so that NYL_CACHE_DIR may name a folder that holds other things.
  const home = (root: string): string => `${root}/nyl-v1`;

  /** The temporary folder that takes the cache's place, once the cache has refused a write. */
  let standIn: string | undefined;
  function useStandIn(reason: unknown): void {
    if (standIn !== undefined) return;
    log.debug("cache", `${dir()} cannot be written (${codeOf(reason) ?? "it is full"}); using a temporary folder`);
    standIn = scratchDir();
  }
  const probe = once((): void => {
    try {
      host.makeDir(home(dir()), 0o700);
      host.touch(home(dir()));
      const work = temporaryDir(home(dir()), "tmp-");
      host.writeFile(`${work}/probe`, "room");
      host.remove(work);
    } catch (error) {
      useStandIn(error);
    }
  });
  function writable(): string {
    probe();
    return standIn ?? home(dir());
  }
  const maxBytes = once((): number => {
    const size = Number(env.NYL_CACHE_MAX_MB || DEFAULT_MAX_MB);
    return size > 0 ? size * MiB : fail(`NYL_CACHE_MAX_MB must be a positive number, not "${env.NYL_CACHE_MAX_MB}"`);
  });
  const workDir = (): string => temporaryDir(writable(), "tmp-");

  async function withRoom<T>(work: () => T | Promise<T>): Promise<T> {
    const root = writable();
    try {
      return await work();
    } catch (error) {
      if (root === standIn || !DISK_FULL.test(messageOf(error))) throw error;
      useStandIn(error);
      return await work();
    }
  }

  function findIn(root: string, key: string): string | undefined {
    const entry = `${root}/${host.sha256(key)}`;
    let found = false;
    try {
      found = host.lstat(`${entry}/data`) !== undefined;
      if (found) host.touch(entry);
    } catch {
      // A cache that is read-only still serves, and one that is unreadable is empty.
    }
    return found ? `${entry}/data` : undefined;
  }
  const find = (key: string): string | undefined => (standIn && findIn(standIn, key)) ?? findIn(home(dir()), key);

  async function publish(key: string, build: (dir: string) => Promise<void>): Promise<string> {
    const [root, name] = [writable(), host.sha256(key)];
    const work = temporaryDir(root, "tmp-");
    host.makeDir(`${work}/data`, 0o700);
    await build(`${work}/data`);
    const size = sizeOf(work);
    host.writeFile(`${work}/size`, String(size));
    // A cleaner of old files may have left the entry's folder without its data.
    if (host.lstat(`${root}/${name}`) && !findIn(root, key)) discard(root, name);
    try {
      host.rename(work, `${root}/${name}`);
    } catch (error) {
      // Another run was first, and built the same thing.
      if (!findIn(root, key)) throw error;
    }
    trim(root, maxBytes(), size);
    return `${root}/${name}/data`;
  }

  return {
    get dir() {
      return dir();
    },
    find,
    workDir,
    withRoom,
    forget: (key) => discard(writable(), host.sha256(key)),
    obtain(key, build) {
      const found = building.has(key) ? undefined : find(key);
      if (found) return Promise.resolve(found);
      return cached(building, key, () => withRoom(() => publish(key, build)).finally(() => building.delete(key)));
    },
    readNote(key) {
      const name = `note-${host.sha256(key)}`;
      try {
        const root = standIn && host.lstat(`${standIn}/${name}`) ? standIn : home(dir());
        return decodeOutput(host.readFile(`${root}/${name}`));
      } catch {
        // Missing or unreadable, it is not known.
        return undefined;
      }
    },
    writeNote(key, text) {
      const write = (): void => {
        const draft = `${workDir()}/note`;
        host.writeFile(draft, text, 0o600);
        host.rename(draft, `${writable()}/note-${host.sha256(key)}`);
      };
      try {
        write();
      } catch (error) {
        if (!DISK_FULL.test(messageOf(error))) throw error;
        useStandIn(error);
        write();
      }
    },
    clean() {
      const root = home(dir());
      for (const { name } of host.lstat(root) ? host.readDir(root) : []) discard(root, name);
    },
  };
}
