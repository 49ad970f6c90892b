// Every fetch goes through this module. Argo CD caches a failure, so without a second try an outage of a few seconds
// would last until the next commit.

import { Failure, type Fault, faultsOf, type FetchCause, withHint } from "../base/fault.ts";
import { TimedOut } from "../base/program.ts";
import { type Access, type Client, isInSidecar } from "./access.ts";
import { readRecord, writeRecord } from "./cached_bytes.ts";
import { causeOf, problemAt, type Target } from "./fetch_failure.ts";
import { inTurn } from "./lock.ts";
import { remedyFor } from "./remedies.ts";

export interface FetchRequest extends Target {
  client: Client;
  /** The same for all runs that ask for the same thing with the same credentials. */
  key: string;
  /** The time limit that an attempt has at the start. */
  seconds: number;
  /** Whether an attempt looks in the cache and fills it. Concurrent runs then take turns, and only the first fetches. */
  isCached?: boolean;
  /** Whether the caller can do without an answer, and would rather not wait for one. */
  triesOnce?: boolean;
}

interface RetryPolicy {
  causes: FetchCause[];
  /** For how long after the first failure there are more attempts. */
  seconds: number;
}

/** A server that is restarting cannot be reached for a while. On a laptop, such a server is mostly out of reach for good. */
const IN_SIDECAR: RetryPolicy = { causes: ["busy", "interrupted", "unreachable"], seconds: 30 };
const ELSEWHERE: RetryPolicy = { causes: ["busy", "interrupted"], seconds: 5 };
/** A run waits for its turn this much longer than its limit, so that the run before it reaches its own limit first. */
const GRACE_SECONDS = 5;
const FIRST_PAUSE_MS = 250;
const LONGEST_PAUSE_MS = 4000;

/** How a run's attempts ended, for the runs that waited for their turn meanwhile. */
interface SharedFailure {
  endMs: number;
  faults: Fault[];
}

/**
 * Runs `attempt` until it succeeds, fails for a cause that will not pass, or has used up its time. Of the runs that
 * share a cache, only one at a time tries again. The others wait for it, and fail with it.
 */
export async function withRetries<T>(request: FetchRequest, access: Access, attempt: () => Promise<T>): Promise<T> {
  const { cache, env, log } = access;
  const policy = isInSidecar(env) ? IN_SIDECAR : ELSEWHERE;
  const mayPass = (error: unknown): boolean => !request.triesOnce && policy.causes.includes(causeOf(error) ?? "other");
  // A single try says nothing about what more tries would bring.
  const failureKey = `failure\0${request.key}\0${request.triesOnce ?? false}`;
  const startMs = Date.now();

  async function untilSuccess(): Promise<T> {
    let endMs = Infinity;
    for (let pauseMs = FIRST_PAUSE_MS;; pauseMs = Math.min(2 * pauseMs, LONGEST_PAUSE_MS)) {
      try {
        return await attempt();
      } catch (error) {
        endMs = Math.min(endMs, Date.now() + 1000 * policy.seconds, startMs + 1000 * request.seconds);
        if (!mayPass(error) || Date.now() + pauseMs > endMs) throw error;
        log.debug("fetch", `${faultsOf(error)[0].message}; trying again in ${pauseMs} ms`);
      }
      await new Promise((resolve) => setTimeout(resolve, pauseMs));
    }
  }

  async function takeTurn(): Promise<T> {
    const shared = readRecord<SharedFailure>(cache, failureKey);
    if (shared && shared.endMs >= startMs) throw new Failure(shared.faults);
    try {
      return await untilSuccess();
    } catch (error) {
      const faults = explained(error, request, access);
      if (faults.every(({ fetch }) => fetch)) writeRecord(cache, failureKey, { endMs: Date.now(), faults });
      throw new Failure(faults);
    }
  }

  if (!request.isCached) {
    try {
      return await attempt();
    } catch (error) {
      if (!mayPass(error)) throw new Failure(explained(error, request, access));
    }
    await new Promise((resolve) => setTimeout(resolve, FIRST_PAUSE_MS));
  }
  return await inTurn(cache, request.key, request.seconds + GRACE_SECONDS, takeTurn);
}

/** The faults of a failed attempt, each with its remedy, and without a password that a URL may hold. */
function explained(error: unknown, request: FetchRequest, { env, log }: Access): Fault[] {
  const faults = error instanceof TimedOut ? [timeoutFault(request)] : faultsOf(error);
  return faults.map((fault) => {
    const remedy = fault.fetch && remedyFor(fault.fetch.cause, request.client, isInSidecar(env));
    const { message, hint } = remedy ? withHint(fault, remedy) : fault;
    return { ...fault, message: log.redact(message), hint: hint && log.redact(hint) };
  });
}

/** It names all the time that was waited. The last attempt may have had only a second of that. */
function timeoutFault({ url, action, seconds }: FetchRequest): Fault {
  const fetch = problemAt(url, "timeout");
  return { message: `cannot ${action}: ${fetch.host} gave no answer within ${seconds} s`, fetch };
}
