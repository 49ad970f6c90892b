import { fail } from "../base/fault.ts";
import type { Log } from "../base/log.ts";
import type { Cache } from "./cache.ts";

/** What it takes to reach anything beyond the repository at hand. */
export interface Access {
  /** The process's own environment, which programs inherit. Never tenant input. */
  env: Record<string, string>;
  log: Log;
  cache: Cache;
  /** Use only what is cached or vendored. */
  offline: boolean;
}

/** The time limit that a variable sets. */
export function secondsIn(env: Access["env"], name: string, usual: number): number {
  const seconds = Number(env[name] || usual);
  return seconds > 0 ? seconds : fail(`${name} must be a number of seconds, not "${env[name]}"`);
}
