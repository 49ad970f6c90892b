import type { ApplicationInfo } from "../argocd/application_source.ts";
import { PLUGIN_NAME } from "../argocd/plugin.ts";
import { listAt, type Mapping, textAt, valueAt, withValueAt } from "../base/data.ts";
import { isApplication } from "../manifest/identity.ts";
import { type KubeObject, metadataText } from "../manifest/resource.ts";

export const IN_CLUSTER = "in-cluster";

/** The source of an Application that nyl alone renders; undefined for any other object. */
export function pluginSource(object: KubeObject): Mapping | undefined {
  if (!isApplication(object)) return undefined;
  const sources = listAt(object, ["spec", "sources"]);
  const source = sources.length === 0 ? valueAt(object, ["spec", "source"]) : sources.length === 1 && sources[0];
  return namesPlugin(source) ? source as Mapping : undefined;
}

/**
 * An Application with several sources, once for each source that nyl renders, as if that were its only one. Argo CD
 * calls the plugin for each of them on its own. The key is the source's position.
 */
export function splitBySource(object: KubeObject): Map<number, KubeObject> {
  const sources = isApplication(object) ? listAt(object, ["spec", "sources"]) : [];
  const ours = sources.length > 1 ? [...sources.entries()].filter(([, source]) => namesPlugin(source)) : [];
  return new Map(ours.map(([index, it]) => [index, withValueAt(object, ["spec", "sources"], [it]) as KubeObject]));
}

/** Whether nyl renders an Application, or one of its sources. */
export function usesPlugin(object: KubeObject): boolean {
  return pluginSource(object) !== undefined || splitBySource(object).size > 0;
}

function namesPlugin(source: unknown): boolean {
  return textAt(source, ["plugin", "name"]) === PLUGIN_NAME;
}

/** The cluster that an Application deploys to, given the one in which it lives. */
export function destinationOf(object: KubeObject, home: string): string {
  const [name, server] = ["name", "server"].map((key) => textAt(object, ["spec", "destination", key]));
  const cluster = name || server?.replace(/\/+$/, "");
  return !cluster || cluster === IN_CLUSTER || cluster === "https://kubernetes.default.svc" ? home : cluster;
}

/** `namespace` is where an Application that names none is created. */
export function applicationInfo(object: KubeObject, namespace: string = ""): ApplicationInfo {
  return {
    name: metadataText(object, "name") ?? "",
    namespace: metadataText(object, "namespace") ?? namespace,
    project: textAt(object, ["spec", "project"]) || "default",
    destinationNamespace: textAt(object, ["spec", "destination", "namespace"]) || undefined,
  };
}
