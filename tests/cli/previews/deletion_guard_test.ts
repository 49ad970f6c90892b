import assert from "node:assert/strict";
import { openCrd } from "../../support/crds.ts";
import { fleet, ROOT } from "../../support/fleet.ts";
import { generator, object, release } from "../../support/repo.ts";
import { claim } from "../../support/syncs/objects.ts";

const core = (kind, name) => object("v1", kind, name);
const container = { name: "main", image: "web" };
const labels = { app: "web" };
const podTemplate = (spec) => ({ metadata: { labels }, spec: { containers: [container], ...spec } });
const workload = (spec) =>
  object("apps/v1", "Deployment", "web", { spec: { selector: { matchLabels: labels }, template: podTemplate(spec) } });
const crd = openCrd("Widget", "example.test", "Namespaced");

const shared = [
  core("Namespace", "apps"),
  object("argoproj.io/v1alpha1", "AppProject", "team", { spec: {} }),
  crd,
  ...["env", "optional"].map((name) => core("ConfigMap", name)),
  core("Secret", "tls"),
  core("ServiceAccount", "runner"),
  claim(),
];
const users = [
  object("example.test/v1", "Widget", "w"),
  workload({
    serviceAccountName: "runner",
    initContainers: [{
      ...container,
      name: "setup",
      envFrom: [{ configMapRef: { name: "optional", optional: true } }, { configMapRef: { name: "env" } }],
    }],
    volumes: [{ name: "tls", secret: { secretName: "tls" } }],
  }),
  object("batch/v1", "CronJob", "job", {
    spec: {
      schedule: "@daily",
      jobTemplate: {
        spec: {
          template: podTemplate({
            restartPolicy: "Never",
            volumes: [{ name: "data", persistentVolumeClaim: { claimName: "data" } }],
          }),
        },
      },
    },
  }),
];
const start = () =>
  fleet({ "apps/base.yaml": [release("base"), ...shared], "apps/web.yaml": [release("web"), ...users] }, {
    project: "team",
  });
const references = ({ findings }) =>
  findings.map(({ message }) => message.replace(/ is removed from base, but | of \w+ still refers to it in /g, " < "))
    .sort();

Deno.test("removing what is still referenced names each referrer and field, in check and in diff", async () => {
  const it = start().write({ "apps/base.yaml": release("base") });
  const checked = await it.check("--base", "HEAD");
  assert.equal(checked.code, 1);
  assert.deepEqual(references(checked), [
    "AppProject apps/team < Application argocd/base < spec.project",
    "AppProject apps/team < Application argocd/web < spec.project",
    "ConfigMap apps/env < Deployment apps/web < spec.template.spec.initContainers[0].envFrom[1].configMapRef",
    "CustomResourceDefinition widgets.example.test < Widget apps/w < kind",
    "Namespace apps < CronJob apps/job < metadata.namespace",
    "Namespace apps < Deployment apps/web < metadata.namespace",
    "Namespace apps < Widget apps/w < metadata.namespace",
    "PersistentVolumeClaim apps/data < CronJob apps/job < spec.jobTemplate.spec.template.spec.volumes[0].persistentVolumeClaim.claimName",
    "Secret apps/tls < Deployment apps/web < spec.template.spec.volumes[0].secret",
    "ServiceAccount apps/runner < Deployment apps/web < spec.template.spec.serviceAccountName",
  ]);
  assert.equal((await it.diff()).warnings.length, checked.findings.length);
  assert.equal((await it.check()).code, 0);
});

Deno.test("removing a whole Application is guarded too", async () => {
  assert.equal((await start().write({ "apps/base.yaml": null }).check("--base", "HEAD")).findings.length, 9);
});

Deno.test("moving an object to another Application, or removing it with its users, is fine", async () => {
  const moved = start().write({ "apps/base.yaml": null, "apps/other.yaml": [release("other"), ...shared] });
  assert.deepEqual((await moved.check("--base", "HEAD")).findings, []);
  const gone = start().write({ "apps/base.yaml": [release("base"), ...shared.slice(0, 2)], "apps/web.yaml": null });
  assert.deepEqual((await gone.check("--base", "HEAD")).findings, []);
});

Deno.test("a reference on another cluster holds nothing back", async () => {
  const it = fleet({
    [ROOT]: [generator(), generator({ path: "edge" }, { destination: { name: "edge", namespace: "argocd" } })],
    "apps/base.yaml": [release("base"), core("Secret", "tls")],
    "edge/web.yaml": [release("web"), users[1]],
  });
  assert.deepEqual((await it.write({ "apps/base.yaml": release("base") }).check("--base", "HEAD")).findings, []);
});
