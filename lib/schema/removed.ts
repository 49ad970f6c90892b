/** For each release of Kubernetes, the beta API versions that it stopped serving, with their kinds. */
const REMOVED: Record<string, Record<string, string>> = {
  "1.16": {
    "apps/v1beta1": "ControllerRevision Deployment StatefulSet",
    "apps/v1beta2": "ControllerRevision DaemonSet Deployment ReplicaSet StatefulSet",
    "extensions/v1beta1": "DaemonSet Deployment NetworkPolicy PodSecurityPolicy ReplicaSet",
  },
  "1.22": {
    "admissionregistration.k8s.io/v1beta1": "MutatingWebhookConfiguration ValidatingWebhookConfiguration",
    "apiextensions.k8s.io/v1beta1": "CustomResourceDefinition",
    "apiregistration.k8s.io/v1beta1": "APIService",
    "certificates.k8s.io/v1beta1": "CertificateSigningRequest",
    "coordination.k8s.io/v1beta1": "Lease",
    "extensions/v1beta1": "Ingress",
    "networking.k8s.io/v1beta1": "Ingress IngressClass",
    "rbac.authorization.k8s.io/v1beta1": "ClusterRole ClusterRoleBinding Role RoleBinding",
    "scheduling.k8s.io/v1beta1": "PriorityClass",
    "storage.k8s.io/v1beta1": "CSIDriver CSINode StorageClass VolumeAttachment",
  },
  "1.25": {
    "autoscaling/v2beta1": "HorizontalPodAutoscaler",
    "batch/v1beta1": "CronJob",
    "discovery.k8s.io/v1beta1": "EndpointSlice",
    "events.k8s.io/v1beta1": "Event",
    "node.k8s.io/v1beta1": "RuntimeClass",
    "policy/v1beta1": "PodDisruptionBudget PodSecurityPolicy",
  },
  "1.26": {
    "autoscaling/v2beta2": "HorizontalPodAutoscaler",
    "flowcontrol.apiserver.k8s.io/v1beta1": "FlowSchema PriorityLevelConfiguration",
  },
  "1.27": { "storage.k8s.io/v1beta1": "CSIStorageCapacity" },
  "1.29": { "flowcontrol.apiserver.k8s.io/v1beta2": "FlowSchema PriorityLevelConfiguration" },
  "1.32": { "flowcontrol.apiserver.k8s.io/v1beta3": "FlowSchema PriorityLevelConfiguration" },
};

const releases = new Map(
  Object.entries(REMOVED).flatMap(([release, versions]) =>
    Object.entries(versions).flatMap(([apiVersion, kinds]) =>
      kinds.split(" ").map((kind) => [`${apiVersion} ${kind}`, release])
    )
  ),
);

/** The first release of Kubernetes that no longer serves a kind in an API version, such as `1.25`. */
export function removedIn(apiVersion: string, kind: string): string | undefined {
  return releases.get(`${apiVersion} ${kind}`);
}
