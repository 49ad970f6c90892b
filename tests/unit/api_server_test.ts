import assert from "node:assert/strict";
import { definitionsAmong } from "../../lib/schema/custom.ts";
import { likelyNames } from "../../lib/schema/likely_names.ts";
import { reviewObject } from "../../lib/schema/review.ts";
import { samePodTemplate } from "../../lib/schema/updates/pod_template.ts";
import { CASES, manifest, MANIFESTS, said } from "../support/api_server_cases.ts";
import { openCrd } from "../support/crds.ts";

Deno.test("sound manifests meet no objection, new or unchanged", async () => {
  for (const head of MANIFESTS) assert.deepEqual(await said({ base: head, head, mode: "server-side" }), []);
});

Deno.test("each change meets one objection, or none", async () => {
  for (const [index, it] of CASES.entries()) {
    const objections = await said(it);
    assert.equal(objections.length, it.expected ? 1 : 0, `case ${index}, ${it.expected}: ${objections.join("\n")}`);
    if (it.expected) assert.match(objections[0], it.expected);
  }
});

Deno.test("a rule is an error only on the releases of Kubernetes that have it", async () => {
  const head = manifest("HorizontalPodAutoscaler shop", { "spec.scaleTargetRef.apiVersion": undefined });
  assert.match((await said({ head }))[0], /^error /);
  assert.match((await said({ head, kubeVersion: "1.33.5" }))[0], /^warning /);
  const novel = { head: manifest("Deployment plain", { "spec.somethingNew": 1 }), mode: "server-side" };
  assert.match((await said(novel))[0], /^error /);
  assert.match((await said({ ...novel, kubeVersion: "1.99.0" }))[0], /^warning /);
});

Deno.test("what a webhook or a controller may put right is a warning", async () => {
  const webhook = manifest("ValidatingWebhookConfiguration gadgets", {
    "kind": "MutatingWebhookConfiguration",
    "webhooks.0.rules.0": { apiGroups: ["example.com"], resources: ["queues"] },
  });
  const objects = [manifest("CustomResourceDefinition queues.example.com"), webhook];
  const job = { "spec.ttlSecondsAfterFinished": 60 };
  const cases = [
    { head: manifest("Queue mail", { "spec.min": 11 }), objects },
    { head: manifest("PersistentVolumeClaim home", { spec: { resources: { requests: { storage: "1Ti" } } } }) },
    { head: manifest("Pod shell", { "spec.containers.0.volumeMounts": [{ name: "injected", mountPath: "/a" }] }) },
    { base: manifest("Job import", job), head: manifest("Job import", { ...job, "spec.template.spec.hostname": "a" }) },
  ];
  for (const it of cases) assert.match((await said(it)).join(), /^warning [^,]*(, since.*)?$/);
});

/** A CRD whose `spec` has one rule, and the review of an object with that `spec`. */
function reviewRule(rule, spec, isPlaceholder) {
  const crd = openCrd("Thing", "example.com", "Namespaced");
  const open = { "type": "object", "x-kubernetes-preserve-unknown-fields": true };
  crd.spec.versions[0].schema.openAPIV3Schema.properties = {
    spec: { ...open, "x-kubernetes-validations": [{ rule }] },
  };
  const object = { apiVersion: "example.com/v1", kind: "Thing", metadata: { name: "a" }, spec };
  return reviewObject(object, {
    mode: "replace",
    definitions: definitionsAmong([crd]),
    capabilities: () => ({}),
    isPlaceholder,
  });
}

Deno.test("a CEL rule that cannot be evaluated, or not within the budget, is counted and never fails", async () => {
  const spec = { text: "a".repeat(50) + "!", word: "Ärger", list: Array.from({ length: 2000 }, (_, index) => index) };
  const doubled = ".map(x, x + x)".repeat(40);
  const rules = [
    "self.(",
    "self.absent > 1",
    "someLaterFunction(self)",
    "self.word.lowerAscii() == 'Ärger'",
    "self.list.exists(a, self.list.exists(b, self.list.exists(c, c < 0)))",
    "self.list.exists(a, self.list.exists(b, b < 0)) && false",
    `[self.text]${doubled}[0] == ''`,
    `[self.list]${".map(x, [x, x])".repeat(40)}.all(x, x != x)`,
  ];
  for (const rule of rules) assert.deepEqual(await reviewRule(rule, spec), { objections: [], uncheckedRules: 1 }, rule);
  assert.equal((await reviewRule("self.text == 'b'", spec, (it) => it === spec.text)).uncheckedRules, 1);
  assert.equal((await reviewRule("self.text.matches('^(a+)+$')", spec)).objections.length, 1);
});

Deno.test("an update gets past what its CRD has come to refuse, unless it touches that value", async () => {
  const base = manifest("Queue orders", { "spec.namespace": "Old" });
  assert.deepEqual(
    await said({ base, head: manifest("Queue orders", { "spec.namespace": "Old", "spec.max": 6 }) }),
    [],
  );
  assert.equal((await said({ base, head: manifest("Queue orders", { "spec.namespace": "New" }) })).length, 1);
});

Deno.test("a pod template is the same if the server stores the same", () => {
  const isSame = (changes) => samePodTemplate(manifest("Deployment plain"), manifest("Deployment plain", changes));
  const main = "spec.template.spec.containers.0";
  assert.ok(
    isSame({ [`${main}.imagePullPolicy`]: "Always", [`${main}.env`]: [], [`${main}.tty`]: false, "spec.replicas": 2 }),
  );
  assert.ok(!isSame({ [`${main}.imagePullPolicy`]: "IfNotPresent" }));
  assert.ok(!isSame({ [`${main}.securityContext`]: { privileged: false } }));
  assert.ok(!isSame({ "spec.template.metadata.annotations": { checksum: "" } }));
});

Deno.test("among thousands of names, a slip is compared with a few, and the right one is among them", () => {
  const names = new Set([...Array.from({ length: 5000 }, (_, index) => `field${index}`), "replicas"]);
  for (const slip of ["eplicas", "replicaz", "repilcas"]) {
    const likely = likelyNames(slip, names);
    assert.ok(likely.includes("replicas") && likely.length <= 16);
  }
});
