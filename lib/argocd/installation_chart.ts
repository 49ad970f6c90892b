// Argo CD's own Helm chart often cannot be downloaded where nyl runs. Its values still say how Argo CD is set up, so this
// file makes the few objects that matter out of them.

import { isMapping, listAt, type Mapping, own, textAt, valueAt } from "../base/data.ts";
import { satisfies } from "../base/version_range.ts";
import type { KubeObject } from "../manifest/resource.ts";
import { pluginConfigMaps } from "./config_management_plugin.ts";
import { plainVersion } from "./installation_workloads.ts";

export const ARGO_CD_CHART = "argo-cd";

/** The release of Argo CD that each range of the chart's versions installs. */
const RELEASES = {
  ">=6.8 <7.4": "2.11",
  ">=7.4 <7.7": "2.12",
  "7.7.x": "2.13",
  ">=7.8 <8": "2.14",
  ">=8 <8.3": "3.0",
  ">=8.3 <9.1": "3.1",
  ">=9.1 <9.4": "3.2",
  ">=9.4 <9.5.12": "3.3",
  ">=9.5.12 <=10.1.1": "3.4",
};

export function namesArgoCdChart({ chart, repoURL }: { chart: string; repoURL: string }): boolean {
  return chart === ARGO_CD_CHART || (repoURL.startsWith("oci://") && repoURL.endsWith(`/${ARGO_CD_CHART}`));
}

/** Objects that stand for what the chart would deploy with these values. They hold no credentials. */
export function objectsOfArgoCdChart(values: Mapping, chartVersion: string): KubeObject[] {
  const version = versionOf(values, chartVersion);
  // Before version 6, the chart kept argocd-cm's keys under server.config.
  const settings = { ...mappingAt(values, "server", "config"), ...mappingAt(values, "configs", "cm") };
  return [
    configMap("argocd-cm", { "application.instanceLabelKey": "argocd.argoproj.io/instance", ...settings }),
    configMap("argocd-cmd-params-cm", mappingAt(values, "configs", "params")),
    ...version === undefined ? [] : [repoServer(version)],
    ...Object.entries(mappingAt(values, "configs", "repositories")).map(([key, it]) => repositorySecret(key, it)),
    ...Object.entries(mappingAt(values, "configs", "clusterCredentials")).map(([key, it]) => clusterSecret(key, it)),
    ...pluginConfigMaps(values),
    ...listAt(values, ["extraObjects"]).filter((it) => own(it, "kind") === "AppProject") as KubeObject[],
  ];
}

/** An object that says no more than which version of Argo CD runs. */
export function repoServer(version: string): KubeObject {
  const labels = { "app.kubernetes.io/name": "argocd-repo-server", "app.kubernetes.io/version": version };
  return { apiVersion: "apps/v1", kind: "Deployment", metadata: { name: "argocd-repo-server", labels } };
}

export function configMap(name: string, data: Mapping): KubeObject {
  return { apiVersion: "v1", kind: "ConfigMap", metadata: { name }, data };
}

function versionOf(values: Mapping, chartVersion: string): string | undefined {
  const tag = textAt(values, ["repoServer", "image", "tag"]) || textAt(values, ["global", "image", "tag"]);
  if (tag) return plainVersion(tag);
  return Object.entries(RELEASES).find(([range]) => satisfies(chartVersion, range))?.[1];
}

function repositorySecret(key: string, repository: unknown): KubeObject {
  const metadata = { name: `argocd-repo-${key}`, labels: { "argocd.argoproj.io/secret-type": "repository" } };
  const stringData = textsAt(repository, ["url", "name", "type", "project", "enableOCI"]);
  return { apiVersion: "v1", kind: "Secret", metadata, stringData };
}

function clusterSecret(name: string, cluster: unknown): KubeObject {
  const labels = { ...mappingAt(cluster, "labels"), "argocd.argoproj.io/secret-type": "cluster" };
  const metadata = { name: `argocd-cluster-${name}`, labels, annotations: mappingAt(cluster, "annotations") };
  return {
    apiVersion: "v1",
    kind: "Secret",
    metadata,
    stringData: { name, ...textsAt(cluster, ["server", "project"]) },
  };
}

function textsAt(mapping: unknown, keys: string[]): Record<string, string> {
  return Object.fromEntries(keys.map((key) => [key, String(own(mapping, key) ?? "")]));
}

function mappingAt(value: unknown, ...path: string[]): Mapping {
  const found = valueAt(value, path);
  return isMapping(found) ? found : {};
}
