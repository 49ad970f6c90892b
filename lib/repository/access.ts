import { fail } from "../base/fault.ts";
import type { Log } from "../base/log.ts";
import { host } from "../host/mod.ts";
import type { Cache } from "./cache.ts";

/** What it takes to reach anything beyond the repository at hand. */
export interface Access {
  /** The process's own environment, which programs inherit. Never tenant input. */
  env: Record<string, string>;
  log: Log;
  cache: Cache;
  /** Use only what is cached or vendored. */
  offline: boolean;
  /** The absolute path of the helm to run, in place of the one on PATH. */
  helm?: string;
}

/** Who talks to a server: one of two programs, or nyl itself. */
export type Client = "git" | "helm" | "http";

export const TIMEOUT_VARIABLES: Record<Client, string> = {
  git: "NYL_GIT_TIMEOUT",
  helm: "NYL_FETCH_TIMEOUT",
  http: "NYL_FETCH_TIMEOUT",
};

/** Argo CD abandons a render after 60 seconds, without a word about what the plugin was waiting for. */
const SIDECAR_SECONDS = 45;

export function isInSidecar(env: Access["env"]): boolean {
  return Boolean(env.ARGOCD_APP_NAME);
}

/**
 * How many seconds one wait on the network may take: what the client's variable says, or else `usual`. In the sidecar
 * the default is cut to what is left of the whole render's time, so that our message comes before Argo CD's.
 */
export function timeLimit(env: Access["env"], client: Client, usual: number): number {
  const name = TIMEOUT_VARIABLES[client];
  const left = isInSidecar(env) ? Math.max(1, Math.round(SIDECAR_SECONDS - performance.now() / 1000)) : Infinity;
  const seconds = Number(env[name] || Math.min(usual, left));
  return seconds > 0 ? seconds : fail(`${name} must be a number of seconds, not "${env[name]}"`);
}

/** In the sidecar, the file with the certificates that Argo CD has been given for the host of `url`, if any. */
export function argoCdCertificates(env: Access["env"], url: string): string | undefined {
  const hostname = URL.parse(url)?.hostname;
  if (!isInSidecar(env) || !hostname) return undefined;
  const file = `${env.ARGOCD_TLS_DATA_PATH || "/app/config/tls"}/${hostname}`;
  const kind = host.lstat(file)?.kind;
  // Kubernetes mounts each key of a ConfigMap as a symbolic link.
  return kind === "file" || kind === "link" ? file : undefined;
}
