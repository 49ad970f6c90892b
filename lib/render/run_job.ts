import { isInGit, isOnlyRef, namesNyl, withOverrides } from "../argocd/application_source.ts";
import { listAt, type Mapping, textAt } from "../base/data.ts";
import { fail, Failure, type Fault, faultsOf } from "../base/fault.ts";
import type { Inputs, Outcome } from "../project/inputs.ts";
import { createNotes, type RenderNotes } from "../project/notes.ts";
import type { RepositoryState } from "../project/session.ts";
import { Tree } from "../repository/tree.ts";
import type { RenderJob, RenderResult } from "./job.ts";
import { detectType } from "./sources/detect.ts";
import { SOURCE_KINDS } from "./sources/kinds.ts";
import { NotPreviewable, pathOf, type SourceKind, type SourceRequest } from "./sources/source.ts";

/**
 * What a job will depend on. What is wrong with the source is part of the answer. It fails only if the repository of one
 * of nyl's own sources cannot be found.
 */
export async function readInputs(job: RenderJob, state: RepositoryState): Promise<Inputs> {
  const { value, ...outcome } = await attempt(job, state, (kind, request) => kind.inputs(request));
  return { ...outcome, ...value ?? { mayHoldApplications: false } };
}

/** Renders a job whose inputs have been read. */
export async function runJob(job: RenderJob, state: RepositoryState): Promise<RenderResult> {
  const notes = createNotes();
  const { value, ...outcome } = await attempt(job, state, (kind, request) => kind.render(request), notes);
  return { ...notes, ...outcome, resources: value ?? [] };
}

/** Finds a job's files and its kind of source, and records what `work` reads, however it ends. */
async function attempt<T>(
  job: RenderJob,
  state: RepositoryState,
  work: (kind: SourceKind, request: SourceRequest) => T | Promise<T>,
  notes: RenderNotes = createNotes(),
): Promise<Outcome & { value?: T }> {
  if (job.siblings && isOnlyRef(job.source)) {
    return { kind: "ref", path: ".", reads: [], previewedReads: [], faults: [] };
  }
  const previewed = state.tree.view();
  const found = repositoryOf(job, state);
  let type: Outcome["kind"] = namesNyl(job.source) ? "nyl" : "unknown";
  if (type === "nyl") await found;
  let tree: Tree | undefined;
  let path = textAt(job.source, ["path"]) ?? ".";
  const outcome = (faults: Fault[]): Outcome => {
    const reads = [...tree?.reads ?? []];
    return { kind: type, repository: tree?.store.root, path, reads, previewedReads: [...previewed.reads], faults };
  };

  try {
    const whole = await found;
    tree = job.sent === undefined ? whole.view() : Tree.of({ ...whole.store, sent: job.sent, recipe: undefined });
    const { application } = job;
    const source = application && isInGit(job.source) ? withOverrides(job.source, application, tree) : job.source;
    path = pathOf(source);
    type = detectType(source, tree, application?.name);
    const kind = await SOURCE_KINDS[type]();
    const refs = await findRefs(source, job, state, previewed);
    const request = { ...job, session: state.session, source, tree, previewed, refs, notes };
    path = kind.path(request);
    const value = await work(kind, request);
    return { ...outcome([]), value };
  } catch (error) {
    if (!(error instanceof NotPreviewable)) return outcome(faultsOf(error, { file: path }));
    // What such a source reads is not known, so its whole folder counts.
    if (isInGit(job.source)) tree?.kind(path);
    return { ...outcome([]), notPreviewed: error.reason() };
  }
}

/** The repository in which a job's source is. A published chart is in none, and gets the previewed one. */
export function repositoryOf({ source, application }: RenderJob, state: RepositoryState): Promise<Tree> {
  return application && isInGit(source) ? findRepository(source, state) : Promise.resolve(state.tree);
}

async function findRepository(source: Mapping, { session }: RepositoryState): Promise<Tree> {
  const query = { url: textAt(source, ["repoURL"]) ?? "", revision: textAt(source, ["targetRevision"]) || "HEAD" };
  if (namesNyl(source)) return (await session.repositories.find(query)).tree;
  try {
    return (await session.repositories.find({ ...query, oneOfSeveral: true })).tree;
  } catch (error) {
    // Argo CD may have the network or the credentials that are lacking here.
    throw error instanceof Failure ? new NotPreviewable(error.faults) : error;
  }
}

/** Only the repositories that a source's files are in, so that no other has to be fetched. */
async function findRefs(
  source: Mapping,
  { siblings = [] }: RenderJob,
  state: RepositoryState,
  previewed: Tree,
): Promise<Map<string, Tree>> {
  const parameters = listAt(source, ["helm", "fileParameters"]).map((it) => textAt(it, ["path"]));
  const paths = [...listAt(source, ["helm", "valueFiles"]), ...parameters].map(String);
  const trees = new Map<string, Tree>();
  for (const other of siblings.filter(({ ref }) => ref && paths.some((path) => path.startsWith(`$${ref}/`)))) {
    if (!isInGit(other)) {
      fail(`the source with "ref: ${other.ref}" is not a Git repository`);
    }
    const tree = await findRepository(other, state);
    trees.set(String(other.ref), tree === state.tree ? previewed : tree.view());
  }
  return trees;
}
