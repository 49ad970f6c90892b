// A local checkout stands for its remotes, so that a preview sees the user's own files and fetches nothing for them.

import type { RepositoryQuery } from "../argocd/repositories.ts";
import { once } from "../base/data.ts";
import type { Session } from "../project/session.ts";
import { defaultBranches } from "../repository/git/changes.ts";
import { findCheckoutRoot } from "../repository/git/checkout.ts";
import { isSameRepository } from "../repository/git/url.ts";
import { openWorkingTree } from "../repository/git/working_tree.ts";
import { Tree } from "../repository/tree.ts";

export interface LocalCheckout {
  /** Its files, as Git would store them. */
  readonly tree: Tree;
  readonly remotes: readonly string[];
  /** The revisions that it stands for, beside the default branch. */
  readonly revisions: readonly string[];
  defaultBranches(): Promise<string[]>;
}

/**
 * Opens the folder `root`, which stands for no remote if it is in no checkout. `asRevisions` are further branches that it
 * stands for, and `named` are the paths that stay although Git ignores them.
 */
export async function openCheckout(
  { repositories, env }: Session,
  root: string,
  asRevisions: readonly string[],
  named: readonly string[],
): Promise<LocalCheckout> {
  // The path override decides by itself which sources are read from its folder.
  const top = repositories.overrideRoot() === undefined ? findCheckoutRoot(root) : undefined;
  const [store, checkout] = await Promise.all([
    openWorkingTree(root, env, named),
    top === undefined ? undefined : repositories.checkoutAt(top),
  ]);
  return {
    tree: Tree.of(store),
    remotes: checkout?.remotes ?? [],
    revisions: ["HEAD", checkout?.branch ?? "HEAD", ...asRevisions],
    defaultBranches: once(() => defaultBranches({ env, cwd: root })),
  };
}

export async function standsFor(checkout: LocalCheckout, { url, revision }: RepositoryQuery): Promise<boolean> {
  if (url !== checkout.tree.store.root && !checkout.remotes.some((remote) => isSameRepository(remote, url))) {
    return false;
  }
  const name = revision.trim().replace(/^refs\/heads\//, "") || "HEAD";
  return checkout.revisions.includes(name) || (await checkout.defaultBranches()).includes(name);
}
