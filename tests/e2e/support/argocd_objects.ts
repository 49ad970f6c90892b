import { existsSync } from "node:fs";
import { join } from "node:path";
import derived from "../../../lib/schema/argocd.json" with { type: "json" };
import type { Cluster, KubeObject } from "./cluster.ts";

const crdDir = Deno.env.get("NYL_ARGOCD_CRDS") ?? join(import.meta.dirname!, "../../../../shared/argocd-crds");

/** Whether Applications are checked against Argo CD's own schema. A folder named by NYL_ARGOCD_CRDS must exist. */
export const hasRealCrds: boolean = Deno.env.has("NYL_ARGOCD_CRDS") || existsSync(crdDir);

/** Installs Argo CD's CRDs and its namespace, which is all that applying an Application takes. */
export async function installArgoCdCrds(cluster: Cluster): Promise<void> {
  if (hasRealCrds) await cluster.kubectl(["apply", "--server-side", "-f", crdDir]);
  else await cluster.apply(derived.definitions.map(derivedCrd));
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

/** A CRD with the schema that nyl carries, which leaves a status and the template of an ApplicationSet open. */
function derivedCrd({ apiVersion, kind, spec }: typeof derived.definitions[number]): KubeObject {
  const plural = `${spec.names.kind.toLowerCase()}s`;
  // Only the ApplicationSet controller writes a status through the subresource.
  const subresources = spec.names.kind === "ApplicationSet" ? { status: {} } : {};
  return {
    apiVersion,
    kind,
    metadata: { name: `${plural}.${spec.group}` },
    spec: {
      ...spec,
      scope: "Namespaced",
      names: { ...spec.names, plural },
      versions: spec.versions.map((version) => ({ ...version, storage: true, subresources })),
    },
  };
}
