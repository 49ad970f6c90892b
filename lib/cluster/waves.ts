import type { Placed } from "../manager/controller.ts";
import { groupKind } from "./api.ts";

const FOUNDATIONS = ["Namespace", "CustomResourceDefinition.apiextensions.k8s.io"];
/** What other objects need when they are admitted or started. */
const SETTINGS = [
  "AppProject.argoproj.io",
  "ClusterRole.rbac.authorization.k8s.io",
  "ConfigMap",
  "LimitRange",
  "NetworkPolicy.networking.k8s.io",
  "PriorityClass.scheduling.k8s.io",
  "ResourceQuota",
  "Role.rbac.authorization.k8s.io",
  "RuntimeClass.node.k8s.io",
  "Secret",
  "ServiceAccount",
  "StorageClass.storage.k8s.io",
];
/** While their server is not up, these would get other objects refused. */
const INTERCEPTING_GROUPS = ["admissionregistration.k8s.io", "apiregistration.k8s.io"];

export function isFoundation({ identity }: Placed): boolean {
  return FOUNDATIONS.includes(groupKind(identity));
}

function waveOf(object: Placed): number {
  const { group } = object.identity;
  if (isFoundation(object)) return 0;
  if (SETTINGS.includes(groupKind(object.identity))) return 1;
  if (INTERCEPTING_GROUPS.includes(group)) return 4;
  return !group.includes(".") || group.endsWith(".k8s.io") ? 2 : 3;
}

/** The order of applying, and backwards of deleting. Within a wave the order does not matter. */
export function inWaves<T extends Placed>(objects: readonly T[]): T[][] {
  return [...Map.groupBy(objects, waveOf)].sort(([a], [b]) => a - b).map(([, wave]) => wave);
}
