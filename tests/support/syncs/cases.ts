// Changes to small fleets, each with what happens when Argo CD syncs the base and then the head.
// tests/e2e/plan_test.ts holds this table to the real Argo CD, and tests/cli/plan/syncs_test.ts holds nyl to the table.
//
// `base` and `head` list the objects in each folder. `apps` is the root's folder, and is one Application for `web`
// unless a case says otherwise. A folder that `head` does not name stays as it is.
//
// `fails` names the rule that foresees a failed sync. Any other case has `effects`, with every object that is touched,
// and `losesData` if data is gone afterwards without anybody having been asked. `tracking` is Argo CD's tracking method.

import * as k from "./objects.ts";

const { app, claim, deployment, settings, statefulSet, options, project } = k;
const other = settings(k.named("other"));
const large = { data: { text: "x".repeat(300_000) } };

/** A change to the objects of the one Application, which has these patches on both sides. */
const change = (base, head, ...patches) => ({
  base: { apps: [app("web", ...patches)], web: base },
  head: { web: head },
});

/** The removal of the one Application. */
const removal = (objects, ...patches) => ({
  base: { apps: [app("web", ...patches), other], web: objects },
  head: { apps: [other] },
});
const APP_DELETED = { "Application CASE-web": "delete" };

const updates = {
  "a new object": { ...change([settings()], [settings(), other]), effects: { "ConfigMap other": "create" } },
  "a new image": {
    ...change([deployment()], [deployment(k.newImage)]),
    effects: { "Deployment web": "update, restarts" },
  },
  "more replicas": {
    ...change([deployment()], [deployment({ spec: { replicas: 2 } })]),
    effects: { "Deployment web": "update" },
  },
  "a quantity in other words": {
    ...change(
      [deployment(k.container({ resources: { limits: { cpu: "1000m" } } }))],
      [deployment(k.container({ resources: { limits: { cpu: "1" } } }), k.annotated("note", "new"))],
    ),
    effects: { "Deployment web": "update" },
  },
  "a default that is written out": {
    ...change([deployment()], [
      deployment(k.container({ imagePullPolicy: "IfNotPresent" }), k.annotated("note", "new")),
    ]),
    effects: { "Deployment web": "update" },
  },
  "a new image while paused": {
    ...change([deployment()], [deployment(k.newImage, { spec: { paused: true } })]),
    effects: { "Deployment web": "update" },
  },
  "a new image with no replicas": {
    ...change([deployment({ spec: { replicas: 0 } })], [deployment(k.newImage, { spec: { replicas: 0 } })]),
    effects: { "Deployment web": "update" },
  },
  "a new image in a StatefulSet": {
    ...change([statefulSet()], [statefulSet(k.newImage)]),
    effects: { "StatefulSet web": "update, restarts" },
  },
  "a new image under OnDelete": {
    ...change(...[{}, k.newImage].map((it) => [statefulSet(it, { spec: { updateStrategy: { type: "OnDelete" } } })])),
    effects: { "StatefulSet web": "update" },
  },
  "a new image below the partition": {
    ...change(
      ...[{}, k.newImage].map((
        it,
      ) => [statefulSet(it, { spec: { updateStrategy: { rollingUpdate: { partition: 1 } } } })]),
    ),
    effects: { "StatefulSet web": "update" },
  },
  "a ConfigMap that pods read at start": {
    ...change(
      ...[{}, k.debug].map((
        it,
      ) => [settings(it), deployment(k.container({ envFrom: [{ configMapRef: { name: "settings" } }] }))]),
    ),
    effects: { "ConfigMap settings": "update" },
  },
};

const newSelector = k.selecting("shop");
const FORCED = options("Force=true,Replace=true");
const applying = {
  "a new selector": { ...change([deployment()], [deployment(newSelector)]), fails: "immutable-field" },
  "a new selector under Replace": {
    ...change([deployment()], [deployment(newSelector, options("Replace=true"))]),
    fails: "immutable-field",
  },
  "a new selector under Force and Replace": {
    ...change([deployment()], [deployment(newSelector, FORCED)]),
    effects: { "Deployment web": "replace, restarts" },
  },
  "a new selector under Force alone": {
    ...change([deployment()], [deployment(newSelector, options("Force=true"))]),
    effects: { "Deployment web": "replace, restarts" },
  },
  "a new selector under Force on the Application": {
    ...change([deployment()], [deployment(newSelector)], k.syncOptions("Force=true", "Replace=true")),
    fails: "immutable-field",
  },
  "a new selector under server-side apply": {
    ...change([deployment()], [deployment(newSelector)], k.syncOptions("ServerSideApply=true")),
    fails: "immutable-field",
  },
  "Force where an update works": {
    ...change([settings()], [settings(k.debug, options("Force=true"))]),
    effects: { "ConfigMap settings": "update" },
  },
  "Force under server-side apply": {
    ...change([settings()], [settings(k.debug, options("Force=true"))], k.syncOptions("ServerSideApply=true")),
    fails: "sync-option",
  },
  "Force and Replace under server-side apply": {
    ...change([settings()], [settings(k.debug, FORCED)], k.syncOptions("ServerSideApply=true")),
    effects: { "ConfigMap settings": "replace" },
  },
  "Force and Replace that only the live object has": {
    ...change([settings(FORCED)], [settings(k.debug)]),
    effects: { "ConfigMap settings": "replace" },
  },
  "Replace alone": {
    ...change([settings()], [settings(k.debug)], k.syncOptions("Replace=true")),
    effects: { "ConfigMap settings": "update" },
  },
  "Force and Replace on a Namespace": {
    ...change([k.namespace()], [k.namespace(FORCED)]),
    effects: { "Namespace CASE-extra": "update" },
  },
  "Force and Replace on a claim": {
    ...change([claim()], [claim(FORCED)]),
    effects: { "PersistentVolumeClaim data": "replace" },
    losesData: true,
  },
  "Force and Replace on a claim that does not change": {
    ...change([claim(FORCED), settings()], [claim(FORCED), settings(k.debug)]),
    effects: { "ConfigMap settings": "update", "PersistentVolumeClaim data": "replace" },
    losesData: true,
  },
  "a larger claim template": {
    ...change([statefulSet(k.claimTemplate("1Gi"))], [statefulSet(k.claimTemplate("2Gi"))]),
    fails: "immutable-field",
  },
  "a new image in a Job": { ...change([k.job()], [k.job(k.newImage)]), fails: "immutable-field" },
  "a new image in a Job under Force and Replace": {
    ...change([k.job(FORCED)], [k.job(k.newImage, FORCED)]),
    effects: { "Job migrate": "replace, restarts" },
  },
  "an immutable field that the sync leaves alone": {
    ...change(
      [k.job(), settings()],
      [k.job(k.newImage), settings(k.debug)],
      k.syncOptions("RespectIgnoreDifferences=true"),
      { spec: { ignoreDifferences: [{ group: "batch", kind: "Job", jsonPointers: ["/spec/template"] }] } },
    ),
    effects: { "ConfigMap settings": "update" },
  },
  "an immutable field that only the comparison ignores": {
    ...change(
      [k.job(), settings()],
      [k.job(k.newImage), settings(k.debug)],
      { spec: { ignoreDifferences: [{ group: "batch", kind: "Job", jsonPointers: ["/spec/template"] }] } },
    ),
    fails: "immutable-field",
  },
  "an immutable field that is ignored, and nothing else": {
    ...change(
      [k.job()],
      [k.job(k.newImage)],
      { spec: { ignoreDifferences: [{ group: "batch", kind: "Job", jsonPointers: ["/spec/template"] }] } },
    ),
    effects: {},
  },
  "another role in a binding": {
    ...change([k.binding("view")()], [k.binding("edit")()]),
    effects: { "RoleBinding web": "replace" },
  },
  "another role in a binding under Replace": {
    ...change([k.binding("view")()], [k.binding("edit")(options("Replace=true"))]),
    fails: "immutable-field",
  },
  "300 kB under client-side apply": { ...change([settings()], [settings(large)]), fails: "too-large" },
  "300 kB under server-side apply": {
    ...change([settings()], [settings(large, options("ServerSideApply=true"))]),
    effects: { "ConfigMap settings": "update" },
  },
  "300 kB that opts out of server-side apply": {
    ...change([settings()], [settings(large, options("ServerSideApply=false"))], k.syncOptions("ServerSideApply=true")),
    fails: "too-large",
  },
  "300 kB under Replace": {
    ...change([settings()], [settings(large, options("Replace=true"))]),
    effects: { "ConfigMap settings": "update" },
  },
};

/** A hook changes, beside an ordinary object whose change starts the sync. */
const hookChange = (base, head) => change([other, ...base], [settings(k.named("other"), k.debug), ...head]);
const STARTED = { "ConfigMap other": "update" };
const preSync = (...patches) => settings(k.frozen, k.hook("PreSync"), ...patches);
const generated = { apiVersion: "v1", kind: "ConfigMap", metadata: { generateName: "run-" } };
const hooks = {
  "a hook with an immutable field": {
    ...hookChange([preSync()], [preSync(k.debug)]),
    effects: { ...STARTED, "ConfigMap settings": "replace" },
  },
  "a Helm hook with an immutable field": {
    ...hookChange(...[{}, k.debug].map((it) => [settings(k.frozen, k.annotated("helm.sh/hook", "pre-upgrade"), it)])),
    effects: { ...STARTED, "ConfigMap settings": "replace" },
  },
  "a hook that is deleted only when it fails": {
    ...hookChange(...[{}, k.debug].map((it) => [preSync(k.deletePolicy("HookFailed"), it)])),
    fails: "immutable-field",
  },
  "a hook that was deleted when it succeeded": {
    ...hookChange([preSync(k.deletePolicy("HookSucceeded"))], [preSync(k.deletePolicy("HookFailed"), k.debug)]),
    effects: { ...STARTED, "ConfigMap settings": "create" },
  },
  "a hook that leaves Git": { ...hookChange([preSync()], []), effects: { ...STARTED, "ConfigMap settings": "keep" } },
  "an object that becomes a hook": {
    ...hookChange([settings()], [preSync()]),
    effects: { ...STARTED, "ConfigMap settings": "replace" },
  },
  "an object that is skipped from now on": {
    ...hookChange([settings(k.frozen)], [settings(k.frozen, k.debug, k.hook("Skip"))]),
    effects: STARTED,
  },
  "a claim that becomes a Helm test": {
    ...hookChange([claim()], [claim(k.annotated("helm.sh/hook", "test"))]),
    effects: { ...STARTED, "PersistentVolumeClaim data": "delete" },
    losesData: true,
  },
  "a Helm test that is not valid": {
    ...hookChange([], [settings(k.named("Not_A_Name"), k.annotated("helm.sh/hook", "test"))]),
    effects: STARTED,
  },
  "generateName outside a hook": { ...hookChange([], [generated]), fails: "missing-field" },
};

/** The claim leaves Git, and its Application stays. */
const pruning = (object, ...patches) => change([object, other], [other], ...patches);
const CRD = "CustomResourceDefinition widgets.CASE.example.test";
const CLAIM_DELETED = { "PersistentVolumeClaim data": "delete" };
const CLAIM_KEPT = { "PersistentVolumeClaim data": "keep" };
const retention = (whenDeleted) => ({ spec: { persistentVolumeClaimRetentionPolicy: { whenDeleted } } });
const deletesWhenScaled = { spec: { persistentVolumeClaimRetentionPolicy: { whenScaled: "Delete" } } };
const prunes = {
  "a pruned ConfigMap": { ...pruning(settings()), effects: { "ConfigMap settings": "delete" } },
  "a pruned claim": { ...pruning(claim()), effects: CLAIM_DELETED, losesData: true },
  "a prune with Prune=false": { ...pruning(claim(options("Prune=false"))), effects: CLAIM_KEPT },
  "a prune with Prune=false on the Application": {
    ...pruning(claim(), k.syncOptions("Prune=false")),
    effects: CLAIM_KEPT,
  },
  "a prune with Delete=false": { ...pruning(claim(options("Delete=false"))), effects: CLAIM_DELETED, losesData: true },
  "a prune with Helm's keep": { ...pruning(claim(k.helmKeep)), effects: CLAIM_DELETED, losesData: true },
  "a prune with Prune=confirm": { ...pruning(claim(options("Prune=confirm"))), effects: CLAIM_DELETED },
  "a prune with Delete=confirm": {
    ...pruning(claim(options("Delete=confirm"))),
    effects: CLAIM_DELETED,
    losesData: true,
  },
  "automated sync without pruning": {
    ...pruning(claim(), k.policy({ automated: { prune: false } })),
    effects: CLAIM_KEPT,
  },
  "a sync by hand": { ...pruning(claim(), k.policy({ automated: { enabled: false } })), effects: CLAIM_KEPT },
  "a CRD that leaves Git": { ...pruning(k.crd(k.instanceLabel)), effects: { [CRD]: "keep" } },
  "a CRD that leaves Git, where a label tracks objects": {
    ...pruning(k.crd()),
    tracking: "label",
    effects: { [CRD]: "keep" },
  },
  "a CRD that leaves Git and has that label": {
    ...pruning(k.crd(k.instanceLabel)),
    tracking: "label",
    effects: { [CRD]: "delete" },
    losesData: true,
  },
  "a pruned Namespace with a claim that is kept": {
    ...change([k.namespace(), claim(k.inNamespace("CASE-extra"), options("Prune=false")), other], [other]),
    effects: { "Namespace CASE-extra": "delete", ...CLAIM_DELETED },
    losesData: true,
  },
  "a pruned StatefulSet that retains its claims": {
    ...pruning(statefulSet(k.claimTemplate("1Gi"))),
    effects: { "StatefulSet web": "delete" },
  },
  "a pruned StatefulSet that deletes its claims": {
    ...pruning(statefulSet(k.claimTemplate("1Gi"), retention("Delete"))),
    effects: { "StatefulSet web": "delete" },
    losesData: true,
  },
  "a StatefulSet that deletes its claims when it is scaled down": {
    ...change(
      ...[2, 1].map((replicas) => [statefulSet(k.claimTemplate("1Gi"), deletesWhenScaled, { spec: { replicas } })]),
    ),
    effects: { "StatefulSet web": "update" },
    losesData: true,
  },
  "a Namespace that its Application manages": {
    ...pruning(k.namespace(k.named("CASE")), k.policy({ managedNamespaceMetadata: {} })),
    effects: { "Namespace CASE": "keep" },
  },
  "an Application that becomes empty": { ...change([settings()], []), fails: "empty-application" },
  "an Application that may become empty": {
    ...change([settings()], [], k.policy({ automated: { allowEmpty: true } })),
    effects: { "ConfigMap settings": "delete" },
  },
  "a new destination namespace": {
    base: { web: [claim()] },
    head: { apps: [app("web", k.destination({ namespace: "CASE-extra" }))] },
    effects: { "Application CASE-web": "update", "PersistentVolumeClaim data": ["create", "delete"] },
    losesData: true,
  },
};

const cascade = (object, ...patches) => removal([object], k.cascading, ...patches);
const cascades = {
  "an Application without a finalizer": { ...removal([claim()]), effects: { ...APP_DELETED, ...CLAIM_KEPT } },
  "a cascade": { ...cascade(claim()), effects: { ...APP_DELETED, ...CLAIM_DELETED }, losesData: true },
  "a cascade with Prune=false": {
    ...cascade(claim(options("Prune=false"))),
    effects: { ...APP_DELETED, ...CLAIM_DELETED },
    losesData: true,
  },
  "a cascade with Delete=false": {
    ...cascade(claim(options("Delete=false"))),
    effects: { ...APP_DELETED, ...CLAIM_KEPT },
  },
  "a cascade with Delete=false on the Application": {
    ...cascade(claim(), k.syncOptions("Delete=false")),
    effects: { ...APP_DELETED, ...CLAIM_KEPT },
  },
  "a cascade with Helm's keep": { ...cascade(claim(k.helmKeep)), effects: { ...APP_DELETED, ...CLAIM_KEPT } },
  "a cascade with Delete=confirm": {
    ...cascade(claim(options("Delete=confirm"))),
    effects: { ...APP_DELETED, ...CLAIM_DELETED },
  },
  "a cascade to a CRD": {
    ...cascade(k.crd()),
    effects: { ...APP_DELETED, [CRD]: "keep" },
  },
  "an Application that is not pruned": {
    ...cascade(claim(), options("Prune=false")),
    effects: { "Application CASE-web": "keep", ...CLAIM_KEPT },
  },
  "a cascade through two Applications": {
    base: { apps: [app("team", k.cascading), other], team: [app("web", k.cascading)], web: [claim()] },
    head: { apps: [other] },
    effects: { "Application CASE-team": "delete", ...APP_DELETED, ...CLAIM_DELETED },
    losesData: true,
  },
  "a cascade that stops at the parent": {
    base: { apps: [app("team"), other], team: [app("web", k.cascading)], web: [claim()] },
    head: { apps: [other] },
    effects: { "Application CASE-team": "delete", "Application CASE-web": "keep", ...CLAIM_KEPT },
  },
  "Force and Replace on an Application with a finalizer": {
    base: { apps: [app("web", k.cascading)], web: [claim()] },
    head: { apps: [app("web", k.cascading, FORCED)] },
    effects: { "Application CASE-web": "replace", "PersistentVolumeClaim data": "replace" },
    losesData: true,
  },
  "a renamed Application that takes its objects over": {
    base: { web: [claim(), deployment()] },
    head: { apps: [app("web", k.named("CASE-shop"))] },
    effects: {
      ...APP_DELETED,
      "Application CASE-shop": "create",
      "PersistentVolumeClaim data": ["keep", "update"],
      "Deployment web": ["keep", "update"],
    },
  },
  "a renamed Application with a new selector": {
    base: { web: [deployment()] },
    head: { apps: [app("web", k.named("CASE-shop"))], web: [deployment(newSelector)] },
    fails: "immutable-field",
  },
};

const leavingSet = (syncPolicy) => ({
  base: { apps: [k.applicationSet(["web", "mail"], syncPolicy)], web: [claim()], mail: [other] },
  head: { apps: [k.applicationSet(["mail"], syncPolicy)] },
});
const SET_UPDATED = { "ApplicationSet CASE-set": "update" };
const sets = {
  "an Application that leaves its set": {
    ...leavingSet(),
    effects: { ...SET_UPDATED, ...APP_DELETED, ...CLAIM_DELETED },
    losesData: true,
  },
  "a set that preserves resources": {
    ...leavingSet({ preserveResourcesOnDeletion: true }),
    effects: { ...SET_UPDATED, ...APP_DELETED, ...CLAIM_KEPT },
  },
  "a set that only creates and updates": {
    ...leavingSet({ applicationsSync: "create-update" }),
    effects: { ...SET_UPDATED, "Application CASE-web": "keep", ...CLAIM_KEPT },
  },
  "a deleted set": {
    base: { apps: [k.applicationSet(["web"]), other], web: [claim()] },
    head: { apps: [other] },
    effects: { "ApplicationSet CASE-set": "delete", ...APP_DELETED, ...CLAIM_DELETED },
    losesData: true,
  },
};

/** Only the project changes. */
const narrowing = (spec) => ({
  base: { apps: [project(), app("web", k.inProject)], web: [settings()] },
  head: { apps: [project(spec), app("web", k.inProject)] },
});
const PROJECT_UPDATED = { "AppProject CASE": "update" };
/** An Application of a project gains an object. */
const adding = (object, spec) => ({
  base: { apps: [project(spec), app("web", k.inProject)], web: [other] },
  head: { web: [other, object] },
});
const anyServer = (namespace) => ({ server: "*", namespace });
const projects = {
  "a repository that is no longer listed": {
    ...narrowing({ sourceRepos: ["https://git.invalid/*"] }),
    fails: "not-permitted",
  },
  "a star that stops at a slash": { ...narrowing({ sourceRepos: ["file:///*"] }), fails: "not-permitted" },
  "two stars that do not": { ...narrowing({ sourceRepos: ["file:///**"] }), effects: PROJECT_UPDATED },
  "a repository with another ending": { ...narrowing({ sourceRepos: ["REPOSITORY.GIT"] }), effects: PROJECT_UPDATED },
  "a repository that is denied": { ...narrowing({ sourceRepos: ["*", "!REPOSITORY"] }), fails: "not-permitted" },
  "only a denial of another repository": {
    ...narrowing({ sourceRepos: ["!https://git.invalid/*"] }),
    effects: PROJECT_UPDATED,
  },
  "a destination that is no longer listed": {
    ...narrowing({ destinations: [anyServer("elsewhere")] }),
    fails: "not-permitted",
  },
  "a destination that is denied": {
    ...narrowing({ destinations: [anyServer("*"), anyServer("!CASE")] }),
    fails: "not-permitted",
  },
  "a destination by its other name": {
    ...narrowing({ destinations: [{ name: "in-cluster", namespace: "{CASE,elsewhere}" }] }),
    effects: PROJECT_UPDATED,
  },
  "a kind that is denied from now on": {
    ...narrowing({ namespaceResourceBlacklist: [{ group: "", kind: "Config*" }] }),
    fails: "not-permitted",
  },
  "an empty list of namespaced kinds": { ...narrowing({ namespaceResourceWhitelist: [] }), fails: "not-permitted" },
  "an object in a namespace that is not listed": {
    ...adding(settings(k.inNamespace("default"))),
    fails: "not-permitted",
  },
  "a cluster-scoped kind that is not listed": { ...adding(k.clusterRole()), fails: "not-permitted" },
  "a cluster-scoped object that is listed by name": {
    ...adding(k.clusterRole(), { clusterResourceWhitelist: [{ group: "*", kind: "*", name: "CASE" }] }),
    effects: { "ClusterRole CASE": "create" },
  },
  "a namespaced kind that is not listed": {
    ...adding(k.service(), { namespaceResourceWhitelist: [{ group: "", kind: "ConfigMap" }] }),
    fails: "not-permitted",
  },
  "a Helm test of a kind that is not listed": {
    ...adding(k.clusterRole(k.annotated("helm.sh/hook", "test"))),
    effects: {},
  },
  "a misspelt option that would have allowed 300 kB": {
    ...change([settings()], [settings(large)], k.syncOptions("serverSideApply=true")),
    fails: "too-large",
  },
  "no namespace on the object or the destination": {
    base: {
      apps: [app("web", k.destination({ namespace: "" }))],
      web: [settings(k.inNamespace("default"), k.named("CASE"))],
    },
    head: { web: [settings(k.inNamespace("default"), k.named("CASE")), settings(k.named("CASE-new"))] },
    fails: "no-namespace",
  },
  "a destination namespace that is no name": {
    base: { web: [settings()] },
    head: { apps: [app("web", k.destination({ namespace: "<no value>" }))] },
    fails: "no-namespace",
  },
};

export const SYNC_CASES = Object.entries({
  ...updates,
  ...applying,
  ...hooks,
  ...prunes,
  ...cascades,
  ...sets,
  ...projects,
})
  .map(([title, syncCase], index) => ({ title, id: `case${100 + index}`, tracking: "annotation", ...syncCase }));
