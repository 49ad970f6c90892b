import { objectOptions } from "../argocd/sync_options.ts";
import { listAt, own, textAt } from "../base/data.ts";
import type { Placed } from "../manager/controller.ts";
import { annotationOf } from "../manifest/annotations.ts";
import { cascades, isCrd } from "../manifest/identity.ts";
import { groupKind } from "./api.ts";
import { type ApplySet, isMember } from "./apply_set.ts";
import { kindsDefinedBy, uidOf } from "./objects.ts";

/** Why an object is meant to outlive its place in the render, if it is. */
export function reasonToKeep({ configMap }: ApplySet, { object, identity }: Placed): string | undefined {
  if (objectOptions(object).includes("Prune=false")) return "it has Prune=false";
  if (annotationOf(object, "helm.sh/resource-policy")?.trim().toLowerCase() === "keep") {
    return "it has helm.sh/resource-policy: keep";
  }
  if (groupKind(identity) === "Namespace" && identity.name === configMap.identity.namespace) {
    return "it is the release's own namespace";
  }
  const controller = listAt(object, ["metadata", "ownerReferences"]).find((it) => own(it, "controller") === true);
  if (controller) return `${own(controller, "kind")} ${own(controller, "name")} controls it now`;
}

/** Why nobody can tell whether an object is still in use, if so. */
export function reasonToDoubt(orphan: Placed): string | undefined {
  if (isCrd(orphan.object) && kindsDefinedBy(orphan).length === 0) {
    return "it serves no version, so its objects cannot be listed";
  }
}

/** What else is lost with an object, if that calls for a confirmation. */
export function riskOf(orphan: Placed): string | undefined {
  const { object, identity } = orphan;
  if (objectOptions(object).includes("Prune=confirm")) return "it has Prune=confirm";
  switch (groupKind(identity)) {
    case "Namespace":
      return "all that is in it goes too";
    case "CustomResourceDefinition.apiextensions.k8s.io":
      return "all objects of its kind go too";
    case "PersistentVolume":
    case "PersistentVolumeClaim":
      return "its data may go too";
    case "StatefulSet.apps":
      return textAt(object, ["spec", "persistentVolumeClaimRetentionPolicy", "whenDeleted"]) === "Delete"
        ? "its volume claims go too"
        : undefined;
    case "ApplicationSet.argoproj.io":
      return "its Applications go too";
    case "Application.argoproj.io":
      return cascades(object) ? "all that it deployed goes too" : undefined;
  }
}

/** Why the decision to prune `planned` no longer holds for `current`, which now has its name in the cluster. */
export function reasonToReconsider(set: ApplySet, planned: Placed, current: Placed): string | undefined {
  if (uidOf(current) !== uidOf(planned)) return "another object has taken its name";
  if (!isMember(set, current)) return "it has left this release";
  const risk = riskOf(current);
  return reasonToKeep(set, current) ?? reasonToDoubt(current) ??
    (risk && risk !== riskOf(planned) ? `${risk}, which nobody has confirmed` : undefined);
}
