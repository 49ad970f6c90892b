import { setTimeout as sleep } from "node:timers/promises";
import type { Cluster, KubeObject } from "./cluster.ts";

const PATH = "/apis/apps/v1/namespaces/argocd/deployments/argocd-repo-server";

/**
 * Creates the repo-server's Deployment, and stands in for the controller and kubelet that this cluster lacks. After each
 * change, `restart` gets the containers by name, and the Deployment is then marked as rolled out.
 */
export async function followRollouts(
  cluster: Cluster,
  sidecarImage: string,
  restart: (containers: Record<string, KubeObject>) => Promise<void>,
): Promise<AsyncDisposable> {
  const labels = { app: "argocd-repo-server" };
  const containers = [{ name: "argocd-repo-server", image: "argocd" }, { name: "nyl", image: sidecarImage }];
  await cluster.apply([{
    apiVersion: "apps/v1",
    kind: "Deployment",
    metadata: { name: "argocd-repo-server", namespace: "argocd" },
    spec: { selector: { matchLabels: labels }, template: { metadata: { labels }, spec: { containers } } },
  }]);

  let isFollowing = true;
  async function follow(): Promise<void> {
    for (let observedGeneration = 1; isFollowing; await sleep(200)) {
      const { metadata, spec } = await cluster.api(PATH);
      if (metadata.generation === observedGeneration) continue;
      observedGeneration = metadata.generation;
      await restart(Object.fromEntries(spec.template.spec.containers.map((it: KubeObject) => [it.name, it])));
      const status = { observedGeneration, replicas: 1, updatedReplicas: 1, readyReplicas: 1, availableReplicas: 1 };
      const patch = ["--subresource=status", "--type=merge", "--patch", JSON.stringify({ status })];
      await cluster.kubectl(["patch", "deployment", metadata.name, "-n", "argocd", ...patch]);
    }
  }
  const following = follow();
  return {
    async [Symbol.asyncDispose]() {
      isFollowing = false;
      await following;
    },
  };
}
