// `check`, `export`, `list` and `vendor` render every Application, but need little of each: its findings, or the text of
// its file. That summary is made where the Application is rendered, on any core, and the objects are then let go.

import { configuresApplicationSets } from "../argocd/installation.ts";
import { emitJson } from "../manifest/emit.ts";
import { isApplication, isApplicationSet } from "../manifest/identity.ts";
import type { Resource } from "../manifest/resource.ts";
import type { RepositoryState } from "../project/session.ts";
import type { RenderJob } from "../render/job.ts";
import { runJob } from "../render/run_job.ts";
import { shareOut } from "../workers/share_out.ts";
import type { Task } from "../workers/task.ts";
import { sourceFolderOf, weightOf } from "./job_tasks.ts";
import { combineSources, defaultNamespace, type Member, type MemberResult, renderMember } from "./member.ts";
import type { Preview } from "./preview.ts";
import type { Root } from "./root.ts";
import { type Fleet, walkFleet } from "./walk.ts";
import { findingWorkingTree, type WorkingTreeKeys } from "./working_tree.ts";

/** What a command makes of one member's result. `Facts` is what else it has to know of the member, as plain data. */
export interface Summariser<Facts, Summary> {
  name: string;
  factsOf(member: Member): Facts;
  summarise(result: MemberResult, facts: Facts, renderer: Renderer): Summary | Promise<Summary>;
  /** What stays in the member's result in the place of its resources. */
  retain(resources: Resource[]): Resource[];
}

/** The files and the jobs of one member, and a way to render it with `changes` laid over those jobs. */
export interface Renderer extends RepositoryState {
  jobs: RenderJob[];
  render(changes?: Partial<RenderJob>): Promise<MemberResult>;
}

/** For a command that only has to know whether each member renders, and what it reads and fetches. */
export const OUTCOME_ONLY: Summariser<void, void> = {
  name: "outcome",
  factsOf: () => {},
  summarise: () => {},
  retain: () => [],
};

interface MemberRequest<Facts> {
  jobs: RenderJob[];
  namespace?: string;
  facts: Facts;
}

interface Summarised<Summary> {
  result: MemberResult;
  summary: Summary;
}

/**
 * Walks a fleet and renders every selected member, which also finds the Applications that nothing gave away in advance.
 * `take` is given the summary of each member that is no parent, once its `result` is set. A parent's result is whole.
 */
export function walkWholeFleet<Facts, Summary>(
  preview: Preview,
  root: Root,
  summariser: Summariser<Facts, Summary>,
  take: (member: Member, summary: Summary) => void = () => {},
): Promise<Fleet> {
  const requestFor = (member: Member): MemberRequest<Facts> => ({
    jobs: member.sources.map(({ job }) => job),
    namespace: defaultNamespace(member),
    facts: summariser.factsOf(member),
  });
  // A fleet with ApplicationSets may be walked several times.
  const done = new Map<string, Member>();
  function isNew(member: Member): boolean {
    const earlier = done.get(member.key);
    if (earlier && emitJson(requestFor(earlier)) === emitJson(requestFor(member))) member.result = earlier.result;
    return member.result === undefined;
  }

  return walkFleet(preview, root, (found) => {
    const members = found.filter(isNew);
    return shareOut(preview, members, {
      task: memberTask(summariser),
      shared: preview.sources.workingTreeKeys,
      // What a worker renders would be missing from the results that the next change starts from.
      suitsWorker: () => !preview.isWatched,
      weightOf: (member) => member.sources.reduce((sum, { inputs }) => sum + weightOf(inputs), 0),
      requestFor,
      folderOf: ({ job }) => sourceFolderOf(job),
      answerHere: (member) => summarised(summariser, summariser.factsOf(member), rendererOf(preview, member)),
      take(member, { result, summary }) {
        member.result = result;
        if (!concernsWalk(result)) {
          result.bySource.forEach((it, index) => it.reads = member.sources[index].inputs.reads);
        }
        done.set(member.key, member);
        take(member, summary);
      },
      progress: (count) => `Rendered ${count} of ${members.length} Applications`,
    });
  });
}

/** Renders a member on the main thread. Only a preview that is watched keeps the results. */
export function rendererOf({ session, tree, results, isWatched }: Preview, member: Member): Renderer {
  const jobs = member.sources.map(({ job }) => job);
  return { session, tree, jobs, render: (changes) => renderMember(results, member, changes, isWatched) };
}

/** Renders a member on a worker. */
export function memberTask<Facts, Summary>(
  summariser: Summariser<Facts, Summary>,
): Task<WorkingTreeKeys, MemberRequest<Facts>, Summarised<Summary>> {
  return {
    name: summariser.name,
    prepare(opened, workingTreeKeys) {
      const state = findingWorkingTree(opened, workingTreeKeys);
      return ({ jobs, namespace, facts }) =>
        summarised(summariser, facts, {
          ...state,
          jobs,
          async render(changes) {
            const bySource = [];
            // One at a time, so that none is still running when a refusal has ended the request.
            for (const job of jobs) bySource.push(await runJob({ ...job, ...changes }, state));
            return combineSources(bySource, namespace);
          },
        });
    },
  };
}

async function summarised<Facts, Summary>(
  summariser: Summariser<Facts, Summary>,
  facts: Facts,
  renderer: Renderer,
): Promise<Summarised<Summary>> {
  const whole = await renderer.render();
  const summary = await summariser.summarise(whole, facts, renderer);
  if (concernsWalk(whole)) return { result: whole, summary };
  // The main thread has what the sources read already, in their inputs.
  const bySource = whole.bySource.map((it) => ({ ...it, resources: [], reads: [] }));
  return { result: { ...whole, bySource, resources: summariser.retain(whole.resources) }, summary };
}

/** Whether a result holds anything that the walk has to see. Such a result stays whole. */
export function concernsWalk({ resources }: MemberResult): boolean {
  return resources.some(({ object }) =>
    isApplication(object) || isApplicationSet(object) || configuresApplicationSets(object)
  );
}
