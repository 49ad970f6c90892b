// Renders members, on every core if there are many. A command says with a `Summariser` what it needs of each: all its
// objects, or only its findings or the text of its file. The summary is made where the member is rendered, so that the
// objects of a large fleet never have to be in memory together.

import type { Handling } from "../argocd/deployed_objects.ts";
import { configuresArgoCd } from "../argocd/installation.ts";
import { rendersForBatches } from "../helm/batch/size.ts";
import { isApplication, isApplicationSet } from "../manifest/identity.ts";
import { isMeantForNyl } from "../manifest/nyl_api.ts";
import type { Resource } from "../manifest/resource.ts";
import type { RepositoryState } from "../project/session.ts";
import type { RenderJob, RenderResult } from "../render/job.ts";
import { runJob } from "../render/run_job.ts";
import { shareOut } from "../workers/share_out.ts";
import type { Task } from "../workers/task.ts";
import { defaultNamespace, isParent, mainSource, type Member, type Source, sourcesIn } from "./member.ts";
import { combineSources, handlingOf, type MemberResult, type Rendered, resultOfSet } from "./member_result.ts";
import type { Preview } from "./preview.ts";
import { folderOfJob } from "./results.ts";
import { findingWorkingTree, type WorkingTreeKeys } from "./working_tree.ts";

/** What a command makes of one member's result. `Facts` is what else it has to know of the member, as plain data. */
export interface Summariser<Facts, Summary> {
  /** The name under which `cli/worker.ts` lists it. */
  name: string;
  /** What a long run says that it has done with the Applications so far. It is "Rendered" if left out. */
  verb?: string;
  factsOf(member: Member): Facts;
  summarise(result: MemberResult, facts: Facts, renderer: Renderer): Summary | Promise<Summary>;
  /** What stays in the member's result in the place of its resources. With "all", the result is kept for later use. */
  retain: "all" | ((resources: Resource[]) => Resource[]);
}

/** The files and the jobs of one member, and a way to render it with `changes` laid over those jobs. */
export interface Renderer extends RepositoryState {
  jobs: RenderJob[];
  handling: Handling | undefined;
  render(changes?: Partial<RenderJob>): Promise<MemberResult>;
}

/** For a command that needs every object. */
export const ALL_OBJECTS: Summariser<void, void> = {
  name: "result",
  factsOf: () => {},
  summarise: () => {},
  retain: "all",
};

/** For a command that only has to know whether each member renders, and what it reads and fetches. */
export const OUTCOME_ONLY: Summariser<void, void> = { ...ALL_OBJECTS, name: "outcome", retain: () => [] };

/** Renders members with all their objects, whether or not they succeed. Each source is rendered once for a preview. */
export async function renderMembers<Kind extends Member>(
  preview: Preview,
  members: readonly Kind[],
): Promise<Rendered<Kind>[]> {
  const rendered: Rendered<Kind>[] = [];
  await summariseMembers(preview, members, ALL_OBJECTS, (it) => rendered.push(it));
  return rendered;
}

/** Renders one member on this thread, with `changes` laid over its jobs. */
export function renderMember(preview: Preview, member: Member, changes?: Partial<RenderJob>): Promise<MemberResult> {
  return rendererHere(preview, member, true).render(changes);
}

/** Renders members, and calls `take` with the result and the summary of each, in their order. */
export function summariseMembers<Kind extends Member, Facts, Summary>(
  preview: Preview,
  members: readonly Kind[],
  summariser: Summariser<Facts, Summary>,
  take: (rendered: Rendered<Kind>, summary: Summary) => void,
): Promise<void> {
  const { results, isWatched } = preview;
  // A watched preview starts each round from the results of the last.
  const keeps = summariser.retain === "all" || isWatched;
  return shareOut(preview, members, {
    task: memberTask(summariser),
    shared: preview.origins.workingTreeKeys,
    suitsWorker: (member) => !isWatched && !isParent(member) && !sourcesIn(member).some((it) => results.hasResult(it)),
    weightOf: (member) => sourcesIn(member).reduce((sum, source) => sum + weightOf(source), 0),
    weightUnderWay: preview.modes.batchesCharts ? rendersForBatches() * WEIGHT_OF_A_CHART : undefined,
    requestFor: (member) => ({
      jobs: sourcesIn(member).map(({ job }) => job),
      namespace: defaultNamespace(member),
      handling: handlingOf(member),
      facts: summariser.factsOf(member),
    }),
    folderOf: (member) => member.kind === "set" ? "." : folderOfJob(mainSource(member).job),
    answerHere: (member) => summarised(summariser, summariser.factsOf(member), rendererHere(preview, member, keeps)),
    take(member, { result, summary, isWhole }) {
      const sources = sourcesIn(member);
      if (isWhole) sources.forEach((source, index) => results.keep(source, result.bySource[index]));
      take({ ...isWhole ? result : withReadsOf(sources, result), member }, summary);
    },
    progress: (count) => `${summariser.verb ?? "Rendered"} ${count} of ${members.length} Applications`,
  });
}

interface MemberRequest<Facts> {
  jobs: RenderJob[];
  namespace: string | undefined;
  handling: Handling | undefined;
  facts: Facts;
}

interface Summarised<Summary> {
  result: MemberResult;
  summary: Summary;
  /** Whether the result still has all its resources and reads. */
  isWhole: boolean;
}

/** Renders and summarises a member on a worker. */
export function memberTask<Facts, Summary>(
  summariser: Summariser<Facts, Summary>,
): Task<WorkingTreeKeys, MemberRequest<Facts>, Summarised<Summary>> {
  return {
    name: summariser.name,
    prepare(opened, workingTreeKeys) {
      const state = findingWorkingTree(opened, workingTreeKeys);
      return (request) => summarised(summariser, request.facts, rendererOnWorker(state, request));
    },
  };
}

function rendererHere({ session, tree, results }: Preview, member: Member, keeps: boolean): Renderer {
  const sources = sourcesIn(member);
  const handling = handlingOf(member);
  async function render(changes?: Partial<RenderJob>): Promise<MemberResult> {
    if (member.kind === "set") return resultOfSet(member);
    const changed = changes ? sources.map((it) => ({ ...it, job: { ...it.job, ...changes } })) : sources;
    const bySource = await Promise.all(changed.map((source) => results.resultOf(source, keeps)));
    return combineSources(bySource, defaultNamespace(member), handling);
  }
  return { session, tree, jobs: sources.map(({ job }) => job), handling, render };
}

function rendererOnWorker(state: RepositoryState, { jobs, namespace, handling }: MemberRequest<unknown>): Renderer {
  async function render(changes?: Partial<RenderJob>): Promise<MemberResult> {
    const bySource: RenderResult[] = [];
    // One at a time, so that none is still running when a refusal has ended the request.
    for (const job of jobs) bySource.push(await runJob({ ...job, ...changes }, state));
    return combineSources(bySource, namespace, handling);
  }
  return { ...state, jobs, handling, render };
}

async function summarised<Facts, Summary>(
  { summarise, retain }: Summariser<Facts, Summary>,
  facts: Facts,
  renderer: Renderer,
): Promise<Summarised<Summary>> {
  const whole = await renderer.render();
  const summary = await summarise(whole, facts, renderer);
  if (retain === "all" || concernsWalk(whole)) return { result: whole, summary, isWhole: true };
  // The reads are not sent back, since the main thread has them in the sources' inputs.
  const bySource = whole.bySource.map((it) => ({ ...it, resources: [], reads: [] }));
  return { result: { ...whole, bySource, resources: retain(whole.resources) }, summary, isWhole: false };
}

function withReadsOf(sources: readonly Source[], result: MemberResult): MemberResult {
  return { ...result, bySource: result.bySource.map((it, index) => ({ ...it, reads: sources[index].inputs.reads })) };
}

/** Whether a result holds anything that the walk has to see. Such a result stays whole. */
export function concernsWalk({ resources }: MemberResult): boolean {
  return resources.some(({ object }) => isApplication(object) || isApplicationSet(object) || configuresArgoCd(object));
}

/** A chart's or a kustomization's output is this many times a small release's, even when it comes from the cache. */
const WEIGHT_OF_A_CHART = 12;

/** How many small releases it takes to be as much work as rendering a source. */
function weightOf({ inputs: { kind, nyl } }: Source): number {
  const usesProgram = kind === "helm" || kind === "kustomize" || nyl?.resources.some((it) => isMeantForNyl(it.object));
  return usesProgram ? WEIGHT_OF_A_CHART : 1;
}
