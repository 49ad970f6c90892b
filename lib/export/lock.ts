import { codeOf } from "../base/fault.ts";
import { host } from "../host/mod.ts";
import { INDEX, isFolder } from "./folder.ts";

const POLL_MS = 25;
/** Publishing only renames files. A lock that is this old belongs to an export that was killed. */
const STALE_MS = 30_000;

/** Runs `publish` while no other export publishes to the folder `out`. `work` is a private folder on the same disk. */
export async function whileLocked<T>(out: string, work: string, publish: () => T): Promise<T> {
  if (!isFolder(out)) return publish();
  const lock = `${out}/${INDEX}-lock`;
  const claim = `${work}/lock`;
  host.makeDir(claim);
  host.writeFile(`${claim}/.gitignore`, "*\n");
  while (!tryToTake(lock, claim)) {
    if (Date.now() - (host.lstat(lock)?.modifiedMs ?? Infinity) > STALE_MS) host.remove(lock);
    await new Promise((resolve) => setTimeout(resolve, POLL_MS));
  }
  try {
    return publish();
  } finally {
    host.rename(lock, claim);
  }
}

/** A rename fails if its target is a folder that is not empty. */
function tryToTake(lock: string, claim: string): boolean {
  host.touch(claim);
  try {
    host.rename(claim, lock);
    return true;
  } catch (error) {
    if (codeOf(error) === "ENOTEMPTY" || codeOf(error) === "EEXIST") return false;
    throw error;
  }
}
