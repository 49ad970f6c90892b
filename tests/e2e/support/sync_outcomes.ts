// Reads from the cluster what became of each sync case.

import { isDeepStrictEqual } from "node:util";
import type { Cluster, KubeObject } from "./cluster.ts";

const DATA_KINDS = ["CustomResourceDefinition", "Namespace", "PersistentVolumeClaim"];
const OTHER_KINDS = [
  "Application",
  "ApplicationSet",
  "AppProject",
  "ClusterRole",
  "ConfigMap",
  "Deployment",
  "Job",
  "Pod",
  "RoleBinding",
  "Service",
  "StatefulSet",
];

export async function snapshot(cluster: Cluster): Promise<KubeObject[]> {
  const objects = await cluster.list([...DATA_KINDS, ...OTHER_KINDS].join());
  return objects.filter(({ kind, metadata }) => kind === "Application" || !metadata.deletionTimestamp);
}

function ofCase(objects: KubeObject[], id: string): KubeObject[] {
  return objects.filter(({ metadata }) => keyOf({ metadata }).includes(id));
}

function keyOf({ kind, metadata }: KubeObject): string {
  return `${kind} ${metadata.namespace}/${metadata.name}`;
}

/** Why one of a case's Applications did not sync, or cannot. */
export function failureOf(objects: KubeObject[], id: string): string | undefined {
  for (const { status } of ofCase(objects, id).filter(({ kind }) => kind === "Application")) {
    const condition = status.conditions?.find(({ type }: KubeObject) => type.endsWith("Error"));
    if (condition) return condition.message;
    if (["Failed", "Error"].includes(status.operationState?.phase)) return status.operationState.message;
    // This is all that shows of a kind which the project forbids, until something starts a sync.
    const forbidden = status.resources?.find((it: KubeObject) => it.status === "Unknown");
    if (forbidden) return `${forbidden.kind} ${forbidden.name} has the status Unknown`;
  }
}

/** Whether an object that holds data is gone, or is another object under the same name. */
export function lostData(base: KubeObject[], head: KubeObject[], id: string): boolean {
  const remaining = new Set(head.map(({ metadata }) => metadata.uid));
  return ofCase(base, id).some(({ kind, metadata }) => DATA_KINDS.includes(kind) && !remaining.has(metadata.uid));
}

/** What happened to the objects that Argo CD manages, as sorted lines: "Deployment web: update, restarts". */
export function observedEffects(base: KubeObject[], head: KubeObject[], id: string): string[] {
  const [before, after] = [base, head].map((objects) =>
    new Map(ofCase(objects, id).filter(isManaged).map((it) => [keyOf(it), it]))
  );
  // An object that loses Argo CD's mark is still there.
  const released = new Set(ofCase(head, id).filter((it) => !isManaged(it)).map(({ metadata }) => metadata.uid));
  const restarts = podsAreReplaced(...[base, head].map((it) => ofCase(it, id).filter(({ kind }) => kind === "Pod")));
  return [...new Map([...before, ...after])].flatMap(([key, { kind, metadata }]) => {
    const effect = released.has(metadata.uid) ? undefined : effectBetween(before.get(key), after.get(key));
    const hasPods = ["Deployment", "Job", "StatefulSet"].includes(kind);
    return effect ? [`${kind} ${metadata.name}: ${effect}${hasPods && restarts ? ", restarts" : ""}`] : [];
  }).sort();
}

function isManaged({ kind, metadata }: KubeObject): boolean {
  // Argo CD marks no CRD as its own, and an ApplicationSet's Applications belong to another controller.
  return ["Application", "CustomResourceDefinition"].includes(kind) ||
    metadata.annotations?.["argocd.argoproj.io/tracking-id"] !== undefined;
}

function effectBetween(before: KubeObject | undefined, after: KubeObject | undefined): string | undefined {
  if (!before) return "create";
  if (!after) return "delete";
  if (before.metadata.uid !== after.metadata.uid) return "replace";
  return isDeepStrictEqual(contentOf(before), contentOf(after)) ? undefined : "update";
}

/** What a sync can write, without what controllers and this test add to it. */
function contentOf({ kind, metadata, spec, data }: KubeObject): unknown {
  const annotations = Object.entries(metadata.annotations ?? {}).filter(([key]) =>
    !/deletion-approved|revision$/.test(key)
  );
  // An empty list in an AppProject is stored, and shows only here.
  return {
    spec,
    data,
    annotations: annotations.filter(([key]) => kind === "AppProject" || !key.startsWith("kubectl.")),
  };
}

/** No pod ever becomes ready here, so a rolling update shows as one new pod from another template. */
function podsAreReplaced(before: KubeObject[], after: KubeObject[]): boolean {
  const uids = new Set(before.map(({ metadata }) => metadata.uid));
  const isNew = ({ metadata }: KubeObject) => !uids.has(metadata.uid);
  const templateOf = ({ metadata }: KubeObject) => metadata.labels["pod-template-hash"];
  if (before.length === 0 || after.length === 0) return false;
  return after.every(isNew) || after.some((pod) => templateOf(pod) !== templateOf(before[0]));
}
