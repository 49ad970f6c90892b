// Every changed file is compared, not compared or not deployed.

import assert from "node:assert/strict";
import { clusterSecret, setOfClusters } from "../../support/application_sets.ts";
import { app } from "../../support/fleet.ts";
import { succeeded } from "../../support/nyl.ts";
import { configMap, generator, REPO_URL } from "../../support/repo.ts";
import { application } from "../../support/sources.ts";
import { committed } from "../../support/whole_repository.ts";

const WEB = { "apps/web.yaml": application("web", { path: "web" }), "web/a.yaml": configMap("a") };
const plugin = (path) => ({ "apps/other.yaml": application("other", { path, plugin: { name: "unknown" } }) });
const edited = configMap("a", "k: v");

Deno.test("a file that nothing reads is named if it is a manifest or holds values, and is no difference", async () => {
  const it = committed({ ...WEB, "old.yaml": configMap("old") }).write({
    "web/a.yaml": `# A comment.\n${configMap("a")}`,
    "web/README.md": "Text.\n",
    "web/deep/b.yaml": configMap("b"),
    "envs/values-prod.yaml": "k: v\n",
    "old.yaml": null,
    "mkdocs.yml": "k: v\n",
  });
  assert.deepEqual(await it.account(), {
    "envs/values-prod.yaml": "not deployed: values",
    "mkdocs.yml": "not deployed: other",
    "old.yaml": "not deployed: manifest",
    "web/README.md": "not deployed: other",
    "web/a.yaml": "compared",
    "web/deep/b.yaml": "not deployed: manifest",
  });
  for (const format of ["text", "markdown", "html"]) {
    const report = succeeded(await it.run("diff", "--base", "HEAD", "--exit-code", "-o", format));
    assert.ok(report.includes("web/deep/b.yaml") && report.includes("envs/values-prod.yaml"), format);
  }
});

Deno.test("a manifest that a generator scans and no release includes is not deployed", async () => {
  const it = committed({ "root.yaml": generator({ path: "apps/**" }), "apps/a/r.yaml": app("a") });
  it.write({ "apps/a/stray.yaml": configMap("stray"), "apps/a/r.yaml": app("a", "k: v") });
  assert.deepEqual(await it.account(), { "apps/a/r.yaml": "compared", "apps/a/stray.yaml": "not deployed: manifest" });
});

Deno.test("a plugin's kustomization is followed, also to a file that a previewed Application reads", async () => {
  const overlay = { "overlays/a/kustomization.yaml": { resources: ["../../web/a.yaml"] } };
  const it = committed({ ...WEB, ...plugin("overlays/a"), ...overlay }).write({
    "web/a.yaml": edited,
    "x.yaml": edited,
  });
  assert.deepEqual(await it.sections(), ["other changed, not previewed", "web changed"]);
  assert.deepEqual(await it.account(), { "web/a.yaml": "not compared", "x.yaml": "not deployed: manifest" });
});

Deno.test("where a plugin's inputs cannot be known, every unread file counts that could be deployed", async () => {
  const start = () => committed({ ...WEB, ...plugin("tanka"), "tanka/main.txt": "" });
  const it = start().write({ "lib/a.libsonnet": "{}" });
  assert.deepEqual([await it.status(), await it.affected()], [1, ["other"]]);
  assert.match((await it.diff()).files[0].readers[0].remedy, /\w\.$/);
  assert.equal(succeeded(await it.run("affected", ".", "lib/a.libsonnet")), "other\n");

  const harmless = { "README.md": "", ".github/workflows/ci.yaml": "on: push\n", "main.go": "", "renovate.json": "{}" };
  assert.equal(await start().write(harmless).status(), 0);
});

Deno.test("a plugin that holds Applications may read what they read", async () => {
  const files = {
    ...plugin("team"),
    "team/kustomization.yaml": { resources: ["web.yaml"] },
    "team/web.yaml": WEB["apps/web.yaml"],
  };
  const it = committed({ ...files, "web/a.yaml": configMap("a") }).write({ "web/a.yaml": edited });
  assert.deepEqual(await it.account("apps"), { "web/a.yaml": "not compared" });
});

Deno.test("a set whose clusters are not known may read the folders of any cluster", async () => {
  for (const clusters of [{}, { selector: { matchLabels: { env: "prod" } } }]) {
    const set = setOfClusters({ clusters });
    set.spec.template.spec.source = { repoURL: REPO_URL, path: "envs/{{name}}" };
    const files = {
      "apps/set.yaml": set,
      "envs/in-cluster/a.yaml": configMap("a"),
      "envs/prod/a.yaml": configMap("a"),
    };
    const it = committed({ ...files, ".live.yaml": clusterSecret("prod") }).write({
      "envs/prod/a.yaml": edited,
      "x.yaml": edited,
    });
    const [reached, other] = (await it.diff()).files;
    assert.deepEqual([await it.status(), reached.status, other.status], [1, "not compared", "not deployed"]);
    assert.match(reached.readers[0].remedy, /--clusters/);
    assert.deepEqual(await it.sections("--clusters", ".live.yaml"), ["web-prod changed"]);
  }
});

Deno.test("a change that only a profile shows which is not covered is a difference", async () => {
  const release = (text) => app("a", `k: {% if profile == "prod" %}{{ env.NYL_REGION }}${text}{% else %}x{% endif %}`);
  const it = committed({
    "nyl.toml": "[profile.default]\n[profile.prod]\n",
    "root.yaml": generator({ path: "apps" }),
    "apps/a.yaml": release("-one"),
    "apps/b.yaml": app("b"),
  }).write({ "apps/a.yaml": release("-two"), "apps/b.yaml": ["# A comment.", ...app("b")] });
  assert.deepEqual(await it.account(), { "apps/a.yaml": "not compared", "apps/b.yaml": "compared" });
  assert.deepEqual([await it.status(), await it.affected()], [1, ["a", "b", "profile prod"]]);
});

Deno.test("the values of a chart that is out of reach may define Applications", async () => {
  const valuesObject = { applications: { web: { source: { repoURL: REPO_URL, path: "web" } } } };
  const source = { repoURL: "https://charts.invalid", chart: "apps", targetRevision: "1.0.0", helm: { valuesObject } };
  const it = committed({ "root.yaml": application("apps", source), "web/a.yaml": configMap("a") });
  assert.deepEqual(await it.write({ "web/a.yaml": edited }).account(), { "web/a.yaml": "not compared" });
});

Deno.test("a repository that cannot be had may be this one under another URL", async () => {
  const alias = application("alias", { repoURL: "git@alias.invalid:fleet.git", path: "db" });
  const it = committed({ ...WEB, "apps/db.yaml": alias, "db/a.yaml": configMap("db") }).write({ "db/a.yaml": edited });
  assert.deepEqual(await it.sections(), ["alias changed, not previewed"]);
});

Deno.test("with --app, a file that only other Applications read is left out", async () => {
  const it = committed({ ...WEB, "apps/db.yaml": application("db", { path: "db" }), "db/a.yaml": configMap("db") });
  assert.deepEqual(await it.write({ "db/a.yaml": edited, "web/a.yaml": edited }).account("--app", "web"), {
    "web/a.yaml": "compared",
  });
});
