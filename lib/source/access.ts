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
