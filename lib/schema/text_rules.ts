// The forms that the API server asks of some texts, beyond those in manifest/names.ts.

import { isBase64 } from "../base/text.ts";
import { LABEL_KEY, NAMESPACE_NAME, OBJECT_NAME, type TextRule } from "../manifest/names.ts";
import { isQuantity } from "../manifest/quantity.ts";
import { isCidr, isIp } from "./addresses.ts";

/** The name of a container or a volume. Whether it may be empty is up to its field. */
export const DNS_LABEL: TextRule = {
  what: "name",
  pattern: new RegExp(`^$|${NAMESPACE_NAME.pattern.source}`),
  hint: 'It has at most 63 lower-case letters, digits and "-", and starts and ends with a letter or digit.',
};

export const PORT_NAME: TextRule = {
  what: "port name",
  pattern: /^$|^(?=.{1,15}$)(?=.*[a-z])[a-z0-9]+(?:-[a-z0-9]+)*$/,
  hint: 'A port name has at most 15 lower-case letters, digits and single "-" between them, and at least one letter.',
};

/** Unlike a label's, an annotation's prefix may have capitals. */
export const ANNOTATION_KEY: TextRule = { ...LABEL_KEY, pattern: new RegExp(LABEL_KEY.pattern, "i") };

export const QUANTITY: TextRule = {
  what: "quantity",
  pattern: { test: isQuantity },
  hint: "Write one such as 250m, 2, 512Mi or 1G.",
};

export const BASE64: TextRule = {
  what: "text in base64",
  pattern: { test: isBase64 },
  hint: "Encode it. A Secret takes plain text under stringData.",
};

export const TIME: TextRule = {
  what: "time",
  pattern: /^\d{4}-\d\d-\d\dT\d\d?:\d\d:\d\d(?:[.,]\d+)?(?:Z|[-+]\d\d:\d\d)$/,
  hint: "Write one such as 2026-01-31T09:00:00Z.",
};

export const IP_ADDRESS: TextRule = {
  what: "IP address",
  pattern: { test: isIp },
  hint: "Write one such as 10.0.0.1 or fd00::1.",
};

export const CIDR: TextRule = {
  what: "range of addresses",
  pattern: { test: isCidr },
  hint: "Write one such as 10.0.0.0/8, or 10.0.0.1/32 for a single address.",
};

export const HOST_NAME: TextRule = {
  ...OBJECT_NAME,
  what: "host name",
  hint: OBJECT_NAME.hint.replace("A name", "A host name"),
};

/** A key of a ConfigMap or a Secret. */
export const DATA_KEY: TextRule = {
  what: "key",
  pattern: /^(?!\.$|\.\.)[-\w.]{1,253}$/,
  hint: 'A key has at most 253 letters, digits, "-", "_" and ".", and does not start with "..".',
};

export const PATH_SEGMENT: TextRule = {
  what: "name",
  pattern: /^(?!\.\.?$)[^/%]+$/,
  hint: 'A name has no "/" and no "%".',
};

function nameOfAtMost(length: number, kind: string): TextRule {
  const pattern = new RegExp(`^(?=.{1,${length}}$)${OBJECT_NAME.pattern.source}`);
  return {
    what: "name",
    pattern,
    hint: OBJECT_NAME.hint.replace("A name", `A ${kind}'s name`).replace("253", `${length}`),
  };
}

/** The kinds whose names are not `OBJECT_NAME`, as `group/kind`. */
const NAMES = new Map<string, TextRule>([
  ["/Namespace", NAMESPACE_NAME],
  ["/Service", DNS_LABEL],
  ["apps/StatefulSet", DNS_LABEL],
  ["batch/CronJob", nameOfAtMost(52, "CronJob")],
  ...[
    "/Event",
    "apiregistration.k8s.io/APIService",
    "certificates.k8s.io/CertificateSigningRequest",
    "networking.k8s.io/IPAddress",
    "policy/PodDisruptionBudget",
    "rbac.authorization.k8s.io/ClusterRole",
    "rbac.authorization.k8s.io/ClusterRoleBinding",
    "rbac.authorization.k8s.io/Role",
    "rbac.authorization.k8s.io/RoleBinding",
    "storage.k8s.io/CSIDriver",
  ].map((kind): [string, TextRule] => [kind, PATH_SEGMENT]),
]);

/** For `metadata.name` of a built-in or a custom resource. */
export function nameRuleOf(group: string, kind: string): TextRule {
  return NAMES.get(`${group}/${kind}`) ?? OBJECT_NAME;
}
