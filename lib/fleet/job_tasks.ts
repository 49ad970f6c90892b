// What a worker can be asked about one job, and what the main thread has to know to share jobs out.

import { textAt } from "../base/data.ts";
import type { Fault } from "../base/fault.ts";
import { isMeantForNyl } from "../manifest/nyl_api.ts";
import type { Inputs } from "../project/inputs.ts";
import type { RepositoryState } from "../project/session.ts";
import type { RenderJob, RenderResult } from "../render/job.ts";
import { readInputs, runJob } from "../render/run_job.ts";
import type { Task } from "../workers/task.ts";
import { findingWorkingTree, type WorkingTreeKeys } from "./working_tree.ts";

/** A job's inputs, or else why its repository cannot be found. */
export type InputsOrFaults = Inputs | Fault[];

export const INPUTS_TASK: Task<WorkingTreeKeys, RenderJob, InputsOrFaults> = jobTask("inputs", readInputs);
export const RESULT_TASK: Task<WorkingTreeKeys, RenderJob, RenderResult> = jobTask("result", runJob);

function jobTask<Answer>(
  name: string,
  answer: (job: RenderJob, state: RepositoryState) => Promise<Answer>,
): Task<WorkingTreeKeys, RenderJob, Answer> {
  return {
    name,
    prepare(opened, workingTreeKeys) {
      const state = findingWorkingTree(opened, workingTreeKeys);
      return (job) => answer(job, state);
    },
  };
}

export function sourceFolderOf({ source }: RenderJob): string {
  return textAt(source, ["path"]) ?? ".";
}

/** A chart's or a kustomization's output is this many times a small release's, even when it comes from the cache. */
const WEIGHT_OF_A_CHART = 12;

/** How many small releases it takes to be as much work as rendering a source with these inputs. */
export function weightOf({ kind, nyl }: Inputs): number {
  const usesProgram = kind === "helm" || kind === "kustomize" || nyl?.resources.some((it) => isMeantForNyl(it.object));
  return usesProgram ? WEIGHT_OF_A_CHART : 1;
}
