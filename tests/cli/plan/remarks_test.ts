import assert from "node:assert/strict";
import { chart } from "../../support/charts.ts";
import { changedFleet, messagesOf } from "../../support/plans.ts";
import * as k from "../../support/syncs/objects.ts";
import { needs } from "../../support/tools.ts";

const { app, container, deployment, named, settings } = k;

async function remarksOn(base, head) {
  const plan = await changedFleet(base, head).plan();
  assert.equal(plan.verdict, "passes", JSON.stringify(plan.blockers));
  return messagesOf(plan.remarks);
}

Deno.test("a major version of an image is pointed out, and a year, a build number or a commit is none", async () => {
  const tags = [["15", "16-alpine"], ["v1.9.2", "v2.0.0@sha256:ab"], ["1.2", "1.3"], ["2025.1", "2026.1"], [
    "v123",
    "v124",
  ], ["1a2b3c4", "2b3c4d5"]];
  const side = (index) =>
    tags.map((it, at) => deployment(named(`d${at}`), container({ image: `host:5000/db:${it[index]}` })));
  assert.deepEqual(await remarksOn({ web: side(0) }, { web: side(1) }), [
    "Deployment shop/d0 changes the major version of the image host:5000/db from 15 to 16-alpine",
    "Deployment shop/d1 changes the major version of the image host:5000/db from v1.9.2 to v2.0.0",
  ]);
});

Deno.test("a scale to zero and new access to the node are pointed out, and what was so before is not", async () => {
  const onHost = { spec: { template: { spec: { hostNetwork: true } } } };
  const privileged = container({ securityContext: { privileged: true } });
  assert.deepEqual(
    await remarksOn({ web: [deployment(onHost)] }, {
      web: [deployment(onHost, privileged, { spec: { replicas: 0 } })],
    }),
    ["Deployment shop/web is scaled to zero", "Deployment shop/web newly runs with the privileged container web"],
  );
});

Deno.test("wider RBAC names only what is gained", async () => {
  const rule = (resources, verbs, more = {}) => ({ apiGroups: [""], resources, verbs, ...more });
  const role = (name, ...rules) => k.clusterRole(named(name), { rules });
  const base = [
    role("grows", rule(["pods"], ["*"]), rule(["secrets"], ["get"], { resourceNames: ["a"] })),
    k.binding("view")(),
  ];
  const head = [
    role("grows", rule(["pods", "secrets"], ["get"])),
    k.binding("view")({ subjects: [{ kind: "ServiceAccount", name: "web" }, { kind: "Group", name: "all" }] }),
    role("modest", rule(["pods"], ["list"])),
    role("almighty", rule(["*"], ["*"])),
    k.binding("cluster-admin")(named("new")),
  ];
  assert.deepEqual((await remarksOn({ web: base }, { web: head })).sort(), [
    "ClusterRole almighty newly permits * on *",
    "ClusterRole grows newly permits get on secrets",
    "RoleBinding shop/new gives the role cluster-admin to ServiceAccount web",
    "RoleBinding shop/web gives the role view to Group all",
  ]);
});

Deno.test("pods that read a changed ConfigMap only at start are named, unless something restarts them", async () => {
  const envFrom = container({ envFrom: [{ configMapRef: { name: "settings", optional: true } }] });
  const variable = (key) =>
    container({ env: [{ name: "A", valueFrom: { configMapKeyRef: { name: "settings", key } } }] });
  const mounted = (subPath) => [
    container({ volumeMounts: [{ name: "files", mountPath: "/etc/a", subPath }] }),
    { spec: { template: { spec: { volumes: [{ name: "files", configMap: { name: "settings" } }] } } } },
  ];
  const readers = (checksum) => [
    deployment(named("all"), envFrom),
    deployment(named("key"), variable("level")),
    deployment(named("file"), ...mounted("level")),
    deployment(named("other-key"), variable("other")),
    deployment(named("folder"), ...mounted(undefined)),
    deployment(named("reloaded"), envFrom, k.annotated("reloader.stakater.com/auto", "true")),
    deployment(named("hashed"), envFrom, { spec: { template: { metadata: { annotations: { checksum } } } } }),
  ];
  const workloadsIn = (remarks) => remarks.map((it) => /but Deployment shop\/(\S+) reads it only at start/.exec(it)[1]);
  const together = await remarksOn({ web: [settings(), ...readers("a")] }, {
    web: [settings(k.debug), ...readers("b")],
  });
  assert.deepEqual(workloadsIn(together).sort(), ["all", "file", "key"]);

  const apart = { apps: [app("web"), app("shared")], web: [deployment(envFrom)], shared: [settings()] };
  assert.deepEqual(workloadsIn(await remarksOn(apart, { shared: [settings(k.debug)] })), ["web"]);
});

Deno.test("a new reference to what nothing in the fleet makes is a warning", async () => {
  const needing = (...names) => container({ envFrom: names.map((name) => ({ secretRef: { name } })) });
  const secret = { apiVersion: "v1", kind: "Secret", metadata: { name: "shared" } };
  const external = {
    apiVersion: "example.test/v1",
    kind: "ExternalSecret",
    metadata: { name: "x" },
    spec: { target: "made" },
  };
  const base = { apps: [app("web"), app("shared")], web: [deployment(needing("old"))], shared: [secret, external] };
  const head = [
    deployment(needing("old", "shared", "made", "typo")),
    settings(k.inNamespace("kube-system")),
    settings(k.inNamespace("nowhere")),
    settings(k.inNamespace("extra")),
    k.namespace(),
  ];
  assert.deepEqual((await remarksOn(base, { web: head })).sort(), [
    "Deployment shop/web needs the Secret shop/typo, which no Application deploys",
    "no Application creates the namespace nowhere, or has deployed to it before",
  ]);
});

Deno.test("a new chart version: its major version, and the set values that it has dropped", needs("helm"), async () => {
  const valuesObject = { db: { auth: { user: "a" }, annotations: { a: "b" }, legacy: true, never: 1 } };
  const umbrella = (version, values, files = {}) => ({
    ...chart("web", { "values.yaml": { db: { size: 1 } } }, {
      dependencies: [{ name: "postgres", alias: "db", version }],
    }),
    ...chart("web/charts/postgres", { "values.yaml": values, ...files }, { version }),
  });
  const base = umbrella("1.0.0", {
    auth: { user: "", port: 1 },
    size: 0,
    annotations: { a: "" },
    legacy: false,
    unset: 1,
  });
  const head = umbrella("2.0.0", { auth: { username: "" }, annotations: {} }, {
    "templates/_a.tpl": "{{ .Values.legacy }}",
  });
  assert.deepEqual(
    await remarksOn({ apps: [app("web", { spec: { source: { helm: { valuesObject } } } })], ...base }, head),
    [
      "web changes the major version of the chart postgres from 1.0.0 to 2.0.0",
      "the chart web no longer has values that are set for it: db.auth.user, db.size",
    ],
  );
});
