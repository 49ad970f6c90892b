// What the server fills in, for the fields that cannot be changed later and for those below them.

import { own, textAt } from "../../base/data.ts";

/** A value, or a function of the mapping that the field is in. */
type Default = string | number | boolean | object | ((mapping: unknown) => unknown);

const CONTAINER: Record<string, Default> = {
  imagePullPolicy: (container) => pullPolicyOf(textAt(container, ["image"]) ?? ""),
  terminationMessagePath: "/dev/termination-log",
  terminationMessagePolicy: "File",
};
const FILES = { defaultMode: 0o644 };
const RBD = { pool: "rbd", user: "admin", keyring: "/etc/ceph/keyring" };
const SCALE_IO = { storageMode: "ThinProvisioned", fsType: "xfs" };

/** By the name of the Go type, and then by field. */
const DEFAULTS: Record<string, Record<string, Default>> = {
  AzureDiskVolumeSource: { cachingMode: "ReadWrite", fsType: "ext4", kind: "Shared" },
  CSIDriverSpec: { attachRequired: true, volumeLifecycleModes: ["Persistent"] },
  ConfigMapVolumeSource: FILES,
  Container: CONTAINER,
  ContainerPort: { protocol: "TCP" },
  DownwardAPIVolumeSource: FILES,
  HTTPGetAction: { path: "/", scheme: "HTTP" },
  ISCSIPersistentVolumeSource: { iscsiInterface: "default" },
  ISCSIVolumeSource: { iscsiInterface: "default" },
  ImageVolumeSource: { pullPolicy: (image) => pullPolicyOf(textAt(image, ["reference"]) ?? "") },
  JobSpec: {
    completionMode: "NonIndexed",
    completions: (spec) => (own(spec, "parallelism") ?? null) === null ? 1 : undefined,
  },
  ObjectFieldSelector: { apiVersion: "v1" },
  PersistentVolumeClaimSpec: {
    volumeMode: "Filesystem",
  },
  PersistentVolumeClaimStatus: { phase: "Pending" },
  PersistentVolumeSpec: { volumeMode: "Filesystem" },
  PodFailurePolicyOnPodConditionsPattern: { status: "True" },
  PodSpec: {
    dnsPolicy: "ClusterFirst",
    restartPolicy: "Always",
    schedulerName: "default-scheduler",
    terminationGracePeriodSeconds: 30,
    serviceAccountName: (spec) => own(spec, "serviceAccount"),
  },
  PriorityClass: { preemptionPolicy: "PreemptLowerPriority" },
  Probe: { timeoutSeconds: 1, periodSeconds: 10, successThreshold: 1, failureThreshold: 3 },
  ProjectedVolumeSource: FILES,
  RBDPersistentVolumeSource: RBD,
  RBDVolumeSource: RBD,
  RoleRef: { apiGroup: "rbac.authorization.k8s.io" },
  ScaleIOPersistentVolumeSource: SCALE_IO,
  ScaleIOVolumeSource: SCALE_IO,
  Secret: { type: "Opaque" },
  SecretVolumeSource: FILES,
  ServiceAccountTokenProjection: { expirationSeconds: 3600 },
  StatefulSetSpec: { podManagementPolicy: "OrderedReady" },
  StorageClass: { reclaimPolicy: "Delete", volumeBindingMode: "Immediate" },
  ExactDeviceRequest: { allocationMode: "ExactCount", count: (it) => own(it, "allocationMode") === "All" ? 0 : 1 },
  DeviceSubRequest: { allocationMode: "ExactCount", count: (it) => own(it, "allocationMode") === "All" ? 0 : 1 },
};

/** The fields that the server does not keep as they were written, or that have another field for their value. */
const NOT_KEPT: Record<string, string[]> = {
  PersistentVolumeClaim: ["apiVersion", "kind"],
  PodSpec: ["serviceAccount"],
};

/**
 * Go tells `false`, `0`, `""` and `{}` from an absent value only in a pointer. This lists the pointers in which people write
 * such a value. To miss one here is to miss a change, and never to see one that is not there.
 */
const POINTERS: Record<string, string[] | "all"> = {
  Affinity: ["nodeAffinity", "podAffinity", "podAntiAffinity"],
  CSIDriverSpec: ["attachRequired"],
  ConfigMapEnvSource: ["optional"],
  ConfigMapKeySelector: ["optional"],
  ConfigMapProjection: ["optional"],
  ConfigMapVolumeSource: ["optional", "defaultMode"],
  Container: ["securityContext", "lifecycle"],
  DownwardAPIVolumeSource: ["defaultMode"],
  JobSpec: ["completions", "backoffLimitPerIndex"],
  PersistentVolumeClaimSpec: ["storageClassName", "selector"],
  PodSecurityContext: ["runAsUser", "runAsGroup", "runAsNonRoot", "fsGroup"],
  PodSpec: [
    "terminationGracePeriodSeconds",
    "automountServiceAccountToken",
    "shareProcessNamespace",
    "enableServiceLinks",
    "hostUsers",
    "setHostnameAsFQDN",
    "affinity",
    "dnsConfig",
  ],
  ProjectedVolumeSource: ["defaultMode"],
  SecretEnvSource: ["optional"],
  SecretKeySelector: ["optional"],
  SecretProjection: ["optional"],
  SecretVolumeSource: ["optional", "defaultMode"],
  SecurityContext: "all",
  Toleration: ["tolerationSeconds"],
};

/** What the server stores in one field of a mapping of a Go type. Undefined for nothing, or for Go's empty value. */
export function storedValue(mapping: unknown, type: string, field: string): unknown {
  if (NOT_KEPT[type]?.includes(field)) return undefined;
  const given = own(mapping, field) ?? undefined;
  if (Array.isArray(given) ? given.length > 0 : given) return given;
  if (given !== undefined && isPointer(type, field)) return given;
  const fallback = DEFAULTS[type]?.[field];
  return (typeof fallback === "function" ? fallback(mapping) : fallback) || undefined;
}

/** The server keeps a pod's service account in two fields, and fills either in again from the other. */
export function outlivesRemoval(base: unknown, head: unknown, type: string, field: string): boolean {
  if (type !== "PodSpec" || field !== "serviceAccountName" || own(head, field)) return false;
  return !(own(base, field) && own(base, "serviceAccount"));
}

export function isPointer(type: string, field: string): boolean {
  return POINTERS[type] === "all" || (POINTERS[type]?.includes(field) ?? false);
}

function pullPolicyOf(image: string): string {
  const [name, digest] = image.split("@");
  const tag = /:([^:/]+)$/.exec(name)?.[1] ?? (digest === undefined ? "latest" : undefined);
  return tag === "latest" ? "Always" : "IfNotPresent";
}
