import { concurrencyLimit } from "../base/concurrency.ts";
import { cached } from "../base/data.ts";
import { plural } from "../base/text.ts";
import { host } from "../host/mod.ts";
import type { RepositoryState } from "../project/session.ts";
import type { Task } from "./task.ts";
import { type RunningWorker, startWorker } from "./worker.ts";

/** How to do a task for each of many items. */
export interface Sharing<Item, Shared, Request, Answer> {
  task: Task<Shared, Request, Answer>;
  shared: Shared;
  /** Whether an item is worth sending to a worker. */
  suitsWorker(item: Item): boolean;
  /** How many small releases an item is as much work as. It is 1 if left out. */
  weightOf?(item: Item): number;
  /** How much the main thread should have under way at once, if it takes more than a batch for each core. */
  weightUnderWay?: number;
  requestFor(item: Item): Request;
  /** The folder in which most of an item's files are. */
  folderOf(item: Item): string;
  /** Gives the answer that a worker would, on the main thread. */
  answerHere(item: Item): Answer | Promise<Answer>;
  /** Called for each item in their order, whichever thread was first. */
  take(item: Item, answer: Answer): void;
  /** What a terminal shows meanwhile. */
  progress(done: number): string;
}

/** A worker has to load its code and the shared files before it helps, so it is started only for this much work. */
const WEIGHT_FOR_A_WORKER = 300;
/**
 * Each worker takes memory, and the main thread's own part soon outlasts theirs. A sidecar's memory limit is shared
 * by all the renders that Argo CD runs side by side.
 */
const MOST_WORKERS = { inSidecar: 3, elsewhere: 8 };
const BATCH_WEIGHT = 25;
/** A worker has several batches waiting, since it is sent more only between two of the main thread's own. */
const BATCHES_FOR_A_WORKER = 4;

/** Several tasks may be shared out at once, and then wait for each other's workers. There is one limit in a process. */
const limits = new Map<number, ReturnType<typeof concurrencyLimit>>();

/**
 * Does a task for each item, on every core if there are many. Each thread takes the next batch when it is free, so the
 * main thread does less of the task the more it has to do in `take`.
 */
export async function shareOut<Item, Shared, Request, Answer>(
  state: RepositoryState,
  items: readonly Item[],
  sharing: Sharing<Item, Shared, Request, Answer>,
): Promise<void> {
  const { log } = state.session;
  const { task, shared, suitsWorker, weightOf = () => 1, requestFor, folderOf, answerHere, take } = sharing;
  const answered = new Map<number, Answer[]>();
  const { promise: finished, resolve: finish, reject } = Promise.withResolvers<void>();
  let [started, taken, workers, byWorkers] = [0, 0, 0, 0];

  /** Does one batch after another, as long as there are any. */
  async function work(answer: (batch: Item[]) => Promise<Answer[]>, whenFree?: () => Promise<void>): Promise<void> {
    while (started < items.length) {
      const start = started;
      for (let weight = 0; weight < BATCH_WEIGHT && started < items.length;) weight += weightOf(items[started++]);
      answered.set(start, await answer(items.slice(start, started)));
      for (let answers; (answers = answered.get(taken));) {
        answered.delete(taken);
        for (const it of answers) take(items[taken++], it);
      }
      log.progress(sharing.progress(taken));
      if (taken === items.length) finish();
      else await whenFree?.();
    }
  }

  async function answerWith(worker: RunningWorker<Answer>, batch: Item[]): Promise<Answer[]> {
    const sent = batch.filter(suitsWorker);
    const replies = await worker.ask(sent.map(requestFor), sent.map(folderOf));
    return await Promise.all(batch.map((item) => {
      const reply = replies[sent.indexOf(item)];
      if (!reply) return answerHere(item);
      byWorkers++;
      for (const [speaker, message] of reply.debug) log.debug(speaker, message);
      return reply.answer;
    }));
  }

  async function employWorker(): Promise<void> {
    if (started === items.length) return;
    const worker = startWorker<Answer>(state, task.name, shared);
    workers++;
    try {
      await Promise.all(Array.from({ length: BATCHES_FOR_A_WORKER }, () => work((it) => answerWith(worker, it))));
    } finally {
      worker.stop();
    }
  }

  if (items.length === 0) return;
  const weight = items.filter(suitsWorker).reduce((sum, it) => sum + weightOf(it), 0);
  const most = mostWorkers(state);
  for (let count = Math.min(most, Math.floor(weight / WEIGHT_FOR_A_WORKER)); count > 0; count--) {
    cached(limits, most, () => concurrencyLimit(() => most))(employWorker).catch(reject);
  }
  // The main thread has several batches under way too, so that every core has a program to run if the items need one.
  const nextTurn = turnTaker();
  const workHere = (): Promise<void> => work((batch) => Promise.all(batch.map(answerHere)), nextTurn);
  workHere().catch(reject);
  const batchesHere = Math.max(host.cores(), (sharing.weightUnderWay ?? 0) / BATCH_WEIGHT);
  for (let count = 0; count < batchesHere && started < items.length; count++) nextTurn().then(workHere).catch(reject);

  try {
    await finished;
  } finally {
    // After a failure, no more is started or taken.
    started = taken = items.length;
  }
  if (workers > 0) {
    log.debug("workers", `${task.name}: ${plural(workers, "worker")} did ${byWorkers} of ${items.length}`);
  }
}

function mostWorkers({ session, tree }: RepositoryState): number {
  if (tree.store.recipe === undefined) return 0;
  return Math.min(host.cores() - 1, session.sidecar ? MOST_WORKERS.inSidecar : MOST_WORKERS.elsewhere);
}

/** Makes a function that gives each caller its own turn of the event loop. Workers and signals are heard in between. */
function turnTaker(): () => Promise<void> {
  let last = Promise.resolve();
  return () => last = last.then(() => new Promise((resolve) => setImmediate(resolve)));
}
