// What cannot be changed in claims, volumes and their classes.

import { formatField } from "../../base/data.ts";
import { amountOf } from "../../manifest/quantity.ts";
import type { FieldOptions } from "../fields.ts";
import type { Details, Objection } from "../objection.ts";
import { type Pair, pairAt } from "./differences.ts";
import { fixed, immutable, KEEP_DATA, specFixedBut, type UpdateRule } from "./update_rule.ts";

const MUTABLE_IN_VOLUME = "accessModes capacity claimRef mountOptions nodeAffinity persistentVolumeReclaimPolicy " +
  "storageClassName volumeAttributesClassName";

export const STORAGE_UPDATES: Record<string, UpdateRule[]> = {
  "/PersistentVolume": [specFixedBut(MUTABLE_IN_VOLUME, inVolume), fixed("spec.nodeAffinity", inNodeAffinity)],
  "/PersistentVolumeClaim": [specFixedBut("volumeAttributesClassName", inClaim), classAnnotation, replacedClaim],
  "storage.k8s.io/CSIDriver": [fixed("spec.attachRequired spec.volumeLifecycleModes")],
  "storage.k8s.io/CSIStorageCapacity": [fixed("nodeTopology storageClassName")],
  "storage.k8s.io/StorageClass": [fixed("provisioner parameters reclaimPolicy volumeBindingMode")],
  "storage.k8s.io/VolumeAttachment": [fixed("spec")],
  "storage.k8s.io/VolumeAttributesClass": [fixed("driverName parameters")],
};

function inVolume({ path, base }: Pair): Details | undefined {
  return path.includes("controllerExpandSecretRef") && base === undefined ? undefined : { hint: KEEP_DATA };
}

/** An affinity can be added. Kubernetes has a feature gate that allows more. */
function inNodeAffinity(_: Pair, volume: Pair): Details | undefined {
  return pairAt(volume, "spec", "nodeAffinity").base ? { verdict: "unknown", hint: KEEP_DATA } : undefined;
}

function inClaim({ path, base, head }: Pair): Details | undefined {
  const field = formatField(path);
  if (field === "spec.resources.requests.storage") {
    const shrinks = (amountOf(head) ?? 0n) < (amountOf(base) ?? 0n);
    return shrinks ? { hint: `A claim can only grow. ${KEEP_DATA}` } : undefined;
  }
  // The server copies each of these two into the other, and drops a source of a kind that it does not know.
  if (field.startsWith("spec.dataSource") && (base === undefined || head === undefined)) {
    return { verdict: "doubtful", hint: KEEP_DATA };
  }
  if (base === undefined && (field === "spec.storageClassName" || field === "spec.volumeName")) {
    return { verdict: "doubtful", hint: "The server takes it only if the claim has this value already, or none." };
  }
  return { hint: KEEP_DATA };
}

/** The old way to name a class. It can be moved to `storageClassName`. */
function classAnnotation(claim: Pair): Objection[] {
  const annotation = pairAt(claim, "metadata", "annotations", "volume.beta.kubernetes.io/storage-class");
  const isMoved = annotation.head === undefined && annotation.base === pairAt(claim, "spec", "storageClassName").head;
  const isSame = annotation.base === undefined || annotation.base === annotation.head;
  return isSame || isMoved ? [] : [immutable(annotation, "cannot be changed", { hint: KEEP_DATA })];
}

function replacedClaim(claim: Pair, { mode }: FieldOptions): Objection[] {
  const volume = pairAt(claim, "spec", "volumeName");
  if (mode !== "replace" || volume.base !== undefined || volume.head !== undefined) return [];
  return [immutable(volume, "is set once the claim is bound, and Replace=true would remove it", {
    hint: "Take Replace=true off the Application, and set it only on the objects that need it.",
  })];
}
