import type { DeclaredPlugin } from "../argocd/config_management_plugin.ts";
import { createRepositories, type Repositories } from "../argocd/repositories.ts";
import { readSidecar, type Sidecar } from "../argocd/sidecar.ts";
import type { Mapping } from "../base/data.ts";
import type { Log } from "../base/log.ts";
import { host } from "../host/mod.ts";
import type { Access } from "../repository/access.ts";
import { openCache } from "../repository/cache.ts";
import type { Tree } from "../repository/tree.ts";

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
  /** Set only in a preview: the APIs of CRDs that charts are told of, unless the cluster's APIs are stated. */
  readonly customApis?: readonly string[];
  readonly maxDepth: number;
  readonly noCache: boolean;
  /** From `--plugin`: the only plugins whose commands are run. */
  readonly plugins: readonly DeclaredPlugin[];
}

/** What the command line says about a session. It is plain data. */
export type SessionSettings = Pick<
  Session,
  "offline" | "helm" | "set" | "capabilities" | "maxDepth" | "noCache" | "plugins"
>;

/** One state of a repository, and a session that finds that repository's sources in it. */
export interface RepositoryState {
  session: Session;
  tree: Tree;
}

export const DEFAULT_MAX_DEPTH = 10;

export function settingsOf(session: Session): SessionSettings {
  const { offline, helm, set, capabilities, maxDepth, noCache, plugins } = session;
  return { offline, helm, set, capabilities, maxDepth, noCache, plugins };
}

export function createSession(options: Partial<SessionSettings> & { log: Log }): Session {
  const { log, helm, offline = false, noCache = false } = options;
  const env = host.env();
  const cwd = host.cwd();
  const sidecar = readSidecar(env, cwd);
  const access = { env, log, cache: openCache(env, log, !noCache), offline, helm };
  return {
    ...access,
    cwd,
    sidecar,
    repositories: createRepositories(access, cwd, sidecar),
    set: options.set ?? {},
    capabilities: options.capabilities ?? {},
    maxDepth: options.maxDepth ?? DEFAULT_MAX_DEPTH,
    noCache,
    plugins: options.plugins ?? [],
  };
}
