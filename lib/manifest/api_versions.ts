// Which of its own kinds each release of Kubernetes serves by default. Like Argo CD, this counts only the kinds that can be
// listed and watched, and so no TokenReview or Binding.

import { cached, compareText } from "../base/data.ts";

/**
 * By API version. `Kind<25` was last served by 1.24, and `Kind>=21` first by 1.21. The bounds after an API version hold
 * for all its kinds. The table starts at 1.16, and leaves out what is served only behind a feature gate.
 */
const SERVED: Record<string, string> = {
  "v1": "ConfigMap Endpoints Event LimitRange Namespace Node PersistentVolume " +
    "PersistentVolumeClaim Pod PodTemplate ReplicationController ResourceQuota Secret Service ServiceAccount",
  "admissionregistration.k8s.io/v1": "MutatingWebhookConfiguration ValidatingWebhookConfiguration " +
    "ValidatingAdmissionPolicy>=30 ValidatingAdmissionPolicyBinding>=30 " +
    "MutatingAdmissionPolicy>=36 MutatingAdmissionPolicyBinding>=36",
  "admissionregistration.k8s.io/v1beta1<22": "MutatingWebhookConfiguration ValidatingWebhookConfiguration",
  "apiextensions.k8s.io/v1": "CustomResourceDefinition",
  "apiextensions.k8s.io/v1beta1<22": "CustomResourceDefinition",
  "apiregistration.k8s.io/v1": "APIService",
  "apiregistration.k8s.io/v1beta1<22": "APIService",
  "apps/v1": "ControllerRevision DaemonSet Deployment ReplicaSet StatefulSet",
  "autoscaling/v1": "HorizontalPodAutoscaler",
  "autoscaling/v2>=23": "HorizontalPodAutoscaler",
  "autoscaling/v2beta1<25": "HorizontalPodAutoscaler",
  "autoscaling/v2beta2<26": "HorizontalPodAutoscaler",
  "batch/v1": "Job CronJob>=21",
  "batch/v1beta1<25": "CronJob",
  "certificates.k8s.io/v1>=19": "CertificateSigningRequest",
  "certificates.k8s.io/v1beta1<22": "CertificateSigningRequest",
  "coordination.k8s.io/v1": "Lease",
  "discovery.k8s.io/v1>=21": "EndpointSlice",
  "discovery.k8s.io/v1beta1>=17<25": "EndpointSlice",
  "events.k8s.io/v1>=19": "Event",
  "extensions/v1beta1<22": "Ingress",
  "flowcontrol.apiserver.k8s.io/v1>=29": "FlowSchema PriorityLevelConfiguration",
  "flowcontrol.apiserver.k8s.io/v1beta1>=20<26": "FlowSchema PriorityLevelConfiguration",
  "flowcontrol.apiserver.k8s.io/v1beta2>=23<29": "FlowSchema PriorityLevelConfiguration",
  "flowcontrol.apiserver.k8s.io/v1beta3>=26<32": "FlowSchema PriorityLevelConfiguration",
  "networking.k8s.io/v1": "NetworkPolicy Ingress>=19 IngressClass>=19 IPAddress>=33 ServiceCIDR>=33",
  "networking.k8s.io/v1beta1<22": "Ingress IngressClass>=18",
  "node.k8s.io/v1>=20": "RuntimeClass",
  "node.k8s.io/v1beta1<25": "RuntimeClass",
  "policy/v1>=21": "PodDisruptionBudget",
  "policy/v1beta1<25": "PodDisruptionBudget PodSecurityPolicy",
  "rbac.authorization.k8s.io/v1": "ClusterRole ClusterRoleBinding Role RoleBinding",
  "rbac.authorization.k8s.io/v1beta1<22": "ClusterRole ClusterRoleBinding Role RoleBinding",
  "resource.k8s.io/v1>=34": "DeviceClass ResourceClaim ResourceClaimTemplate ResourceSlice",
  "scheduling.k8s.io/v1": "PriorityClass",
  "scheduling.k8s.io/v1beta1<22": "PriorityClass",
  "storage.k8s.io/v1": "StorageClass VolumeAttachment CSINode>=17 CSIDriver>=18 CSIStorageCapacity>=24 " +
    "VolumeAttributesClass>=34",
  "storage.k8s.io/v1beta1<27": "StorageClass<22 VolumeAttachment<22 CSINode<22 CSIDriver<22 CSIStorageCapacity>=21",
};

/** The release that is assumed where none is stated. */
export const USUAL_MINOR = 34;

const byMinor = new Map<number, string[]>();

/** Each API version that a release such as `1.33.2` serves, and each with each of its kinds: `apps/v1/Deployment`. */
export function builtInApiVersions(kubeVersion: string | undefined): readonly string[] {
  const minor = kubeVersion === undefined ? USUAL_MINOR : Number(kubeVersion.split(".")[1]);
  return cached(byMinor, minor, () => servedBy(minor).sort(compareText));
}

function servedBy(minor: number): string[] {
  return Object.entries(SERVED).flatMap(([entry, kinds]) =>
    nameIfServed(entry, minor).flatMap((apiVersion) => [
      apiVersion,
      ...kinds.split(" ").flatMap((kind) => nameIfServed(kind, minor)).map((kind) => `${apiVersion}/${kind}`),
    ])
  );
}

function nameIfServed(entry: string, minor: number): string[] {
  const [, name, since = 0, until = Infinity] = /^([^<>]*)(?:>=(\d+))?(?:<(\d+))?$/.exec(entry) ?? [];
  return minor >= Number(since) && minor < Number(until) ? [name] : [];
}
