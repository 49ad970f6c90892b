// Where the cache's entries are. That is one folder, until that folder turns out to be full or cannot be written.

import { scratchDir, temporaryDir, temporaryRoot } from "../base/cleanup.ts";
import { once } from "../base/data.ts";
import { codeOf, faultsOf, formatFault } from "../base/fault.ts";
import type { Log } from "../base/log.ts";
import { host } from "../host/mod.ts";
import { discardUnused } from "./cache_trim.ts";

export interface CacheRoots {
  /** Every folder that may hold entries. Asking writes nothing. */
  readable(): string[];
  /** The folder for new entries. */
  writable(): string;
  /** For a write to `root` that failed with `error`. If the disk is full, makes room, and tells whether to try again. */
  recover(root: string, error: unknown): boolean;
}

/** How the system says that there is no room, to nyl and to the programs that it runs. A Git server's disk is not ours. */
const DISK_FULL = /^(?! *remote:).*(no space left on device|out of diskspace|dis[ck] quota exceeded|ENOSPC|EDQUOT)/im;
/** For this long after one render found no room in the cache, the others do not look for any. */
const FULL_MS = 10 * 60_000;

export function isDiskFull(complaint: string): boolean {
  return DISK_FULL.test(complaint);
}

/**
 * The folder `home`, and a spare one among the temporary files. That one lasts for this run only, unless it `isShared`:
 * the renders of a sidecar have the temporary files to themselves, and must not each fetch the same commit.
 */
export function cacheRoots(home: () => string, isShared: boolean, log: Log): CacheRoots {
  const sharedSpare = once(() => `${temporaryRoot()}/nyl-spare-cache-${host.sha256(home()).slice(0, 12)}`);
  const fullMark = (): string => `${sharedSpare()}/full`;
  /** Set once this run writes to the spare folder. */
  let spare: string | undefined;

  function useSpare(): string {
    spare = isShared ? sharedSpare() : scratchDir();
    host.makeDir(spare, 0o700);
    return spare;
  }

  function recover(root: string, error: unknown): boolean {
    if (!faultsOf(error).map(formatFault).some(isDiskFull)) return false;
    // Another task of this run may have moved on already.
    if (spare !== undefined && root !== spare) return true;
    const count = discardUnused(root);
    if (count > 0) log.info(`Note: the disk of the cache ${root} was full. Old entries removed: ${count}.`);
    if (count > 0 || root === spare) return count > 0;
    log.info(`Note: the disk of the cache ${root} is full, and no entry is old. Using ${useSpare()} for now.`);
    if (isShared) host.writeFile(fullMark(), "");
    return true;
  }

  function tryHome(): void {
    if (isShared && Date.now() - (host.lstat(fullMark())?.modifiedMs ?? 0) < FULL_MS) useSpare();
    while (spare === undefined) {
      try {
        return probe(home());
      } catch (error) {
        if (recover(home(), error)) continue;
        log.debug("cache", `${home()} cannot be written (${codeOf(error)}); using ${useSpare()}`);
      }
    }
  }
  const tryHomeOnce = once(tryHome);

  return {
    recover,
    readable() {
      const other = isShared ? sharedSpare() : spare;
      return other === undefined ? [home()] : [home(), other];
    },
    writable() {
      tryHomeOnce();
      return spare ?? home();
    },
  };
}

function probe(root: string): void {
  host.makeDir(root, 0o700);
  host.touch(root);
  const work = temporaryDir(root, "tmp-");
  host.writeFile(`${work}/probe`, "room");
  host.remove(work);
}
