import { fail } from "../../base/fault.ts";
import { suggest } from "../../base/nearest.ts";
import { highestSatisfying, isVersion } from "../../base/version_range.ts";
import type { Access } from "../access.ts";
import { git } from "./run.ts";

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
}

/** Asks the remote what a revision means now, by the same rules as Argo CD. */
export async function resolveRevision(url: string, revision: string, { env, cache }: Access): Promise<Revision> {
  const listing = await git(`reach ${url}`, ["ls-remote", "--", url], { env, url, cwd: cache.workDir() });
  const commits = new Map<string, string>();
  // An annotated tag is listed again, after itself, with the commit that it points at.
  for (const [, commit, ref] of listing.matchAll(/^(\w+)\t(.*?)(?:\^\{\})?$/gm)) commits.set(ref, commit);
  const namesUnder = (prefix: string): string[] =>
    [...commits.keys()].filter((ref) => ref.startsWith(prefix)).map((ref) => ref.slice(prefix.length));

  const tag = highestTag(revision, namesUnder("refs/tags/"));
  const refs = (tag ? [`refs/tags/${tag}`] : [revision, `refs/heads/${revision}`, `refs/tags/${revision}`])
    .filter((ref) => commits.has(ref));
  if (new Set(refs.map((ref) => commits.get(ref))).size > 1) {
    fail(`"${revision}" is both a branch and a tag of ${url}`, { hint: `Write ${refs.join(" or ")}.` });
  }
  if (refs.length > 0) return { ref: refs[0], commit: commits.get(refs[0])! };
  if (SHORT_COMMIT.test(revision)) return { commit: revision.toLowerCase(), sampleId: [...commits.values()][0] };
  fail(`${url} has no revision "${revision}"`, {
    hint: suggest(revision, [...namesUnder("refs/heads/"), ...namesUnder("refs/tags/")]),
  });
}

/** A range such as `1.x` or `^1.2` means the highest tag within it. A plain version is just a name. */
function highestTag(revision: string, tags: string[]): string | undefined {
  return isVersion(revision) ? undefined : highestSatisfying(tags, revision);
}
