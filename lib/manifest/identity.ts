import { listAt, textAt } from "../base/data.ts";
import { type KubeObject, metadataText, type Resource } from "./resource.ts";

/** What makes an object the same object, whichever API version names it. */
export interface Identity {
  group: string;
  kind: string;
  /** Empty for a cluster-scoped object, and where no default is known. */
  namespace: string;
  name: string;
}

/** Says whether objects of a kind live in a namespace. */
export type Scope = (group: string, kind: string) => "cluster" | "namespace";

const CLUSTER_SCOPED: Record<string, string> = {
  "": "ComponentStatus Namespace Node PersistentVolume",
  "admissionregistration.k8s.io": "MutatingAdmissionPolicy MutatingAdmissionPolicyBinding " +
    "MutatingWebhookConfiguration ValidatingAdmissionPolicy ValidatingAdmissionPolicyBinding " +
    "ValidatingWebhookConfiguration",
  "apiextensions.k8s.io": "CustomResourceDefinition",
  "apiregistration.k8s.io": "APIService",
  "authentication.k8s.io": "SelfSubjectReview TokenReview",
  "authorization.k8s.io": "SelfSubjectAccessReview SelfSubjectRulesReview SubjectAccessReview",
  "certificates.k8s.io": "CertificateSigningRequest ClusterTrustBundle",
  "flowcontrol.apiserver.k8s.io": "FlowSchema PriorityLevelConfiguration",
  "internal.apiserver.k8s.io": "StorageVersion",
  "networking.k8s.io": "IPAddress IngressClass ServiceCIDR",
  "node.k8s.io": "RuntimeClass",
  "policy": "PodSecurityPolicy",
  "rbac.authorization.k8s.io": "ClusterRole ClusterRoleBinding",
  "resource.k8s.io": "DeviceClass DeviceTaintRule ResourceSlice",
  "scheduling.k8s.io": "PriorityClass",
  "storage.k8s.io": "CSIDriver CSINode StorageClass VolumeAttachment VolumeAttributesClass",
  "storagemigration.k8s.io": "StorageVersionMigration",
};
/** The group of each of those kinds. No two of them have one name. */
const GROUP_OF_CLUSTER_SCOPED = new Map(
  Object.entries(CLUSTER_SCOPED).flatMap(([group, kinds]) => kinds.split(" ").map((kind) => [kind, group] as const)),
);

export function groupOf(apiVersion: string): string {
  return apiVersion.slice(0, Math.max(0, apiVersion.indexOf("/")));
}

export function isKind(object: KubeObject, group: string, kind: string): boolean {
  return object.kind === kind && groupOf(object.apiVersion) === group;
}

export function sameType(a: { apiVersion: string; kind: string }, b: { apiVersion: string; kind: string }): boolean {
  return a.kind === b.kind && a.apiVersion === b.apiVersion;
}

export function isApplication(object: KubeObject): boolean {
  return isKind(object, "argoproj.io", "Application");
}

export function isApplicationSet(object: KubeObject): boolean {
  return isKind(object, "argoproj.io", "ApplicationSet");
}

export function isCrd(object: KubeObject): boolean {
  return isKind(object, "apiextensions.k8s.io", "CustomResourceDefinition");
}

/** Whether Kubernetes itself serves an API group, as against a CRD. */
export function isBuiltInGroup(group: string): boolean {
  return !group.includes(".") || Object.hasOwn(CLUSTER_SCOPED, group) ||
    /^(coordination|discovery|events)\.k8s\.io$/.test(group);
}

/** The `group/Kind` that a CRD defines; undefined for any other object. */
export function definedKind(object: KubeObject): string | undefined {
  if (!isCrd(object)) return undefined;
  return `${textAt(object, ["spec", "group"])}/${textAt(object, ["spec", "names", "kind"])}`;
}

/** Scope from Kubernetes' own kinds and the CRDs among `resources`. Any other kind is taken to be namespaced. */
export function scopeAmong(resources: readonly Resource[]): Scope {
  const defined = new Set(
    resources.filter(({ object }) => isCrd(object) && textAt(object, ["spec", "scope"]) === "Cluster")
      .map(({ object }) => definedKind(object)),
  );
  return (group, kind) => {
    const isDefined = defined.size > 0 && defined.has(`${group}/${kind}`);
    return isDefined || GROUP_OF_CLUSTER_SCOPED.get(kind) === group ? "cluster" : "namespace";
  };
}

/** Undefined for an object that only has a `generateName`, since each one created is new. */
export function identify(object: KubeObject, scope: Scope, defaultNamespace: string = ""): Identity | undefined {
  const name = metadataText(object, "name");
  if (name === undefined) return undefined;
  const group = groupOf(object.apiVersion);
  const namespaced = scope(group, object.kind) === "namespace";
  const namespace = namespaced ? metadataText(object, "namespace") ?? defaultNamespace : "";
  return { group, kind: object.kind, namespace, name };
}

export function identityKey({ group, kind, namespace, name }: Identity): string {
  return `${group}/${kind}/${namespace}/${name}`;
}

/** As people write it: `Deployment web/api`. */
export function formatIdentity({ kind, namespace, name }: Identity): string {
  return namespace === "" ? `${kind} ${name}` : `${kind} ${namespace}/${name}`;
}

/** Whether deleting an Application deletes its workloads too. */
export function cascades(object: KubeObject): boolean {
  return listAt(object, ["metadata", "finalizers"]).some((it) => /^resources-finalizer\.argocd\./.test(String(it)));
}
