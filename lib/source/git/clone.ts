import { fail } from "../../base/fault.ts";
import { decodeOutput } from "../../base/text.ts";
import { host } from "../../host/mod.ts";
import type { Access } from "../access.ts";
import { tryResolve } from "../paths.ts";
import { FULL_COMMIT, type Target } from "./revision.ts";
import { git, type GitRun, runGit } from "./run.ts";
import { requireGitUrl } from "./url.ts";

const EVERY_REF = ["+refs/heads/*:refs/heads/*", "+refs/tags/*:refs/tags/*"];
/** A snapshot is named by its commit alone, so the user's settings for checkouts must not shape it. */
const AS_COMMITTED = [
  "core.autocrlf=false",
  "core.symlinks=true",
  "core.sparseCheckout=false",
  "submodule.recurse=false",
]
  .flatMap((setting) => ["-c", setting]);

export function refuseLocal(url: string, allowed: boolean): void {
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

/** Fetches as little history as the server allows. */
export async function fetchCommit(url: string, { ref, commit }: Target, { env, cache }: Access): Promise<Fetched> {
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

/** Writes the files of a commit and of its submodules, which may be on this machine only if `local` says so. */
export async function checkOut(
  url: string,
  fetched: Fetched,
  into: string,
  access: Access,
  local: boolean,
): Promise<void> {
  const { run, commit } = fetched;
  const inClone = (...args: string[]): Promise<string> => git(`check out ${url}`, ["--git-dir=.", ...args], run);
  await inClone(`--work-tree=${into}`, ...AS_COMMITTED, "read-tree", "--reset", "-u", commit);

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
