import type { Repository, RepositoryQuery } from "../argocd/repositories.ts";
import { cached } from "../base/data.ts";
import type { RenderModes } from "../project/invocation.ts";
import type { RepositoryState } from "../project/session.ts";
import { overlayStore } from "../repository/overlay.ts";
import type { Changes, Store } from "../repository/store.ts";
import { touchedBy, type Tree } from "../repository/tree.ts";
import { type LocalCheckout, standsFor } from "./checkouts.ts";
import type { Fleet } from "./fleet.ts";
import { Results } from "./results.ts";
import { Selection } from "./selection.ts";
import { repositoryKey, workingTreeAt } from "./working_tree.ts";

/** One state of the user's repository, as Argo CD would see it once merged, with the work already done on it. */
export interface Preview extends RepositoryState {
  /** The modes of all its jobs. */
  modes: RenderModes;
  /** The working tree, in the base's preview too. What its nyl.toml says of previews and of Argo CD holds for both sides. */
  headTree: Tree;
  selection: Selection;
  results: Results;
  /** The fleets that have been walked in this state. */
  fleets: Map<string, Promise<Fleet>>;
  origins: Origins;
  /** Whether `--watch` will go on from it after each change. */
  isWatched: boolean;
  /** Whether the command is going to render every selected member in this state. */
  rendersAll: boolean;
  /** The helm that renders this state in place of the session's. Only a base has one. */
  helm?: string;
  /** The one that is to render the base. */
  baseHelm: string | undefined;
  /** The working tree as it is opened anew after some paths changed. It keeps all the work that they do not touch. */
  after(changed: readonly string[], store: Store): Preview;
  /** The base of a change, which is never checked out: it is this state, with the base's files laid over the changed ones. */
  atBase(changes: Changes): Preview;
}

/** Where the walks so far have found their files. */
export interface Origins {
  /** Each source that was read from somewhere else than the working tree, and from where. */
  elsewhere: Map<string, string>;
  /** The `repositoryKey` of each source that the working tree stands for. */
  workingTreeKeys: Set<string>;
  /** Whether any walk has met an Application with a source in Git. */
  hasGitSources: boolean;
  /** What would expand the first ApplicationSet that is not previewed, whose sources may be in the working tree. */
  remedyForSet?: string;
}

/** Without a tree where that is ours, since it differs from one state to the next. */
type Located = Omit<Repository, "tree"> & { tree?: Tree };

export interface PreviewOptions {
  /** The globs of `--app`. */
  apps?: readonly string[];
  /** The checkouts that stand for their remotes. The previewed working tree is one of them, if it is a checkout. */
  checkouts?: readonly LocalCheckout[];
  isWatched?: boolean;
  rendersAll?: boolean;
  baseHelm?: string;
}

export function createPreview(
  { session, tree: workingTree }: RepositoryState,
  modes: RenderModes,
  { apps = [], checkouts = [], isWatched = false, rendersAll = false, baseHelm }: PreviewOptions = {},
): Preview {
  const { repositories } = session;
  const { root } = workingTree.store;
  const selection = new Selection(apps);
  const origins: Origins = { elsewhere: new Map(), workingTreeKeys: new Set(), hasGitSources: false };
  const found = new Map<string, Promise<Located>>();

  async function search(query: RepositoryQuery): Promise<Repository> {
    for (const checkout of checkouts) {
      if (await standsFor(checkout, query)) return { ...workingTreeAt(checkout.tree.store.root), tree: checkout.tree };
    }
    return await repositories.find(query);
  }

  async function locate(query: RepositoryQuery): Promise<Located> {
    const { tree, step, description } = await search(query);
    if (tree.store.root === root) {
      origins.workingTreeKeys.add(repositoryKey(query));
      return { step, description };
    }
    if (query.url !== tree.store.root) origins.elsewhere.set(`${query.url} at ${query.revision}`, description);
    return { tree, step, description };
  }

  function previewOf(tree: Tree, headTree: Tree, resultsFor: (state: RepositoryState) => Results): Preview {
    const find = async (query: RepositoryQuery): Promise<Repository> => (
      { tree, ...await cached(found, repositoryKey(query), () => locate(query)) }
    );
    const state = { session: { ...session, repositories: { ...repositories, find } }, tree };
    const results = resultsFor(state);
    const derive = (changed: readonly string[], next: Tree, nextHead: Tree): Preview =>
      previewOf(next, nextHead, (nextState) => results.after(touchedBy(changed), nextState));
    return {
      ...state,
      modes,
      headTree,
      selection,
      results,
      fleets: new Map(),
      origins,
      isWatched,
      rendersAll,
      baseHelm,
      after(changed, store) {
        const next = tree.after(changed, store);
        return derive(changed, next, next);
      },
      atBase(changes) {
        const changed = [...changes.keys()];
        const base = derive(changed, tree.after(changed, overlayStore(tree.store, changes)), tree);
        return { ...base, helm: baseHelm, rendersAll: false };
      },
    };
  }
  return previewOf(workingTree, workingTree, (state) => new Results(state, origins.workingTreeKeys));
}
