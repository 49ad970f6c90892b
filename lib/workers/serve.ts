// A worker's side. A worker only reads: the repository, and what the cache already has. It gives back each request that
// needs more, such as a run of helm, so the main thread alone has programs to stop and files to clean up.

import type { Log } from "../base/log.ts";
import { refusalCount, refuseInWorker } from "../host/mod.ts";
import { createSession, type Session, type SessionSettings } from "../project/session.ts";
import { withStoredLineEnds } from "../repository/git/working_tree.ts";
import { overlayStore } from "../repository/overlay.ts";
import { diskStore, type StoreRecipe } from "../repository/store.ts";
import { Tree } from "../repository/tree.ts";
import type { Batch, Reply, Setup, Task } from "./task.ts";

export type AnyTask = Task<never, never, unknown>;

/** In a worker, the global object leads to the main thread. */
const mainThread = globalThis as unknown as Pick<Worker, "onmessage" | "postMessage">;

/** Answers the main thread's messages until it stops this worker. */
export function serve(findTask: (name: string) => Promise<AnyTask>): void {
  mainThread.onmessage = ({ data: setup }: MessageEvent<Setup>) => {
    const ready = findTask(setup.task).then((task) => setUp(task, setup));
    // One request is done at a time, so that a refusal is known to belong to it.
    let previous: Promise<unknown> = ready.catch(() => {});
    mainThread.onmessage = ({ data: batch }: MessageEvent<Batch>) => {
      previous = previous.then(async () => mainThread.postMessage(await (await ready)(batch)))
        // Even opening the files may take more than a worker can do. With no replies, the whole batch is given back.
        .catch(() => mainThread.postMessage([]));
    };
  };
}

async function setUp(
  task: AnyTask,
  { shared, settings, store }: Setup,
): Promise<(batch: Batch) => Promise<Reply<unknown>[]>> {
  let debug: [string, string][] = [];
  const log = workerLog((speaker, message) => void debug.push([speaker, message]));
  const tree = await reopen(store, createSession({ ...settings, log }));
  const prepare = (): ReturnType<AnyTask["prepare"]> =>
    task.prepare({ session: workerSession(settings, log), tree }, shared as never);
  let run = prepare();
  // A store that could not fetch a submodule, for one, keeps that error for whoever reads there.
  if (refusalCount() > 0) refuseInWorker();

  async function attempt(request: unknown): Promise<Reply<unknown>> {
    const refusals = refusalCount();
    debug = [];
    try {
      const answer = await run(request as never);
      if (refusalCount() === refusals) return { answer, debug };
    } catch {
      // It is a refusal, or else an error that the main thread will meet too, and report.
    }
    // The session may remember what came of the refusal, which no later request must take for an answer.
    run = prepare();
  }

  return async ({ requests, listings }) => {
    for (const [dir, entries] of listings) tree.learn(dir, entries);
    const replies: Reply<unknown>[] = [];
    for (const request of requests) replies.push(await attempt(request));
    return replies;
  };
}

function reopen(recipe: StoreRecipe, { repositories, env }: Session): Tree | Promise<Tree> {
  if (recipe === "sidecar") return repositories.sentTree();
  const disk = diskStore(recipe.root, recipe.sent);
  const store = recipe.isCheckout ? withStoredLineEnds(disk, env) : disk;
  return Tree.of(recipe.changes ? overlayStore(store, recipe.changes) : store);
}

/** Only the main thread knows which state of the repository a URL stands for. */
function workerSession(settings: SessionSettings, log: Log): Session {
  const session = createSession({ ...settings, log });
  return { ...session, repositories: { ...session.repositories, find: refuseInWorker } };
}

/** Only the main thread's log knows the secrets that it has to hide, so nothing is written from here. */
function workerLog(debug: Log["debug"]): Log {
  const refuse = refuseInWorker;
  return { debug, progress: () => {}, info: refuse, error: refuse, hide: refuse, redact: refuse };
}
