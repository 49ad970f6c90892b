import { type ArgoCd, startArgoCd } from "../../tests/e2e/support/argocd.ts";
import { type Cluster, type KubeObject, startCluster } from "../../tests/e2e/support/cluster.ts";
import { nylPlugin } from "../../tests/e2e/support/nyl_plugin.ts";
import { ENVSUBST_PLUGIN } from "./argocd_cases.ts";

export interface Bench {
  cluster: Cluster;
  argo: ArgoCd;
}

/** Runs `body` in a new Argo CD, set up as deploy/ does it. Counting bytes takes time, so it is for a run of its own. */
export async function withArgoCd(meter: boolean, body: (bench: Bench) => Promise<void>): Promise<void> {
  await using cluster = await startCluster();
  const plugins = [await nylPlugin(cluster), ENVSUBST_PLUGIN];
  await using argo = await startArgoCd(cluster, { plugins, meter, narrowing: true, exclude: [".git"] });
  await body({ cluster, argo });
}

let rounds = 0;

/** The milliseconds for each Application, from creating them until Argo CD has rendered and compared them all. */
export async function timeEach({ cluster, argo }: Bench, applications: KubeObject[]): Promise<number> {
  // The name is part of Argo CD's cache key.
  const prefix = `round-${rounds++}`;
  const renamed = applications.map((it) => ({
    ...it,
    metadata: { ...it.metadata, name: `${prefix}-${it.metadata.name}` },
  }));
  await argo.forgetRevisions();
  const start = performance.now();
  await cluster.apply(renamed);
  // One at a time: listing them all again and again would take a good share of the cores from Argo CD.
  const compared: KubeObject[] = [];
  for (const { metadata: { name } } of renamed) {
    const wait = { timeoutMs: 300_000, intervalMs: 50 };
    compared.push(await argo.waitForApp(name, "to have a sync status", ({ status }) => status?.sync?.status, wait));
  }
  const elapsed = performance.now() - start;

  const failed = compared.find(({ status }) => status.sync.status !== "OutOfSync" || !status.resources?.length);
  if (failed) throw new Error(`Cannot render ${failed.metadata.name}: ${JSON.stringify(failed.status.conditions)}`);
  await cluster.kubectl(["delete", "--raw", "/apis/argoproj.io/v1alpha1/namespaces/argocd/applications"]);
  return elapsed / applications.length;
}

/** The bytes that the repo-server sends to the plugin for one Application. */
export async function bytesFor(bench: Bench, application: KubeObject): Promise<number> {
  bench.argo.resetRuns();
  await timeEach(bench, [application]);
  return bench.argo.runs()[0]?.bytes ?? 0;
}
