import assert from "node:assert/strict";
import { chartFolder } from "../support/charts.ts";
import { readExport } from "../support/fleet.ts";
import { failed, succeeded, tempDir } from "../support/nyl.ts";
import { configMap, repo } from "../support/repo.ts";
import { startChartRepository } from "../support/servers/chart_repository.ts";
import { startFileServer } from "../support/servers/file_server.ts";
import { startGitServer } from "../support/servers/git_server.ts";
import { startOciRegistry } from "../support/servers/oci_registry.ts";
import { annotating, applications, argoCdConfig, deployment } from "../support/sources.ts";
import { startArgoCd } from "./support/argocd.ts";
import { startCluster } from "./support/cluster.ts";
import { nylPlugin } from "./support/nyl_plugin.ts";
import { charts, directories, kustomizations, PROBE } from "./support/source_cases.ts";

/** Without what Argo CD adds or hides. A generated Secret's name still holds the digest of its values. */
function comparable(objects) {
  return objects.map(({ metadata: { annotations: all = {}, ...metadata }, ...rest }) => {
    const { "argocd.argoproj.io/tracking-id": _, ...annotations } = all;
    return {
      ...rest,
      ...rest.kind === "Secret" && { data: Object.keys(rest.data) },
      metadata: { ...metadata, annotations },
    };
  });
}

Deno.test("every kind of source gives the manifests that Argo CD makes of it", async (t) => {
  await using cluster = await startCluster();
  await using argo = await startArgoCd(cluster, { plugins: [await nylPlugin(cluster)] });
  const probe = chartFolder("probe", PROBE);
  await using chartRepository = await startChartRepository([probe], { tls: false });
  await chartRepository.publish(probe, "1.2.0");
  await using registry = await startOciRegistry([probe]);
  await using fileServer = await startFileServer(
    { "/values.yaml": "from: a server\n", "/manifest.yaml": configMap("served") },
    { tls: false },
  );
  const other = repo({
    "values.yaml": { other: "v1" },
    "base/kustomization.yaml": { resources: ["api.yaml"] },
    "base/api.yaml": deployment("api"),
    "overlay/kustomization.yaml": { resources: ["../base"], namePrefix: "v1-" },
    "component/kustomization.yaml": annotating("tagged"),
  }, null);
  other.git("tag", "v1", other.commit());
  other.commit({ "values.yaml": { other: "v2" }, "overlay": null, "component/kustomization.yaml": annotating("tip") });
  await using otherGit = await startGitServer(other.dir, { tls: false });
  const fleet = repo({}, null);
  await using git = await startGitServer(fleet.dir, { tls: false });
  fleet.git("remote", "add", "origin", git.repoUrl);

  const urls = {
    chartRepository: chartRepository.url,
    registry: registry.repository,
    fileServer: fileServer.url,
    otherRepository: otherGit.repoUrl,
  };
  const groups = [directories(), charts(urls), kustomizations(urls)];
  const [sources, broken] = ["sources", "broken"]
    .map((part) => groups.flatMap((group) => applications(group[part], git.repoUrl)));
  const settings = argoCdConfig("--enable-helm --load-restrictor LoadRestrictionsNone");
  for (const { files } of groups) fleet.write(files);
  fleet.commit({
    "argocd/settings.yaml": settings,
    "roots/all.yaml": sources,
    ...Object.fromEntries(broken.map((it) => [`roots/${it.metadata.name}.yaml`, it])),
  });

  argo.trust("tls", "127.0.0.1", Deno.readTextFileSync(registry.caFile));
  await argo.addRepository(registry.repository.replace("oci://", ""), { type: "helm", name: "r", enableOCI: "true" });
  await argo.addRepository(`${registry.repository}/probe`, { type: "oci" });
  await cluster.apply([settings]);
  const { gitVersion } = await cluster.api("/version");
  const exported = async (root) => {
    const out = `${tempDir()}/out`;
    const args = ["export", `roots/${root}.yaml`, "--out", out, "--kube-version", gitVersion];
    return { out, ...await fleet.nyl(args, { env: registry.env }) };
  };
  const all = await exported("all");
  succeeded(all);
  const ours = readExport(all.out);

  /** One at a time, since Argo CD edits a kustomization in the one checkout that its Applications share. */
  async function withApplication(object, work) {
    const { name } = object.metadata;
    await cluster.apply([object]);
    try {
      await argo.waitForApp(name, "to be compared", ({ status }) => status?.sync?.status);
      await work(name);
    } finally {
      await cluster.kubectl(["delete", "application", name, "-n", "argocd"]);
    }
  }

  for (const object of sources) {
    await t.step(object.metadata.name, () =>
      withApplication(object, async (name) => {
        const theirs = await argo.manifests(name);
        assert.notEqual(theirs.length, 0);
        assert.deepEqual(comparable(ours[name]), comparable(theirs));
      }));
  }
  for (const object of broken) {
    await t.step(`${object.metadata.name} fails in both`, () =>
      withApplication(object, async (name) => {
        await argo.waitForApp(name, "to fail", ({ status }) =>
          status.conditions?.some(({ type }) =>
            /Error$/.test(type)
          ));
        failed(await exported(name));
      }));
  }
});
