import { decodeOutput } from "../../base/text.ts";
import { host } from "../../host/mod.ts";
import type { Cache } from "../cache.ts";
import { isDiskFull } from "../cache_roots.ts";
import { causeIn, failNotFound } from "../fetch_failure.ts";
import { traffic } from "../traffic.ts";
import { FULL_COMMIT, listRefs, type Revision } from "./revision.ts";
import { git, gitKey, type GitRun, refuseContact, runGit } from "./run.ts";

/** Every fetch adds a pack. Past this many they are joined into one, which also drops the earlier commits. */
const MAX_PACKS = 32;
const RECENT_COMMITS = 50;

/** One pack for each fetch, however small, and no housekeeping in the background. */
const FETCH = [
  ...["fetch.unpackLimit=1", "gc.auto=0", "maintenance.auto=false"].flatMap((setting) => ["-c", setting]),
  ..."--git-dir=. fetch --quiet --no-tags --no-write-fetch-head --no-recurse-submodules".split(" "),
];

const WHOLE_HISTORY = ["+refs/heads/*:refs/heads/*", "+refs/tags/*:refs/tags/*"];

/** One way to ask a server for a commit. */
interface Way {
  flags: string[];
  refspecs: string[];
}

/**
 * Makes the bare repository `run.cwd` hold one commit of `url`, with as little history as the server allows, and
 * returns the commit's full id. `seed` is such a repository for another commit of the same URL. With it, the server
 * sends only what differs between the two.
 */
export async function fetchCommit(
  url: string,
  target: Revision,
  run: GitRun,
  cache: Cache,
  seed?: string,
): Promise<string> {
  const { commit, sampleId = commit } = target;
  if (seed !== undefined && tryCopy(seed, run.cwd)) {
    const found = await fetchShallow(url, target, run);
    if (found && await joinPacks(run)) return found;
  }
  // The seed may itself have been the trouble, so start again without it.
  host.remove(run.cwd);
  host.makeDir(run.cwd);
  const format = `--object-format=${sampleId.length === 64 ? "sha256" : "sha1"}`;
  await git("make a repository", ["init", "--quiet", "--bare", "--template=", format], run);
  return await fetchShallow(url, target, run) ?? await searchHistory(url, commit, run, cache) ??
    failNotFound(url, `${url} has no revision "${commit}"`);
}

/**
 * No server hands out a commit by an abbreviated id. Over protocol v0 most refuse a full id too, unless it is the tip
 * of a branch or tag; the commit is then usually a few steps behind the tip.
 */
async function fetchShallow(url: string, { commit, ref }: Revision, run: GitRun): Promise<string | undefined> {
  const ways: Way[] = [];
  if (FULL_COMMIT.test(commit)) ways.push({ flags: ["--depth=1"], refspecs: [`+${commit}:refs/nyl/commit`] });
  if (ref) ways.push({ flags: [`--depth=${RECENT_COMMITS}`], refspecs: [`+${ref}:refs/nyl/commit`] });
  for (const way of ways) {
    const complaint = await tryFetch(url, way, run);
    if (complaint !== undefined && isHopeless(complaint)) refuseContact({ url, action: `fetch ${url}` }, complaint);
    const found = complaint === undefined && await fullId(commit, run);
    if (found) return found;
  }
}

/** Whether asking in another way would fail alike. */
function isHopeless(complaint: string): boolean {
  if (complaint.includes("not our ref")) return false;
  return isDiskFull(complaint) || causeIn(complaint) !== "other" ||
    /unable to access|read from remote/i.test(complaint);
}

/**
 * Looks for a commit in the whole history. If it is not there, as after a forced push, the cache notes for which state
 * of the branches and tags that holds, and no other render repeats the search until one of them moves.
 */
async function searchHistory(url: string, commit: string, run: GitRun, cache: Cache): Promise<string | undefined> {
  const note = gitKey(url, run.env, "missing commit", commit);
  const refs = host.sha256(await listRefs(url, run));
  if (cache.readNote(note) === refs) return undefined;
  const flags = host.lstat(`${run.cwd}/shallow`) ? ["--unshallow"] : [];
  const complaint = await tryFetch(url, { flags, refspecs: WHOLE_HISTORY }, run);
  // For a repository with no commit at all, git fails without a word.
  if (complaint) refuseContact({ url, action: `fetch ${url}` }, complaint);
  const found = await fullId(commit, run);
  if (!found) cache.writeNote(note, refs);
  return found;
}

/** Returns git's complaint if the fetch fails. */
async function tryFetch(url: string, { flags, refspecs }: Way, run: GitRun): Promise<string | undefined> {
  const bytesBefore = packBytes(run);
  const { success, stderr } = await runGit([...FETCH, ...flags, "--", url, ...refspecs], { ...run, url });
  traffic.bytesFetched += packBytes(run) - bytesBefore;
  return success ? undefined : decodeOutput(stderr).trim();
}

async function fullId(commit: string, run: GitRun): Promise<string | undefined> {
  const { success, stdout } = await runGit(["--git-dir=.", "rev-parse", "--verify", `${commit}^{commit}`], run);
  return success ? decodeOutput(stdout).trim() : undefined;
}

function packFiles({ cwd }: GitRun): string[] {
  const dir = `${cwd}/objects/pack`;
  return host.readDir(dir).filter(({ name }) => name.endsWith(".pack")).map(({ name }) => `${dir}/${name}`);
}

function packBytes(run: GitRun): number {
  return packFiles(run).reduce((sum, file) => sum + (host.lstat(file)?.size ?? 0), 0);
}

/** Git replaces its files and never edits them, so hard links make a safe copy that takes no time and no space. */
function tryCopy(from: string, to: string): boolean {
  try {
    host.makeDir(to);
    return host.readDir(from).every(({ name, kind }) => {
      if (kind === "dir") return tryCopy(`${from}/${name}`, `${to}/${name}`);
      host.hardLink(`${from}/${name}`, `${to}/${name}`);
      return true;
    });
  } catch {
    // Another run has removed the seed, or it is on another file system.
    return false;
  }
}

async function joinPacks(run: GitRun): Promise<boolean> {
  if (packFiles(run).length <= MAX_PACKS) return true;
  return (await runGit(["--git-dir=.", "repack", "-a", "-d", "-q", "-n", "--no-write-bitmap-index"], run)).success;
}
