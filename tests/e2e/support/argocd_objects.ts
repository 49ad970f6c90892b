import { existsSync } from "node:fs";
import { join } from "node:path";
import type { Cluster, KubeObject } from "./cluster.ts";

const crdDir = Deno.env.get("NYL_ARGOCD_CRDS") ?? join(import.meta.dirname!, "../../../../shared/argocd-crds");

/** Whether Applications are checked against Argo CD's own schema. A folder named by NYL_ARGOCD_CRDS must exist. */
export const hasRealCrds: boolean = Deno.env.has("NYL_ARGOCD_CRDS") || existsSync(crdDir);

/** Installs Argo CD's CRDs and its namespace, which is all that applying an Application takes. */
export async function installArgoCdCrds(cluster: Cluster): Promise<void> {
  if (hasRealCrds) await cluster.kubectl(["apply", "--server-side", "-f", crdDir]);
  else await cluster.apply(["Application", "ApplicationSet", "AppProject"].map(schemalessCrd));
  await cluster.apply([{ apiVersion: "v1", kind: "Namespace", metadata: { name: "argocd" } }]);
  await cluster.waitFor("Argo CD's CRDs", () => cluster.kubectl(["get", "applications,appprojects", "-o", "json"]));
}

/** What Argo CD needs to find in the cluster when it starts. */
export function argoCdSettings(): KubeObject[] {
  const metadata = (name: string) => ({ name, namespace: "argocd", labels: { "app.kubernetes.io/part-of": "argocd" } });
  return [
    { apiVersion: "v1", kind: "ConfigMap", metadata: metadata("argocd-cm") },
    {
      apiVersion: "v1",
      kind: "Secret",
      metadata: metadata("argocd-secret"),
      stringData: { "server.secretkey": crypto.randomUUID() },
    },
    {
      apiVersion: "argoproj.io/v1alpha1",
      kind: "AppProject",
      metadata: metadata("default"),
      spec: {
        sourceRepos: ["*"],
        destinations: [{ server: "*", namespace: "*" }],
        clusterResourceWhitelist: [{ group: "*", kind: "*" }],
      },
    },
  ];
}

function schemalessCrd(kind: string): KubeObject {
  const plural = `${kind.toLowerCase()}s`;
  const openAPIV3Schema = { "type": "object", "x-kubernetes-preserve-unknown-fields": true };
  return {
    apiVersion: "apiextensions.k8s.io/v1",
    kind: "CustomResourceDefinition",
    metadata: { name: `${plural}.argoproj.io` },
    spec: {
      group: "argoproj.io",
      scope: "Namespaced",
      names: { kind, plural },
      versions: [{ name: "v1alpha1", served: true, storage: true, schema: { openAPIV3Schema } }],
    },
  };
}
