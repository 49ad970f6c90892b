// Where an object keeps the pods that it runs.

import { type FieldPath, listAt, textAt, valueAt } from "../base/data.ts";
import type { KubeObject } from "./resource.ts";

const CONTAINER_LISTS = ["containers", "initContainers", "ephemeralContainers"];

/** Where a pod spec names each kind of configuration, as patterns for `findFields`. */
export const CONFIG_FIELDS = {
  ConfigMap: [
    "volumes.*.configMap",
    "volumes.*.projected.sources.*.configMap",
    ...inContainers("envFrom.*.configMapRef", "env.*.valueFrom.configMapKeyRef"),
  ],
  Secret: [
    "imagePullSecrets.*",
    "volumes.*.secret",
    "volumes.*.projected.sources.*.secret",
    "volumes.*.csi.nodePublishSecretRef",
    ...inContainers("envFrom.*.secretRef", "env.*.valueFrom.secretKeyRef"),
  ],
};

/** Paths within a container, as paths in a pod spec. */
function inContainers(...paths: string[]): string[] {
  return CONTAINER_LISTS.flatMap((list) => paths.map((path) => `${list}.*.${path}`));
}

/** The name in a field of a pod spec that refers to another object. */
export function nameIn(reference: unknown): string | undefined {
  return textAt(reference, []) ?? textAt(reference, ["name"]) ?? textAt(reference, ["secretName"]);
}

/** The path of an object's pod spec. Workloads and most operators' kinds keep theirs in a template. */
export function podSpecPath({ kind }: KubeObject): FieldPath {
  if (kind === "Pod") return ["spec"];
  if (kind === "CronJob") return ["spec", "jobTemplate", "spec", "template", "spec"];
  return ["spec", "template", "spec"];
}

/** Undefined for an object that runs no pods. */
export function podSpecOf(object: KubeObject): unknown {
  return valueAt(object, podSpecPath(object));
}

/** All the containers of an object's pods, init containers included. */
export function containersOf(object: KubeObject): unknown[] {
  const podSpec = podSpecOf(object);
  return CONTAINER_LISTS.flatMap((list) => listAt(podSpec, [list]));
}
