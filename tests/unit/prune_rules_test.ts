import assert from "node:assert/strict";
import { createLog } from "../../lib/base/log.ts";
import { applySetOf, isMember, PART_OF } from "../../lib/cluster/apply_set.ts";
import { placed } from "../../lib/cluster/objects.ts";
import { blockReferenced, judge } from "../../lib/cluster/prune.ts";
import { reasonToReconsider, riskOf } from "../../lib/cluster/prune_rules.ts";
import { remove } from "../../lib/cluster/remove.ts";

const set = applySetOf({ name: "web", namespace: "shop" });
const CLUSTER_SCOPED = ["Namespace", "PersistentVolume", "CustomResourceDefinition"];
const labelledBy = (manager) => [{ manager, fieldsV1: { "f:metadata": { "f:labels": { [`f:${PART_OF}`]: {} } } } }];

/** A live object that the release applied. `type` is such as `v1 ConfigMap`. */
function member(type, name, metadata = {}, rest = {}) {
  const [apiVersion, kind] = type.split(" ");
  const namespace = CLUSTER_SCOPED.includes(kind) ? undefined : "shop";
  const stored = { uid: `${kind}-${name}`, resourceVersion: "1", labels: { [PART_OF]: set.id } };
  return placed({
    apiVersion,
    kind,
    metadata: { name, namespace, ...stored, managedFields: labelledBy("nyl"), ...metadata },
    ...rest,
  });
}
const settings = (name, metadata) => member("v1 ConfigMap", name, metadata);
const syncOptions = (options) => ({ annotations: { "argocd.argoproj.io/sync-options": options } });
const ownedBy = (owner, controller) => (
  {
    ownerReferences: [{
      kind: owner.object.kind,
      name: owner.identity.name,
      uid: owner.object.metadata.uid,
      controller,
    }],
  }
);
const reading = (name, optional) => ({ containers: [{ envFrom: [{ configMapRef: { name, optional } }] }] });
const workload = (type, name, pod, metadata, rest) =>
  member(type, name, metadata, { ...rest, spec: { template: { spec: pod }, ...rest?.spec } });
const crd = (served) =>
  member("apiextensions.k8s.io/v1 CustomResourceDefinition", "widgets.example.test", {}, {
    spec: { group: "example.test", names: { kind: "Widget" }, versions: [{ name: "v1", served }] },
  });

/** The fate of each orphan, in a cluster that also holds `others`. */
const fates = (orphans, others = []) =>
  blockReferenced(judge(set, orphans), [...orphans, ...others]).map(({ fate }) => fate);

Deno.test("an object is a member only where nyl itself set the release's label", () => {
  assert.ok(isMember(set, settings("a")));
  assert.ok(!isMember(set, settings("a", { managedFields: labelledBy("kube-controller-manager") })));
  assert.ok(!isMember(set, settings("a", { labels: {} })));
  assert.ok(!isMember(applySetOf({ name: "web", namespace: "other" }), settings("a")));
});

Deno.test("an orphan is pruned unless it is meant to stay, or nobody can tell whether it is in use", () => {
  const owner = settings("owner");
  const cases = [
    [settings("a"), "pruned"],
    [settings("a", syncOptions("Validate=false, Prune=false")), "kept"],
    [settings("a", syncOptions("PruneLast=false")), "pruned"],
    [settings("a", { annotations: { "helm.sh/resource-policy": " Keep" } }), "kept"],
    [settings("a", ownedBy(owner, true)), "kept"],
    [settings("a", ownedBy(owner, false)), "pruned"],
    [member("v1 Namespace", "shop"), "kept"],
    [member("v1 Namespace", "other"), "pruned"],
    [crd(true), "pruned"],
    [crd(false), "blocked"],
    [settings("a", { deletionTimestamp: "2027-01-01T00:00:00Z" }), undefined],
  ];
  for (const [orphan, fate] of cases) assert.equal(fates([orphan])[0], fate, JSON.stringify(orphan));
});

Deno.test("a confirmation is needed exactly where a deletion takes more with it", () => {
  const claims = (whenDeleted) => ({ spec: { persistentVolumeClaimRetentionPolicy: { whenDeleted } } });
  const cascading = { finalizers: ["resources-finalizer.argocd.argoproj.io"] };
  const risky = [
    settings("a", syncOptions("Prune=confirm")),
    member("v1 Namespace", "a"),
    member("v1 PersistentVolume", "a"),
    member("v1 PersistentVolumeClaim", "a"),
    member("apps/v1 StatefulSet", "a", {}, claims("Delete")),
    member("argoproj.io/v1alpha1 ApplicationSet", "a"),
    member("argoproj.io/v1alpha1 Application", "a", cascading),
    crd(true),
  ];
  const plain = [
    settings("a"),
    member("apps/v1 StatefulSet", "a", {}, claims("Retain")),
    member("argoproj.io/v1alpha1 Application", "a"),
    member("example.test/v1 Namespace", "a"),
  ];
  assert.deepEqual([...risky, ...plain].filter(riskOf), risky);
});

Deno.test("only a workload that stays, and may start containers, holds what its pods need", () => {
  const deployment = workload("apps/v1 Deployment", "web", reading("a"));
  const replicas = (count) =>
    workload("apps/v1 ReplicaSet", "web-1", reading("a"), ownedBy(deployment, true), { spec: { replicas: count } });
  const job = (status) =>
    workload("batch/v1 Job", "once", reading("a"), {}, { status: { conditions: [{ type: "Complete", status }] } });
  const cases = [
    [deployment, "blocked"],
    [workload("apps/v1 Deployment", "web", reading("a", true)), "pruned"],
    [workload("apps/v1 Deployment", "web", reading("a"), { namespace: "other" }), "pruned"],
    [replicas(1), "blocked"],
    [replicas(0), "pruned"],
    [job("False"), "blocked"],
    [job("True"), "pruned"],
  ];
  for (const [other, fate] of cases) assert.deepEqual(fates([settings("a")], [other]), [fate], JSON.stringify(other));
  assert.deepEqual(fates([settings("a"), deployment], [replicas(1)]), ["pruned", "pruned"]);
});

Deno.test("an orphan that has to stay holds on to what it needs in turn", () => {
  const there = { namespace: "other" };
  const orphans = [member("v1 Namespace", "other"), settings("a", there)];
  const incidental = [member("v1 ServiceAccount", "default", there), settings("kube-root-ca.crt", there)];
  assert.deepEqual(fates(orphans, incidental), ["pruned", "pruned"]);
  assert.deepEqual(fates([orphans[0], settings("a", { ...there, ...syncOptions("Prune=false") })]), [
    "blocked",
    "kept",
  ]);
  const widget = member("example.test/v1 Widget", "w");
  assert.deepEqual([fates([crd(true)], [widget]), fates([crd(true), widget])], [["blocked"], ["pruned", "pruned"]]);
});

Deno.test("a change after the plan stops a deletion only if it bears on the decision", () => {
  const cases = [
    [{ resourceVersion: "2", annotations: { seen: "1" } }, undefined],
    [{ uid: "new" }, "another object has taken its name"],
    [{ labels: { [PART_OF]: "other" } }, "it has left this release"],
    [syncOptions("Prune=false"), "it has Prune=false"],
    [syncOptions("Prune=confirm"), "it has Prune=confirm, which nobody has confirmed"],
  ];
  for (const [change, reason] of cases) {
    assert.equal(reasonToReconsider(set, settings("a"), settings("a", change)), reason);
  }
  const confirmed = settings("a", syncOptions("Prune=confirm"));
  assert.equal(reasonToReconsider(set, confirmed, confirmed), undefined);
});

Deno.test("every delete names the uid and version that were judged, and users go before what they use", async () => {
  const deletes = [];
  const run = (args, [{ preconditions }]) => {
    deletes.push([args.at(-1), preconditions]);
    return Promise.resolve({ success: true, stdout: new Uint8Array(), stderr: new Uint8Array() });
  };
  const kinds = new Map([["ConfigMap", { plural: "configmaps" }], ["Deployment.apps", { plural: "deployments" }]]);
  const names = Array.from({ length: 30 }, (_, index) => `c${index}`);
  const objects = [...names.map((name) => settings(name)), member("apps/v1 Deployment", "web")];
  await remove({ kubectl: { run, log: createLog(false) }, api: { kinds }, parent: { set } }, objects, () => {});
  assert.deepEqual(deletes, [
    ["--raw=/apis/apps/v1/namespaces/shop/deployments/web", { uid: "Deployment-web", resourceVersion: "1" }],
    ...names.map((name) => [
      `--raw=/api/v1/namespaces/shop/configmaps/${name}`,
      { uid: `ConfigMap-${name}`, resourceVersion: "1" },
    ]),
  ]);
});
