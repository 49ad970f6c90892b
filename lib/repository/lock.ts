import { dirname } from "node:path";
import { stopping } from "../base/cleanup.ts";
import { codeOf } from "../base/fault.ts";
import { host } from "../host/mod.ts";
import type { Cache } from "./cache.ts";
import { discard } from "./cache_trim.ts";

const POLL_MS = 20;
const HEARTBEAT_MS = 500;
/** A lock that has not been touched for this long belongs to a process that was killed. */
const STALE_MS = 5000;

/**
 * Runs `work` while no other process that shares the cache runs work under the same key. Argo CD starts dozens of
 * renders at once, and this lets the first do a slow job whose result the others then find in the cache.
 *
 * The lock only saves effort. After `maxWaitSeconds` the work runs anyway, so it has to be safe to do twice at once.
 */
export async function inTurn<T>(cache: Cache, key: string, maxWaitSeconds: number, work: () => Promise<T>): Promise<T> {
  const claim = await cache.withRoom(cache.workDir);
  const [root, name] = [dirname(claim), `tmp-lock-${host.sha256(key)}`];
  const lock = `${root}/${name}`;

  for (const deadline = Date.now() + maxWaitSeconds * 1000;;) {
    try {
      // A rename fails if its target is a folder that is not empty.
      host.makeDir(`${claim}/held`);
      host.touch(claim);
      host.rename(claim, lock);
      break;
    } catch (error) {
      const isHeld = codeOf(error) === "ENOTEMPTY" || codeOf(error) === "EEXIST";
      if (!isHeld || Date.now() > deadline) return work();
    }
    if (Date.now() - (host.lstat(lock)?.modifiedMs ?? Infinity) > STALE_MS) discard(root, name);
    await new Promise((resolve) => setTimeout(resolve, POLL_MS));
  }

  const heartbeat = setInterval(() => quietly(() => host.touch(lock)), HEARTBEAT_MS);
  const release = (): void => quietly(() => host.remove(lock));
  stopping().addEventListener("abort", release);
  try {
    return await work();
  } finally {
    clearInterval(heartbeat);
    stopping().removeEventListener("abort", release);
    release();
  }
}

function quietly(call: () => void): void {
  try {
    call();
  } catch {
    // Another process has taken the lock for a stale one, which costs no more than some work done twice.
  }
}
