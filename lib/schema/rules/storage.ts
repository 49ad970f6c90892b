// Claims, persistent volumes and their classes.

import { LABEL_KEY, OBJECT_NAME } from "../../manifest/names.ts";
import { absolutePath, LABEL_SELECTOR, NAME, NODE_SELECTOR, noStepUp, QUALIFIED_NAME } from "./common.ts";
import type { Field } from "./field.ts";
import {
  always,
  amountAtLeast,
  between,
  each,
  exactlyOneOf,
  keys,
  needs,
  needsWhen,
  oneOf,
  type Rule,
  type Rules,
  type RulesByKind,
  text,
  unique,
  unlessEmpty,
} from "./rule.ts";

/** The kinds of storage that both a pod's volume and a PersistentVolume can name. */
export const SHARED_SOURCES: readonly string[] = (
  "csi hostPath nfs iscsi fc awsElasticBlockStore azureDisk azureFile cephfs cinder flexVolume flocker " +
  "gcePersistentDisk glusterfs photonPersistentDisk portworxVolume quobyte rbd scaleIO storageos vsphereVolume"
).split(" ");

export const DISKS: Rules = {
  hostPath: {
    path: noStepUp,
    type: unlessEmpty(
      oneOf("Directory", "DirectoryOrCreate", "File", "FileOrCreate", "Socket", "CharDevice", "BlockDevice"),
    ),
  },
  nfs: { path: absolutePath },
  iscsi: {
    lun: between(0, 255),
    iqn: text({ what: "iSCSI name", pattern: /^(?:iqn|eui|naa)/, hint: "It starts with iqn, eui or naa." }),
  },
  awsElasticBlockStore: { partition: between(0, 255) },
  gcePersistentDisk: { partition: between(0, 255) },
};

export const CSI_DRIVER_NAME: Rule = text({
  what: "name of a driver",
  pattern: { test: (name) => name.length <= 63 && OBJECT_NAME.pattern.test(name.toLowerCase()) },
  hint: 'It has at most 63 letters, digits, "-" and ".".',
});

const ACCESS_MODES: Rules = [needs("accessModes"), {
  accessModes: [each(oneOf("ReadWriteOnce", "ReadOnlyMany", "ReadWriteMany", "ReadWriteOncePod")), onePodAlone],
}];

const DATA_SOURCE: Rules = [needs("name", "kind"), claimOrCustomKind];

export const CLAIM_SPEC: Rules = [ACCESS_MODES, always("resources", always("requests", size)), {
  selector: LABEL_SELECTOR,
  volumeMode: oneOf("Filesystem", "Block"),
  storageClassName: unlessEmpty(NAME),
  volumeAttributesClassName: unlessEmpty(NAME),
  dataSourceRef: DATA_SOURCE,
}];

const SECRET_REF: Rules = [needs("name", "namespace"), { name: NAME }];

const VOLUME_SPEC: Rules = [
  ACCESS_MODES,
  always("capacity", size, onlyStorage),
  exactlyOneOf("local", ...SHARED_SOURCES),
  DISKS,
  localVolume,
  {
    storageClassName: unlessEmpty(NAME),
    nodeAffinity: [needs("required"), { required: NODE_SELECTOR }],
    local: { path: noStepUp },
    csi: {
      driver: CSI_DRIVER_NAME,
      controllerPublishSecretRef: SECRET_REF,
      controllerExpandSecretRef: SECRET_REF,
      nodePublishSecretRef: SECRET_REF,
      nodeExpandSecretRef: SECRET_REF,
    },
  },
];

export const STORAGE: RulesByKind = {
  "/PersistentVolumeClaim": always("spec", CLAIM_SPEC),
  "/PersistentVolume": always("spec", VOLUME_SPEC),
  "storage.k8s.io/StorageClass": {
    provisioner: text({ ...LABEL_KEY, what: "name", pattern: new RegExp(LABEL_KEY.pattern, "i") }),
    reclaimPolicy: unlessEmpty(oneOf("Delete", "Retain")),
    volumeBindingMode: oneOf("Immediate", "WaitForFirstConsumer"),
    parameters: keys({ what: "key", pattern: /./s, hint: "It cannot be empty." }),
    allowedTopologies: each({
      matchLabelExpressions: [unique("key"), each({ key: QUALIFIED_NAME, values: unique() })],
    }),
  },
  "storage.k8s.io/CSIDriver": {
    spec: {
      fsGroupPolicy: oneOf("ReadWriteOnceWithFSType", "File", "None"),
      volumeLifecycleModes: each(oneOf("Persistent", "Ephemeral")),
      tokenRequests: [unique("audience"), each({ expirationSeconds: between(600, 2 ** 32) })],
    },
  },
  "storage.k8s.io/VolumeAttributesClass": (attributes) => {
    if (attributes.at("parameters").entries.length === 0) attributes.at("parameters").refuseAsMissing();
  },
};

function size(amounts: Field): void {
  const storage = amounts.at("storage");
  if (storage.isSet) amountAtLeast("more than zero")(storage);
  else storage.refuseAsMissing();
}

function onlyStorage(capacity: Field): void {
  for (const [name, amount] of capacity.entries) if (name !== "storage") amount.refuse("is not a volume's capacity");
}

function onePodAlone(modes: Field): void {
  const names = new Set(modes.items.map(({ text }) => text));
  if (names.has("ReadWriteOncePod") && names.size > 1) {
    modes.conflictWith(modes, "cannot have ReadWriteOncePod and another mode");
  }
}

function claimOrCustomKind(source: Field): void {
  if (source.at("kind").text !== "PersistentVolumeClaim") {
    needsWhen("unless kind is PersistentVolumeClaim", "apiGroup")(source);
  }
}

function localVolume(spec: Field): void {
  if (spec.at("local").isSet) needsWhen("for a local volume", "nodeAffinity")(spec);
}
