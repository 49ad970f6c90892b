// Finds the repository that a source's files are in.

import { isInGit, namesNyl, repositoryQueryOf } from "../argocd/application_source.ts";
import { isBefore } from "../argocd/releases.ts";
import type { SourceSettings } from "../argocd/source_settings.ts";
import { type Mapping, textAt } from "../base/data.ts";
import { failIfAny, Failure, type Fault, faultsOf } from "../base/fault.ts";
import { emitJson } from "../manifest/emit.ts";
import type { RepositoryState } from "../project/session.ts";
import { isNotFound } from "../repository/fetch_failure.ts";
import type { Tree } from "../repository/tree.ts";
import type { RenderJob } from "./job.ts";
import { NotPreviewable } from "./sources/source.ts";

/** The repository in which a job's source is. A published chart is in none, and gets the previewed one. */
export function repositoryOf(job: RenderJob, state: RepositoryState): Promise<Tree> {
  const namesRepository = job.application !== undefined || job.source.repoURL !== undefined;
  if (!namesRepository || !isInGit(job.source)) return Promise.resolve(state.tree);
  // Argo CD applies a prefix from 3.5 on, and not to a source whose files it only lends to another.
  const tagPrefix = isBefore(job.argoCd?.version, "3.5") ? undefined : textAt(job.source, ["tagPrefix"]);
  return findRepository(job.source, state, tagPrefix);
}

export async function findRepository(source: Mapping, state: RepositoryState, tagPrefix?: string): Promise<Tree> {
  const { repositories } = state.session;
  const query = { ...repositoryQueryOf(source), tagPrefix };
  if (namesNyl(source)) return (await repositories.find(query)).tree;
  try {
    return (await repositories.find({ ...query, oneOfSeveral: true })).tree;
  } catch (error) {
    // Argo CD may have the network or the credentials that are lacking here, but not a revision that does not exist.
    throw error instanceof Failure && !error.faults.some(isNotFound) ? new NotPreviewable(error.faults) : error;
  }
}

/** Argo CD looks up the revision of a source with a `ref` even if nothing reads from it. One that does, reports it. */
export async function faultsOfRef({ source, siblings }: RenderJob, state: RepositoryState): Promise<Fault[]> {
  if (emitJson(siblings).includes(`$${source.ref}/`) || !isInGit(source)) return [];
  return await findRepository(source, state).then(() => [], (error) => faultsOf(error).filter(isNotFound));
}

/** For a repository other than the previewed one, whose links `nyl check` looks at once for all its sources. */
export async function refuseOutOfBoundsLinks(tree: Tree, settings: () => SourceSettings): Promise<void> {
  const faults = (await import("../argocd/symbolic_links.ts")).outOfBoundsLinks(tree.view());
  if (faults.length > 0 && !settings().allowsOutOfBoundsLinks) failIfAny(faults);
}
