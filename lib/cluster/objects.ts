import { listAt, textAt, valueAt } from "../base/data.ts";
import type { Placed } from "../manager/controller.ts";
import { groupOf, identityKey, isCrd } from "../manifest/identity.ts";
import { type KubeObject, metadataText } from "../manifest/resource.ts";

/** An object that came from a cluster, and so states its namespace if it has one. */
export function placed(object: KubeObject): Placed {
  const [namespace, name] = [metadataText(object, "namespace") ?? "", metadataText(object, "name") ?? ""];
  return { object, identity: { group: groupOf(object.apiVersion), kind: object.kind, namespace, name } };
}

export function keyOf({ identity }: Placed): string {
  return identityKey(identity);
}

export function byKey<T extends Placed>(objects: readonly T[]): Map<string, T> {
  return new Map(objects.map((it) => [keyOf(it), it]));
}

export function uidOf({ object }: Placed): string | undefined {
  return metadataText(object, "uid");
}

export function finalizersOf({ object }: Placed): string[] {
  return listAt(object, ["metadata", "finalizers"]).map(String);
}

export function isTerminating({ object }: Placed): boolean {
  return metadataText(object, "deletionTimestamp") !== undefined;
}

/** Just enough of an object for kubectl to find it. */
export function referenceTo({ object: { apiVersion, kind }, identity: { namespace, name } }: Placed): KubeObject {
  return { apiVersion, kind, metadata: { name, namespace: namespace || undefined } };
}

/** The kind that a CRD defines, once for each version that it serves. Other objects define none. */
export function kindsDefinedBy({ object }: Placed): { apiVersion: string; kind: string; namespaced: boolean }[] {
  if (!isCrd(object)) return [];
  return listAt(object, ["spec", "versions"]).filter((it) => valueAt(it, ["served"]) === true).map((version) => ({
    apiVersion: `${textAt(object, ["spec", "group"])}/${textAt(version, ["name"])}`,
    kind: textAt(object, ["spec", "names", "kind"]) ?? "",
    namespaced: textAt(object, ["spec", "scope"]) !== "Cluster",
  }));
}
