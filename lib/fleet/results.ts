import { isOnlyRef } from "../argocd/application_source.ts";
import { concurrencyLimit } from "../base/concurrency.ts";
import { once } from "../base/data.ts";
import { faultsOf } from "../base/fault.ts";
import { host } from "../host/mod.ts";
import { emitJson } from "../manifest/emit.ts";
import type { Inputs } from "../project/inputs.ts";
import type { RepositoryState } from "../project/session.ts";
import type { RenderJob, RenderResult } from "../render/job.ts";
import { readInputs, repositoryOf, runJob } from "../render/run_job.ts";
import type { Touches } from "../repository/tree.ts";
import { shareOut } from "../workers/share_out.ts";
import { INPUTS_TASK, type InputsOrFaults, RESULT_TASK, sourceFolderOf, weightOf } from "./job_tasks.ts";
import type { WorkingTreeKeys } from "./working_tree.ts";

interface Entry {
  inputs: Inputs;
  result?: Promise<RenderResult>;
}

/** Enough jobs at once to keep every core and the network busy. Each that has begun holds all its files in memory. */
const whenFree = concurrencyLimit(once(() => Math.max(64, 4 * host.cores())));

/** The inputs and results of jobs in one state of the repository. Each is worked out once. */
export class Results {
  /** How many Applications have been rendered in this state, and not taken over from an earlier one. */
  rendered = 0;
  readonly #state: RepositoryState;
  /** The preview's own set, which grows as repositories are found. */
  readonly #workingTreeKeys: WorkingTreeKeys;
  readonly #entries: Map<string, Entry>;

  constructor(state: RepositoryState, workingTreeKeys: WorkingTreeKeys, entries: Map<string, Entry> = new Map()) {
    this.#state = state;
    this.#workingTreeKeys = workingTreeKeys;
    this.#entries = entries;
  }

  async inputsOf(job: RenderJob): Promise<Inputs> {
    const key = emitJson(job);
    if (!this.#entries.has(key)) this.#entries.set(key, { inputs: await whenFree(() => readInputs(job, this.#state)) });
    return this.#entries.get(key)!.inputs;
  }

  /** As `inputsOf` for each job, on every core if there are many. */
  async inputsOfAll(jobs: readonly RenderJob[]): Promise<Map<RenderJob, InputsOrFaults>> {
    const state = this.#state;
    const found = new Map<RenderJob, InputsOrFaults>();
    const unknown: { job: RenderJob; key: string }[] = [];
    for (const job of jobs) {
      const key = emitJson(job);
      const known = this.#entries.get(key);
      if (known) found.set(job, known.inputs);
      else unknown.push({ job, key });
    }
    // Each repository is found first, since a worker has to be told which ones the working tree stands for, and fetches
    // run best side by side. One that cannot be found fails again for each of its jobs.
    const byRepository = new Map(
      unknown.filter(({ job }) => !isOnlyRef(job.source))
        .map(({ job }) => [`${job.source.repoURL} ${job.source.targetRevision}`, job]),
    );
    await Promise.allSettled(byRepository.values().map((job) => repositoryOf(job, state)));

    await shareOut(state, unknown, {
      task: INPUTS_TASK,
      shared: this.#workingTreeKeys,
      suitsWorker: () => true,
      requestFor: ({ job }) => job,
      folderOf: ({ job }) => sourceFolderOf(job),
      answerHere: ({ job }) => readInputs(job, state).catch(faultsOf),
      take: ({ job, key }, inputs) => {
        if (!Array.isArray(inputs) && !this.#entries.has(key)) this.#entries.set(key, { inputs });
        found.set(job, this.#entries.get(key)?.inputs ?? inputs);
      },
      progress: (done) => `Read the inputs of ${done} of ${unknown.length} sources`,
    });
    return found;
  }

  /** Without `remembers`, a result that is not known yet is not remembered either, and so takes no memory once it is used. */
  resultOf(job: RenderJob, inputs: Inputs, remembers: boolean = true): Promise<RenderResult> {
    const key = emitJson(job);
    const known = this.#entries.get(key)?.result;
    if (known) return known;
    if (job.application && job.attempt === undefined) this.rendered++;
    const result = whenFree(() => runJob(job, this.#state));
    if (remembers) this.#entries.set(key, { inputs, result });
    return result;
  }

  /** Renders the jobs that have no result yet, on every core if there are many, and keeps the results. */
  renderAll(sources: readonly { job: RenderJob; inputs: Inputs }[]): Promise<void> {
    const unknown = sources.map(({ job, inputs }) => ({ job, inputs, key: emitJson(job) }))
      .filter(({ key }) => !this.#entries.get(key)?.result);
    return shareOut(this.#state, unknown, {
      task: RESULT_TASK,
      shared: this.#workingTreeKeys,
      suitsWorker: () => true,
      weightOf: ({ inputs }) => weightOf(inputs),
      requestFor: ({ job }) => job,
      folderOf: ({ job }) => sourceFolderOf(job),
      answerHere: ({ job, inputs }) => this.resultOf(job, inputs),
      take: ({ key, inputs }, result) => {
        if (this.#entries.get(key)?.result) return;
        this.rendered++;
        this.#entries.set(key, { inputs, result: Promise.resolve(result) });
      },
      progress: (done) => `Rendered ${done} of ${unknown.length} sources`,
    });
  }

  /** The results for another state, which starts with all that a change has not touched. */
  after(touches: Touches, state: RepositoryState): Results {
    const holds = ({ kind, repository, reads, previewedReads, unknown, mayHoldApplications }: Inputs): boolean => {
      // A generator, for one, reads more than its inputs tell.
      if (unknown !== undefined || (kind === "nyl" && mayHoldApplications)) return false;
      return !touches(previewedReads) && (repository !== state.tree.store.root || !touches(reads));
    };
    return new Results(
      state,
      this.#workingTreeKeys,
      new Map([...this.#entries].filter(([, { inputs }]) => holds(inputs))),
    );
  }
}
