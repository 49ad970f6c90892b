import { createRepositories, type Repositories } from "../argocd/repositories.ts";
import { readSidecar, type Sidecar } from "../argocd/sidecar.ts";
import type { Mapping } from "../base/data.ts";
import type { Log } from "../base/log.ts";
import { host } from "../host/mod.ts";
import type { Access } from "../source/access.ts";
import { openCache } from "../source/cache.ts";
import type { Touches, Tree } from "../source/tree.ts";
import type { Remote } from "../source/vendored.ts";

/** What a chart is told about the cluster. */
export interface Capabilities {
  kubeVersion?: string;
  apiVersions?: string[];
}

/** Something that a controller decided, for `explain` and `check`. */
export interface Event {
  topic: "repository" | "file" | "override" | "annotation";
  /** The generator, file or Application that it concerns. */
  subject: string;
  message: string;
  /** Whether the outcome is probably not what the author meant. */
  unwanted?: boolean;
  /** The file to mend, if it is unwanted. */
  file?: string;
}

/** A change that git may still be working out. Undefined if it turns out that it can touch anything. */
export type Focus = Promise<Touches | undefined>;

/** How `nyl vendor` takes part in renders. */
export interface Vendoring {
  /** Whether to fetch even what is vendored already. */
  update: boolean;
  /** Told of each remote that a release used, with the release's repository, file and vendor folder. */
  need(release: { tree: Tree; file: string; folder: string }, remote: Remote, content: Uint8Array): void;
}

/** What holds for every render of one run of nyl. */
export interface Session extends Access {
  cwd: string;
  sidecar?: Sidecar;
  repositories: Repositories;
  /** From `--set`. */
  set: Mapping;
  /** From the command line, which beats Argo CD and nyl.toml. */
  capabilities: Capabilities;
  maxDepth: number;
  /** With this off, placeholders stand for secrets. */
  decrypt: boolean;
  /** Whether the same files will be rendered again after a change, so that results are worth their memory. */
  revisits: boolean;
  /** Whether to run helm even if its output is cached. Pulls are cached all the same. */
  freshRenders: boolean;
  /** Set where only the Applications that a change touches matter. Generators may then leave others as bystanders. */
  focus?: Focus;
  vendoring?: Vendoring;
  observe?(event: Event): void;
}

export type SessionOptions =
  & Partial<Pick<Session, "offline" | "set" | "capabilities" | "maxDepth" | "decrypt" | "revisits" | "freshRenders">>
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
    decrypt: options.decrypt ?? true,
    freshRenders: options.freshRenders ?? false,
    revisits: options.revisits ?? false,
  };
}
