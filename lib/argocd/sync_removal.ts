// What Argo CD does with an object that has left Git. A sync prunes it, or the deletion of its Application or
// ApplicationSet cascades to it, and each of the three has rules of its own about what stays.

import { isMapping, own, textAt, valueAt } from "../base/data.ts";
import { annotationList } from "../manifest/annotations.ts";
import { cascades, isCrd, isKind } from "../manifest/identity.ts";
import { type KubeObject, metadataText, type Resource } from "../manifest/resource.ts";
import type { Handling } from "./deployed_objects.ts";
import type { Installation } from "./installation.ts";
import { policyOfSet } from "./set_policy.ts";
import { hookOf } from "./sync_hooks.ts";
import { optionValue } from "./sync_options.ts";

export type Removal =
  | { effect: "delete"; needsConfirmation: boolean }
  /** `reason` is a clause: "it has Prune=false". */
  | { effect: "keep"; reason: string };

function keep(reason: string): Removal {
  return { effect: "keep", reason };
}

/** An Application's `spec.syncPolicy.automated`, or undefined if it is synced by hand. */
export function automationOf(application: KubeObject): { prune: boolean; allowEmpty: boolean } | undefined {
  const automated = valueAt(application, ["spec", "syncPolicy", "automated"]);
  if (!isMapping(automated) || own(automated, "enabled") === false) return undefined;
  return { prune: own(automated, "prune") === true, allowEmpty: own(automated, "allowEmpty") === true };
}

/** Whether automated sync refuses to run, because it would prune all that an Application has. */
export function refusesToEmpty(application: KubeObject, resources: readonly Resource[]): boolean {
  const automation = automationOf(application);
  if (!automation?.prune || automation.allowEmpty) return false;
  return resources.every(({ object }) => hookOf(object) !== undefined);
}

/**
 * What the next sync does with a live object that its Application no longer renders. An Application that is not
 * known is taken to prune, since that is the answer that loses nothing if it is wrong.
 */
export function removalByPrune(live: KubeObject, application: KubeObject | undefined): Removal {
  if (hookOf(live)) return keep("a hook is never pruned");
  if (application && isManagedNamespace(live, application)) return keep("its Application has managedNamespaceMetadata");
  const option = optionValue("Prune", live, application);
  if (option === "false") return keep("it has Prune=false");
  if (application && !automationOf(application)?.prune) return keep("only a sync by hand would prune it");
  return { effect: "delete", needsConfirmation: option === "confirm" };
}

function isManagedNamespace(object: KubeObject, application: KubeObject): boolean {
  return isKind(object, "", "Namespace") &&
    metadataText(object, "name") === textAt(application, ["spec", "destination", "namespace"]) &&
    isMapping(valueAt(application, ["spec", "syncPolicy", "managedNamespaceMetadata"]));
}

/**
 * Whether an Application knows a live object for its own. Argo CD marks all that it applies except CRDs. So it knows a
 * CRD only if it tracks objects by a label alone, and the CRD brings that label itself.
 */
export function isTracked(live: KubeObject, handling: Handling | undefined): boolean {
  if (!isCrd(live)) return true;
  if (!handling || handling.settings.trackedIn.includes("annotations")) return false;
  return textAt(live, ["metadata", "labels", handling.settings.trackingLabel]) === handling.instanceName;
}

/** What becomes of a live object when its Application is deleted. */
export function removalByCascade(live: KubeObject, application: KubeObject): Removal {
  if (!cascades(application)) return keep("its Application has no resources finalizer");
  if (isCrd(live)) return keep("a CRD outlives its Application");
  const option = optionValue("Delete", live, application);
  if (option === "false") return keep("it has Delete=false");
  if (annotationList(live, "helm.sh/resource-policy").includes("keep")) {
    return keep("it has helm.sh/resource-policy: keep");
  }
  const needsConfirmation = option === "confirm" || optionValue("Prune", live, application) === "confirm";
  return { effect: "delete", needsConfirmation };
}

/** What becomes of an Application when its ApplicationSet no longer generates it, or is deleted itself. */
export function removalFromSet(
  set: KubeObject,
  installation: Installation | undefined,
  isSetDeleted: boolean,
): Removal {
  const { name, deletes } = policyOfSet(set, installation);
  // Kubernetes deletes what a deleted set owns, unless a finalizer gives the controller time to let go of it.
  if (!deletes && (!isSetDeleted || cascades(set))) return keep(`its ApplicationSet's policy is ${name}`);
  return { effect: "delete", needsConfirmation: false };
}
