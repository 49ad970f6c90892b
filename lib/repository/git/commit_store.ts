import { fail, Failure, faultsOf } from "../../base/fault.ts";
import { decodeOutput } from "../../base/text.ts";
import type { EntryKind } from "../../host/mod.ts";
import type { Access } from "../access.ts";
import { describeProblem, isUnavailable, problemAt } from "../fetch_failure.ts";
import { below, dirOf, isWithin, nameOf } from "../paths.ts";
import type { Store } from "../store.ts";
import { blobReader } from "./blobs.ts";
import { type CachedCommit, findCommit, obtainCommit } from "./cached_commit.ts";
import type { GitEntry } from "./listing.ts";
import {
  FULL_COMMIT,
  type Naming,
  resolveInCheckout,
  resolveRevision,
  type Revision,
  withTagPrefix,
} from "./revision.ts";
import { gitKey } from "./run.ts";
import { submoduleUrl } from "./submodules.ts";
import { requireGitUrl } from "./url.ts";

export interface CommitOptions {
  /** Allows a repository on this machine, which a file could otherwise use to read what is not its own. */
  trustedLocal?: boolean;
  /** The only paths that will be read. Submodules elsewhere are not fetched. */
  paths?: readonly string[];
}

/** The files of one commit, and of its submodules. */
export interface CommitStore extends Store {
  commit: string;
}

/** Opens a commit from the cache, fetching it first if need be. Nothing is checked out. */
export async function openCommit(
  url: string,
  target: Revision,
  access: Access,
  { trustedLocal = false, paths = ["."] }: CommitOptions = {},
): Promise<CommitStore> {
  // Trust in a repository on a server does not extend to submodules that it claims are on this machine.
  const local = { trustedLocal: requireAllowed(url, access, trustedLocal) };
  const cached = access.offline && target.checkout === undefined
    ? findCommit(url, target.commit, access) ?? refuseUncached(url, target.commit)
    : await obtainCommit(target.checkout ?? url, target, access);
  const entryAt = (path: string): GitEntry | undefined => cached.listing.entriesOf(dirOf(path))?.get(nameOf(path));

  // Argo CD checks submodules out, so their releases must not look absent. One that cannot be fetched is a fault only
  // to a render that looks into it.
  const submodules = new Map<string, Store | { error: unknown }>();
  await Promise.all(cached.submodules.map(async (submodule) => {
    const { path, skipped } = submodule;
    const pin = entryAt(path);
    if (skipped || pin?.type !== "submodule") return;
    try {
      if (!paths.some((it) => isWithin(it, path) || isWithin(path, it))) {
        fail(`the submodule "${path}" was not fetched`);
      }
      submodules.set(path, await openCommit(submoduleUrl(url, submodule), { commit: pin.id }, access, local));
    } catch (error) {
      submodules.set(path, { error });
    }
  }));

  /** Sends a question about a path inside a submodule to that submodule's store. */
  function routed<T>(method: (store: Store, path: string) => T, own: (path: string) => T): (path: string) => T {
    return (path) => {
      for (const [dir, store] of submodules) {
        if (!isWithin(path, dir)) continue;
        if ("error" in store) throw store.error;
        return method(store, below(dir, path));
      }
      return own(path);
    };
  }

  const readBlob = await blobReader(cached, access);
  const read = (path: string): Uint8Array => readBlob(path, entryAt(path)!);
  return {
    commit: cached.commit,
    sent: ".",
    root: cached.gitDir,
    kind: routed((store, path) => store.kind(path), (path) => path === "." ? "dir" : kindOf(entryAt(path))),
    list: routed((store, dir) => store.list(dir), (dir) => listFolder(cached, dir)),
    read: routed((store, path) => store.read(path), read),
    linkTarget: routed((store, path) => store.linkTarget(path), (path) => decodeOutput(read(path))),
  };
}

function kindOf(entry: GitEntry | undefined): EntryKind | undefined {
  return entry?.type === "submodule" ? "dir" : entry?.type;
}

/** A submodule that Git would not check out has no entries. */
function listFolder({ listing }: CachedCommit, dir: string): ReturnType<Store["list"]> {
  return Array.from(listing.entriesOf(dir)?.values() ?? [], (entry) => ({ name: entry.name, kind: kindOf(entry)! }));
}

/** Refuses a repository on this machine unless it is trusted, and returns whether `url` is such a one. */
function requireAllowed(url: string, { env }: Access, trustedLocal: boolean): boolean {
  if (requireGitUrl(url).scheme !== "file") return false;
  if (trustedLocal || env.NYL_ALLOW_FILE_URLS === "1") return true;
  fail(`"${url}" is a repository on this machine, outside the one being rendered`, {
    hint: "Set NYL_ALLOW_FILE_URLS=1 to allow that.",
  });
}

function refuseUncached(url: string, revision: string): never {
  const message = `${url} at ${revision} is not in the cache`;
  throw new Failure([{ message, hint: "Run once without --offline.", fetch: problemAt(url, "offline") }]);
}

/**
 * The files that a branch, tag or commit holds now, from the cache or else fetched. What a branch or tag meant in an
 * earlier run is used only offline.
 */
export async function openRevision(
  url: string,
  revision: string,
  access: Access,
  { trustedLocal = false, ...naming }: Naming & { trustedLocal?: boolean } = {},
): Promise<CommitStore> {
  const { cache, env, log, offline } = access;
  if (FULL_COMMIT.test(revision)) return openCommit(url, { commit: revision.toLowerCase() }, access, { trustedLocal });
  requireAllowed(url, access, trustedLocal);
  const note = gitKey(url, env, "revision", naming.rules ?? "argocd", naming.tagPrefix ?? "", revision);
  const known = cache.readNote(note);

  if (offline && !(known && findCommit(url, known, access))) refuseUncached(url, revision);
  log.progress(`Fetching ${url} at ${revision}`);
  const target = offline ? { commit: known! } : await resolveRevision(url, revision, naming, access);
  const store = await openCommit(url, target, access, { trustedLocal });
  if (target.commit !== known) cache.writeNote(note, target.commit);
  return store;
}

/**
 * For a revision that could not be fetched because of `failure`: the tag or commit of that name in a checkout of the
 * same repository. If the server answered, or the checkout has no such thing, the failure stands.
 */
export async function openFromCheckout(
  { url, revision, tagPrefix }: { url: string; revision: string; tagPrefix: string },
  checkout: string,
  failure: unknown,
  access: Access,
): Promise<CommitStore> {
  const problem = faultsOf(failure).find(isUnavailable)?.fetch;
  const target = problem && await resolveInCheckout(checkout, withTagPrefix(revision, tagPrefix), access);
  const store = target && await openCommit(url, target, access, { trustedLocal: true }).catch(() => undefined);
  if (!problem || !store) throw failure;
  access.log.info(`Note: ${describeProblem(problem)}, so ${revision} is taken from the checkout.`);
  return store;
}
