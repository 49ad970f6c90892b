// What becomes of the workloads of an Application or ApplicationSet that a change removes.

import { textAt, valueAt } from "../base/data.ts";
import type { ApplicationSet, Child, Member } from "../fleet/member.ts";
import { cascades } from "../manifest/identity.ts";
import type { KubeObject } from "../manifest/resource.ts";

/** `successor` is the same thing under a new name, and `headParent` is the member's parent at the head, if it stays. */
export function removalNotes(member: Child, successor: Member | undefined, headParent: Member | undefined): string[] {
  const renamed = successor ? [`It becomes ${successor.name}; to Argo CD that is a removal and an addition.`] : [];
  const { object } = member.resource;
  if (member.kind === "set") return [...renamed, fateOfSet(object)];
  const headSet = headParent?.kind === "set" ? headParent : undefined;
  const generated = member.parent.kind === "set" && fateInSet(object, member.parent, headSet);
  if (generated) return [...renamed, generated];
  if (cascades(object)) return [...renamed, "Its workloads are DELETED with it: it has Argo CD's resources finalizer."];
  const fate = successor ? `for ${successor.name} to take over where it has the same objects` : "managed by nobody";
  return [...renamed, `Its workloads stay in the cluster, ${fate}: it has no resources finalizer.`];
}

/** The set's `applicationsSync`, if that keeps the controller from deleting an Application. */
function policyAgainstDeleting(set: KubeObject): string | undefined {
  const policy = textAt(set, ["spec", "syncPolicy", "applicationsSync"]);
  return policy === "create-only" || policy === "create-update" ? policy : undefined;
}

/** Kubernetes deletes what a deleted set owns, unless a finalizer gives the controller time to let go of it. */
function outlivesDeletion(set: KubeObject): boolean {
  return policyAgainstDeleting(set) !== undefined && cascades(set);
}

function preservesResources(set: KubeObject): boolean {
  return valueAt(set, ["spec", "syncPolicy", "preserveResourcesOnDeletion"]) === true;
}

function fateOfSet(set: KubeObject): string {
  if (outlivesDeletion(set)) return `Its Applications stay: its policy is ${policyAgainstDeleting(set)}.`;
  const template = valueAt(set, ["spec", "template"]) as KubeObject;
  const hasOwnFinalizers = Boolean((valueAt(template, ["metadata", "finalizers"]) as unknown[] | undefined)?.length);
  const deletesWorkloads = cascades(template) || !(preservesResources(set) || hasOwnFinalizers);
  return `Its Applications are deleted with it, and their workloads ${deletesWorkloads ? "are DELETED too" : "stay"}.`;
}

/** For an Application that a set made. Undefined where its own finalizers say all. */
function fateInSet(
  application: KubeObject,
  base: ApplicationSet,
  head: ApplicationSet | undefined,
): string | undefined {
  const { name, resource: { object: set } } = base;
  const policy = policyAgainstDeleting(head?.resource.object ?? set);
  if (policy && (head || outlivesDeletion(set))) {
    return `It stays in Argo CD with its workloads, no longer generated: the policy of ${name} is ${policy}.`;
  }
  if (!cascades(application)) {
    const reason = `${name} has preserveResourcesOnDeletion`;
    return preservesResources(set) ? `Its workloads stay in the cluster, managed by nobody: ${reason}.` : undefined;
  }
  return preservesResources(set)
    ? undefined
    : `Its workloads are DELETED with it: ${name} does not have preserveResourcesOnDeletion.`;
}
