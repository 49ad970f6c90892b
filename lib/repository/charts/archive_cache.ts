// A version of a chart can be published again, so an archive is cached under what the index or the registry says about
// its content, and a run asks what the version stands for now.

import type { FetchCause } from "../../base/fault.ts";
import { type Access, isInSidecar } from "../access.ts";
import { cachedBytes, findBytes, readRecord, writeRecord } from "../cached_bytes.ts";
import { causeOf, describeProblem, hostOf } from "../fetch_failure.ts";
import { refuseOffline } from "../transfer.ts";
import type { Remote } from "../vendored.ts";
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

/**
 * For this long, the sidecar takes one answer for all its renders, of which a commit can start thousands. It is also how
 * long a run does without a host that is down, so that not each of its charts waits for that host.
 */
const ANSWER_MS = 60_000;

/** With any other cause, such as a maintenance page, the server has neither withdrawn a chart nor refused it. */
const REFUSALS: FetchCause[] = ["not-found", "no-repository", "denied"];

/** When this process last found each host down. */
const outages = new Map<string, number>();

/** The archive that a range or a movable tag stands for now. */
export async function newestArchive(remote: Remote, access: Access, lookUp: LookUp): Promise<Uint8Array> {
  if (access.offline) refuseOffline(remote);
  const { id, pull } = await lookUp(false);
  return pull(archiveKey(remote, id, access));
}

/** The archive of one exact version. The copy from the last run serves offline, and while the server is down. */
export async function exactArchive(remote: Remote, access: Access, lookUp: LookUp): Promise<Uint8Array> {
  const { cache, env, offline } = access;
  const lastKey = chartKey(remote.url, env, "version", remote.name, remote.version);
  const last = readRecord<LastLookUp>(cache, lastKey);
  const copy = last && findBytes(cache, archiveKey(remote, last.id, access));
  if (copy && (offline || isCurrent(last, access))) return copy;
  if (offline) refuseOffline(remote);

  const { id, pull } = copy
    ? await unlessDown(remote, access, lookUp) ?? { id: last.id, pull: () => Promise.resolve(copy) }
    : await lookUp(false);
  const archive = copy && id === last.id ? copy : await pull(archiveKey(remote, id, access));
  writeRecord(cache, lastKey, { id, timeMs: Date.now() });
  return archive;
}

/** An answer from during this run counts too. That is how a worker, which cannot ask, gets the main thread's. */
function isCurrent({ timeMs }: LastLookUp, { env }: Access): boolean {
  return timeMs >= (isInSidecar(env) ? Date.now() - ANSWER_MS : performance.timeOrigin);
}

/** Looks up a chart of which the cache has a copy. Undefined if the host is down, which is said once. */
async function unlessDown({ url }: Remote, { log }: Access, lookUp: LookUp): Promise<Publication | undefined> {
  const host = hostOf(url);
  const isDown = (): boolean => Date.now() - (outages.get(host) ?? 0) < ANSWER_MS;
  if (isDown()) return undefined;
  try {
    return await lookUp(true);
  } catch (error) {
    const cause = causeOf(error);
    if (cause === undefined || REFUSALS.includes(cause)) throw error;
    if (!isDown()) log.info(`Note: ${describeProblem({ host, cause })}, so its charts are taken from the cache.`);
    outages.set(host, Date.now());
    return undefined;
  }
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
