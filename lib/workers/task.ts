// What the main thread and a worker tell each other. It is all plain data, which is cloned on the way.

import type { DirEntry } from "../host/mod.ts";
import type { RepositoryState, SessionSettings } from "../project/session.ts";
import type { StoreRecipe } from "../repository/store.ts";

/** Work that is done for each of many requests, on whichever thread is free. `cli/worker.ts` lists every task. */
export interface Task<Shared, Request, Answer> {
  name: string;
  /** Makes the function that answers a request. `shared` is what all requests have in common. */
  prepare(state: RepositoryState, shared: Shared): (request: Request) => Answer | Promise<Answer>;
}

/** The first message to a worker. */
export interface Setup {
  task: string;
  shared: unknown;
  settings: SessionSettings;
  store: StoreRecipe;
}

/** Each later message. The worker sends a list of replies for each, in the order in which they came. */
export interface Batch {
  requests: unknown[];
  /** Folders that the main thread has listed, so that the worker need not ask the disk again. */
  listings: [dir: string, entries: DirEntry[]][];
}

/** What came of one request. Undefined if the worker gives it back, for the main thread to do. */
export type Reply<Answer> = { answer: Answer; debug: [speaker: string, message: string][] } | undefined;
