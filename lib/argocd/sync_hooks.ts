// Hooks are the objects that Argo CD applies at an event, such as the start of a sync, and never compares or prunes.

import { annotationList } from "../manifest/annotations.ts";
import type { KubeObject } from "../manifest/resource.ts";

const SYNC_EVENTS = ["pre-install", "post-install", "pre-upgrade", "post-upgrade", "PreSync", "Sync", "PostSync"];
const OTHER_EVENTS = ["pre-delete", "post-delete", "PreDelete", "PostDelete", "SyncFail"];

export interface Hook {
  /** As the annotation names them. */
  events: string[];
  /** Which syncs apply it: each one, only a failure or a deletion, or none, as for a Helm test or `hook: Skip`. */
  runs: "on sync" | "on another event" | "never";
}

/** Undefined for an ordinary object. Argo CD's annotation beats Helm's, and `crd-install` marks an ordinary object. */
export function hookOf(object: KubeObject): Hook | undefined {
  const ofArgoCd = annotationList(object, "argocd.argoproj.io/hook");
  const events = ofArgoCd.length > 0 ? ofArgoCd : annotationList(object, "helm.sh/hook");
  if (events.every((event) => event === "crd-install")) return undefined;
  if (events.some((event) => SYNC_EVENTS.includes(event))) return { events, runs: "on sync" };
  return { events, runs: events.some((event) => OTHER_EVENTS.includes(event)) ? "on another event" : "never" };
}

/** Whether Argo CD ever sends an object to the cluster. */
export function isEverApplied(object: KubeObject): boolean {
  return hookOf(object)?.runs !== "never";
}

/** Whether a sync that succeeds sends an object to the cluster. */
export function isAppliedOnSync(object: KubeObject): boolean {
  const hook = hookOf(object);
  return hook === undefined || hook.runs === "on sync";
}

/** Whether an object is in the cluster after a sync that succeeded. */
export function outlastsSync(object: KubeObject): boolean {
  if (!hookOf(object)) return true;
  return isAppliedOnSync(object) && !deletePoliciesOf(object).includes("HookSucceeded");
}

/** Whether an object is a hook that a sync deletes before it creates the hook again. */
export function isDeletedBeforeCreation(object: KubeObject): boolean {
  return hookOf(object) !== undefined && deletePoliciesOf(object).includes("BeforeHookCreation");
}

/** Argo CD's name for each of Helm's delete policies. */
const DELETE_POLICIES = new Map([
  ["before-hook-creation", "BeforeHookCreation"],
  ["hook-succeeded", "HookSucceeded"],
  ["hook-failed", "HookFailed"],
]);

function deletePoliciesOf(hook: KubeObject): string[] {
  const ofArgoCd = annotationList(hook, "argocd.argoproj.io/hook-delete-policy");
  const ofHelm = annotationList(hook, "helm.sh/hook-delete-policy");
  const policies = [...DELETE_POLICIES]
    .filter(([inHelm, inArgoCd]) => ofHelm.includes(inHelm) || ofArgoCd.includes(inArgoCd))
    .map(([, inArgoCd]) => inArgoCd);
  return policies.length > 0 ? policies : ["BeforeHookCreation"];
}
