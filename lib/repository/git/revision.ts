import { fail } from "../../base/fault.ts";
import { suggest } from "../../base/nearest.ts";
import { decodeOutput } from "../../base/text.ts";
import { highestSatisfying, isVersion } from "../../base/version_range.ts";
import type { Access } from "../access.ts";
import { failNotFound } from "../fetch_failure.ts";
import { gitKey, type GitRun, gitTimeout, refuseContact, runGit } from "./run.ts";

export const FULL_COMMIT = /^([0-9a-f]{40}|[0-9a-f]{64})$/i;
export const SHORT_COMMIT = /^[0-9a-f]{7,39}$/i;

/** What a revision names. */
export interface Revision {
  /** Abbreviated if the revision was. */
  commit: string;
  /** A branch or tag whose recent history probably holds the commit. */
  ref?: string;
  /** Any full id from the same repository, where `commit` is abbreviated. Its length tells SHA-1 from SHA-256. */
  sampleId?: string;
  /** A checkout on this machine to take the commit from, in place of the server. */
  checkout?: string;
}

/** What a revision's name means. */
export interface Naming {
  /**
   * To Argo CD, whose rules hold unless this is set, `v1.x` is a range of tags. To git, and so in a remote base of
   * Kustomize, it is a name like any other, and a tag comes before a branch.
   */
  rules?: "argocd" | "git";
  /** A source's `tagPrefix`: a version or a range stands for the tags that start with it. */
  tagPrefix?: string;
}

/** What `git ls-remote` prints. */
export async function listRefs(url: string, run: GitRun): Promise<string> {
  const { success, stdout, stderr } = await runGit(["ls-remote", "--", url], { ...run, url });
  return success ? decodeOutput(stdout) : refuseContact({ url, action: `reach ${url}` }, decodeOutput(stderr));
}

/** The commit of each branch and tag, by its full name. */
async function remoteRefs(url: string, access: Access): Promise<Map<string, string>> {
  const { env, cache } = access;
  const { withRetries } = await import("../retry.ts");
  const request = { url, action: `reach ${url}`, key: gitKey(url, env, "refs"), seconds: gitTimeout(env) };
  const run = { env, cwd: await cache.withRoom(cache.workDir) };
  const listing = await withRetries({ ...request, client: "git" }, access, () => listRefs(url, run));
  // An annotated tag is listed again, after itself, with the commit that it points at.
  return new Map(listing.matchAll(/^(\w+)\t(.*?)(?:\^\{\})?$/gm).map(([, commit, ref]) => [ref, commit]));
}

/** Asks the remote what a revision means now. */
export async function resolveRevision(
  url: string,
  revision: string,
  { rules = "argocd", tagPrefix = "" }: Naming,
  access: Access,
): Promise<Revision> {
  const commits = await remoteRefs(url, access);
  const namesUnder = (prefix: string): string[] =>
    [...commits.keys()].filter((ref) => ref.startsWith(prefix)).map((ref) => ref.slice(prefix.length));

  const tag = rules === "argocd" ? highestTag(revision, namesUnder(`refs/tags/${tagPrefix}`)) : undefined;
  const name = withTagPrefix(revision, tagPrefix);
  const candidates = tag ? [`refs/tags/${tagPrefix}${tag}`] : [name, `refs/tags/${name}`, `refs/heads/${name}`];
  const matches = candidates.flatMap((ref) => {
    const commit = commits.get(ref);
    return commit === undefined ? [] : [{ ref, commit }];
  });
  if (rules === "argocd" && new Set(matches.map(({ commit }) => commit)).size > 1) {
    const refs = matches.map(({ ref }) => ref).sort();
    fail(`"${revision}" is both a branch and a tag of ${url}`, { hint: `Write ${refs.join(" or ")}.` });
  }
  if (matches.length > 0) return matches[0];
  if (SHORT_COMMIT.test(revision)) return { commit: revision.toLowerCase(), sampleId: [...commits.values()][0] };
  const hint = suggest(name, [...namesUnder("refs/heads/"), ...namesUnder("refs/tags/")]);
  failNotFound(url, `${url} has no revision "${name}"`, hint);
}

/** What a tag or a commit id means in a checkout. A branch does not count, since the server's may have moved on. */
export async function resolveInCheckout(
  checkout: string,
  revision: string,
  { env }: Access,
): Promise<Revision | undefined> {
  const name = FULL_COMMIT.test(revision) ? revision : `refs/tags/${revision.replace(/^refs\/tags\//, "")}`;
  // To rev-parse, these characters would lead on from the tag to another commit.
  if (/[~^:@]/.test(name)) return undefined;
  const { success, stdout } = await runGit(["rev-parse", "--verify", `${name}^{commit}`], { env, cwd: checkout });
  return success ? { commit: decodeOutput(stdout).trim(), checkout } : undefined;
}

/** The name that a revision stands for. Only a plain version takes the prefix. */
export function withTagPrefix(revision: string, tagPrefix: string): string {
  return isVersion(revision) ? tagPrefix + revision : revision;
}

/** A range such as `1.x` or `^1.2` means the highest tag within it. A plain version is just a name. */
function highestTag(revision: string, tags: string[]): string | undefined {
  return isVersion(revision) ? undefined : highestSatisfying(tags, revision);
}
