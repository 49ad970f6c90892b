import { host } from "../host/mod.ts";
import { type RepositoryState, settingsOf } from "../project/session.ts";
import type { Batch, Reply, Setup } from "./task.ts";

/** The main thread's handle on one worker. */
export interface RunningWorker<Answer> {
  /** `folders` are those in which the requests will look. A worker that has failed gives every request back. */
  ask(requests: unknown[], folders: string[]): Promise<Reply<Answer>[]>;
  stop(): void;
}

/** Starts a worker on a task, with its own copy of a state of the repository whose store has a recipe. */
export function startWorker<Answer>(
  { session, tree }: RepositoryState,
  task: string,
  shared: unknown,
): RunningWorker<Answer> {
  const worker = host.startWorker();
  const waiting: ((replies: Reply<Answer>[]) => void)[] = [];
  const listed = new Set<string>();
  let hasFailed = false;
  worker.onmessage = ({ data }) => waiting.shift()?.(data);
  worker.onerror = (event) => {
    event.preventDefault();
    session.log.debug("workers", `a worker failed, and the main thread does its part: ${event.message}`);
    hasFailed = true;
    for (const resolve of waiting.splice(0)) resolve([]);
  };

  const setup: Setup = { task, shared, settings: settingsOf(session), store: tree.store.recipe! };
  worker.postMessage(setup);
  return {
    ask(requests, folders) {
      if (hasFailed) return Promise.resolve([]);
      const listings: Batch["listings"] = [];
      for (const dir of folders) {
        const entries = listed.has(dir) ? undefined : tree.knownListing(dir);
        if (entries) listings.push([dir, entries]);
        listed.add(dir);
      }
      worker.postMessage({ requests, listings });
      return new Promise((resolve) => waiting.push(resolve));
    },
    stop: () => worker.terminate(),
  };
}
