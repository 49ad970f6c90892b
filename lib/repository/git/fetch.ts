import { fail } from "../../base/fault.ts";
import { outputOf } from "../../base/program.ts";
import { decodeOutput } from "../../base/text.ts";
import { host } from "../../host/mod.ts";
import { FULL_COMMIT, type Revision } from "./revision.ts";
import { git, type GitRun, runGit } from "./run.ts";

/** Every fetch adds a pack. Past this many they are joined into one, which also drops the earlier commits. */
const MAX_PACKS = 32;
const RECENT_COMMITS = 50;

/** One pack for each fetch, however small, and no housekeeping in the background. */
const FETCH = [
  ...["fetch.unpackLimit=1", "gc.auto=0", "maintenance.auto=false"].flatMap((setting) => ["-c", setting]),
  ..."--git-dir=. fetch --quiet --no-tags --no-write-fetch-head --no-recurse-submodules".split(" "),
];

/** Failures that asking in another way would only repeat. */
const HOPELESS = /unable to access|Authentication failed|could not read (Username|Password|from remote)|No space left/i;

/**
 * Makes the bare repository `run.cwd` hold one commit of `url`, with as little history as the server allows, and
 * returns the commit's full id. `seed` is such a repository for another commit of the same URL. With it, the server
 * sends only what differs between the two.
 */
export async function fetchCommit(url: string, target: Revision, run: GitRun, seed?: string): Promise<string> {
  const { commit, ref, sampleId = commit } = target;
  let refusal = "";

  /** Tries each way of asking in turn, until one brings the commit. */
  async function fetchBy(ways: string[][]): Promise<string | undefined> {
    for (const way of ways) {
      const depth = way[0] === "--unshallow" && !host.lstat(`${run.cwd}/shallow`) ? [] : [way[0]];
      const result = await runGit([...FETCH, ...depth, "--", url, ...way.slice(1)], { ...run, url });
      refusal = decodeOutput(result.stderr).trim();
      if (!result.success && HOPELESS.test(refusal) && !refusal.includes("not our ref")) {
        outputOf(result, `fetch ${url}`);
      }
      if (!result.success) continue;
      const found = await runGit(["--git-dir=.", "rev-parse", "--verify", `${commit}^{commit}`], run);
      if (found.success) return decodeOutput(found.stdout).trim();
    }
  }

  // No server hands out a commit by an abbreviated id. Over protocol v0 most refuse a full id too, unless it is the
  // tip of a branch or tag; the commit is then usually a few steps behind the tip.
  const shallowWays = [
    ...FULL_COMMIT.test(commit) ? [["--depth=1", `+${commit}:refs/nyl/commit`]] : [],
    ...ref ? [[`--depth=${RECENT_COMMITS}`, `+${ref}:refs/nyl/commit`]] : [],
  ];
  const wholeHistory = ["--unshallow", "+refs/heads/*:refs/heads/*", "+refs/tags/*:refs/tags/*"];

  if (seed !== undefined && tryCopy(seed, run.cwd)) {
    const found = await fetchBy(shallowWays);
    if (found && await joinPacks(run)) return found;
  }
  // The seed may itself have been the trouble, so start again without it.
  host.remove(run.cwd);
  host.makeDir(run.cwd);
  const format = `--object-format=${sampleId.length === 64 ? "sha256" : "sha1"}`;
  await git("make a repository", ["init", "--quiet", "--bare", "--template=", format], run);
  return await fetchBy([...shallowWays, wholeHistory]) ??
    fail(refusal ? `cannot fetch ${url}:\n${refusal}` : `${url} has no revision "${commit}"`);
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
  const packs = host.readDir(`${run.cwd}/objects/pack`).filter(({ name }) => name.endsWith(".pack"));
  if (packs.length <= MAX_PACKS) return true;
  return (await runGit(["--git-dir=.", "repack", "-a", "-d", "-q", "-n", "--no-write-bitmap-index"], run)).success;
}
