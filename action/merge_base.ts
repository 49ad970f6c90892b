import { type PullRequest, run } from "./runner.ts";

/** The commit that differs from the checkout by the pull request's own changes, and by no others. */
export async function mergeBase({ base, head }: PullRequest): Promise<string> {
  // By default a workflow checks out GitHub's trial merge, whose first parent is the branch that it merges into.
  const [target, merged] = await Promise.all([git("rev-parse", "HEAD^1"), git("rev-parse", "HEAD^2")]);
  if (target && merged === head.sha) return target;

  // This also stops `pull_request_target`, which checks out the base and so would never see a difference.
  const holdsHead = await git("merge-base", "HEAD", head.sha) === head.sha;
  const found = holdsHead && await git("merge-base", "HEAD", `refs/remotes/origin/${base.ref}`);
  if (found) return found;
  throw new Error(
    'The checkout lacks the pull request or its merge base. Run on "pull_request", after actions/checkout with ' +
      '"fetch-depth: 0".',
  );
}

/** What git prints; undefined if it fails. */
async function git(...args: string[]): Promise<string | undefined> {
  const { status, stdout } = await run("git", args);
  return status === 0 ? stdout.trim() : undefined;
}
