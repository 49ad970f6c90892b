// The Applications are in one repository, and their manifests in another.

import assert from "node:assert/strict";
import { failed, succeeded } from "../../support/nyl.ts";
import { configMap, REPO_URL } from "../../support/repo.ts";
import { application } from "../../support/sources.ts";
import { committed } from "../../support/whole_repository.ts";

const FLEET_URL = "https://git.invalid/applications.git";

function start() {
  const fleet = committed({
    "prod/web.yaml": application("web", { path: "web" }),
    "prod/team.yaml": application("team", { path: "team" }, { repoURL: FLEET_URL }),
    "team/db.yaml": application("db", { path: "db" }),
  }, FLEET_URL);
  const manifests = committed({ "web/a.yaml": configMap("a"), "db/a.yaml": configMap("db") }, REPO_URL);
  return { fleet, manifests: manifests.write({ "db/a.yaml": configMap("db", "k: v") }) };
}

Deno.test("the change that is previewed is that of the checkout in which nyl runs", async () => {
  const { fleet, manifests } = start();
  for (const root of [`${fleet.dir}/prod`, fleet.dir, `${fleet.dir}/prod/team.yaml`]) {
    assert.deepEqual(await manifests.sections(root), ["db changed"]);
  }
  assert.deepEqual(await manifests.affected(`${fleet.dir}/prod`, "--remote-sources"), ["db"]);
  assert.deepEqual(await manifests.account(`${fleet.dir}/prod`), { "db/a.yaml": "compared" });

  const unrelated = committed({ "README.md": "" }, "https://git.invalid/unrelated.git");
  failed(await unrelated.run("diff", `${fleet.dir}/prod`, "--base", "HEAD"), "run nyl there");
});

Deno.test("a local checkout stands for its URL", async () => {
  const { fleet, manifests } = start();
  assert.match(succeeded(await fleet.run("list")), /^db .* no: /m);
  assert.doesNotMatch(succeeded(await fleet.run("list", "--checkout", manifests.dir)), / no: /);
  failed(await fleet.run("list", "--checkout", "/nowhere"), "is no Git checkout");

  manifests.write({ "nyl.toml": `[[preview.root]]\npath = "prod"\nrepository = "${FLEET_URL}"\n` });
  assert.deepEqual(await manifests.sections("--checkout", fleet.dir), ["db changed"]);
});

Deno.test("the Applications may be at a URL", async () => {
  const { fleet, manifests } = start();
  fleet.commit({ "prod/team.yaml": application("team", { path: "team" }, { repoURL: fleet.dir }) });
  fleet.git("tag", "v1");
  fleet.commit({ "team/db.yaml": application("database", { path: "db" }) });
  const affected = (...args) =>
    manifests.nyl(["affected", ...args, "--root-repo", fleet.dir, "--base", "HEAD"], {
      env: { NYL_ALLOW_FILE_URLS: "1" },
    });
  assert.equal(succeeded(await affected("prod")), "database\n");
  assert.equal(succeeded(await affected()), "database\n");
  assert.equal(succeeded(await affected("team", "--root-revision", "v1")), "db\n");
  failed(await affected("prdo"), 'has no "prdo"', 'Did you mean "prod"');
});
