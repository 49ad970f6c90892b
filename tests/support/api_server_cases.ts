// Changes that people make, with what nyl says to each. A unit test checks the words, and an end-to-end test that the
// API server refuses exactly those that nyl has an error for.

import { withValueAt } from "../../lib/base/data.ts";
import { readResources } from "../../lib/manifest/resource.ts";
import { definitionsAmong } from "../../lib/schema/custom.ts";
import { isCertain } from "../../lib/schema/fault.ts";
import { reviewObject, reviewUpdate } from "../../lib/schema/review.ts";
import { projectRoot } from "./nyl.ts";

export const objectsIn = (file) =>
  readResources({ file, text: Deno.readTextFileSync(file) }).map(({ object }) => object);

export const MANIFESTS = ["custom", "networking", "policies", "storage", "workloads"]
  .flatMap((name) => objectsIn(`${projectRoot}/tests/fixtures/manifests/${name}.yaml`));

/** A manifest of the fixtures, such as "Job import", with some fields set or, for undefined, removed. */
export function manifest(title, changes = {}) {
  const found = MANIFESTS.find(({ kind, metadata }) => `${kind} ${metadata.name}` === title);
  return Object.entries(changes).reduce((object, [field, value]) => {
    const path = field.split(".").map((step) => /^\d+$/.test(step) ? Number(step) : step);
    return withValueAt(object, path, value);
  }, found);
}

export const QUEUE_CRD = manifest("CustomResourceDefinition queues.example.com");

/** Each objection as "error RULE: MESSAGE" or "warning RULE: MESSAGE". */
export async function said({ base, head, mode = "client-side", objects = [QUEUE_CRD], kubeVersion = "1.34.0" }) {
  const request = { mode, definitions: definitionsAmong(objects), capabilities: () => ({ kubeVersion }) };
  const update = base && await reviewUpdate(base, head, request);
  const own = (await reviewObject(head, request)).objections
    .filter(({ message }) => !update?.tolerated.some((it) => it.message === message));
  return [...own, ...update?.objections ?? []]
    .map((it) => `${isCertain(it, { kubeVersion }) ? "error" : "warning"} ${it.rule}: ${it.message}`);
}

const create = (title, changes, expected, mode = "client-side") => ({ head: manifest(title, changes), expected, mode });
const update = (title, from, to, expected, mode = "client-side") => (
  { base: manifest(title, from), head: manifest(title, { ...from, ...to }), expected, mode }
);

const POD = "spec.template.spec";
const MAIN = `${POD}.containers.0`;
const CLAIM = "spec.volumeClaimTemplates.0";
const GADGETS = "CustomResourceDefinition gadgets.example.org";
const FIELDS = "spec.versions.0.schema.openAPIV3Schema.properties.spec.properties";
const TWICE = [{ name: "A", value: "1" }, { name: "A", value: "2" }];
const V2 = { name: "v2", served: true, storage: true, schema: { openAPIV3Schema: { type: "object" } } };

const schedule = (text, expected) => create("CronJob backup", { "spec.schedule": text }, expected);
const file = (text, expected, mode) =>
  create("ConfigMap shop", { data: { a: text }, binaryData: undefined }, expected, mode);

const classAnnotation = (name) => ({ "metadata.annotations": { "volume.beta.kubernetes.io/storage-class": name } });

const RELATED_FIELDS = [
  create(
    "Deployment plain",
    { "spec.selector.matchLabels.app": "other" },
    /^error conflicting-fields: spec.selector.matchLabels.app does not match/,
  ),
  create(
    "Deployment plain",
    { [`${MAIN}.volumeMounts`]: [{ name: "a", mountPath: "/a" }] },
    /^error .*name names no volume of the pod: "a"$/,
  ),
  create(
    "Deployment plain",
    { [`${MAIN}.resources`]: { requests: { cpu: "1100m" }, limits: { cpu: 1 } } },
    /^error .*cpu is more than its limit of 1$/,
  ),
  create("Deployment plain", { [`${MAIN}.resources`]: { requests: { memory: "1024Mi" }, limits: { memory: "1Gi" } } }),
  create("Deployment plain", { [`${MAIN}.env`]: [null] }, /^error missing-field: .*env\[0\].name is missing$/),
  create("Deployment plain", { "spec.replicas": 2 ** 31 }, /^error .* must be at most 2147483647$/, "server-side"),
  create(
    "Service shop",
    { "spec.ports.1.name": undefined },
    /^error missing-field: .* needed with more than one port$/,
  ),
  create(
    "Service shop",
    { "spec.ports.0.targetPort": "8080" },
    /^error .*targetPort is text, so it has to be a port's name$/,
  ),
  create(
    "CronJob backup",
    { [`spec.jobTemplate.${POD}.restartPolicy`]: undefined },
    /^error .*restartPolicy is missing, and is needed in a Job$/,
  ),
  create("Secret login", { metadata: { generateName: "login-" } }, /^error missing-field: metadata.name is missing/),
  create("Secret login", { metadata: { generateName: "login-" } }, undefined, "replace"),
  ...[
    "0 0 * * 7",
    "60 * * * *",
    "* * 0 * *",
    "5-1 * * * *",
    "*/0 * * * *",
    "* * * *",
    "0 * * * * *",
    "@reboot",
    "0 0 L * *",
  ]
    .map((text) => schedule(text, /^error invalid-field: spec.schedule is not a valid schedule: /)),
  ...["@every 1h30m", " 0  0 ? * SUN", "5/10 1,2, * * *", "0 0 31 2 *"].map((text) => schedule(text)),
];

const SIZES = [
  file("a".repeat(261_900)),
  file("a".repeat(262_100), /^error too-large: the object takes 257 KiB, and client-side apply copies it/),
  file("<".repeat(44_000), /^error too-large: /),
  file("ä".repeat(512 * 1024), undefined, "server-side"),
  file(
    "ä".repeat(512 * 1024 + 1),
    /^error too-large: the object holds 1025 KiB of data, and may hold 1 MiB$/,
    "server-side",
  ),
  create(GADGETS, { [`${FIELDS}.size.description`]: "a".repeat(270_000) }, /^error too-large: /),
  create(GADGETS, { [`${FIELDS}.size.description`]: "a".repeat(270_000) }, undefined, "server-side"),
  create(GADGETS, { [`${FIELDS}.size.description`]: "a".repeat(270_000) }, undefined, "replace"),
];

const APPLY_MODES = [
  create("Deployment plain", { "spec.replica": 1 }, /^warning unknown-field: /),
  create(
    "Deployment plain",
    { "spec.replica": 1 },
    /^error unknown-field: spec.replica is an unknown field$/,
    "server-side",
  ),
  create(
    "Deployment plain",
    { [`${MAIN}.env`]: TWICE },
    /^warning repeated-item: .*env\[1\] has the same name as item 0$/,
  ),
  create("Deployment plain", { [`${MAIN}.env`]: TWICE }, /^error repeated-item: /, "server-side"),
  create("Queue mail", { "spec.max-age": null }),
  create(
    "Queue mail",
    { "spec.max-age": null },
    /^error invalid-field: spec.max-age must be text, not empty$/,
    "server-side",
  ),
  update("Deployment plain", { "spec.strategy": undefined }, { "spec.strategy": { type: "Recreate" } }),
  update(
    "Deployment plain",
    { "spec.strategy": undefined },
    { "spec.strategy": { type: "Recreate" } },
    /^error .* cannot become Recreate/,
    "server-side",
  ),
  update(
    "Deployment plain",
    { "spec.strategy": undefined },
    { "spec.strategy": { type: "Recreate" } },
    undefined,
    "replace",
  ),
  update(
    "Deployment plain",
    { "spec.strategy": undefined },
    { "spec.strategy": { type: "Recreate", rollingUpdate: null } },
    /^error /,
    "server-side",
  ),
  update("Deployment shop", {}, { "spec.strategy": { type: "Recreate" } }, undefined, "server-side"),
  ...["client-side", "server-side"].map((mode) =>
    update(
      "StatefulSet database",
      { "spec.updateStrategy": undefined },
      { "spec.updateStrategy": { type: "OnDelete" } },
      /^error .* cannot become OnDelete/,
      mode,
    )
  ),
  update(
    "Job import",
    {},
    { "spec.activeDeadlineSeconds": 1 },
    /^error .*spec.selector was made by the server/,
    "replace",
  ),
  update(
    "PersistentVolumeClaim home",
    {},
    { "metadata.labels": { a: "b" } },
    /^error .*spec.volumeName is set once/,
    "replace",
  ),
  update("Service shop", {}, { "spec.ports.0.port": 81 }, undefined, "replace"),
];

const IMMUTABLE_FIELDS = [
  update(
    "Deployment plain",
    {},
    { "spec.selector.matchLabels.team": "a", "spec.template.metadata.labels.team": "a" },
    /^error immutable-field: spec.selector.matchLabels.team cannot be added, since spec.selector is immutable$/,
  ),
  update(
    "StatefulSet database",
    {},
    { [`${CLAIM}.spec.resources.requests.storage`]: "20Gi" },
    /^error .* changed from "10Gi" to "20Gi"/,
  ),
  update("StatefulSet database", {}, { [`${CLAIM}.spec.resources.requests.storage`]: "10240Mi" }),
  update("StatefulSet database", {}, {
    [`${CLAIM}.spec.volumeMode`]: undefined,
    [`${CLAIM}.kind`]: undefined,
    [`${CLAIM}.apiVersion`]: undefined,
  }),
  update(
    "Job import",
    {},
    { [`${MAIN}.image`]: "import:2" },
    /^error .*image cannot be changed .* since spec.template is immutable$/,
  ),
  update("Job import", {}, {
    [`${MAIN}.imagePullPolicy`]: undefined,
    [`${POD}.dnsPolicy`]: undefined,
    [`${MAIN}.resources.requests.cpu`]: 0.5,
  }),
  update("Job import", { [`${POD}.serviceAccountName`]: "a" }, { [`${POD}.serviceAccountName`]: undefined }),
  update(
    "Job import",
    { [`${POD}.serviceAccount`]: "a" },
    { [`${POD}.serviceAccountName`]: "b" },
    /^error .* from "a" to "b"/,
  ),
  update("Job import", { spec: { template: manifest("Job import").spec.template } }, { "spec.parallelism": 2 }),
  update("Job import", { "spec.suspend": true }, { [`${POD}.nodeSelector`]: { pool: "a" } }),
  update("Job import", {}, { "spec.completions": 8, "spec.parallelism": 8 }),
  update("Pod shell", {}, { "spec.containers.0.image": "shell:2" }),
  update("Pod shell", {}, { "spec.hostname": "other" }, /^error immutable-field: spec.hostname cannot be changed/),
  update("PersistentVolumeClaim home", {}, { "spec.resources.requests.storage": "30Gi" }),
  update("PersistentVolumeClaim home", {}, { "spec.resources.requests.storage": "20G" }, /^error immutable-field: /),
  update("PersistentVolumeClaim home", {}, { "spec.storageClassName": "fast" }, /^error immutable-field: /),
  update(
    "PersistentVolumeClaim home",
    { "spec.storageClassName": undefined },
    { "spec.storageClassName": "standard" },
    /^warning /,
  ),
  update(
    "Service database",
    { "spec.clusterIP": undefined },
    { "spec.clusterIP": "None" },
    /^error immutable-field: spec.clusterIP/,
  ),
  update("Service database", {}, { "spec.clusterIP": undefined }),
  update(
    "Service shop",
    { "spec.ipFamilies": ["IPv4"] },
    { "spec.ipFamilies": ["IPv6"] },
    /^error .*ipFamilies\[0\] cannot/,
  ),
  update(
    "PersistentVolumeClaim home",
    classAnnotation("standard"),
    classAnnotation("fast"),
    /^error immutable-field: metadata/,
  ),
  update("Service shop", { "spec.loadBalancerSourceRanges": undefined }, { "spec.type": "ClusterIP" }),
  update("Secret login", {}, { type: undefined }),
  update("Secret login", {}, { type: "kubernetes.io/basic-auth" }, /^error .*type cannot be changed from "Opaque" to /),
  update("Secret certificate", {}, { data: undefined, stringData: { "tls.crt": "certificate", "tls.key": "key" } }),
  update(
    "Secret certificate",
    {},
    { stringData: { "tls.key": "hunter2" } },
    /^error [^2]*since the object has immutable: true$/,
  ),
  update("StorageClass fast", {}, { "parameters.type": "hdd" }, /^error immutable-field: parameters.type /),
  update("RoleBinding shop", {}, { "roleRef.apiGroup": undefined }),
  update(GADGETS, {}, { "spec.versions": [V2] }, /^error immutable-field: spec.versions cannot lose v1/),
  update(GADGETS, {}, { "spec.scope": "Namespaced" }, /^error immutable-field: spec.scope /),
];

const CUSTOM_RESOURCES = [
  create("Queue orders", { "spec.namespace": "Shop" }, /^error invalid-field: spec.namespace cannot be "Shop"$/),
  create("Queue orders", { "spec.min": 0 }, /^error invalid-field: spec.min must be more than 0$/),
  create("Queue orders", { "spec.zones": ["a", "a"] }, /^error repeated-item: spec.zones\[1\] repeats item 0$/),
  create("Queue orders", { "spec.topics.1.name": "new" }, /^error repeated-item: spec.topics\[1\] has the same name/),
  create("Queue orders", { "spec.service": "a" }, /^error crd-rule: spec has 2 of the forms/),
  create(
    "Queue orders",
    { "spec.max-age": "59s" },
    /^error crd-rule: spec breaks a rule of its CRD: max-age is too short$/,
  ),
  create("Queue orders", { "spec.labels": { constructor: "A" } }, /^error crd-rule: spec.labels breaks a rule/),
  create("Queue mail", { "spec.min": 11 }, /^error crd-rule: .*: min is above max$/),
  create("Queue mail", { "spec.port": 0 }, /^error crd-rule: spec.port /),
  update("Queue mail", {}, { "spec.engine": "memory" }),
  update("Queue mail", {}, { "spec.engine": "disk" }, /^error immutable-field: spec.engine .*: engine is immutable$/),
  update("Queue mail", {}, { "spec.namespace": "a" }, /^error .*: namespace cannot be added or removed$/),
  update("Queue orders", {}, { "spec.zones": ["b", "a"], "spec.size": "10240Mi" }),
  update("Queue orders", {}, { "spec.size": "10G" }, /^error .*: size cannot shrink$/),
  update("Queue orders", {}, { "spec.topics": [{ name: "done" }, { name: "new", main: true, partitions: 3 }] }),
  update("Queue orders", {}, { "spec.topics.0.partitions": undefined }, /^error .*topics\[0\].partitions breaks/),
  create(
    GADGETS,
    { [`${FIELDS}.size.type`]: undefined },
    /^error .*type is missing, and is needed in a structural schema$/,
  ),
  create(
    GADGETS,
    { [`${FIELDS}.size.anyOf`]: [{ type: "integer" }] },
    /^error .*type cannot be set within allOf, anyOf/,
  ),
  create(GADGETS, { [`${FIELDS}.port.pattern`]: "^(?!a)" }, /^error .*pattern cannot look ahead/),
  create(GADGETS, { [`${FIELDS}.port.pattern`]: "^\\(?![[:alpha:](?=]" }),
  create(GADGETS, { [`${FIELDS}.size.default`]: 0 }, /^error .*default does not fit its own schema$/),
  create(GADGETS, { [`${FIELDS}.parts.items.required`]: undefined }, /^error .* that is required or has a default$/),
];

/** `expected` matches the one thing that nyl says, and is undefined if it says nothing. */
export const CASES = [...RELATED_FIELDS, ...SIZES, ...APPLY_MODES, ...IMMUTABLE_FIELDS, ...CUSTOM_RESOURCES];
