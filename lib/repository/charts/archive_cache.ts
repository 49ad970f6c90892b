// A version of a chart can be published again, so an archive is cached under what the index or the registry says about
// its content, and a run asks what the version stands for now.

import { type Access, isInSidecar } from "../access.ts";
import { cachedBytes, findBytes, readRecord, writeRecord } from "../cached_bytes.ts";
import { causeOf, describeProblem, isOutage, problemAt } from "../fetch_failure.ts";
import { refuseOffline } from "../transfer.ts";
import { describeRemote, type Remote } from "../vendored.ts";
import { chartKey } from "./logins.ts";

/** What a version stands for now. */
export interface Publication {
  /** Text that changes when the archive does. */
  id: string;
  /** The archive, in the cache under `key` unless that is undefined. */
  pull(key: string | undefined): Promise<Uint8Array>;
}

/** With `hasCopy`, there is an archive to fall back on, so the server is not worth a long wait. */
export type LookUp = (hasCopy: boolean) => Promise<Publication>;

/** What an exact version stood for when it was last looked up. */
interface LastLookUp {
  id: string;
  timeMs: number;
}

/** In the sidecar, one answer serves all the renders of this long a time. A commit can start thousands. */
const SIDECAR_ANSWER_MS = 60_000;

/** The archive that a range or a movable tag stands for now. */
export async function newestArchive(remote: Remote, access: Access, lookUp: LookUp): Promise<Uint8Array> {
  if (access.offline) refuseOffline(remote);
  const { id, pull } = await lookUp(false);
  return pull(archiveKey(remote, id, access));
}

/** The archive of one exact version. The copy from the last run serves offline, and while the server is down. */
export async function exactArchive(remote: Remote, access: Access, lookUp: LookUp): Promise<Uint8Array> {
  const { cache, env, log, offline } = access;
  const lastKey = chartKey(remote.url, env, "version", remote.name, remote.version);
  const last = readRecord<LastLookUp>(cache, lastKey);
  const copy = last && findBytes(cache, archiveKey(remote, last.id, access));
  if (copy && (offline || (isInSidecar(env) && Date.now() - last.timeMs < SIDECAR_ANSWER_MS))) return copy;
  if (offline) refuseOffline(remote);

  let publication: Publication;
  try {
    publication = await lookUp(copy !== undefined);
  } catch (error) {
    const cause = causeOf(error);
    if (!copy || !isOutage(cause)) throw error;
    log.info(`Note: ${describeProblem(problemAt(remote.url, cause))}, so ${describeRemote(remote)} is the cached one.`);
    publication = { id: last.id, pull: () => Promise.resolve(copy) };
  }
  const { id, pull } = publication;
  const archive = copy && id === last.id ? copy : await pull(archiveKey(remote, id, access));
  writeRecord(cache, lastKey, { id, timeMs: Date.now() });
  return archive;
}

/** What `pull` gives, kept under `key` if there is one. */
export function keptArchive(
  key: string | undefined,
  access: Access,
  pull: () => Promise<Uint8Array>,
): Promise<Uint8Array> {
  return key === undefined ? pull() : cachedBytes(access.cache, key, pull);
}

function archiveKey({ url, name }: Remote, id: string, { env }: Access): string {
  return chartKey(url, env, "archive", name, id);
}
