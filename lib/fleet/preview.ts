import type { Repository, RepositoryQuery } from "../argocd/repositories.ts";
import { cached, once } from "../base/data.ts";
import type { RenderModes } from "../project/invocation.ts";
import type { RepositoryState } from "../project/session.ts";
import { defaultBranches } from "../repository/git/changes.ts";
import { findCheckoutRoot } from "../repository/git/checkout.ts";
import { isSameRepository } from "../repository/git/url.ts";
import type { Store } from "../repository/store.ts";
import { touchedBy, type Tree } from "../repository/tree.ts";
import type { Fleet } from "./fleet.ts";
import { Results } from "./results.ts";
import { Selection } from "./selection.ts";
import { repositoryKey, workingTreeAt } from "./working_tree.ts";

/** One state of the user's repository, as Argo CD would see it once merged, with the work already done on it. */
export interface Preview extends RepositoryState {
  /** The modes of all its jobs. */
  modes: RenderModes;
  selection: Selection;
  results: Results;
  /** The fleets that have been walked in this state. */
  fleets: Map<string, Promise<Fleet>>;
  origins: Origins;
  /** Whether `--watch` will go on from it after each change. */
  isWatched: boolean;
  /** The helm that renders this state in place of the session's. */
  helm?: string;
  /** The one that is to render the base. */
  baseHelm: string | undefined;
  /** The working tree, whose nyl.toml describes Argo CD for the base too. */
  headTree: Tree;
  /** The state after some paths changed, on disk or in `store`. It keeps all the work that they do not touch. */
  after(changed: readonly string[], store?: Store): Preview;
}

/** Where the walks so far have found their files. */
export interface Origins {
  /** Each source that was read from somewhere else than the working tree, and from where. */
  elsewhere: Map<string, string>;
  /** The `repositoryKey` of each source that the working tree stands for. */
  workingTreeKeys: Set<string>;
  /** Whether any walk has met an Application with a source in Git. */
  hasGitSources: boolean;
}

/** Without a tree where that is ours, since it differs from one state to the next. */
type Located = Omit<Repository, "tree"> & { tree?: Tree };

export interface PreviewOptions {
  /** The globs of `--app`. */
  apps?: readonly string[];
  /** The branches, beyond the default one, that the working tree stands for. */
  asRevisions?: readonly string[];
  isWatched?: boolean;
  baseHelm?: string;
}

export function createPreview(
  { session: base, tree: workingTree }: RepositoryState,
  modes: RenderModes,
  { apps = [], asRevisions = [], isWatched = false, baseHelm }: PreviewOptions = {},
): Preview {
  const { repositories, env } = base;
  const { root } = workingTree.store;
  const selection = new Selection(apps);
  const defaults = once(() => defaultBranches({ env, cwd: root }));
  const origins: Origins = { elsewhere: new Map(), workingTreeKeys: new Set(), hasGitSources: false };
  const found = new Map<string, Promise<Located>>();

  const checkoutRoot = repositories.overrideRoot() === undefined ? findCheckoutRoot(root) : undefined;
  // Asked before the caller's slower questions, so that listing can begin while git answers those. A failure is
  // reported to whoever needs the answer.
  if (checkoutRoot !== undefined) repositories.checkoutAt(checkoutRoot).catch(() => {});

  async function isHere({ url, revision }: RepositoryQuery): Promise<boolean> {
    if (checkoutRoot === undefined) return false;
    const { remotes, branch } = await repositories.checkoutAt(checkoutRoot);
    if (!remotes.some((remote) => isSameRepository(remote, url))) return false;
    const name = revision.trim().replace(/^refs\/heads\//, "") || "HEAD";
    return ["HEAD", branch, ...asRevisions].includes(name) || (await defaults()).includes(name);
  }

  async function locate(query: RepositoryQuery): Promise<Located> {
    const { tree, step, description }: Located = await isHere(query)
      ? workingTreeAt(root)
      : await repositories.find(query);
    if (tree === undefined || tree.store.root === root) {
      origins.workingTreeKeys.add(repositoryKey(query));
      return { step, description };
    }
    origins.elsewhere.set(`${query.url} at ${query.revision}`, description);
    return { tree, step, description };
  }

  function previewOf(tree: Tree, resultsFor: (state: RepositoryState) => Results): Preview {
    const find = async (query: RepositoryQuery): Promise<Repository> => ({
      tree,
      ...await cached(found, repositoryKey(query), () => locate(query)),
    });
    const state = { session: { ...base, repositories: { ...repositories, find } }, tree };
    const results = resultsFor(state);
    const after: Preview["after"] = (changed, store) =>
      previewOf(tree.after(changed, store), (next) => results.after(touchedBy(changed), next));
    return {
      ...state,
      modes,
      selection,
      results,
      fleets: new Map(),
      origins,
      isWatched,
      baseHelm,
      headTree: tree,
      after,
    };
  }
  return previewOf(workingTree, (state) => new Results(state, origins.workingTreeKeys));
}
