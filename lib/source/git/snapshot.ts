import { fail } from "../../base/fault.ts";
import type { Access } from "../access.ts";
import { checkOut, fetchCommit, refuseLocal } from "./clone.ts";
import { FULL_COMMIT, resolveRevision } from "./revision.ts";
import { requireGitUrl } from "./url.ts";

/** The files of one commit, submodules included, in a folder that never changes. */
export interface Snapshot {
  dir: string;
  commit: string;
}

/**
 * What `revision` holds now, from the cache or else fetched. Only offline is the answer of an earlier run used.
 * `trustedLocal` allows a repository on this machine, which a file could otherwise use to read what is not its own.
 */
export async function fetchSnapshot(
  url: string,
  revision: string,
  access: Access,
  trustedLocal: boolean = false,
): Promise<Snapshot> {
  const { cache, log, offline } = access;
  // Trust in a repository on a server does not extend to submodules that it claims are on this machine.
  const allowLocal = (trustedLocal && requireGitUrl(url).scheme === "file") || access.env.NYL_ALLOW_FILE_URLS === "1";
  refuseLocal(url, allowLocal);
  const note = `git revision\0${url}\0${revision}`;
  const keyOf = (commit: string): string => `git snapshot\0${url}\0${commit}`;
  const known = FULL_COMMIT.test(revision) ? revision.toLowerCase() : cache.readNote(note);

  if (offline || FULL_COMMIT.test(revision)) {
    const dir = known && cache.find(keyOf(known));
    if (known && dir) return { dir, commit: known };
    if (offline) fail(`${url} at ${revision} is not in the cache`, { hint: "Run once without --offline." });
  }
  log.progress(`Fetching ${url} at ${revision}`);
  const target = FULL_COMMIT.test(revision) ? { commit: known! } : await resolveRevision(url, revision, access);
  let commit = known?.startsWith(target.commit) ? known : target.commit;
  let dir = cache.find(keyOf(commit));
  if (!dir) {
    log.debug("git", `fetching ${url} at ${target.commit}`);
    const fetched = await fetchCommit(url, target, access);
    commit = fetched.commit;
    dir = await cache.obtain(keyOf(commit), (into) => checkOut(url, fetched, into, access, allowLocal));
  }
  if (commit !== known) cache.writeNote(note, commit);
  return { dir, commit };
}
