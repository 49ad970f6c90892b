import { fail } from "../../base/fault.ts";
import { decodeOutput } from "../../base/text.ts";
import { host } from "../../host/mod.ts";
import type { Access } from "../access.ts";
import { tryResolve } from "../paths.ts";
import { FULL_COMMIT, resolveRevision, type Target } from "./revision.ts";
import { git, type GitRun, runGit } from "./run.ts";
import { requireGitUrl } from "./url.ts";

/** The files of one commit, submodules included, in a folder that never changes. */
export interface Snapshot {
  dir: string;
  commit: string;
}

const EVERY_REF = ["+refs/heads/*:refs/heads/*", "+refs/tags/*:refs/tags/*"];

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
  const allowLocal = trustedLocal || access.env.NYL_ALLOW_FILE_URLS === "1";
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

function refuseLocal(url: string, allowed: boolean): void {
  if (requireGitUrl(url).scheme !== "file" || allowed) return;
  fail(`"${url}" is a repository on this machine, outside the one being rendered`, {
    hint: "Set NYL_ALLOW_FILE_URLS=1 to allow that.",
  });
}

interface Fetched {
  /** Runs git in a temporary bare repository that holds `commit`. */
  run: GitRun;
  commit: string;
}

async function fetchCommit(url: string, { ref, commit }: Target, { env, cache }: Access): Promise<Fetched> {
  const run = { env, cwd: cache.workDir() };
  await git("make a repository", ["init", "--quiet", "--bare", "--template="], run);
  const fetch = ["--git-dir=.", "-c", "gc.auto=0", "-c", "maintenance.auto=false", "fetch", "--quiet", "--no-tags"];
  const shallow = [...fetch, "--depth=1", "--", url, ref ?? commit];
  if (ref) await git(`fetch ${url}`, shallow, { ...run, url });
  // No server hands out a commit by a short name, and some not by its full one.
  else if (!FULL_COMMIT.test(commit) || !(await runGit(shallow, { ...run, url })).success) {
    await git(`fetch ${url}`, [...fetch, "--", url, ...EVERY_REF], { ...run, url });
  }
  // A branch may have moved since it was listed.
  const found = await runGit(["--git-dir=.", "rev-parse", "--verify", `${ref ? "FETCH_HEAD" : commit}^{commit}`], run);
  if (!found.success) fail(`${url} has no revision "${commit}"`);
  return { run, commit: decodeOutput(found.stdout).trim() };
}

async function checkOut(url: string, fetched: Fetched, into: string, access: Access, local: boolean): Promise<void> {
  const { run, commit } = fetched;
  const inClone = (...args: string[]): Promise<string> => git(`check out ${url}`, ["--git-dir=.", ...args], run);
  await inClone(`--work-tree=${into}`, "-c", "core.autocrlf=false", "read-tree", "--reset", "-u", commit);

  // Argo CD checks submodules out, so their releases must not look absent.
  if (host.lstat(`${into}/.gitmodules`)) {
    const settings = (await inClone("config", "-z", "--list", "--blob", `${commit}:.gitmodules`)).split("\0");
    const index = await inClone("ls-files", "-z", "--stage");
    for (const [, pinned, path] of index.matchAll(/(?:^|\0)160000 (\w+) \d\t([^\0]+)/g)) {
      const key = settings.find((it) => it.endsWith(`.path\n${path}`))?.replace(/path\n.*/s, "url\n");
      const written = key && settings.find((it) => it.startsWith(key))?.slice(key.length);
      if (!written) fail(`the submodule "${path}" of ${url} has no URL in .gitmodules`);
      const inner = submoduleUrl(url, written);
      refuseLocal(inner, local);
      await checkOut(inner, await fetchCommit(inner, { commit: pinned }, access), `${into}/${path}`, access, local);
    }
  }
  host.remove(run.cwd);
}

function submoduleUrl(parent: string, written: string): string {
  if (!/^\.\.?\//.test(written)) return written;
  const [, origin, path] = /^(\w+:\/\/[^/]*\/|[^/]*:|\/?)(.*?)\/*$/.exec(parent)!;
  return origin + (tryResolve(path, written) ?? fail(`the submodule URL "${written}" leads outside ${parent}`));
}
