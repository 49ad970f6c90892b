import { scratchDir, temporaryDir } from "../base/cleanup.ts";
import { once } from "../base/data.ts";
import { codeOf, fail } from "../base/fault.ts";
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

/** With `lasting` off, or where the cache cannot be written, what is built lasts for this run only. */
export function openCache(env: Record<string, string>, log: Log, lasting: boolean = true): Cache {
  const dir = once(() => lasting ? cacheDir(env) : scratchDir());
  const building = new Map<string, Promise<string>>();
  // Our own subfolder, so that NYL_CACHE_DIR may name a folder that holds other things.
  const home = (root: string): string => `${root}/nyl-v1`;

  const writable = once((): string => {
    try {
      host.makeDir(home(dir()), 0o700);
      host.touch(home(dir()));
      host.remove(temporaryDir(home(dir()), "tmp-"));
      return home(dir());
    } catch (error) {
      log.debug("cache", `${dir()} cannot be written (${codeOf(error)}); using a temporary folder`);
      return scratchDir();
    }
  });
  const maxBytes = once((): number => {
    const size = Number(env.NYL_CACHE_MAX_MB || DEFAULT_MAX_MB);
    return size > 0 ? size * MiB : fail(`NYL_CACHE_MAX_MB must be a positive number, not "${env.NYL_CACHE_MAX_MB}"`);
  });
  const workDir = (): string => temporaryDir(writable(), "tmp-");

  function find(key: string): string | undefined {
    const entry = `${home(dir())}/${host.sha256(key)}`;
    let found = false;
    try {
      found = host.lstat(`${entry}/data`) !== undefined;
      if (found) host.touch(entry);
    } catch {
      // A cache that is read-only still serves, and one that is unreadable is empty.
    }
    return found ? `${entry}/data` : undefined;
  }

  async function publish(key: string, build: (dir: string) => Promise<void>): Promise<string> {
    const [work, entry] = [workDir(), `${writable()}/${host.sha256(key)}`];
    host.makeDir(`${work}/data`, 0o700);
    await build(`${work}/data`);
    const size = sizeOf(work);
    host.writeFile(`${work}/size`, String(size));
    try {
      host.rename(work, entry);
    } catch (error) {
      // Another run was first, and built the same thing.
      if (!host.lstat(`${entry}/data`)) throw error;
    }
    trim(writable(), maxBytes(), size);
    return `${entry}/data`;
  }

  return {
    get dir() {
      return dir();
    },
    find,
    workDir,
    forget: (key) => discard(writable(), host.sha256(key)),
    obtain(key, build) {
      const found = building.has(key) ? undefined : find(key);
      if (found) return Promise.resolve(found);
      if (!building.has(key)) building.set(key, publish(key, build).finally(() => building.delete(key)));
      return building.get(key)!;
    },
    readNote(key) {
      try {
        return decodeOutput(host.readFile(`${home(dir())}/note-${host.sha256(key)}`));
      } catch {
        // Missing or unreadable, it is not known.
        return undefined;
      }
    },
    writeNote(key, text) {
      const draft = `${workDir()}/note`;
      host.writeFile(draft, text, 0o600);
      host.rename(draft, `${writable()}/note-${host.sha256(key)}`);
    },
    clean() {
      const root = home(dir());
      for (const { name } of host.lstat(root) ? host.readDir(root) : []) discard(root, name);
    },
  };
}
