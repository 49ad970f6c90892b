import assert from "node:assert/strict";
import { applySetOf, isMember, recordedExtent } from "../../../lib/cluster/apply_set.ts";
import { placed } from "../../../lib/cluster/objects.ts";
import { app, fleet, readExport } from "../../support/fleet.ts";
import { succeeded } from "../../support/nyl.ts";
import { names, release, repo, REPO_URL } from "../../support/repo.ts";
import { storedApplySet, withStored } from "../../support/stored.ts";
import { needs } from "../../support/tools.ts";

Deno.test("the first release's vendor folder renders offline, and is kept or pruned whole", needs("helm"), async () => {
  const it = withStored(repo(), "vendor");
  const file = "vendor/release.yaml";
  assert.deepEqual(names(await it.render(file, { args: ["--offline", "--no-cache"] })).sort(), [
    ...["exact-queue", "git-queue", "git-tool", "oci-store", "pinned", "plain", "range-queue"],
  ]);
  const vendor = async () => succeeded(await it.nyl(["vendor", file, "--prune", "--offline"]));
  assert.equal(await vendor(), "0 stored, 6 unchanged, 0 removed.\n");
  it.write({ [file]: release("a") });
  assert.match(await vendor(), /0 stored, 0 unchanged, 6 removed/);
});

Deno.test("the first release's export is replaced, and loses the folder of a release that is gone", async () => {
  const it = withStored(fleet({ "apps/a.yaml": app("a", "k: new") }), "export");
  succeeded(await it.run("export", "--out", "export", "--repo-url", REPO_URL));
  const { a, root, ...others } = readExport(`${it.dir}/export`);
  assert.deepEqual([a[0].data, names(root), others], [{ k: "new" }, ["a"], {}]);
});

Deno.test("the first release's ApplySet is known by its id, with all its kinds, namespaces and members", () => {
  const [parent, ...members] = storedApplySet();
  const set = applySetOf({ name: "cart", namespace: "stored" });
  assert.deepEqual(set.configMap.identity, placed(parent).identity);
  assert.deepEqual(recordedExtent(set, parent), {
    kinds: ["ClusterRole.rbac.authorization.k8s.io", "ConfigMap", "ServiceAccount"],
    namespaces: ["default", "stored"],
  });
  assert.deepEqual(members.map((it) => isMember(set, placed(it))), [true, true, true]);
});
