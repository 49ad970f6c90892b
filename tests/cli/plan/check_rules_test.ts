// The rules about a sync that need no base, as `nyl check` reports them.
import assert from "node:assert/strict";
import { chart, reporting } from "../../support/charts.ts";
import { changedFleet, messagesOf } from "../../support/plans.ts";
import * as k from "../../support/syncs/objects.ts";
import { needs } from "../../support/tools.ts";

const { app, inProject, project, settings } = k;

async function found(files) {
  const { findings } = await changedFleet(files).check();
  return findings.map(({ severity, rule, message }) => `${severity} ${rule}: ${message}`);
}

const secret = (type, stringData) => ({
  apiVersion: "v1",
  kind: "Secret",
  metadata: { name: type, labels: { "argocd.argoproj.io/secret-type": type }, namespace: "argocd" },
  stringData,
});

Deno.test("an Application outside Argo CD's namespace needs the project's sourceNamespaces", async () => {
  const outside = (sourceNamespaces) =>
    found({ apps: [project({ sourceNamespaces }), app("web", inProject, k.inNamespace("team-a"))], web: [settings()] });
  assert.deepEqual(await outside(["team-b"]), [
    "error not-permitted: the project shop does not permit Applications that live in the namespace team-a",
  ]);
  assert.deepEqual(await outside(["team-*"]), []);
});

Deno.test("a project inherits from global projects, and from the repositories that name it", async () => {
  const narrow = {
    ...project({ sourceRepos: [] }),
    metadata: { name: "shop", namespace: "argocd", labels: { tier: "a" } },
  };
  const withThese = (...more) => found({ apps: [narrow, app("web", inProject), ...more], web: [settings()] });
  assert.match((await withThese())[0], /does not permit the repository https:\/\/git\.invalid/);
  assert.deepEqual(await withThese(secret("repository", { url: "REPOSITORY", project: "shop" })), []);

  const global = { ...project(), metadata: { name: "global", namespace: "argocd" } };
  const config = (tier) =>
    settings(k.named("argocd-cm"), k.inNamespace("argocd"), {
      data: { globalProjects: `- projectName: global\n  labelSelector: {matchLabels: {tier: ${tier}}}` },
    });
  assert.deepEqual(await withThese(global, config("a")), []);
  assert.equal((await withThese(global, config("b"))).length, 1);
});

Deno.test("a destination is forbidden only if it is under every name that its cluster may have", async () => {
  const byName = { spec: { destination: { server: undefined, name: "eu" } } };
  const apps = [
    project({ destinations: [{ server: "https://us.invalid", namespace: "*" }] }),
    app("web", inProject, byName),
  ];
  assert.deepEqual(await found({ apps, web: [settings()] }), []);
  const registered = [...apps, secret("cluster", { name: "eu", server: "https://eu.invalid" })];
  assert.deepEqual(await found({ apps: registered, web: [settings()] }), [
    "error not-permitted: the project shop does not permit the namespace shop on eu",
  ]);
});

Deno.test("a kind without a CRD is forbidden only if it is under either scope", async () => {
  const widget = {
    apiVersion: "CASE.example.test/v1",
    kind: "Widget",
    metadata: { name: "a", namespace: "elsewhere" },
  };
  const all = { clusterResourceWhitelist: [{ group: "*", kind: "*" }] };
  const withThese = (spec, ...more) => found({ apps: [project(spec), app("web", inProject), ...more], web: [widget] });
  assert.deepEqual(await withThese(all), []);
  assert.match((await withThese(all, k.crd()))[0], /Widget elsewhere\/a: .* does not permit the namespace elsewhere/);
  assert.equal((await withThese({})).length, 1);
});

Deno.test("a project that the fleet does not deploy is a warning, unless it deploys none", async () => {
  const naming = async (name, ...more) =>
    (await changedFleet({ apps: [app("web", { spec: { project: name } }), ...more], web: [] }).check()).findings;
  const [slip] = await naming("shpo", project());
  assert.deepEqual([slip.severity, slip.rule, slip.hint], ["warning", "unknown-project", 'Did you mean "shop"?']);
  assert.deepEqual(messagesOf(await naming("platform", project())), ["no Application deploys the project platform"]);
  assert.deepEqual(await naming("platform"), []);
});

Deno.test("a set that leaves its destination's namespace unfilled fails", async () => {
  const set = k.applicationSet(["web"]);
  set.spec.template.spec.destination = { server: k.IN_CLUSTER, namespace: "{{.env}}" };
  assert.deepEqual(await found({ apps: [set], web: [settings()] }), [
    `error no-namespace: the destination's namespace "{{.env}}" is not a name that a namespace can have`,
  ]);
});

Deno.test("a sync option that Argo CD passes over is a warning, and one that spells out a default is none", async () => {
  const options = [
    "createNamespace=true",
    "Force=true",
    "PruneLast=true, Replace=true",
    "Validate=true",
    "ServerSideApply=false",
    "Prune=true",
  ];
  const web = [settings(k.options("Prune=False,CreateNamespace=true,Delete=false"))];
  const { findings } = await changedFleet({ apps: [app("web", k.policy({ syncOptions: options }))], web }).check();
  assert.deepEqual(findings.map(({ file, hint }) => `${file} ${hint}`), [
    'apps/all.yaml Did you mean "CreateNamespace=true"?',
    "apps/all.yaml It counts only in an object's argocd.argoproj.io/sync-options.",
    "apps/all.yaml Give each option a list item of its own.",
    'web/all.yaml Did you mean "Prune=false"?',
    "web/all.yaml It counts only in an Application's syncOptions.",
  ]);
});

Deno.test("a second Application with a live one's name is an error", async () => {
  const [finding] = await found({ apps: [app("web"), app("mail", k.named("web"))], web: [], mail: [] });
  assert.match(finding, /^error name-reused: Application argocd\/web is defined twice/);
});

Deno.test("a pod that needs a generated ConfigMap by its plain name is a warning", async () => {
  const reader = k.deployment(k.container({ envFrom: [{ configMapRef: { name: "settings" } }] }));
  const hashed = settings(k.named("settings-7h2kf9b4mt"));
  assert.deepEqual(await found({ web: [reader, hashed] }), [
    "warning missing-reference: Deployment shop/web needs the ConfigMap settings, and only settings-7h2kf9b4mt is rendered",
  ]);
  assert.deepEqual(await found({ web: [reader, hashed, settings()] }), []);
});

Deno.test("a SOPS value file in Argo CD's own Helm source is a warning", needs("helm"), async () => {
  const files = {
    "templates/main.yaml": reporting("password: {{ .Values.password | quote }}"),
    "values.yaml": { password: "ENC[AES256_GCM,data:YQ==,iv:YQ==,tag:YQ==,type:str]" },
  };
  assert.deepEqual(await found(chart("web", files)), [
    "warning encrypted: ConfigMap shop/web-web is deployed with a value as SOPS encrypted it, ENC[...]",
  ]);
});
