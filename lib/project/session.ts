import { createRepositories, type Repositories } from "../argocd/repositories.ts";
import { readSidecar, type Sidecar } from "../argocd/sidecar.ts";
import type { Mapping } from "../base/data.ts";
import type { Log } from "../base/log.ts";
import { host } from "../host/mod.ts";
import type { Access } from "../repository/access.ts";
import { openCache } from "../repository/cache.ts";

/** What a chart is told about the cluster. */
export interface Capabilities {
  kubeVersion?: string;
  apiVersions?: string[];
}

/** The settings and services of one run of nyl. What differs between its renders is in their invocations. */
export interface Session extends Readonly<Access> {
  readonly cwd: string;
  readonly sidecar?: Sidecar;
  readonly repositories: Repositories;
  /** From `--set`. */
  readonly set: Mapping;
  /** From the command line or a live cluster, which beat Argo CD and nyl.toml. */
  readonly capabilities: Capabilities;
  readonly maxDepth: number;
}

export type SessionOptions =
  & Partial<Pick<Session, "offline" | "set" | "capabilities" | "maxDepth">>
  & { log: Log; noCache?: boolean };

export const DEFAULT_MAX_DEPTH = 10;

export function createSession(options: SessionOptions): Session {
  const [env, cwd, { log }] = [host.env(), host.cwd(), options];
  const sidecar = readSidecar(env, cwd);
  const access = { env, log, cache: openCache(env, log, !options.noCache), offline: options.offline ?? false };
  return {
    ...access,
    cwd,
    sidecar,
    repositories: createRepositories(access, cwd, sidecar),
    set: options.set ?? {},
    capabilities: options.capabilities ?? {},
    maxDepth: options.maxDepth ?? DEFAULT_MAX_DEPTH,
  };
}
