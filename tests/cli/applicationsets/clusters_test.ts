import assert from "node:assert/strict";
import { applicationSet, clusterSecret, listOf, setOfClusters } from "../../support/application_sets.ts";
import { remoteManifest, sopsKey } from "../../support/charts.ts";
import { app, application, fleet, pluginSource, ROOT } from "../../support/fleet.ts";
import { failed, succeeded } from "../../support/nyl.ts";
import { configMap, folder, names, release, REPO_URL } from "../../support/repo.ts";
import { needs } from "../../support/tools.ts";

const WEB = { "apps/web/cm.yaml": configMap("web", "k: old") };
const clustersApp = application("clusters", { repoURL: REPO_URL, path: "clusters" });
const outline = ({ sections }) => sections.map(({ title, status }) => `${title} ${status}`);

Deno.test("the fleet's cluster Secrets count, wherever they are deployed from", async () => {
  const it = fleet({
    [ROOT]: [setOfClusters(), clustersApp, application("more", pluginSource("more/r.yaml")), clusterSecret("root")],
    "clusters/eu.yaml": [clusterSecret("eu"), clusterSecret("dev", "dev")],
    "more/r.yaml": [release("more"), clusterSecret("us")],
    ...WEB,
  });
  assert.deepEqual(names(await it.listed()), ["clusters", "more", "web-eu", "web-root", "web-us"]);

  it.write({ "clusters/eu.yaml": [clusterSecret("eu"), clusterSecret("dev", "prod")] });
  assert.deepEqual(await it.affected(), ["ApplicationSet/all", "clusters", "web-dev"]);
  assert.ok((await it.affected("clusters/eu.yaml")).includes("web-dev"));

  it.write({ "more/r.yaml": [release("more"), clusterSecret("us"), remoteManifest("https://files.invalid/a.yaml")] });
  failed(await it.run("affected", "--base", "HEAD", "--offline"), /more\/r\.yaml/);
});

Deno.test("a set is not wholly known while a chart that may register clusters cannot be had", async () => {
  const helm = { valuesObject: { configs: { clusterCredentials: { us: {} } } } };
  const argocd = application("argocd", {
    repoURL: "https://charts.invalid",
    chart: "argo-cd",
    targetRevision: "1.0.0",
    helm,
  });
  const it = fleet({ [ROOT]: [setOfClusters(), argocd, clusterSecret("eu")], ...WEB });
  const table = succeeded(await it.run("list", "--offline"));
  assert.match(table, /^ApplicationSet\/all .* no: argocd may register clusters, and is not previewed\nweb-eu /m);
});

Deno.test("a Secret that a set's own Application deploys counts for the sets beside it", async () => {
  const registers = applicationSet(listOf("clusters"));
  registers.metadata.name = "registers";
  const it = fleet({ [ROOT]: [setOfClusters(), registers], "apps/clusters/eu.yaml": clusterSecret("eu"), ...WEB });
  assert.deepEqual(names(await it.listed()), ["web-eu", "clusters"]);
});

Deno.test("a generator that finds no cluster is not previewed, and an empty selector finds the local one", async () => {
  const it = fleet({ [ROOT]: setOfClusters(), ...WEB });
  assert.match(
    succeeded(await it.run("list")),
    /^ApplicationSet\/all .* no: spec\.generators\[0\]\.clusters finds no cluster/m,
  );
  it.write({ "apps/web/cm.yaml": configMap("web", "k: new") });
  assert.deepEqual(outline(await it.diff()), ["ApplicationSet/all changed, not previewed"]);

  const filtered = { clusters: {}, selector: { matchLabels: { "metadata.labels.env": "prod" } } };
  assert.match(succeeded(await it.write({ [ROOT]: setOfClusters(filtered) }).run("list")), /finds no cluster/);
  it.write({ [ROOT]: setOfClusters({ clusters: {} }) });
  assert.match(succeeded(await it.run("list")), /no: its clusters generator finds only the local .*\nweb-in-cluster /);
});

Deno.test("losing its last cluster removes a set's Application", async () => {
  const it = fleet({ [ROOT]: [setOfClusters(), clustersApp], "clusters/eu.yaml": clusterSecret("eu"), ...WEB });
  const report = await it.write({ "clusters/eu.yaml": clusterSecret("eu", "dev") }).diff();
  assert.deepEqual(outline(report), ["web-eu removed", "clusters changed", "ApplicationSet/all changed"]);
  assert.match(report.sections[0].notes[0], /^Its workloads are DELETED/);
  assert.match(report.notCompared[0], /finds no cluster/);
});

Deno.test("--clusters takes Secrets as kubectl prints them, and none of their credentials", async () => {
  const printed = (name, env) => {
    const { stringData, ...secret } = clusterSecret(name, env);
    const data = Object.entries({ ...stringData, config: "s3cret-token" }).map(([key, text]) => [key, btoa(text)]);
    const annotations = { "kubectl.kubernetes.io/last-applied-configuration": "s3cret-token", tier: "gold" };
    return { ...secret, metadata: { ...secret.metadata, annotations }, data: Object.fromEntries(data) };
  };
  const { dir } = folder({
    "live.yaml": { apiVersion: "v1", kind: "List", items: [printed("eu"), printed("us")] },
    "none.yaml": { apiVersion: "v1", kind: "List", items: [] },
    "broken.yaml": "apiVersion: v1\nkind: Secret\nstringData: {config: *s3cret-token}",
  });
  const set = setOfClusters();
  Object.assign(set.spec, { goTemplate: true });
  set.spec.template.metadata = { name: "web-{{ .name }}", annotations: { all: "{{ toJson . }}" } };
  set.spec.template.spec.destination.server = "{{ .server }}";
  const it = fleet({ [ROOT]: [set, clusterSecret("us", "retired")], ...WEB });

  const [only, ...others] = await it.listed("--clusters", `${dir}/live.yaml`);
  assert.deepEqual([only.spec.destination.server, others], ["https://eu.invalid", []]);
  assert.deepEqual(JSON.parse(only.metadata.annotations.all).metadata.annotations, { tier: "gold" });
  assert.doesNotMatch(JSON.stringify(only), new RegExp(`s3cret|${btoa("s3cret")}`));

  failed(await it.run("list", "--clusters", `${dir}/none.yaml`), /none\.yaml: holds no Secret of a cluster/);
  const broken = await it.run("list", "--clusters", `${dir}/broken.yaml`);
  failed(broken, /broken\.yaml:3: /);
  assert.doesNotMatch(broken.stderr, /s3cret/);
});

Deno.test("a cluster whose name is encrypted is known only from --clusters", needs("sops", "age-keygen"), async () => {
  const { encrypt } = await sopsKey();
  const withConfig = (name) => ({
    ...clusterSecret(name),
    stringData: { ...clusterSecret(name).stringData, config: "{}" },
  });
  const it = fleet({
    [ROOT]: [setOfClusters(), application("clusters", pluginSource("clusters/r.yaml"))],
    "clusters/r.yaml": release("clusters", { include: ["eu.yaml", "us.yaml"] }),
    "clusters/eu.yaml": await encrypt(withConfig("eu"), "--encrypted-regex", "^config$"),
    "clusters/us.yaml": await encrypt(withConfig("us"), "--encrypted-regex", "^stringData$"),
    "live.yaml": clusterSecret("us", "stale"),
    ...WEB,
  });
  assert.match(succeeded(await it.run("list")), /no: the cluster of the Secret us is encrypted.*\nweb-eu .*\n$/);
  assert.deepEqual(names(await it.listed("--clusters", "live.yaml")), ["clusters", "web-eu", "web-us"]);
});

Deno.test("argocd-cmd-params-cm in the fleet turns on the new globbing and hidden folders", async () => {
  const git = (fields) => ({ git: { repoURL: REPO_URL, revision: "HEAD", ...fields } });
  const set = applicationSet([git({ files: [{ path: "files/*.yaml" }] }), git({ directories: [{ path: "dirs/*" }] })], {
    name: "at-{{path.basenameNormalized}}",
    template: { source: { repoURL: REPO_URL, path: "apps/web" } },
  });
  const it = fleet({
    [ROOT]: [set, application("argocd", pluginSource("argocd/r.yaml"))],
    "argocd/r.yaml": app("argocd-cmd-params-cm"),
    ...{ "files/a.yaml": "", "files/deep/b.yaml": "", "dirs/.hidden/file": "", ...WEB },
  });
  assert.deepEqual(names(await it.listed()), ["argocd", "at-files", "at-deep"]);
  const settings = ["applicationsetcontroller.enable.new.git.file.globbing", "reposerver.include.hidden.directories"];
  it.write({ "argocd/r.yaml": app("argocd-cmd-params-cm", ...settings.map((key) => `${key}: "true"`)) });
  assert.deepEqual(names(await it.listed()), ["argocd", "at-files", "at-hidden"]);
});
