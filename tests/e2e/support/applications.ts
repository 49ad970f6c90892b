import type { Cluster, KubeObject } from "./cluster.ts";
import type { WaitOptions } from "./processes.ts";

export interface ApplicationOptions {
  name: string;
  repoURL: string;
  path?: string;
  targetRevision?: string;
  /** Without one, the source is a plain directory. */
  plugin?: string;
  env?: Record<string, string>;
  /** The destination. */
  namespace?: string;
  annotations?: Record<string, string>;
  syncPolicy?: KubeObject;
}

/** Each helper that waits returns the Application as it then was. */
export interface Applications {
  /**
   * Registers a Git repository, with fields of its Secret such as `username` and `password`. For one that is not
   * registered, Argo CD 3.4.0 to 3.4.3 mishandle manifest-generate-paths: every commit runs the plugin for every
   * Application, and automated sync skips the commit.
   */
  addRepository(url: string, fields?: Record<string, string>): Promise<void>;
  /** Also registers each repository that is not yet. */
  createApp(...apps: ApplicationOptions[]): Promise<void>;
  app(name: string): Promise<KubeObject>;
  apps(): Promise<KubeObject[]>;
  /** A merge patch: null removes a field, and a list replaces the one that is there. */
  patch(name: string, change: KubeObject): Promise<string>;
  /** Returns once the controller has compared the Application again. */
  refresh(name: string, type?: "normal" | "hard"): Promise<KubeObject>;
  /** Returns once the operation is over, whatever its outcome: see `status.operationState.phase`. */
  sync(name: string, options?: { prune?: boolean; revision?: string }): Promise<KubeObject>;
  /** Starts the operation that `argocd app rollback` does: a sync to a commit in the history, with its source then. */
  rollback(name: string, revision: string): Promise<KubeObject>;
  waitForApp(name: string, what: string, test: (app: KubeObject) => unknown, wait?: WaitOptions): Promise<KubeObject>;
  waitForSync(name: string, status: "Synced" | "OutOfSync" | "Unknown", revision?: string): Promise<KubeObject>;
  /**
   * Refreshes until the comparison fails with such a message. One refresh is not enough: the controller also compares
   * by itself, at times with an earlier commit, and that clears the error.
   */
  waitForFailure(name: string, pattern: RegExp): Promise<KubeObject>;
}

const collection = "/apis/argoproj.io/v1alpha1/namespaces/argocd/applications";
const refreshKey = "argocd.argoproj.io/refresh";

export function application(options: ApplicationOptions): KubeObject {
  const { name, repoURL, path = ".", targetRevision = "HEAD", plugin, env = {}, namespace = "default" } = options;
  const variables = Object.entries(env).map(([name, value]) => ({ name, value }));
  return {
    apiVersion: "argoproj.io/v1alpha1",
    kind: "Application",
    metadata: { name, namespace: "argocd", annotations: options.annotations },
    spec: {
      project: "default",
      source: {
        repoURL,
        path,
        targetRevision,
        ...(plugin ? { plugin: { name: plugin, env: variables } } : { directory: {} }),
      },
      destination: { server: "https://kubernetes.default.svc", namespace },
      syncPolicy: options.syncPolicy,
    },
  };
}

export function applications(cluster: Cluster): Applications {
  const app = (name: string) => cluster.api(`${collection}/${name}`);
  const patch = (name: string, change: KubeObject) =>
    cluster.kubectl(["patch", "application", name, "-n", "argocd", "--type=merge", "-p", JSON.stringify(change)]);

  const waitForApp: Applications["waitForApp"] = (name, what, test, wait) =>
    cluster.waitFor(`Application ${name} ${what}`, async () => {
      const found = await app(name);
      if (test(found)) return found;
      const { sync, conditions, operationState } = found.status ?? {};
      const seen = { status: sync?.status, revision: sync?.revision, conditions, operation: operationState?.message };
      throw new Error(`Last seen: ${JSON.stringify(seen)}`);
    }, wait);

  const refresh: Applications["refresh"] = async (name, type = "normal") => {
    await patch(name, { metadata: { annotations: { [refreshKey]: type } } });
    return waitForApp(name, "to refresh", ({ metadata }) => !metadata.annotations?.[refreshKey]);
  };

  const sync = async (name: string, sync: KubeObject = {}) => {
    await waitForApp(name, "to be idle", (app) => !app.operation);
    const id = crypto.randomUUID();
    await patch(name, { operation: { sync, info: [{ name: "id", value: id }] } });
    return waitForApp(name, "to finish syncing", ({ status }) => {
      const state = status?.operationState;
      return state?.operation.info?.[0].value === id && state.finishedAt;
    });
  };

  const registered = new Set<string>();
  const addRepository: Applications["addRepository"] = (url, fields) => {
    registered.add(url);
    const name = `repo-${[...registered].indexOf(url)}`;
    const metadata = { name, namespace: "argocd", labels: { "argocd.argoproj.io/secret-type": "repository" } };
    return cluster.apply([{ apiVersion: "v1", kind: "Secret", metadata, stringData: { type: "git", url, ...fields } }]);
  };

  return {
    addRepository,
    async createApp(...apps) {
      for (const { repoURL } of apps) if (!registered.has(repoURL)) await addRepository(repoURL);
      await cluster.apply(apps.map(application));
    },
    app,
    apps: async () => (await cluster.api(collection)).items,
    patch,
    refresh,
    sync,
    async rollback(name, revision) {
      const { source } = (await app(name)).status.history.find((it: KubeObject) => it.revision === revision);
      return sync(name, { revision, source });
    },
    waitForApp,
    waitForSync: (name, wanted, revision) =>
      waitForApp(
        name,
        `to be ${wanted} at ${revision ?? "any revision"}`,
        ({ status }) => status?.sync?.status === wanted && (!revision || status.sync.revision === revision),
      ),
    waitForFailure: (name, pattern) =>
      cluster.waitFor(`Application ${name} to fail with ${pattern}`, async () => {
        const found = await refresh(name);
        const conditions: KubeObject[] = found.status?.conditions ?? [];
        if (conditions.some(({ type, message }) => type === "ComparisonError" && pattern.test(message))) return found;
        throw new Error(`Last seen: ${JSON.stringify(conditions)}`);
      }),
  };
}
