// A source names a repository and a revision. A preview decides once for each whether the working tree stands for it.

import type { Repository, RepositoryQuery } from "../argocd/repositories.ts";
import { refuseInWorker } from "../host/mod.ts";
import type { RepositoryState } from "../project/session.ts";

/** The `repositoryKey` of each source that the working tree is known to stand for. */
export type WorkingTreeKeys = ReadonlySet<string>;

/** By URL and revision alone, so that a child's files are found where its generator found them. */
export function repositoryKey({ url, revision, tagPrefix = "" }: RepositoryQuery): string {
  return `${url}\0${revision}\0${tagPrefix}`;
}

export function workingTreeAt(root: string): Omit<Repository, "tree"> {
  return { step: 2, description: `the local checkout ${root}` };
}

/** A worker's state, in which it finds the sources of the working tree, and gives back any request for another. */
export function findingWorkingTree({ session, tree }: RepositoryState, keys: WorkingTreeKeys): RepositoryState {
  const found = Promise.resolve({ ...workingTreeAt(tree.store.root), tree });
  const find = (query: RepositoryQuery): Promise<Repository> =>
    keys.has(repositoryKey(query)) ? found : refuseInWorker();
  return { session: { ...session, repositories: { ...session.repositories, find } }, tree };
}
