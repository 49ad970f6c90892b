import type { Access } from "../access.ts";
import { findCommit } from "./cached_commit.ts";
import { type CommitStore, openCommit, refuseUncached, requireAllowed } from "./commit_store.ts";
import { FULL_COMMIT, resolveRevision } from "./revision.ts";

/**
 * The files that a branch, tag or commit holds now, from the cache or else fetched. What a branch or tag meant in an
 * earlier run is used only offline.
 */
export async function openRevision(
  url: string,
  revision: string,
  access: Access,
  trustedLocal: boolean = false,
): Promise<CommitStore> {
  const { cache, log, offline } = access;
  if (FULL_COMMIT.test(revision)) return openCommit(url, { commit: revision.toLowerCase() }, access, { trustedLocal });
  requireAllowed(url, access, trustedLocal);
  const note = `git revision\0${url}\0${revision}`;
  const known = cache.readNote(note);

  if (offline && !(known && findCommit(url, known, access))) refuseUncached(url, revision);
  log.progress(`Fetching ${url} at ${revision}`);
  const target = offline ? { commit: known! } : await resolveRevision(url, revision, access);
  const store = await openCommit(url, target, access, { trustedLocal });
  if (target.commit !== known) cache.writeNote(note, target.commit);
  return store;
}
