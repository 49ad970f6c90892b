// Git searches a large checkout several times as fast as reading each file here would.

import { outputOf } from "../../base/program.ts";
import { git, type GitRun, runGit } from "./run.ts";

/**
 * The files of a checkout whose names match `patterns` and that may hold one of some words: the tracked ones that do, and
 * all untracked ones.
 */
export async function filesThatMayHold(words: string[], patterns: string[], run: GitRun): Promise<string[]> {
  const wanted = words.flatMap((word) => ["-e", word]);
  const grep = ["grep", "-z", "-l", "-F", "--no-color", "--no-full-name", "--recurse-submodules", ...wanted];
  const [found, untracked] = await Promise.all([
    runGit([...grep, "--", ...patterns], run),
    git("list the untracked files", ["ls-files", "-z", "--others", "--exclude-standard", "--", ...patterns], run),
  ]);
  // git grep fails without a word if it finds nothing.
  const tracked = found.success || found.stderr.length > 0 ? outputOf(found, "search the repository") : "";
  return (tracked + untracked).split("\0").slice(0, -1);
}

/** The tracked files of a checkout whose names match `patterns`. */
export async function trackedFiles(patterns: string[], run: GitRun): Promise<string[]> {
  const listing = await git("list the files", ["ls-files", "-z", "--recurse-submodules", "--", ...patterns], run);
  return listing.split("\0").slice(0, -1);
}
