import assert from "node:assert/strict";
import { helmChart } from "../../support/charts.ts";
import { app, fleet, ROOT } from "../../support/fleet.ts";
import { failed, succeeded } from "../../support/nyl.ts";
import { configMap, generator, link, release, repo, REPO_URL } from "../../support/repo.ts";

const two = { "apps/a/release.yaml": app("a"), "apps/b/release.yaml": app("b") };
const chartUser = (name) => [release(name), helmChart(name, "../../charts/web")];

Deno.test("nothing is affected in a clean checkout", async () => {
  assert.deepEqual(await fleet(two).affected(), []);
});

Deno.test("editing one release of 50 affects one Application", async () => {
  const files = Object.fromEntries(Array.from({ length: 50 }, (_, i) => [`apps/r${i}.yaml`, app(`r${i}`)]));
  for (const manifestGeneratePaths of ["none", "inline"]) {
    const it = fleet(files, { manifestGeneratePaths }).write({ "apps/r7.yaml": app("r7", "a: b") });
    assert.deepEqual(await it.affected(), ["r7"]);
  }
});

Deno.test("an untracked release affects the root and its own Application", async () => {
  assert.deepEqual(await fleet(two).write({ "apps/café/é.yaml": app("c") }).affected(), ["c", "root"]);
});

Deno.test("committed, staged, renamed and deleted files all count", async () => {
  const it = fleet({ ...two, "apps/ü/c.yaml": app("c"), "apps/d.yaml": app("d"), "apps/e.yaml": app("e") });
  const base = it.git("rev-parse", "HEAD");
  it.commit({ "apps/ü/c.yaml": app("c", "x: y") });
  it.git("mv", "apps/d.yaml", "apps/moved.yaml");
  it.write({ "apps/a": null });
  const report = JSON.parse(succeeded(await it.run("affected", "--base", base, "-o", "json")));
  assert.deepEqual(Object.fromEntries(report.map(({ name, reason, paths }) => [name, [reason, ...paths]])), {
    root: ["input", "apps/a/release.yaml", "apps/d.yaml", "apps/moved.yaml", "apps/ü/c.yaml"],
    a: ["removed", "apps/a/release.yaml"],
    c: ["input", "apps/ü/c.yaml"],
    d: ["input", "apps/d.yaml", "apps/moved.yaml"],
  });
});

Deno.test("a shared chart affects all its users and nobody else, without running helm", async () => {
  const it = fleet({
    ...two,
    "apps/x/release.yaml": chartUser("x"),
    "apps/y/release.yaml": chartUser("y"),
    "charts/web/Chart.yaml": "apiVersion: v2\nname: web\nversion: 1.0.0\n",
  }).write({ "charts/web/templates/new.yaml": "{{ fail }}" });
  assert.deepEqual(await it.affected(), ["x", "y"]);
  assert.deepEqual(await it.affected("charts/web/values.yaml"), ["x", "y"]);
});

Deno.test("nyl.toml affects the releases that read it, and changes no Application", async () => {
  const files = {
    ...two,
    "nyl.toml": "[profile.default.values]\nx = 1\ny = 1\n",
    "apps/x.yaml": app("x", "v: v{{ values.x }}"),
    "apps/y.yaml": app("why", "v: v{{ values.y }}"),
  };
  const change = { "nyl.toml": "[profile.default.values]\nx = 2\ny = 1\n" };
  assert.deepEqual(await fleet(files).write(change).affected(), ["why", "x"]);
  const inline = fleet(files, { manifestGeneratePaths: "inline" }).write(change);
  assert.deepEqual(await inline.affected(), ["why", "x"]);
  assert.deepEqual(await inline.affected("nyl.toml"), ["root", "why", "x"]);
});

Deno.test("a new nyl.toml nearer to a release affects it", async () => {
  const it = fleet({ ...two, "apps/x/r.yaml": app("x", 'v: v{{ values.x | default("") }}') });
  assert.deepEqual(await it.write({ "apps/x/nyl.toml": "[profile.default.values]\nx = 2\n" }).affected(), ["x"]);
});

Deno.test("a change to the generator affects every Application that it changes", async () => {
  const it = fleet(two).write({ [ROOT]: generator({ path: "apps/**" }, { project: "other" }) });
  assert.deepEqual(await it.affected(), ["a", "b", "root"]);
  assert.deepEqual(await it.affected(ROOT), ["a", "b", "root"]);
});

Deno.test("a link's target, a retargeted link and a file that a glob newly includes count", async () => {
  const it = fleet({
    "shared/one.yaml": configMap("one"),
    "shared/two.yaml": configMap("two"),
    "apps/a/release.yaml": release("a", { include: ["linked.json"] }),
    "apps/a/linked.json": link("../../shared/one.yaml"),
    "apps/b/release.yaml": release("b", { include: ["/parts/*.yaml"] }),
    "parts/1.yaml": configMap("p1"),
  });
  assert.deepEqual(await it.write({ "shared/one.yaml": configMap("uno") }).affected(), ["a"]);
  it.commit();
  it.write({ "apps/a/linked.json": null }).write({ "apps/a/linked.json": link("../../shared/two.yaml") });
  assert.deepEqual(await it.write({ "parts/2.yaml": configMap("p2") }).affected(), ["a", "b"]);
});

Deno.test("nested generators are followed", async () => {
  const it = fleet({ "apps/team.yaml": [release("team"), generator({ path: "team" })], "team/x.yaml": app("x") });
  assert.deepEqual(await it.write({ "team/x.yaml": app("x", "a: b") }).affected(), ["x"]);
  assert.deepEqual(await it.write({ "team/y.yaml": app("z") }).affected(), ["team", "x", "z"]);
});

Deno.test("a change inside a submodule affects the releases in it", async () => {
  const inner = repo({ "x.yaml": app("x"), "y.yaml": app("z") }, null);
  inner.commit();
  const it = fleet(two);
  it.git("-c", "protocol.file.allow=always", "submodule", "--quiet", "add", inner.dir, "apps/team");
  it.commit();
  assert.deepEqual(await it.write({ "apps/team/x.yaml": app("x", "a: b") }).affected(), ["x"]);
});

Deno.test("a feature branch and a detached checkout stand for the default branch", async () => {
  const it = fleet(two, {}, { targetRevision: "main" });
  it.git("switch", "--quiet", "--create", "feature");
  it.commit({ "apps/a/release.yaml": app("a", "x: y") });
  assert.deepEqual(await it.affected("--base", "main"), ["a"]);
  it.git("switch", "--quiet", "--detach");
  assert.deepEqual(await it.affected("--base", "main"), ["a"]);
});

Deno.test("paths are understood as Git prints them, from any folder", async () => {
  const it = fleet({ ...two, "apps/café/r.yaml": app("c"), 'apps/d "1".yaml': app("d") });
  it.write({ "apps/café/r.yaml": app("c", "k: v"), 'apps/d "1".yaml': app("d", "k: v") });
  const listing = it.git("diff", "--name-only");
  assert.match(listing, /caf\\303/);
  for (const operands of [listing.split("\n"), [listing], listing.split("\n").map((line) => `${line}\r`)]) {
    assert.deepEqual(await it.affected(...operands), ["c", "d", "root"]);
  }
  const fromBelow = await it.nyl(["affected", "apps.yaml", "apps/a/release.yaml"], { cwd: "bootstrap" });
  assert.equal(succeeded(fromBelow), "root\na\n");
  assert.equal((await it.run("affected", ...listing.split(/\s/))).code, 2);
});

Deno.test("a bad base, a broken root and wrong usage are refused", async () => {
  const it = fleet(two);
  failed(await it.run("affected", "--base", "nope"), 'no revision "nope"');
  failed(await it.run("affected", "--base=--output=x"), "not a single revision");
  assert.equal((await it.run("affected")).code, 2);
  assert.equal((await it.run("affected", "../elsewhere")).code, 2);
  it.write({ [ROOT]: generator({ repoURL: REPO_URL, path: "apsp" }) });
  failed(await it.run("affected", "--base", "HEAD"), "matches no path");
});
