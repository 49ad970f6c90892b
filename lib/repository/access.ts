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

/** Argo CD abandons a render after 60 seconds, without a word about what the plugin was waiting for. */
const SIDECAR_SECONDS = 45;

/**
 * The time limit for one wait on the network: what the variable `name` says, or else `usual`. In the sidecar the
 * default is cut to what is left of the whole render's time, so that our message comes before Argo CD's.
 */
export function secondsIn(env: Access["env"], name: string, usual: number): number {
  const left = env.ARGOCD_APP_NAME ? Math.max(1, Math.round(SIDECAR_SECONDS - performance.now() / 1000)) : Infinity;
  const seconds = Number(env[name] || Math.min(usual, left));
  return seconds > 0 ? seconds : fail(`${name} must be a number of seconds, not "${env[name]}"`);
}
