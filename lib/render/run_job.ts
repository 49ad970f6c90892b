import { SOURCE } from "../argocd/application_fields.ts";
import { isInGit, isOnlyRef, namesNyl } from "../argocd/application_source.ts";
import { firstUnknownField } from "../argocd/go_struct.ts";
import { isNewerThanKnown } from "../argocd/releases.ts";
import { decodedSource, withoutEmptySections, withOverrides } from "../argocd/source_normalizing.ts";
import { type SourceSettings, UNKNOWN_SETTINGS } from "../argocd/source_settings.ts";
import { formatField, type Mapping, textAt } from "../base/data.ts";
import { type Fault, faultsOf } from "../base/fault.ts";
import type { KubeObject } from "../manifest/resource.ts";
import { apisDefinedBy, dependsOnApis } from "../project/custom_apis.ts";
import type { Inputs, Outcome } from "../project/inputs.ts";
import { createNotes, type RenderNotes } from "../project/notes.ts";
import type { RepositoryState } from "../project/session.ts";
import { optionsOfSource, recordNamedPaths } from "../repository/named_paths.ts";
import { Tree } from "../repository/tree.ts";
import type { RenderJob, RenderResult } from "./job.ts";
import { faultsOfRef, findRepository, refuseOutOfBoundsLinks, repositoryOf } from "./source_repository.ts";
import { SOURCE_KINDS, typeOf } from "./sources/kinds.ts";
import { NotPreviewable, pathOf, type SourceKind, type SourceRequest } from "./sources/source.ts";

export { repositoryOf };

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
  const result = await renderOnce(job, state);
  const { faults, askedApis } = result;
  if (faults.length === 0 || askedApis.length === 0) return result;
  // Some charts refuse a cluster that lacks a CRD, and the real cluster may well have it.
  const told = await renderOnce({ ...job, customApis: [...job.customApis ?? [], ...askedApis] }, state);
  if (told.faults.length > 0) return result;
  return { ...result, faults: [], notPreviewed: dependsOnApis("whether it renders", askedApis) };
}

async function renderOnce(job: RenderJob, state: RepositoryState): Promise<RenderResult> {
  const notes = createNotes();
  const { value, ...outcome } = await attempt(job, state, (kind, request) => kind.render(request), notes);
  const resources = value ?? [];
  return { ...notes, ...outcome, resources, definedApis: apisDefinedBy(resources) };
}

/** Finds a job's files and its kind of source, and records what `work` reads, however it ends. */
async function attempt<T>(
  job: RenderJob,
  state: RepositoryState,
  work: (kind: SourceKind, request: SourceRequest) => T | Promise<T>,
  notes: RenderNotes = createNotes(),
): Promise<Outcome & { value?: T }> {
  if (job.siblings && isOnlyRef(job.source)) {
    return { kind: "ref", path: ".", reads: [], previewedReads: [], faults: await faultsOfRef(job, state) };
  }
  if (job.refusals) {
    const path = textAt(job.source, ["path"]) ?? ".";
    return { kind: "unknown", path, reads: [], previewedReads: [], faults: job.refusals };
  }
  const previewed = state.tree.view();
  let type: Outcome["kind"] = namesNyl(job.source) ? "nyl" : "unknown";
  const ofRelease = type === "nyl" ? await repositoryOf(job, state) : undefined;
  let tree: Tree | undefined;
  let path = textAt(job.source, ["path"]) ?? ".";
  let readsSettings: true | undefined;
  let standIns: (() => Promise<KubeObject[]>) | undefined;

  function settings(): SourceSettings {
    readsSettings = true;
    return job.argoCd ?? UNKNOWN_SETTINGS;
  }

  function outcome(faults: Fault[]): Outcome {
    const reads = [...tree?.reads ?? []];
    const previewedReads = [...previewed.reads];
    return { kind: type, repository: tree?.store.root, path, reads, previewedReads, readsSettings, faults };
  }

  async function findOther(source: Mapping): Promise<Tree> {
    const found = await findRepository(source, state);
    if (found === state.tree) return previewed;
    await refuseOutOfBoundsLinks(found, settings);
    return found.view();
  }

  try {
    const stored = storedSource(job);
    // Whether `repositoryOf` heeds this field depends on the version of Argo CD.
    if (stored.tagPrefix) settings();
    const whole = ofRelease ?? await repositoryOf(job, state);
    tree = job.sent === undefined ? whole.view() : Tree.of({ ...whole.store, sent: job.sent, recipe: undefined });
    if (whole !== state.tree) await refuseOutOfBoundsLinks(whole, settings);
    const { application, siblings } = job;
    const source = application && isInGit(stored)
      ? withOverrides(stored, application, tree, () => settings().namespace)
      : stored;
    path = pathOf(source);
    refuseUnknownFields(job.source, settings);
    type = await typeOf(source, tree, job, state.session);
    const kind = await SOURCE_KINDS[type]();
    const refs = siblings
      ? await (await import("./sources/refs.ts")).findRefs({ source, tree, siblings }, settings, findOther)
      : new Map();
    const session = { ...state.session, helm: job.helm ?? state.session.helm, customApis: job.customApis ?? [] };
    const request = { ...job, session, source, tree, previewed, refs, notes, settings };
    path = kind.path(request);
    standIns = kind.standIns?.bind(kind, request);
    const value = await work(kind, request);
    return { ...outcome([]), value };
  } catch (error) {
    if (!(error instanceof NotPreviewable)) return outcome(faultsOf(error, { file: path }));
    // What such a source reads is not known, so its folder counts, and all that it names. A repository that cannot be had
    // may be the previewed one under another URL.
    const isAtHand = tree !== undefined || (path !== "." && state.tree.view().kind(path) === "dir");
    if (isInGit(job.source) && isAtHand) recordNamedPaths(tree ?? previewed, path, optionsOfSource(job.source));
    // Files that do not even load say nothing of Argo CD's settings.
    const objects = await standIns?.().catch(() => []) ?? [];
    const reason = { notPreviewed: error.reason(), unavailable: error.faults[0].fetch };
    return { ...outcome([]), ...reason, ...objects.length > 0 && { standIns: objects } };
  }
}

/** The source as Argo CD's controller hands it to the repo-server. */
function storedSource({ source, siblings }: RenderJob): Mapping {
  return siblings ? decodedSource(source) : withoutEmptySections(decodedSource(source));
}

/** An Argo CD that nyl knows drops such a field. A later one may give it a meaning. */
function refuseUnknownFields(source: Mapping, settings: () => SourceSettings): void {
  const unknown = firstUnknownField(source, SOURCE);
  if (unknown === undefined) return;
  const { version } = settings();
  if (version !== undefined && !isNewerThanKnown(version)) return;
  throw new NotPreviewable([{ message: `nyl does not know the field ${formatField(unknown)} of a source` }]);
}
