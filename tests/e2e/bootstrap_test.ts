import assert from "node:assert/strict";
import { cpSync } from "node:fs";
import { projectRoot, succeeded } from "../support/nyl.ts";
import { names, repo } from "../support/repo.ts";
import { startGitServer } from "../support/servers/git_server.ts";
import { startArgoCd } from "./support/argocd.ts";
import { startCluster } from "./support/cluster.ts";
import { nylPlugin } from "./support/nyl_plugin.ts";

const CHILDREN = ["checkout", "priorities", "storefront"];
const WORKLOADS = [["deployment", "checkout", "shop"], ["priorityclass", "customer-facing"]];

Deno.test("nyl apply bootstraps the example into a real Argo CD", async (t) => {
  await using cluster = await startCluster();
  await using argo = await startArgoCd(cluster, { plugins: [await nylPlugin(cluster)], narrowing: true });
  const fleet = repo({}, null);
  await using git = await startGitServer(fleet.dir, { tls: false });
  cpSync(`${projectRoot}/examples/monorepo`, fleet.dir, { recursive: true });
  for (const file of ["bootstrap/root.yaml", "bootstrap/apps.yaml"]) {
    fleet.write({ [file]: fleet.read(file).replace(/repoURL: .*/, `repoURL: ${git.repoUrl}`) });
  }
  fleet.git("remote", "add", "origin", git.repoUrl);
  const commit = fleet.commit();
  await argo.addRepository(git.repoUrl);

  const nyl = async (...args) => succeeded(await fleet.nyl(args, { env: { ...cluster.env, NYL_CLUSTER: "dev" } }));
  const expectFleet = async (applications) => {
    for (const name of applications) await argo.waitForSync(name, "Synced", commit);
    assert.deepEqual(names(await argo.apps()), applications.toSorted());
    for (const workload of WORKLOADS) assert.ok(await cluster.get(...workload));
  };

  await t.step("from the generator's file", () =>
    cluster.withLogs(async () => {
      assert.match(await nyl("apply", "bootstrap/apps.yaml"), /^3 added/m);
      await expectFleet(CHILDREN);
      assert.equal(await nyl("diff", "bootstrap/apps.yaml", "--exit-code"), "No differences.\n");
    }));

  await t.step("from the root Application", () =>
    cluster.withLogs(async () => {
      await cluster.kubectl(["delete", "applications", "--all", "-n", "argocd"]);
      for (const [kind, name, namespace = "default"] of WORKLOADS) {
        await cluster.kubectl(["delete", kind, name, "-n", namespace, "--ignore-not-found"]);
      }
      assert.match(await nyl("apply", "bootstrap/root.yaml"), /^added {3}Application argocd\/root$/m);
      await expectFleet(["root", ...CHILDREN]);
    }));
});
