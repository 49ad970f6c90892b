// The volumes of a pod.

import { relativePath } from "./common.ts";
import { fieldRef, resourceFieldRef } from "./containers.ts";
import type { Field } from "./field.ts";
import {
  always,
  amountAtLeast,
  atMostOneOf,
  between,
  each,
  exactlyOneOf,
  forbids,
  needs,
  refuseRepeats,
  type Rules,
} from "./rule.ts";
import { CLAIM_SPEC, CSI_DRIVER_NAME, DISKS, SHARED_SOURCES } from "./storage.ts";

const FILE: Rules = { path: [relativePath, notReserved], mode: fileMode };
const FILES: Rules = { defaultMode: fileMode, items: each(FILE) };

const POD_FIELDS: Rules = {
  items: each(exactlyOneOf("fieldRef", "resourceFieldRef"), {
    fieldRef: fieldRef("metadata.labels", "metadata.annotations"),
    resourceFieldRef: [needs("containerName"), resourceFieldRef],
  }),
};

const PROJECTION: Rules = [atMostOneOf("secret", "configMap", "downwardAPI", "serviceAccountToken"), {
  secret: [needs("name"), FILES],
  configMap: [needs("name"), FILES],
  downwardAPI: [FILES, POD_FIELDS],
  serviceAccountToken: [FILE, { expirationSeconds: between(600, 2 ** 32) }],
}];

export const VOLUME: Rules = [
  atMostOneOf(
    ..."configMap secret emptyDir persistentVolumeClaim projected downwardAPI ephemeral gitRepo".split(" "),
    ...SHARED_SOURCES,
  ),
  DISKS,
  {
    emptyDir: { sizeLimit: amountAtLeast("zero") },
    secret: [needs("secretName"), FILES],
    configMap: [needs("name"), FILES],
    downwardAPI: [FILES, POD_FIELDS],
    projected: { defaultMode: fileMode, sources: [each(PROJECTION), onePathEach] },
    csi: { driver: CSI_DRIVER_NAME, nodePublishSecretRef: needs("name") },
    gitRepo: { directory: relativePath },
    ephemeral: [needs("volumeClaimTemplate"), {
      volumeClaimTemplate: [always("spec", CLAIM_SPEC), {
        metadata: forbids("in the template of an ephemeral volume", "name", "namespace", "generateName", "finalizers"),
      }],
    }],
  },
];

function fileMode(mode: Field): void {
  if (mode.number >= 0 && mode.number <= 0o777) return;
  mode.refuse("must be between 0 and 0777 in octal, which is 511", {
    hint: "Write an octal number with a 0 in front.",
  });
}

function notReserved(path: Field): void {
  if (path.text.startsWith("..")) path.refuse('cannot start with ".."');
}

function onePathEach(sources: Field): void {
  const files = sources.items.flatMap((it) =>
    ["secret", "configMap", "downwardAPI"].flatMap((key) => it.at(key, "items").items)
  );
  refuseRepeats(files, "path", (file) => file.at("path").text);
}
