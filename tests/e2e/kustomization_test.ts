import assert from "node:assert/strict";
import { randomBytes } from "node:crypto";
import { succeeded } from "../support/nyl.ts";
import { release, repo } from "../support/repo.ts";
import { startGitServer } from "../support/servers/git_server.ts";
import { kustomization } from "../support/sources.ts";
import { startArgoCd } from "./support/argocd.ts";
import { startCluster } from "./support/cluster.ts";
import { nylPlugin } from "./support/nyl_plugin.ts";

/** The base has a file of this size that does not compress, so a transfer that holds it shows. */
const BASE_BYTES = 200_000;

Deno.test("releases build a shared base in a real Argo CD, and none is sent it", async () => {
  await using cluster = await startCluster();
  await using argo = await startArgoCd(cluster, { plugins: [await nylPlugin(cluster)], narrowing: true });
  const fleet = repo({}, null);
  await using git = await startGitServer(fleet.dir, { tls: false });
  await argo.addRepository(git.repoUrl);
  succeeded(await fleet.nyl(["init", "--repo-url", git.repoUrl]));
  const patches = [{ target: { kind: "ConfigMap" }, patch: { data: { patched: "yes" } } }];
  const overlay = (name) => ({
    [`apps/${name}/release.yaml`]: [release(name, { namespace: "default", patches }), kustomization(".")],
    [`apps/${name}/kustomization.yaml`]: { resources: ["../../base"], namePrefix: `${name}-` },
  });
  const first = fleet.commit({
    ...overlay("a"),
    ...overlay("b"),
    "base/kustomization.yaml": {
      configMapGenerator: [{ name: "conf", envs: ["conf.env"], files: ["large.txt"] }],
      generatorOptions: { disableNameSuffixHash: true },
    },
    "base/conf.env": "port=80\n",
    "base/large.txt": randomBytes(BASE_BYTES / 2).toString("hex"),
  });

  const expect = async (commit, port) => {
    for (const name of ["a", "b"]) {
      await argo.waitForSync(name, "Synced", commit);
      const { data } = await cluster.get("configmap", `${name}-conf`, "default");
      assert.deepEqual([data.port, data.patched, data["large.txt"].length], [port, "yes", BASE_BYTES]);
      assert.ok(argo.runs(name).length > 0 && argo.runs(name).every(({ bytes }) => bytes < BASE_BYTES / 5));
    }
  };
  await cluster.withLogs(async () => {
    await cluster.kubectl(["apply", "-f", `${fleet.dir}/bootstrap/root.yaml`]);
    await expect(first, "80");
    const second = fleet.commit({ "base/conf.env": "port=90\n" });
    for (const name of ["a", "b"]) await argo.refresh(name);
    await expect(second, "90");
  });
});
