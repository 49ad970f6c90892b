import assert from "node:assert/strict";
import { loadAll } from "js-yaml";
import { cachedText, chart, chartFolder, helmChart, reporting, valuesOf } from "../../support/charts.ts";
import { fleet, ROOT } from "../../support/fleet.ts";
import { failed, succeeded, tempDir } from "../../support/nyl.ts";
import { configMap, folder, link, names, release, repo, REPO_URL, yaml } from "../../support/repo.ts";
import { startChartRepository } from "../../support/servers/chart_repository.ts";
import { startFileServer } from "../../support/servers/file_server.ts";
import { startGitServer } from "../../support/servers/git_server.ts";
import { annotationOf } from "../../support/sidecar.ts";
import { annotating, deployment, kustomization, setting } from "../../support/sources.ts";
import { needs, runTool } from "../../support/tools.ts";

const test = (name, work, ...programs) => Deno.test(name, needs("kustomize", ...programs), work);
const builtIn = (kind, fields) => ({ apiVersion: "builtin", kind, metadata: { name: "plugin" }, ...fields });

/** A repository whose r.yaml builds the kustomization in k/. */
const building = (content, files = {}) =>
  repo({ "r.yaml": kustomization("k"), "k/kustomization.yaml": content, ...files });
const fails = async (content, files, ...expected) =>
  failed(await building(content, files).nyl(["render", "r.yaml"]), ...expected);

const OVERLAYS = {
  "base/kustomization.yaml": { resources: ["web.yaml"], configMapGenerator: [{ name: "conf", files: ["app.conf"] }] },
  "base/web.yaml": deployment("web"),
  "base/app.conf": "port = {{ not a template }}\r\n",
  "base/README.md": "Not an input.",
  "components/marked/kustomization.yaml": annotating("marked"),
  "apps/a/release.yaml": [release("a"), kustomization(".")],
  "apps/a/kustomization.yaml": {
    namePrefix: "a-",
    resources: ["../../base"],
    components: ["../../components/marked"],
    patches: [{ path: "more.json", target: { kind: "Deployment" } }],
  },
  "apps/a/more.json": setting("/spec/replicas", 2),
  "apps/b/release.yaml": [release("b"), kustomization("/base")],
};

test("a Kustomization gives what kustomize build does", async () => {
  const checkout = repo(OVERLAYS);
  const expected = loadAll(await runTool("kustomize", ["build", "apps/a"], { cwd: checkout.dir }));
  assert.deepEqual(await checkout.render("apps/a/release.yaml"), expected);

  checkout.write({
    "base/kustomization.yaml": `\ufeff${checkout.read("base/kustomization.yaml")}`.replaceAll("\n", "\r\n"),
  });
  assert.deepEqual(await checkout.render("apps/a/release.yaml"), expected);
  checkout.write({ "r.yaml": kustomization("base", { namespace: "shop" }) });
  assert.deepEqual((await checkout.render("r.yaml")).map((it) => it.metadata.namespace), ["shop", "shop"]);
});

test("its inputs are the files that Kustomize reads, and no others", async () => {
  const checkout = fleet(OVERLAYS, { manifestGeneratePaths: "inputs" });
  assert.deepEqual((await checkout.check()).findings, []);
  const affectedBy = async (path) => (await checkout.affected(path)).filter((name) => name !== "root");
  assert.deepEqual(await affectedBy("base/app.conf"), ["a", "b"]);
  assert.deepEqual(await affectedBy("base/kustomization.yml"), ["a", "b"]);
  assert.deepEqual(await affectedBy("components/marked/kustomization.yaml"), ["a"]);
  assert.deepEqual(await affectedBy("apps/a/more.json"), ["a"]);
  assert.deepEqual(await affectedBy("base/README.md"), []);
});

test("the path annotation of a kustomization with a great many bases names their folders", async () => {
  const bases = Array.from({ length: 300 }, (_, index) => `cluster-scope/namespaces/team-${index}`);
  const checkout = fleet({
    "apps/a/release.yaml": [release("a"), kustomization(".")],
    "apps/a/kustomization.yaml": { resources: bases.map((base) => `../../${base}`) },
    ...Object.fromEntries(bases.map((base) => [`${base}/kustomization.yaml`, { resources: [] }])),
  }, { manifestGeneratePaths: "inputs" });
  const entries = annotationOf((await checkout.render(ROOT))[0]).split(";");
  assert.deepEqual(entries.filter((it) => it.startsWith("/cluster-scope")).sort(), bases.map((it) => `/${it}`).sort());
});

test("its output may hold more resources for nyl", async () => {
  const checkout = building({ resources: ["chart.yaml"], namePrefix: "x-" }, {
    "k/chart.yaml": helmChart("a", "/lib"),
    ...chart("lib"),
  });
  assert.deepEqual(names(await checkout.render("r.yaml")), ["x-a-lib"]);
}, "helm");

test("a kustomization.yaml that a release includes is refused, with or without an apiVersion", async () => {
  const including = (content, name = "kustomization.yaml") =>
    repo({ "r.yaml": release("r", { include: ["k/*"] }), [`k/${name}`]: content }).nyl(["render", "r.yaml"]);
  const typed = { apiVersion: "kustomize.config.k8s.io/v1beta1", kind: "Kustomization", metadata: { name: "k" } };
  failed(await including({ resources: [] }), "k/kustomization.yaml: is an input of Kustomize", "spec.path");
  failed(await including(typed), "k/kustomization.yaml: is an input of Kustomize");
  failed(await including(typed, "other.yaml"), "k/other.yaml:1: is an input of Kustomize");
  assert.match(succeeded(await including({ ...typed, apiVersion: "kustomize.toolkit.fluxcd.io/v1" })), /fluxcd/);
});

test("all missing files are named in one run, each at its line", async () => {
  await fails(
    "resources:\n- wbe.yaml\n- ../empty\nconfigMapGenerator:\n- name: a\n  files: [key=no.txt]\n",
    { "k/web.yaml": deployment("web"), "empty/a.txt": "" },
    /^k\/kustomization.yaml:2: "k\/wbe.yaml" does not exist\n {2}Did you mean "web.yaml"\?/m,
    'k/kustomization.yaml:3: "empty" has no kustomization.yaml',
    'k/kustomization.yaml:6: "k/no.txt" does not exist',
  );
  await fails({ resource: [] }, {}, "k/kustomization.yaml: kustomize cannot build it", 'unknown field "resource"');
  await fails({ resources: [] }, { "k/Kustomization": "" }, "k/Kustomization: is a second kustomization");
  const message = await fails(
    { resources: ["../l"] },
    { "l/kustomization.yaml": { resources: ["../k"] } },
    "cycle detected",
  );
  assert.doesNotMatch(message, /\/tmp\//);
  failed(await repo({ "r.yaml": kustomization("nope") }).nyl(["render", "r.yaml"]), 'r.yaml:6: "nope" does not exist');
});

test("nothing outside the repository is read, by any field", async () => {
  const outside = folder({ "cm.yaml": configMap("outside"), "kustomization.yaml": { resources: ["cm.yaml"] } }).dir;
  const file = `${outside}/cm.yaml`;
  const generator = (files) => builtIn("ConfigMapGenerator", { files });
  for (
    const content of [
      { resources: [`../../../../../../..${outside}`] },
      { RESOURCES: [file] },
      { configMapGenerator: [{ name: "a", files: [`key=${file}`] }] },
      { secretGenerator: [{ name: "a", env: file }] },
      { openapi: { path: file } },
      { generators: [yaml(generator([file]))] },
      { generators: ["generator.yaml"] },
      { resources: ["link.yaml"] },
      { helmGlobals: { chartHome: outside }, helmCharts: [{ name: "a" }] },
    ]
  ) {
    await fails(
      content,
      { "k/generator.yaml": generator([file]), "k/link.yaml": link(file) },
      "leads outside the repository",
    );
  }
  await fails({ resources: [`file://${outside}`] }, {}, "is a repository on this machine");
});

test("no plugin runs, and helm gets no option or template from a kustomization", async () => {
  const plugin = { apiVersion: "viaduct.ai/v1", kind: "ksops", metadata: { name: "a" } };
  await fails(
    { generators: ["p.yaml"] },
    { "k/p.yaml": plugin },
    "k/p.yaml:1: ksops is a Kustomize plugin, and nyl runs none",
  );
  await fails(
    { transformers: ["../t"] },
    { "t/kustomization.yaml": { patches: [] } },
    "patches changes the configuration",
  );
  const charted = (fields, expected) =>
    fails({ helmCharts: [{ name: "lib", ...fields }] }, chart("k/charts/lib"), expected);
  await charted({ releaseName: "--debug" }, '"--debug" is not the name of a release');
  await charted({ nameTemplate: '{{ env "HOME" }}' }, "nameTemplate is a template");
});

test("a chart in a kustomization follows no reference in its schema, and its random output is not cached", async () => {
  await using server = await startFileServer({ "/schema.json": '{"type": "string"}' }, { tls: false });
  const checkout = building({ helmCharts: [{ name: "lib", releaseName: "a" }] }, {
    "nyl.toml": '[project.kubernetes]\nkube_version = "1.27.3"\n',
    ...chart("k/charts/lib", {
      "values.yaml": { a: 1 },
      "values.schema.json": JSON.stringify({ properties: { a: { $ref: `${server.url}/schema.json` } } }),
      "templates/main.yaml": reporting("password: p{{ randAlpha 20 }}", "version: {{ .Capabilities.KubeVersion }}"),
    }),
  });
  const [[first], [second]] = [await checkout.render("r.yaml"), await checkout.render("r.yaml")];
  assert.equal(first.data.version, "v1.27.3");
  assert.notEqual(first.data.password, second.data.password);
  assert.ok(!cachedText(checkout).includes(first.data.password));
  assert.deepEqual(server.requests, []);
}, "helm");

test("remote bases, files and charts are vendored, and then render with no network and no cache", async () => {
  await using charts = await startChartRepository([chartFolder("queue", { "values.yaml": { a: 1 } })]);
  await using files = await startFileServer({ "/cm.yaml": configMap("served") });
  const inner = repo({ "kustomization.yaml": { resources: ["cm.yaml"] }, "cm.yaml": configMap("inner") }, null);
  inner.commit();
  await using innerGit = await startGitServer(inner.dir);
  const ops = repo({
    "web/kustomization.yaml": {
      resources: ["../base", innerGit.repoUrl],
      helmCharts: [{ name: "queue", repo: charts.url, version: "1.0.0", releaseName: "far" }],
    },
    "base/kustomization.yaml": { resources: ["web.yaml"] },
    "base/web.yaml": deployment("web"),
  }, null);
  ops.git("tag", "v1.0.0", ops.commit());
  await using git = await startGitServer(ops.dir);
  const checkout = fleet({
    "apps/a/release.yaml": [release("a"), kustomization(".")],
    "apps/a/kustomization.yaml": {
      resources: [`${git.repoUrl}//web?ref=v1.0.0`, `${files.url}/cm.yaml`],
      helmCharts: [{ name: "queue", repo: charts.url, releaseName: "near", valuesInline: { b: 2 } }],
    },
  }, { manifestGeneratePaths: "inputs" });
  const { env } = git;
  const offline = { args: ["--offline"], env: { NYL_CACHE_DIR: tempDir() } };
  failed(
    await checkout.nyl(["render", "apps/a/release.yaml", "--offline"]),
    "apps/a/kustomization.yaml:2: ",
    "--offline",
  );

  const objects = await checkout.render("apps/a/release.yaml", { env });
  assert.deepEqual(names(objects), ["far-queue", "inner", "near-queue", "served", "web"]);
  assert.deepEqual(valuesOf(objects[2]), { a: 1, b: 2 });
  assert.match(succeeded(await checkout.nyl(["vendor", ROOT], { env })), /^3 stored/m);
  await Promise.all([charts, files, git, innerGit].map((server) => server.down()));
  assert.deepEqual(await checkout.render("apps/a/release.yaml", offline), objects);
  assert.deepEqual((await checkout.check("--offline")).findings, []);
}, "helm");

test("a fault in a remote base names its repository", async () => {
  const ops = repo({}, null);
  await using git = await startGitServer(ops.dir, { tls: false });
  ops.commit({
    "missing/kustomization.yaml": { resources: ["no.yaml"] },
    "outside/kustomization.yaml": { resources: ["../cm.yaml"] },
    "cycle/kustomization.yaml": { resources: [`${git.repoUrl}/cycle`] },
    "cm.yaml": configMap("a"),
  });
  const taking = (path, expected) =>
    fails({ resources: [`${git.repoUrl}/${path}`] }, {}, "k/kustomization.yaml:2: ", expected);
  await taking("missing", `in ${git.repoUrl}, missing/kustomization.yaml:2: "missing/no.yaml" does not exist`);
  await taking("outside", "Kustomize never allows that in a remote base");
  await taking("cycle", "remote bases lead to each other");
});

test("a base on a branch of this repository comes from the working tree, and every change renders it", async () => {
  const checkout = fleet({
    ...OVERLAYS,
    "apps/a/kustomization.yaml": { resources: [`${REPO_URL}/base?ref=main`], namePrefix: "a-" },
  });
  checkout.write({ "base/web.yaml": deployment("web", "nginx:2") });
  assert.deepEqual(await checkout.affected(), ["a", "b"]);
});
