import assert from "node:assert/strict";
import { cpSync } from "node:fs";
import { chartFolder, helmChart, reporting, sopsKey } from "../support/charts.ts";
import { projectRoot, succeeded } from "../support/nyl.ts";
import { generator, release, repo } from "../support/repo.ts";
import { startChartRepository } from "../support/servers/chart_repository.ts";
import { startGitServer } from "../support/servers/git_server.ts";
import { startArgoCd } from "./support/argocd.ts";
import { startCluster } from "./support/cluster.ts";
import { nylPlugin } from "./support/nyl_plugin.ts";

const PROBE = {
  "templates/main.yaml": reporting(
    "version: {{ .Capabilities.KubeVersion.Version }}",
    'argo: "{{ .Capabilities.APIVersions.Has `argoproj.io/v1alpha1/Application` }}"',
    "word: {{ .Values.word }}",
  ),
  "templates/hook.yaml": {
    apiVersion: "v1",
    kind: "ServiceAccount",
    metadata: { name: "setup", annotations: { "helm.sh/hook": "pre-install" } },
  },
};

Deno.test("charts sync through a real Argo CD", async (t) => {
  const key = await sopsKey();
  await using cluster = await startCluster();
  await using argo = await startArgoCd(cluster, {
    plugins: [await nylPlugin(cluster)],
    narrowing: true,
    sidecarEnv: key.env,
  });
  await using charts = await startChartRepository([chartFolder("probe", PROBE)], { tls: false });
  const fleet = repo({}, null);
  await using git = await startGitServer(fleet.dir, { tls: false });
  fleet.git("remote", "add", "origin", git.repoUrl);
  cpSync(`${projectRoot}/examples/charts`, fleet.dir, { recursive: true });
  const probe = { repository: charts.url, name: "probe", version: "1.0.0" };
  fleet.write({
    "root/apps.yaml": generator({ repoURL: git.repoUrl, path: "apps/*/release.yaml" }, {
      manifestGeneratePaths: "inline",
    }),
    "apps/probe/release.yaml": [release("probe"), helmChart("a", probe, { values: { word: "{{ secrets.word }}" } })],
    "apps/probe/nyl-secrets.yaml": { type: "sops", path: "secrets.yaml" },
    "apps/probe/secrets.yaml": await key.encrypt({ word: "tangerine" }),
  });
  succeeded(await fleet.nyl(["vendor", "root/apps.yaml"]));
  await charts.down();
  fleet.commit();

  const step = (name, work) => t.step(name, () => cluster.withLogs(work));
  const sync = async (name) => {
    const { operationState } = (await argo.sync(name)).status;
    assert.equal(operationState.phase, "Succeeded", operationState.message);
    return operationState.syncResult.resources;
  };
  await cluster.apply(["shop", "apps"].map((name) => ({ apiVersion: "v1", kind: "Namespace", metadata: { name } })));
  const env = { NYL_CMP_TEMPLATE_INPUT: "apps.yaml" };
  await argo.createApp({
    name: "root",
    repoURL: git.repoUrl,
    path: "root",
    plugin: "nyl-v2",
    env,
    namespace: "argocd",
  });
  await sync("root");

  await step("a local chart deploys into the release's namespace, without its test", async () => {
    const kinds = (await sync("catalog")).map(({ kind }) => kind).sort();
    assert.deepEqual(kinds, ["ConfigMap", "Deployment", "Ingress", "Service"]);
    assert.deepEqual((await cluster.get("configmap", "catalog", "shop")).data, {
      PAGE_SIZE: "50",
      PORT: "8080",
      SEARCH: "on",
    });
  });

  await step("a vendored chart gets the cluster's capabilities and a secret, and its hook runs first", async () => {
    assert.equal((await sync("probe")).find(({ name }) => name === "setup").hookType, "PreSync");
    const version = /^v[\d.]+/.exec((await cluster.api("/version")).gitVersion)[0];
    const { data, metadata } = await cluster.get("configmap", "a-probe", "apps");
    assert.deepEqual(data, { version, argo: "true", word: "tangerine" });
    assert.equal(metadata.annotations["nyl.niklasrosenstein.github.com/secret-fields"], "/data/word");
  });

  await step("editing the local chart renders its user again, and nobody else", async () => {
    for (const name of ["catalog", "probe"]) await argo.refresh(name);
    argo.resetRuns();
    const values = "charts/service/values.yaml";
    const commit = fleet.commit({ [values]: fleet.read(values).replace("8080", "9090") });
    for (const name of ["catalog", "probe"]) await argo.refresh(name);
    await argo.waitForSync("catalog", "OutOfSync", commit);
    await argo.waitForSync("probe", "Synced", commit);
    assert.deepEqual([argo.runs("catalog").length > 0, argo.runs("probe").length], [true, 0]);
    await sync("catalog");
    assert.equal((await cluster.get("configmap", "catalog", "shop")).data.PORT, "9090");
  });
});
