// The kinds that CustomResourceDefinitions define. A CRD is a user's text, so nothing in it is taken to be well formed.

import { cached, listAt, own, textAt } from "../base/data.ts";
import { groupOf, sameType } from "../manifest/identity.ts";
import type { KubeObject } from "../manifest/resource.ts";
import argoCd from "./argocd.json" with { type: "json" };

/** What a cluster has installed for one custom kind. */
export interface Definition {
  crd: KubeObject;
  /** Whether a mutating webhook may change such objects before the server validates them. */
  isMutated: boolean;
  /** Whether this is our own copy of one of Argo CD's CRDs, so that the cluster's may be newer. */
  isBundled: boolean;
}

/** By the group and then by the kind. */
export type Definitions = ReadonlyMap<string, ReadonlyMap<string, Definition>>;

const BUNDLED: readonly KubeObject[] = argoCd.definitions;

/** Whether an object is a CRD in the one version that Kubernetes serves. */
export function isDefinition(object: KubeObject): boolean {
  return sameType(object, { apiVersion: "apiextensions.k8s.io/v1", kind: "CustomResourceDefinition" });
}

export function isMutatingWebhook(object: KubeObject): boolean {
  return sameType(object, { apiVersion: "admissionregistration.k8s.io/v1", kind: "MutatingWebhookConfiguration" });
}

/**
 * What the CRDs and the mutating webhooks among some objects define, and Argo CD's own kinds unless they are among them.
 * Of two CRDs for one kind, the later counts.
 */
export function definitionsAmong(objects: readonly KubeObject[]): Definitions {
  const mutated = new Set(objects.filter(isMutatingWebhook).flatMap(resourcesOf));
  const definitions = new Map<string, Map<string, Definition>>();
  for (const crd of [...BUNDLED, ...objects.filter(isDefinition)]) {
    const group = textAt(crd, ["spec", "group"]);
    const kind = textAt(crd, ["spec", "names", "kind"]);
    if (!group || !kind) continue;
    // A webhook for every group is a policy engine's, which knows nothing of one kind's defaults.
    const isMutated = mutated.has(`${group}/*`) || mutated.has(`${group}/${textAt(crd, ["spec", "names", "plural"])}`);
    cached(definitions, group, () => new Map()).set(kind, { crd, isMutated, isBundled: BUNDLED.includes(crd) });
  }
  return definitions;
}

/** What a configuration's webhooks are called for, such as `postgresql.cnpg.io/clusters`. */
function resourcesOf(configuration: KubeObject): string[] {
  return listAt(configuration, ["webhooks"]).flatMap((webhook) => listAt(webhook, ["rules"])).flatMap((rule) => {
    const resources = textsAt(rule, "resources").map((resource) => resource === "*/*" ? "*" : resource);
    return textsAt(rule, "apiGroups").flatMap((group) => resources.map((resource) => `${group}/${resource}`));
  });
}

export function definitionOf({ apiVersion, kind }: KubeObject, definitions: Definitions): Definition | undefined {
  return definitions.get(groupOf(apiVersion))?.get(kind);
}

/** The entries of a CRD's `versions` that it serves, by API version. */
export function servedVersions(crd: KubeObject): Map<string, unknown> {
  const served = listAt(crd, ["spec", "versions"]).filter((version) => own(version, "served") === true);
  return new Map(served.map((version) => [`${textAt(crd, ["spec", "group"])}/${textAt(version, ["name"])}`, version]));
}

/** The texts in the list under `key`. */
export function textsAt(node: unknown, key: string): string[] {
  return listAt(node, [key]).filter((item) => typeof item === "string");
}
