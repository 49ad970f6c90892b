import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { app, application, fleet, pluginSource, readExport, ROOT } from "../../support/fleet.ts";
import { failed, succeeded } from "../../support/nyl.ts";
import { generator, link, names, release, REPO_URL } from "../../support/repo.ts";
import { needsSmallDisk, onSmallDisk } from "../../support/small_disk.ts";

const two = { "apps/a.yaml": app("a"), "apps/b.yaml": app("b") };
const rootApplication = (name, variables) => application(name, pluginSource(ROOT, variables));

Deno.test("every Application gets a folder, nested ones too, with the variables that the sidecar would have", async () => {
  const it = fleet({
    "nyl.toml": '[profile.prod.values]\nhost = "h"\n',
    "apps/a.yaml": app("a", "v: {{ env.NYL_A | quote }}", "host: {{ values.host }}"),
    "apps/team.yaml": [release("team"), generator({ path: "team", pluginEnv: { NYL_B: "b" } })],
    "team/x.yaml": app("x", "v: {{ env.NYL_A ~ env.NYL_B }}"),
    "c.env": "NYL_A=a$b\nNYL_PROFILE=prod\n",
  });
  succeeded(await it.run("export", "--out", "out", "--env-file", "c.env"));
  const exported = readExport(`${it.dir}/out/c`);
  assert.deepEqual(Object.keys(exported), ["a", "root", "team", "x"]);
  assert.deepEqual([names(exported.root), names(exported.team)], [["a", "team"], ["x"]]);
  assert.deepEqual([exported.a[0].data, exported.x[0].data], [{ v: "a$b", host: "h" }, { v: "a$bb" }]);
});

Deno.test("a hand-written root Application is followed, with its variables and Argo CD's source overrides", async () => {
  const it = fleet({
    "bootstrap/root.yaml": rootApplication("top", { NYL_A: "$ARGOCD_APP_NAME" }),
    "apps/a/a.yaml": app("a", "v: {{ env.NYL_A }}"),
    "apps/b/b.yaml": app("b", "v: {{ env.NYL_A }}"),
    "apps/b/.argocd-source-b.yaml": {
      plugin: { env: [{ name: "NYL_CMP_TEMPLATE_INPUT", value: "b.yaml" }, { name: "NYL_A", value: "own" }] },
    },
  });
  succeeded(await it.nyl(["export", "bootstrap/root.yaml", "--out", "out"]));
  const { root, top, a, b } = readExport(`${it.dir}/out`);
  assert.deepEqual([names(root), names(top), a[0].data.v, b[0].data.v], [["top"], ["a", "b"], "top", "own"]);
});

Deno.test("a root that manages itself is rendered once, under its own name", async () => {
  const it = fleet({ ...two, [ROOT]: [rootApplication("top"), generator()] });
  const exported = await it.exported("--repo-url", REPO_URL, "--path", "out");
  assert.deepEqual(Object.keys(exported), ["a", "b", "top"]);
  assert.deepEqual(exported.top.map((it) => it.spec.source.path), ["out/top", "out/a", "out/b"]);
});

Deno.test("--repo-url points the Applications at the plain folders", async () => {
  const it = fleet(two, { manifestGeneratePaths: "inline", syncPolicy: { automated: { prune: false } } });
  succeeded(
    await it.run(
      "export",
      "--out",
      "rendered/fleet",
      "--repo-url",
      "https://git.invalid/out.git",
      "--revision",
      "1.10",
    ),
  );
  const [a] = readExport(`${it.dir}/rendered/fleet`).root;
  assert.deepEqual(a.spec.source, {
    repoURL: "https://git.invalid/out.git",
    path: "rendered/fleet/a",
    targetRevision: "1.10",
  });
  assert.deepEqual([a.spec.syncPolicy, a.metadata.annotations], [{ automated: { prune: false } }, {
    "argocd.argoproj.io/manifest-generate-paths": ".",
  }]);
  assert.match(it.read("rendered/fleet/_application.yaml"), /path: rendered\/fleet\/root\n/);
  it.write({ "apps/a.yaml": app("a", "k: +argocd:skip-file-rendering") });
  failed(await it.run("export", "--out", "out", "--repo-url", REPO_URL), "apps/a.yaml", "would ignore");
});

Deno.test("a new export removes only what an export wrote", async () => {
  const it = fleet({ ...two, "apps/c.yaml": app("c") });
  succeeded(await it.run("export", "--out", "out"));
  it.write({ "out/README.md": "mine", "out/b/notes.txt": "mine", "apps/b.yaml": null, "apps/c.yaml": null });
  assert.match((await it.run("export", "--out", "out")).stderr, /1 written, 2 removed/);
  const present = ["README.md", "b/notes.txt", "a/manifests.yaml", "b/manifests.yaml", "c"].map((it_) =>
    existsSync(`${it.dir}/out/${it_}`)
  );
  assert.deepEqual(present, [true, true, true, false, false]);
  assert.deepEqual(JSON.parse(it.read("out/.nyl-export")), {
    version: 1,
    files: ["a/manifests.yaml", "root/manifests.yaml"],
  });
});

Deno.test("a failed export lists every fault and leaves the last one as it was", async () => {
  const it = fleet({ ...two, "apps/c.yaml": app("c") });
  succeeded(await it.run("export", "--out", "out"));
  const before = readExport(`${it.dir}/out`);
  it.write({
    "apps/a.yaml": app("a", "k: new"),
    "apps/b.yaml": app("b", "k: ["),
    "apps/c.yaml": app("c", "k: {{ nope }}"),
  });
  failed(await it.run("export", "--out", "out"), "apps/b.yaml", "apps/c.yaml");
  assert.deepEqual(readExport(`${it.dir}/out`), before);
});

Deno.test("somebody else's files are neither overwritten nor reached through the index", async () => {
  const index = (...files) => JSON.stringify({ version: 1, files });
  const it = fleet({ ...two, "out/a/manifests.yaml": "mine", "keep/manifests.yaml": "mine" });
  failed(await it.run("export", "--out", "out"), "out/a/manifests.yaml", "in the way");
  it.write({ "out": null }).write({ "out/.nyl-export": index("../keep/manifests.yaml") });
  failed(await it.run("export", "--out", "out"), "not an export index");
  it.write({ "out/.nyl-export": index("old/manifests.yaml"), "out/old": link("../keep") });
  succeeded(await it.run("export", "--out", "out"));
  assert.equal(it.read("keep/manifests.yaml"), "mine");
});

Deno.test("a second Application with one name is an error in every preview", async () => {
  const it = fleet({ "apps/web.yaml": app("web") }).write({
    "apps/team.yaml": [release("team", { namespace: "argocd" }), generator({ path: "team" })],
    "team/web.yaml": app("web"),
  });
  for (
    const args of [["export", "--out", "out"], ["affected", "--base", "HEAD"], ["diff", "--base", "HEAD"], ["explain"]]
  ) {
    failed(await it.run(...args), "apps/web.yaml", "team/web.yaml", "applicationNameTemplate");
  }
  assert.equal((await it.check()).code, 1);
});

Deno.test("a full disk leaves no part of an export", needsSmallDisk, async () => {
  const it = fleet({ ...two, "apps/c.yaml": app("c", `k: ${"x".repeat(2_000_000)}`), "out/.keep": "" });
  failed(await it.nyl(["export", ROOT, "--out", "out"], { wrapper: onSmallDisk("out", "ls -A out") }), /no space/i);
});
