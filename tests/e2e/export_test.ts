import assert from "node:assert/strict";
import { cpSync } from "node:fs";
import { loadAll } from "js-yaml";
import { chart, helmChart } from "../support/charts.ts";
import { readExport } from "../support/fleet.ts";
import { projectRoot, succeeded } from "../support/nyl.ts";
import { release, repo } from "../support/repo.ts";
import { startGitServer } from "../support/servers/git_server.ts";
import { startArgoCd } from "./support/argocd.ts";
import { startCluster } from "./support/cluster.ts";
import { nylPlugin } from "./support/nyl_plugin.ts";

const CHILDREN = ["charted", "checkout", "priorities", "storefront"];

/** What Argo CD applied, from its own record on the live object, less what it adds on the way. */
async function appliedBy(cluster, { kind, group, name, namespace }) {
  const live = await cluster.get(group ? `${kind}.${group}` : kind, name, namespace);
  return comparable(JSON.parse(live.metadata.annotations["kubectl.kubernetes.io/last-applied-configuration"]));
}

function comparable({ metadata: { namespace: _, annotations: all = {}, ...metadata }, ...rest }) {
  const { "argocd.argoproj.io/tracking-id": _id, ...annotations } = all;
  return { ...rest, metadata: { ...metadata, annotations } };
}

const sorted = (objects) =>
  objects.toSorted((a, b) => (a.kind + a.metadata.name).localeCompare(b.kind + b.metadata.name));

Deno.test("an export is what the real sidecar renders, and Argo CD syncs it with no plugin", async (t) => {
  await using cluster = await startCluster();
  await using argo = await startArgoCd(cluster, { plugins: [await nylPlugin(cluster)], narrowing: true });
  const fleet = repo({}, null);
  await using git = await startGitServer(fleet.dir, { tls: false });
  fleet.git("remote", "add", "origin", git.repoUrl);
  await argo.addRepository(git.repoUrl);
  cpSync(`${projectRoot}/examples/monorepo`, fleet.dir, { recursive: true });
  const edited = (path, from, to) => ({ [path]: fleet.read(path).replace(from, to) });
  const commit = fleet.commit({
    ...edited("bootstrap/root.yaml", /https:\/\/git\..*/, git.repoUrl),
    ...edited("bootstrap/apps.yaml", /https:\/\/git\..*/, git.repoUrl),
    // Only a client-side apply leaves a record of what was applied.
    ...edited("apps/checkout/release.yaml", "ServerSideApply=true", "PruneLast=true"),
    ...chart("apps/charted/chart"),
    "apps/charted/release.yaml": [
      release("charted"),
      helmChart("a", "./chart", { values: { cluster: "{{ env.NYL_CLUSTER }}" } }),
    ],
  });
  const synced = async (revision, names) => {
    for (const name of names) await argo.waitForSync(name, "Synced", revision);
  };

  await t.step("the objects are the same", async () => {
    await cluster.kubectl(["apply", "-f", `${fleet.dir}/bootstrap/root.yaml`]);
    await synced(commit, ["root", ...CHILDREN]);
    succeeded(await fleet.nyl(["export", "bootstrap/root.yaml", "--out", "preview"]));
    const { _root, ...exported } = readExport(`${fleet.dir}/preview`);
    assert.deepEqual(Object.keys(exported), [...CHILDREN, "root"].sort());
    for (const [name, objects] of Object.entries(exported)) {
      const applied = await Promise.all((await argo.app(name)).status.resources.map((it) => appliedBy(cluster, it)));
      assert.deepEqual(sorted(applied), sorted(objects.map(comparable)), name);
    }
  });

  await t.step("the exported Applications take over, and deploy a change without the plugin", async () => {
    fleet.write({ preview: null, ...edited("nyl.toml", "dev.example.com", "exported.example.com") });
    succeeded(await fleet.nyl(["export", "bootstrap/root.yaml", "--out", "rendered", "--repo-url", git.repoUrl]));
    const [root] = loadAll(fleet.read("rendered/_root/manifests.yaml"));
    assert.equal(root.spec.source.path, "rendered/root");
    await cluster.kubectl(["apply", "-f", `${fleet.dir}/rendered/_root/manifests.yaml`]);
    const exported = fleet.commit({ apps: null, platform: null, bootstrap: null });
    await argo.refresh("root", "hard");
    await synced(exported, ["root", ...CHILDREN]);
    assert.deepEqual((await argo.apps()).filter(({ spec }) => spec.source.plugin), []);
    assert.equal(
      (await cluster.get("configmap", "storefront", "shop")).data.PUBLIC_URL,
      "https://shop.exported.example.com",
    );
  });
});
