import { fail } from "../base/fault.ts";
import { decodeOutput } from "../base/text.ts";
import { defaultBranches } from "../repository/git/changes.ts";
import { findCheckoutRoot } from "../repository/git/checkout.ts";
import { git, type GitRun, runGit } from "../repository/git/run.ts";

const HINT = "Name the base with --base REV.";

/** The commit at which the working tree's branch left the default branch, in its short form. */
export async function mergeBaseWithDefaultBranch(run: GitRun): Promise<string> {
  if (findCheckoutRoot(run.cwd) === undefined) {
    fail(`${run.cwd} is in no Git checkout, so there is no base to plan from`);
  }
  const branches = await defaultBranches(run);
  const remote = await refsMatching(branches.map((name) => `refs/remotes/*/${name}`), run);
  // A remote's branch is what is deployed. The local one may be ahead of it, or far behind.
  const refs = remote.length > 0 ? remote : await refsMatching(branches.map((name) => `refs/heads/${name}`), run);
  if (refs.length === 0) {
    fail(`the checkout has no branch ${branches.join(" or ")} to compare with`, { hint: `Fetch it. ${HINT}` });
  }

  // Given a fork's branch and the original's, git takes the newer of the two merge bases.
  const { success, stdout } = await runGit(["merge-base", "HEAD", ...refs], run);
  if (!success) {
    fail(`the checkout has no commit that HEAD shares with ${branches.join(" or ")}`, {
      hint: `A shallow clone needs its history: git fetch --unshallow. ${HINT}`,
    });
  }
  return (await git("name the merge base", ["rev-parse", "--short", decodeOutput(stdout).trim()], run)).trim();
}

async function refsMatching(patterns: string[], run: GitRun): Promise<string[]> {
  const listed = await git("list the branches", ["for-each-ref", "--format=%(refname)", ...patterns], run);
  return listed.split("\n").filter((line) => line !== "");
}
