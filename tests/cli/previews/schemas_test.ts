import assert from "node:assert/strict";
import { manifest } from "../../support/api_server_cases.ts";
import { chart, helmChart, sopsKey } from "../../support/charts.ts";
import { app, application, brief, fleet, pluginSource, ROOT } from "../../support/fleet.ts";
import { failed, projectRoot, succeeded } from "../../support/nyl.ts";
import { configMap, generator, release, REPO_URL, yaml } from "../../support/repo.ts";
import { needs } from "../../support/tools.ts";
import { openCrd, widget, WIDGET_CRD } from "../../support/crds.ts";

const object = (apiVersion, kind, rest = {}) => ({ apiVersion, kind, metadata: { name: "a" }, ...rest });
const named = (name, it) => ({ ...it, metadata: { name } });
const pod = (container) => object("v1", "Pod", { spec: { containers: [{ name: "a", image: "a", ...container }] } });
const SERVICE = object("v1", "Service", { spec: { ports: [{ port: 80 }] } });

/** Checks each `[object, expected]` as a release of its own, all in one run. */
async function assertFindings(cases, files = {}, ...args) {
  const fileOf = (index) => `apps/${index}.yaml`;
  const releases = cases.map(([it], index) => [fileOf(index), [release(`r${index}`, { namespace: `n${index}` }), it]]);
  const { findings } = await fleet({ ...Object.fromEntries(releases), ...files }).check(...args);
  cases.forEach(([, expected], index) => {
    const said = findings.filter(({ file }) => file === fileOf(index))
      .map(({ severity, rule, message, hint }) => `${severity} ${rule} ${message.replace(/^.*?: /, "")} ${hint ?? ""}`);
    assert.equal(said.length, expected ? 1 : 0, `${yaml(cases[index][0])}${said.join("\n")}`);
    if (expected) assert.match(said[0], expected);
  });
}

Deno.test("what the server accepts is no finding, and kinds without a schema are counted in one line", async () => {
  const it = fleet({
    "apps/crds.yaml": [release("crds"), WIDGET_CRD],
    "apps/a.yaml": [release("a"), Deno.readTextFileSync(`${projectRoot}/tests/fixtures/sound_objects.yaml`)],
    "apps/b.yaml": [release("b"), object("serving.knative.dev/v1", "Service", { anything: 1 })],
  });
  assert.equal(
    succeeded(await it.run("check", "--strict")),
    "No schema for 1 Service.serving.knative.dev. Pass CRDs with --schemas DIR.\n" +
      "Checked 3 Applications: 0 errors, 0 warnings.\n",
  );
});

Deno.test("fields of built-in kinds", () =>
  assertFindings([
    [pod({ tty: "true" }), /^error invalid-field spec.containers\[0\].tty must be true or false, not "true" Take the/],
    [pod({ env: [{ name: "A", value: 1 }] }), /^error invalid-field .*value must be text, not the number 1 Put quotes/],
    [pod({ args: "a" }), /^error invalid-field .*args must be a list, not "a"/],
    [pod({ ports: [{ containerPort: 2 ** 31 }] }), /^error invalid-field .* must be at most 2147483647/],
    [pod({ ports: [{ containerPort: 1, name: "sixteen-letters-a" }] }), /^error .* not a valid port name/],
    [pod({ name: "a.b" }), /^error invalid-field .*name is not a valid name: "a.b"/],
    [pod({ resources: { limits: { memory: "1GB" } } }), /^error invalid-field .* not a valid quantity: "1GB"/],
    [pod({ imagePullPolicy: "always" }), /^error invalid-field .* cannot be "always" Did you mean "Always"/],
    [pod({ imagePullPolicy: "Sometimes" }), /^warning invalid-field .* Choose from: Always, IfNotPresent, Never/],
    [pod({ comand: [] }), /^warning unknown-field .*comand is an unknown field Did you mean "command"/],
    [pod({ constructor: 1 }), /^warning unknown-field /],
    [pod({ image: null }), /^error missing-field spec.containers\[0\].image is empty/],
    [object("apps/v1", "Deployment"), /^error missing-field spec is missing/],
    [
      object("v1", "Secret", { data: { a: "hunter2!" } }),
      /^error invalid-field data.a is not a valid text in base64 Enc/,
    ],
    [
      object("v1", "Secret", { stringData: { a: 4711 } }),
      /^error invalid-field stringData.a must be text, not a whole/,
    ],
    [object("v1", "Secret", { data: { a: "QUJD".repeat(250_000) } }), /^error too-large the object takes 977 KiB/],
    [
      object("v1", "ConfigMap", { metadata: { name: "a", labels: { v: "1+2" } } }),
      /^error .* not a valid label: "1\+2"/,
    ],
    [object("v1", "ConfigMap", { metadata: { name: "a", labels: { "a b": "c" } } }), /^error .* not a valid key/],
    [object("v1", "ConfigMap", { metadata: { name: "a", namespace: "a.b" } }), /^error .* not a valid namespace/],
    [named("A_b", object("v1", "ConfigMap")), /^error invalid-field metadata.name is not a valid name: "A_b"/],
    [named("a.b", SERVICE), /^error invalid-field metadata.name is not a valid name/],
    [named("3scale", SERVICE), /^warning invalid-field metadata.name must start with a letter/],
  ]));

Deno.test("an object is judged as its Application sends it, and not at all if that never does", async () => {
  const annotated = (annotations, rest) => ({
    ...object("v1", "ConfigMap", rest),
    metadata: { name: "a", annotations },
  });
  const large = { data: { a: "a".repeat(300_000) } };
  const unnamed = (annotations) => ({ ...object("v1", "ConfigMap"), metadata: { generateName: "a-", annotations } });
  await assertFindings([
    [annotated({}, large), /^error too-large .* Add the sync option ServerSideApply=true/],
    [annotated({ "argocd.argoproj.io/sync-options": "ServerSideApply=true" }, large)],
    [annotated({ "argocd.argoproj.io/sync-options": "ServerSideApply=true" }, { dtaa: {} }), /^error unknown-field /],
    [annotated({ "helm.sh/hook": "test" }, { data: 1 })],
    [
      { ...annotated({ "argocd.argoproj.io/sync-options": "Validate=false" }), kind: "Service" },
      /^warning missing-field .* exists already/,
    ],
    [unnamed({}), /^error missing-field metadata.name is missing/],
    [unnamed({ "argocd.argoproj.io/hook": "Sync" })],
  ]);

  const serverSide = application("large", pluginSource("large/release.yaml"));
  serverSide.spec.syncPolicy = { syncOptions: ["ServerSideApply=true"], aLaterField: true };
  serverSide.metadata.annotations = { "argocd.argoproj.io/sync-options": "ServerSideApply=true" };
  const it = fleet({ [ROOT]: serverSide, "large/release.yaml": [release("large"), annotated({}, large)] });
  assert.deepEqual(brief(await it.check()), [`warning unknown-field ${ROOT}`]);
});

Deno.test("a CRD's patterns and CEL rules are applied, and the rules that cannot be are counted", async () => {
  const crd = manifest("CustomResourceDefinition queues.example.com", {
    "spec.versions.0.schema.openAPIV3Schema.x-kubernetes-validations.0.rule": "aLaterFunction(self)",
  });
  const queue = manifest("Queue mail", { "spec.min": 11, "spec.namespace": "Mail" });
  const it = fleet({ "apps/crds.yaml": [release("crds"), crd], "apps/a.yaml": [release("a"), queue] });
  assert.deepEqual((await it.check()).findings.map(({ severity, message }) => `${severity} ${message}`), [
    'error Queue mail: spec.namespace cannot be "Mail"',
    "error Queue mail: spec breaks a rule of its CRD: min is above max",
    "notice not checked: 1 CEL rule that nyl cannot evaluate, in Queue",
  ]);
});

const OLD_JOB = object("batch/v1beta1", "CronJob");

Deno.test("kinds and API versions", () =>
  assertFindings([
    [
      object("apps/v1", "Deploymnet"),
      /^error unknown-kind .* serves no Deploymnet in apps\/v1 Did you mean "Deployment"/,
    ],
    [object("v1", "Deployment"), /^error unknown-kind .* Use apps\/v1/],
    [object("app/v1", "Deployment"), /^error unknown-kind .* Use apps\/v1/],
    [object("apps/V1", "Deployment"), /^error unknown-kind .* Use apps\/v1/],
    [object("rbac.authorisation.k8s.io/v1", "Role"), /^error unknown-kind .* Use rbac.authorization.k8s.io\/v1/],
    [object("apps/v1", "Novelty"), /^warning unknown-kind /],
    [object("resource.k8s.io/v1beta1", "ResourceClaim"), /^warning unknown-kind .* Use resource.k8s.io\/v1/],
    [OLD_JOB, /^error removed-api Kubernetes 1.25 removed CronJob from batch\/v1beta1 Use batch\/v1/],
    [object("extensions/v1beta1", "Ingress"), /^error removed-api .* Use networking.k8s.io\/v1/],
  ]));

Deno.test("the cluster's version decides between an error and a warning", async () => {
  const cases = (old, novel) => [[OLD_JOB, old], [object("apps/v1", "Novelty"), novel]];
  const project = { "nyl.toml": '[project.kubernetes]\nkube_version = "v1.24.3+k3s1"\n' };
  await assertFindings(cases(/^warning/, /^error/), project);
  await assertFindings(cases(/^error/, /^warning/), project, "--kube-version", "1.99.0");
});

Deno.test("custom resources are held to a CRD of the fleet", () =>
  assertFindings([
    [widget("a", { size: "big" }), /^error invalid-field spec.size must be a whole number, not "big"/],
    [widget("a", { size: 10 }), /^error invalid-field spec.size must be at most 9/],
    [widget("a", { size: null }), /^error missing-field spec.size is empty/],
    [widget("a", { mode: "reckless" }), /^error invalid-field spec.mode cannot be "reckless"/],
    [widget("a", { parts: [null] }), /^error invalid-field spec.parts\[0\] must be a mapping, not empty/],
    [widget("a", { prats: [] }), /^warning unknown-field spec.prats is an unknown field Did you mean "parts"/],
    [widget("a", { free: { known: { other: 1 } } }), /^warning unknown-field spec.free.known.other /],
    [{ ...widget("a"), status: { ready: "ignored" } }],
    [{ ...widget("a"), apiVersion: "example.com/v1beta1" }, /^error unknown-kind .* Use example.com\/v1/],
    [{ ...widget("a"), kind: "Widgit" }, /^warning unknown-kind .* Did you mean "Widget"/],
  ], { "apps/crds.yaml": [release("crds"), WIDGET_CRD] }));

Deno.test("Applications are held to Argo CD's CRD, unless the fleet deploys its own", async () => {
  const misspelt = application("other", pluginSource("apps/a.yaml"));
  misspelt.spec.syncPolicy = { automatd: {} };
  const it = fleet({ "apps/a.yaml": release("a"), "apps/b.yaml": [release("b"), misspelt] });
  const { findings, withoutSchema } = await it.check();
  assert.deepEqual(findings.map(({ rule, hint }) => [rule, hint]), [["unknown-field", 'Did you mean "automated"?']]);
  assert.deepEqual(withoutSchema, {});

  const crd = openCrd("Application", "argoproj.io", "Namespaced");
  crd.spec.versions[0].name = "v1alpha1";
  assert.deepEqual((await it.write({ "apps/argocd.yaml": [release("argocd"), crd] }).check()).findings, []);
});

Deno.test("a CRD counts on its own cluster, and those in --schemas on all", async () => {
  const elsewhere = application("far", pluginSource("far/release.yaml"));
  elsewhere.spec.destination.server = "https://far.invalid";
  const it = fleet({
    [ROOT]: [generator({ path: "apps/**" }), elsewhere],
    "apps/crds.yaml": [release("crds"), WIDGET_CRD],
    "far/release.yaml": [release("far"), widget("a", { size: 0 })],
    "schemas/deep/all.yaml": { apiVersion: "v1", kind: "List", items: [WIDGET_CRD] },
    "schemas/values.yaml": "not: [a manifest",
  });
  const { findings, withoutSchema } = await it.check();
  assert.deepEqual([findings, withoutSchema["Widget.example.com"]], [[], 1]);
  assert.deepEqual(brief(await it.check("--schemas", "schemas")), ["error invalid-field far/release.yaml"]);
  failed(await it.run("check", "--schemas", "far"), "far: holds no CustomResourceDefinition");
  failed(await it.run("check", "--schemas", "absent"), "absent: is not a folder");
});

Deno.test(
  "a finding stands at its line, also in a shared file, or names the chart's template",
  needs("helm"),
  async () => {
    const it = fleet({
      ...chart("web", { "templates/old.yaml": OLD_JOB, "templates/pod.yaml": pod({ tty: 1 }) }),
      "shared/macros.j2": "{% macro data() %}\n  fine: text\n  port: 80\n{% endmacro %}",
      "apps/a.yaml": '{% from "/shared/macros.j2" import data %}\n' + yaml(...app("a", "{{ data() }}")),
      "apps/b.yaml": [release("b"), helmChart("b", "/web")],
    });
    const { code, stdout } = await it.run("check");
    assert.equal(code, 1);
    assert.match(stdout, /^shared\/macros.j2:3: error: ConfigMap a: data.port must be text/m);
    assert.match(stdout, /^apps\/b.yaml:7: error: in web\/templates\/pod.yaml of HelmChart b: Pod a: spec.containers/m);
    assert.match(stdout, /warning: in web\/templates\/old.yaml .* removed CronJob.*\n.*The chart may choose another/);
    assert.match(
      (await it.run("check", "--kube-api-versions", "batch/v1")).stdout,
      /error: in web\/templates\/old.yaml/,
    );
  },
);

Deno.test("directories, charts and kustomizations are checked too", needs("helm", "kustomize"), async () => {
  const sources = ["plain", "chart", "overlay"];
  const wrong = (name) => named(name, pod({ tty: 1 }));
  const it = fleet({
    [ROOT]: sources.map((path) => application(path, { repoURL: REPO_URL, path })),
    "plain/pod.yaml": wrong("a"),
    ...chart("chart", { "templates/pod.yaml": wrong("b") }),
    "overlay/kustomization.yaml": { resources: ["pod.yaml"] },
    "overlay/pod.yaml": wrong("c"),
  });
  const places = (await it.check()).findings.map(({ file, line, message }) =>
    `${file}:${line} ${message.split(": spec")[0]}`
  );
  assert.deepEqual(places, [
    "plain/pod.yaml:9 Pod a",
    "chart/Chart.yaml:1 in chart/templates/pod.yaml of the release chart: Pod b",
    "overlay/kustomization.yaml:1 in the output of the kustomization: Pod c",
  ]);
});

Deno.test("a secret's placeholder is judged only by its type", needs("sops", "age-keygen"), async () => {
  const { encrypt } = await sopsKey();
  const lengths = [1, 2, 3, 5, 7, 8, 11, 12, 40];
  const vault = Object.fromEntries(lengths.map((length) => [`s${length}`, "a".repeat(length)]));
  await assertFindings([
    ...lengths.map((length) => [configMap(`{{ secrets.s${length} }}`)]),
    [pod({ ports: [{ containerPort: "{{ secrets.s3 }}" }] }), /must be a whole number/],
    [configMap("Bad_name", "a: {{ secrets.s3 }}"), /not a valid name/],
  ], { "nyl-secrets.yaml": "type: sops\npath: vault.yaml\n", "vault.yaml": await encrypt(vault) });
});

Deno.test("nyl.toml waives a rule for named Applications, and for no other", async () => {
  const including = (name) => release(name, { namespace: name, include: ["/shared/pod.yaml"] });
  const waive = (rules, applications) =>
    `[[check.waive]]\nrules = ${JSON.stringify(rules)}\napplications = ${JSON.stringify(applications)}\n`;
  const it = fleet({
    "shared/pod.yaml": pod({ extra: 1 }),
    "apps/a/release.yaml": including("team-a"),
    "apps/a/stray.yaml": configMap("stray"),
    "apps/b/release.yaml": including("team-b"),
    "apps/b/nyl.toml": waive(["unknown-field"], ["*"]),
    "nyl.toml": waive(["unknown-field"], ["team-a"]) + waive(["not-included"], ["team-b"]),
  });
  assert.deepEqual(brief(await it.check()), [
    "warning unknown-field shared/pod.yaml",
    "warning not-included apps/a/stray.yaml",
  ]);
  it.write({ "nyl.toml": waive(["unknown-field", "not-included"], ["team-*"]) });
  assert.match(succeeded(await it.run("check", "--strict")), /: 0 errors, 0 warnings, 2 waived\.\n$/);
  it.write({ "nyl.toml": '[[check.waive]]\nrules = ["unknown-field"]\n' });
  assert.match((await it.run("check")).stdout, /nyl.toml:1: error: check.waive\[0\] needs applications or objects/);
  it.write({ "nyl.toml": waive(["unknown-fields"], ["team-*"]) });
  assert.match((await it.run("check")).stdout, /nyl.toml:2: error: check.waive\[0\].rules\[0\] .*"unknown-field"/);
});
