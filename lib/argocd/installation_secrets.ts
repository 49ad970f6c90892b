// The Secrets by which clusters and repositories are registered with Argo CD. Their credentials are never read.

import { isMapping, own, textAt } from "../base/data.ts";
import { fail } from "../base/fault.ts";
import { decodeBase64 } from "../base/text.ts";
import { type KubeObject, placeOf, type Resource } from "../manifest/resource.ts";

export interface Cluster {
  name: string;
  server: string;
  /** The AppProject that it belongs to; empty if any may use it. */
  project: string;
  labels: Record<string, string>;
  annotations: Record<string, string>;
  /** Where its Secret was read, for people. */
  origin: string;
}

export interface Repository {
  url: string;
  /** What a chart's dependency calls it after `@` or `alias:`. It may be empty. */
  name: string;
  /** `git`, `helm` or `oci`. */
  type: string;
  /** The AppProject that it belongs to; empty if any may use it. */
  project: string;
  origin: string;
}

export function isSecretOfType(object: KubeObject, type: "cluster" | "repository"): boolean {
  return object.kind === "Secret" && object.apiVersion === "v1" &&
    textAt(object, ["metadata", "labels", "argocd.argoproj.io/secret-type"]) === type;
}

export function clusterOf(secret: Resource, origin: string): Cluster {
  const read = (key: string): string =>
    valueIn(secret.object, key) ??
      fail(`data.${key} of a cluster's Secret is not Base64`, placeOf(secret, ["data", key]));
  const annotations = textsIn(secret.object, "annotations");
  // kubectl keeps a copy of the whole Secret here, with its credentials.
  delete annotations["kubectl.kubernetes.io/last-applied-configuration"];
  const labels = textsIn(secret.object, "labels");
  return { name: read("name"), server: read("server"), project: read("project"), labels, annotations, origin };
}

/** A value that cannot be read, as when it is encrypted, counts as absent. */
export function repositoryOf({ object }: Resource, origin: string): Repository {
  const read = (key: string): string => valueIn(object, key) ?? "";
  const url = read("url").replace(/^(\w+:\/\/)[^/@]*:[^/@]*@/, "$1");
  const isRegistry = read("enableOCI") === "true" && !url.includes("://");
  return {
    url: isRegistry ? `oci://${url}` : url,
    name: read("name"),
    type: read("type") || "git",
    project: read("project"),
    origin,
  };
}

/** Empty for a key that the Secret does not have, and undefined for a value that is not Base64. */
function valueIn(secret: KubeObject, key: string): string | undefined {
  return textAt(secret, ["stringData", key]) ?? decodeBase64(textAt(secret, ["data", key]) ?? "");
}

function textsIn(object: KubeObject, field: "labels" | "annotations"): Record<string, string> {
  const mapping = own(object.metadata, field);
  return Object.fromEntries(Object.entries(isMapping(mapping) ? mapping : {}).map(([key, it]) => [key, `${it ?? ""}`]));
}
