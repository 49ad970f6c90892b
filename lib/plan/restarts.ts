// Whether a change to a workload replaces its pods.

import { valueAt } from "../base/data.ts";
import { groupOf } from "../manifest/identity.ts";
import type { KubeObject } from "../manifest/resource.ts";
import { samePodTemplate } from "../schema/updates/pod_template.ts";

/** The kinds whose controllers roll a new pod template out. */
const ROLLING = ["apps/DaemonSet", "apps/Deployment", "apps/StatefulSet", "argoproj.io/Rollout"];
/** The kinds whose pods go only when the object itself does. */
const NOT_ROLLING = ["/Pod", "/ReplicationController", "apps/ReplicaSet", "batch/Job"];

export function rollsOut(object: KubeObject): boolean {
  return ROLLING.includes(groupAndKind(object));
}

export function restartsOnUpdate(live: KubeObject, head: KubeObject): boolean {
  return rollsOut(head) && hasPods(live) && hasPods(head) && !holdsRolloutBack(head) && !samePodTemplate(live, head);
}

export function restartsOnReplace(live: KubeObject, head: KubeObject): boolean {
  return (rollsOut(head) || NOT_ROLLING.includes(groupAndKind(head))) && hasPods(live) && hasPods(head);
}

export function hasPods(workload: KubeObject): boolean {
  return valueAt(workload, ["spec", "replicas"]) !== 0;
}

function holdsRolloutBack({ spec }: KubeObject): boolean {
  const partition = valueAt(spec, ["updateStrategy", "rollingUpdate", "partition"]);
  const replicas = valueAt(spec, ["replicas"]) ?? 1;
  return valueAt(spec, ["paused"]) === true || valueAt(spec, ["updateStrategy", "type"]) === "OnDelete" ||
    Number(partition) >= Number(replicas);
}

function groupAndKind({ apiVersion, kind }: KubeObject): string {
  return `${groupOf(apiVersion)}/${kind}`;
}
