import { withOverrides } from "../argocd/application_source.ts";
import { textAt } from "../base/data.ts";
import { faultsOf } from "../base/fault.ts";
import type { Inputs } from "../project/inputs.ts";
import { createNotes } from "../project/notes.ts";
import type { Session } from "../project/session.ts";
import { Tree } from "../source/tree.ts";
import type { RenderJob, RenderResult } from "./job.ts";
import { nylSource } from "./sources/nyl.ts";
import type { SourceKind, SourceRequest } from "./sources/source.ts";

/** One state of the previewed repository, and a session that finds that repository's sources in it. */
export interface RepositoryState {
  session: Session;
  tree: Tree;
}

/** What a job will depend on. It fails only if the source cannot be found; faults in its files are part of the answer. */
export async function readInputs(job: RenderJob, state: RepositoryState): Promise<Inputs> {
  const { kind, request, path } = await prepare(job, state);
  const { tree } = request;
  const place = { repository: tree.store.root, path };
  try {
    return { ...place, ...kind.inputs(request), reads: [...tree.reads], faults: [] };
  } catch (error) {
    return { ...place, mayHoldApplications: false, reads: [...tree.reads], faults: faultsOf(error, { file: path }) };
  }
}

/** Renders a job whose inputs have been read. */
export async function runJob(job: RenderJob, state: RepositoryState): Promise<RenderResult> {
  const { kind, request, path } = await prepare(job, state);
  const { tree, notes } = request;
  try {
    const resources = await kind.render(request);
    return { ...notes, resources, reads: [...tree.reads], faults: [] };
  } catch (error) {
    return { ...notes, resources: [], reads: [...tree.reads], faults: faultsOf(error, { file: path }) };
  }
}

async function prepare(
  job: RenderJob,
  state: RepositoryState,
): Promise<{ kind: SourceKind; request: SourceRequest; path: string }> {
  const whole = await repositoryOf(job, state);
  const tree = job.sent === undefined ? whole.view() : Tree.of({ ...whole.store, sent: job.sent });
  const source = job.application ? withOverrides(job.source, job.application, tree) : job.source;
  const request = { ...job, session: state.session, source, tree, notes: createNotes() };
  const kind = nylSource;
  return { kind, request, path: kind.path(request) };
}

/** The repository in which a job's source is. */
export async function repositoryOf({ source, application }: RenderJob, state: RepositoryState): Promise<Tree> {
  if (!application) return state.tree;
  const query = { url: textAt(source, ["repoURL"]) ?? "", revision: textAt(source, ["targetRevision"]) || "HEAD" };
  return (await state.session.repositories.find(query)).tree;
}
