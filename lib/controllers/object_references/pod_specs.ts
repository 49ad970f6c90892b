import type { KubeObject } from "../../manifest/resource.ts";

/** The kinds in which a live cluster is searched for pod specs. Any other shows through the pods that it runs. */
export const WORKLOADS = [
  "CronJob.batch",
  "DaemonSet.apps",
  "Deployment.apps",
  "Job.batch",
  "Pod",
  "ReplicaSet.apps",
  "ReplicationController",
  "StatefulSet.apps",
];

/** Paths within a pod spec, as paths in an object. Workloads and most operators' kinds keep theirs in a template. */
export function inPods({ kind }: KubeObject, paths: string[]): string[] {
  const spec = kind === "Pod"
    ? "spec"
    : kind === "CronJob"
    ? "spec.jobTemplate.spec.template.spec"
    : "spec.template.spec";
  return paths.map((path) => `${spec}.${path}`);
}

/** Paths within a container, as paths in a pod spec. */
export function inContainers(...paths: string[]): string[] {
  return ["containers", "initContainers", "ephemeralContainers"].flatMap((list) =>
    paths.map((it) => `${list}[].${it}`)
  );
}
