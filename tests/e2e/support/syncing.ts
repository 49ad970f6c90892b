// Drives many Applications at once until Argo CD has nothing left to do.

import type { Cluster, KubeObject } from "./cluster.ts";
import { freePorts } from "./processes.ts";

const APPLICATIONS = "/apis/argoproj.io/v1alpha1/namespaces/argocd/applications";
const REFRESH = "argocd.argoproj.io/refresh";
const PATIENCE = { timeoutMs: 600_000, intervalMs: 1000 };

/** Starts the ApplicationSet controller, and those of Kubernetes that make pods and carry a deletion through. */
export function startOtherControllers(cluster: Cluster): void {
  cluster.processes.start("kube-controller-manager", "kube-controller-manager", [
    `--kubeconfig=${cluster.kubeconfig}`,
    "--controllers=deployment,garbagecollector,job,namespace,replicaset,statefulset",
    "--leader-elect=false",
    "--secure-port=0",
    "--kube-api-qps=200",
  ]);
  const [metricsPort] = freePorts(1);
  cluster.processes.start("applicationset-controller", "argocd", [
    `--metrics-addr=127.0.0.1:${metricsPort}`,
    "--probe-addr=127.0.0.1:0",
    "--webhook-addr=127.0.0.1:0",
  ], {
    ARGOCD_BINARY_NAME: "argocd-applicationset-controller",
    ARGOCD_FAKE_IN_CLUSTER: "true",
    KUBECONFIG: cluster.kubeconfigFor("argocd"),
  });
}

async function applications(cluster: Cluster): Promise<KubeObject[]> {
  return (await cluster.api(APPLICATIONS)).items;
}

async function annotate(cluster: Cluster, apps: KubeObject[], annotation: string): Promise<void> {
  if (apps.length === 0) return;
  const names = apps.map(({ metadata }) => metadata.name);
  await cluster.kubectl(["annotate", "applications", "-n", "argocd", "--overwrite", ...names, annotation]);
}

function awaitsConfirmation({ metadata, status }: KubeObject): boolean {
  const isHeld = metadata.deletionTimestamp || /confirmation/.test(status?.operationState?.message ?? "");
  return isHeld && !metadata.annotations?.["argocd.argoproj.io/deletion-approved"] &&
    status.resources.some((it: KubeObject) => it.requiresDeletionConfirmation);
}

function isIdle(app: KubeObject): boolean {
  if (awaitsConfirmation(app)) return true;
  return !app.operation && !app.metadata.deletionTimestamp && !app.metadata.annotations?.[REFRESH] && app.status?.sync;
}

/** Refreshes the Applications that `wanted` picks, and returns all of them once they are idle. */
async function refresh(cluster: Cluster, wanted: (app: KubeObject) => boolean): Promise<KubeObject[]> {
  const idle = () =>
    cluster.waitFor("every Application to be idle", async () => {
      const apps = await applications(cluster);
      const busy = apps.filter((app) => !isIdle(app));
      if (busy.length === 0) return apps;
      throw new Error(JSON.stringify(busy.map((it) => [it.metadata.name, it.status?.operationState?.message])));
    }, PATIENCE);
  await annotate(cluster, (await idle()).filter((app) => wanted(app) && !awaitsConfirmation(app)), `${REFRESH}=normal`);
  return await idle();
}

/** Does what a person would for the Applications that have no automated sync: a sync, with the default of no pruning. */
async function syncByHand(cluster: Cluster, apps: KubeObject[]): Promise<void> {
  for (const { metadata, spec, status } of apps) {
    const isSynced = status.operationState?.syncResult?.revision === status.sync.revision;
    if (spec.syncPolicy.automated.enabled !== false || isSynced) continue;
    const patch = JSON.stringify({ operation: { sync: { syncOptions: spec.syncPolicy.syncOptions } } });
    await cluster.kubectl(["patch", "application", metadata.name, "-n", "argocd", "--type=merge", "-p", patch]);
  }
}

/** Lets the roots see the newest commit, then all others, until a round of refreshes starts no sync. */
export async function settle(cluster: Cluster): Promise<void> {
  const syncsOf = (apps: KubeObject[]) =>
    apps.map(({ metadata, status }) => `${metadata.uid} ${status.operationState?.startedAt}`).join();
  let before = syncsOf(await refresh(cluster, ({ metadata }) => metadata.name.endsWith("-apps")));
  for (let round = 0; round < 10; round++) {
    await syncByHand(cluster, await refresh(cluster, ({ metadata }) => !metadata.name.endsWith("-apps")));
    const after = syncsOf(await refresh(cluster, () => false));
    if (after === before) return;
    before = after;
  }
  throw new Error("Argo CD keeps syncing");
}

export async function confirmDeletions(cluster: Cluster): Promise<void> {
  const waiting = (await applications(cluster)).filter(awaitsConfirmation);
  await annotate(cluster, waiting, `argocd.argoproj.io/deletion-approved=${new Date().toISOString()}`);
  await refresh(cluster, () => false);
}
