import { isOnlyRef } from "../argocd/application_source.ts";
import { concurrencyLimit } from "../base/concurrency.ts";
import { cached, once, textAt } from "../base/data.ts";
import { type Fault, faultsOf } from "../base/fault.ts";
import { rendersForBatches } from "../helm/batch/size.ts";
import { emitJson } from "../manifest/emit.ts";
import type { Inputs } from "../project/inputs.ts";
import type { RepositoryState } from "../project/session.ts";
import type { RenderJob, RenderResult } from "../render/job.ts";
import { readInputs, repositoryOf, runJob } from "../render/run_job.ts";
import type { Touches } from "../repository/tree.ts";
import { shareOut } from "../workers/share_out.ts";
import type { Task } from "../workers/task.ts";
import type { Source } from "./member.ts";
import { findingWorkingTree, type WorkingTreeKeys } from "./working_tree.ts";

/** A job's inputs, or else why its repository cannot be found. */
export type InputsOrFaults = Inputs | Fault[];

/** Reads a job's inputs on a worker. */
export const INPUTS_TASK: Task<WorkingTreeKeys, RenderJob, InputsOrFaults> = {
  name: "inputs",
  prepare(opened, workingTreeKeys) {
    const state = findingWorkingTree(opened, workingTreeKeys);
    return (job) => readInputs(job, state);
  },
};

interface Entry {
  job: RenderJob;
  inputs: Inputs;
  result?: Promise<RenderResult>;
}

/** Enough jobs at once to keep every core and the network busy. Each that has begun holds all its files in memory. */
const whenFree = concurrencyLimit(once(rendersForBatches));

const keys = new WeakMap<RenderJob, string>();

/** The same for two jobs that give the same result. */
export function jobKey(job: RenderJob): string {
  return cached(keys, job, () => emitJson(job));
}

/** The folder in which most of a job's files are. */
export function folderOfJob({ source }: RenderJob): string {
  return textAt(source, ["path"]) ?? ".";
}

/** The inputs and results of jobs in one state of the repository. Each is worked out once, for all roots. */
export class Results {
  /** How many Applications have been rendered in this state, and not taken over from an earlier one. */
  rendered = 0;
  readonly #state: RepositoryState;
  /** The preview's own set, which grows as repositories are found. */
  readonly #workingTreeKeys: WorkingTreeKeys;
  readonly #entries = new Map<string, Entry>();
  /** The Applications that have an entry. A job's key is long, so none is made for the jobs of all the others. */
  readonly #names = new Set<string | undefined>();

  constructor(state: RepositoryState, workingTreeKeys: WorkingTreeKeys, entries: Iterable<Entry> = []) {
    this.#state = state;
    this.#workingTreeKeys = workingTreeKeys;
    for (const entry of entries) this.#put(entry);
  }

  async inputsOf(job: RenderJob): Promise<Inputs> {
    const known = this.#entryOf(job);
    return known?.inputs ?? this.#keepInputs(job, await whenFree(() => readInputs(job, this.#state)));
  }

  /** Reads the inputs of many jobs, on every core if that pays. */
  async inputsOfAll(jobs: readonly RenderJob[]): Promise<Map<RenderJob, InputsOrFaults>> {
    const found = new Map<RenderJob, InputsOrFaults>();
    for (const job of jobs) {
      const known = this.#entryOf(job);
      if (known) found.set(job, known.inputs);
    }
    const unknown = jobs.filter((job) => !found.has(job));
    await this.#findRepositories(unknown);
    await shareOut(this.#state, unknown, {
      task: INPUTS_TASK,
      shared: this.#workingTreeKeys,
      suitsWorker: () => true,
      requestFor: (job) => job,
      folderOf: folderOfJob,
      answerHere: (job) => readInputs(job, this.#state).catch(faultsOf),
      take: (job, inputs) => found.set(job, Array.isArray(inputs) ? inputs : this.#keepInputs(job, inputs)),
      progress: (done) => `Read the inputs of ${done} of ${unknown.length} sources`,
    });
    return found;
  }

  hasResult({ job }: Source): boolean {
    return this.#entryOf(job)?.result !== undefined;
  }

  /** The result that is kept for a source, or else a new one, which is kept only if `keeps` is set. */
  resultOf({ job, inputs }: Source, keeps: boolean): Promise<RenderResult> {
    const known = this.#entryOf(job)?.result;
    if (known) return known;
    if (job.application && job.attempt === undefined) this.rendered++;
    const result = whenFree(() => runJob(job, this.#state));
    if (keeps) this.#put({ job, inputs, result });
    return result;
  }

  /** Keeps a result that a worker made. */
  keep(source: Source, result: RenderResult): void {
    if (this.hasResult(source)) return;
    this.#put({ job: source.job, inputs: source.inputs, result: Promise.resolve(result) });
  }

  /** The results for another state, which starts with all that a change has not touched. */
  after(touches: Touches, state: RepositoryState): Results {
    const isUntouched = ({ kind, repository, reads, previewedReads, unknown, mayHoldApplications }: Inputs) => {
      // A generator, for one, reads more than its inputs tell.
      if (unknown !== undefined || (kind === "nyl" && mayHoldApplications)) return false;
      return !touches(previewedReads) && (repository !== state.tree.store.root || !touches(reads));
    };
    const untouched = this.#entries.values().filter(({ inputs }) => isUntouched(inputs));
    return new Results(state, this.#workingTreeKeys, untouched);
  }

  #keepInputs(job: RenderJob, inputs: Inputs): Inputs {
    return (this.#entryOf(job) ?? this.#put({ job, inputs })).inputs;
  }

  #entryOf(job: RenderJob): Entry | undefined {
    return this.#names.has(job.application?.name) ? this.#entries.get(jobKey(job)) : undefined;
  }

  #put(entry: Entry): Entry {
    this.#names.add(entry.job.application?.name);
    this.#entries.set(jobKey(entry.job), entry);
    return entry;
  }

  /**
   * A worker has to be told which repositories the working tree stands for, and fetches run best side by side. A
   * repository that cannot be found fails again for each of its jobs.
   */
  async #findRepositories(jobs: readonly RenderJob[]): Promise<void> {
    const withFiles = jobs.filter(({ source }) => !isOnlyRef(source));
    const oneOfEach = new Map(withFiles.map((job) => [`${job.source.repoURL} ${job.source.targetRevision}`, job]));
    await Promise.allSettled(oneOfEach.values().map((job) => repositoryOf(job, this.#state)));
  }
}
