import assert from "node:assert/strict";
import { applySetOf, isMember, recordedExtent } from "../../../lib/cluster/apply_set.ts";
import { placed } from "../../../lib/cluster/objects.ts";
import { app, fleet, readExport } from "../../support/fleet.ts";
import { succeeded } from "../../support/nyl.ts";
import { names, release, repo, REPO_URL } from "../../support/repo.ts";
import { storedApplySet, withStored } from "../../support/stored.ts";
import { needs } from "../../support/tools.ts";

const OF_CHARTS_AND_MANIFESTS = ["exact-queue", "git-queue", "git-tool", "oci-store", "pinned", "plain", "range-queue"];
/** What each release has vendored: how many remotes, and the objects that they render to. */
const VENDORED = {
  "0.1.0": { remotes: 6, objects: OF_CHARTS_AND_MANIFESTS },
  "0.2.0": { remotes: 9, objects: [...OF_CHARTS_AND_MANIFESTS, "base", "nested", "listed", "unnamed"] },
};

for (const [version, { remotes, objects }] of Object.entries(VENDORED)) {
  Deno.test(
    `${version}'s vendor folder renders offline, and is kept or pruned whole`,
    needs("helm", "kustomize"),
    async () => {
      const it = withStored(repo(), "vendor", version);
      const file = "vendor/release.yaml";
      assert.deepEqual(names(await it.render(file, { args: ["--offline", "--no-cache"] })).sort(), objects.toSorted());
      const vendor = async () => succeeded(await it.nyl(["vendor", file, "--prune", "--offline"]));
      assert.equal(await vendor(), `0 stored, ${remotes} unchanged, 0 removed.\n`);
      it.write({ [file]: release("a") });
      assert.match(await vendor(), new RegExp(`0 stored, 0 unchanged, ${remotes} removed`));
    },
  );

  Deno.test(`${version}'s export is replaced, and loses the folder of a release that is gone`, async () => {
    const it = withStored(fleet({ "apps/a.yaml": app("a", "k: new") }), "export", version);
    succeeded(await it.run("export", "--out", "export", "--repo-url", REPO_URL));
    const { a, root, ...others } = readExport(`${it.dir}/export`);
    assert.deepEqual([a[0].data, names(root), others], [{ k: "new" }, ["a"], {}]);
  });

  Deno.test(`${version}'s ApplySet is known by its id, with all its kinds, namespaces and members`, () => {
    const [parent, ...members] = storedApplySet(version);
    const set = applySetOf({ name: "cart", namespace: "stored" });
    assert.deepEqual(set.configMap.identity, placed(parent).identity);
    assert.deepEqual(recordedExtent(set, parent), {
      kinds: ["ClusterRole.rbac.authorization.k8s.io", "ConfigMap", "ServiceAccount"],
      namespaces: ["default", "stored"],
    });
    assert.deepEqual(members.map((it) => isMember(set, placed(it))), [true, true, true]);
  });
}
