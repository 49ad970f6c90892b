// A repository that has never heard of nyl: app-of-apps folders, charts and kustomizations.

import assert from "node:assert/strict";
import { chart, helmChart } from "../../support/charts.ts";
import { lines, pluginSource, readExport } from "../../support/fleet.ts";
import { failed, succeeded, tempDir } from "../../support/nyl.ts";
import { configMap, names, release, repo, REPO_URL, yaml } from "../../support/repo.ts";
import { application } from "../../support/sources.ts";
import { needs } from "../../support/tools.ts";

const tools = needs("helm", "kustomize");
const inChart = (name, value) => configMap(name, `k: {{ .Values.${value} | quote }}`);
const MIXED = {
  "apps/plain.yaml": application("plain", { path: "plain" }),
  "apps/team/chart.yaml": application("chart", { path: "charts/web", helm: { valueFiles: ["/values/web.yaml"] } }),
  "apps/team/overlay.yaml": application("overlay", { path: "overlay" }),
  "plain/a.yaml": configMap("plain"),
  "charts/web/Chart.yaml": "apiVersion: v2\nname: web\nversion: 1.0.0\n",
  "charts/web/templates/a.yaml": inChart("web", "size"),
  "values/web.yaml": "size: small\n",
  "overlay/kustomization.yaml": { resources: ["../base"] },
  "base/kustomization.yaml": { resources: ["a.yaml"] },
  "base/a.yaml": configMap("base"),
};
const OPAQUE = {
  "apps/jsonnet.yaml": application("jsonnet", { path: "jsonnet", plugin: { name: "unknown" } }),
  "apps/remote.yaml": application("remote", {
    repoURL: "https://charts.invalid",
    chart: "queue",
    targetRevision: "1.0.0",
  }),
  "apps/plain.yaml": MIXED["apps/plain.yaml"],
  "plain/a.yaml": MIXED["plain/a.yaml"],
  "jsonnet/main.jsonnet": "{}",
};

/** A committed repository, and the previews of its root. Nothing is ever fetched. */
function start(files, ...root) {
  const it = repo(files);
  it.commit();
  const run = (command, ...args) => it.nyl([command, ...root, "--offline", ...args]);
  const json = async (...args) => JSON.parse((await run(...args, "-o", "json")).stdout);
  return Object.assign(it, {
    run,
    json,
    affected: async (...args) => lines(succeeded(await run("affected", "--base", "HEAD", ...args))).sort(),
    sections: async (...args) =>
      (await json("diff", "--base", "HEAD", ...args)).clusters[0].sections
        .map(({ title, status, changes }) => [`${title} ${status}`, ...changes.map((it) => `${it.action} ${it.name}`)]),
    findings: async (...args) => (await json("check", ...args)).findings.map((it) => `${it.severity} ${it.rule}`),
  });
}

Deno.test("a folder of Applications is listed, checked, explained and exported with no nyl.toml", tools, async () => {
  const it = start(MIXED, "apps");
  assert.deepEqual(lines(succeeded(await it.run("list"))), [
    "NAME      CLUSTER      PROJECT   SOURCE      PREVIEW",
    "plain     in-cluster   default   directory   yes",
    "chart     in-cluster   default   helm        yes",
    "overlay   in-cluster   default   kustomize   yes",
  ]);
  assert.deepEqual((await it.json("list")).items[0], MIXED["apps/plain.yaml"]);
  assert.deepEqual(await it.findings(), []);
  assert.match(succeeded(await it.run("explain", "chart")), /Source: helm, charts\/web of [^]* {4}values\/web.yaml\n/);

  const out = `${tempDir()}/out`;
  succeeded(await it.run("export", "--out", out, "--repo-url", REPO_URL, "--path", "out"));
  const exported = readExport(out);
  assert.deepEqual(exported.chart[0].data, { k: "small" });
  assert.deepEqual(exported.root.map(({ spec }) => spec.source.path), ["out/plain", "out/chart", "out/overlay"]);
});

Deno.test("a change shows in the Applications that read it, and a deleted folder is an error", tools, async () => {
  const it = start(MIXED, "apps").write({ "values/web.yaml": "size: large\n", "base/a.yaml": configMap("other") });
  assert.deepEqual(await it.affected(), ["chart", "overlay"]);
  assert.deepEqual(await it.sections(), [["chart changed", "change web"], [
    "overlay changed",
    "add other",
    "remove base",
  ]]);
  it.write({ "plain": null });
  failed(
    await it.run("diff", "--base", "HEAD"),
    "plain: does not exist, but is the source path of the Application plain",
  );
  assert.deepEqual(await it.findings(), ["error render"]);
  assert.match(succeeded(await it.run("list")), /^plain .* broken: plain: does not exist/m);
});

Deno.test("the root may be the whole repository, a kustomization, or a chart with values", tools, async () => {
  const inTemplate = yaml(application("{{ .Values.name }}", { path: "plain" })).replace(/'(\{\{.*\}\})'/, "$1");
  const files = {
    ...MIXED,
    "renovate.json": "{}",
    "some/kustomization.yaml": { resources: ["a.yaml"] },
    "some/a.yaml": application("some", { path: "plain" }),
    ...chart("root", { "templates/main.yaml": inTemplate, "production.yaml": "name: production\n" }),
  };
  const listed = async (...root) => names((await start(files, ...root).json("list")).items);
  assert.deepEqual(await listed("."), ["plain", "some", "chart", "overlay"]);
  assert.deepEqual(await listed("some"), ["some"]);
  assert.deepEqual(await listed("some/kustomization.yaml"), ["some"]);
  assert.deepEqual(await listed("root", "--values", "production.yaml"), ["production"]);
  failed(await start(files, "root", "--values", "nope.yaml").run("list"), '"nope.yaml" is no file');

  const whole = start(files, ".").write({ "plain/a.yaml": configMap("plain", "k: v") });
  assert.deepEqual(await whole.sections(), [["plain changed", "change plain"]]);
  // The chart does not work without the values that nothing here gives it.
  assert.deepEqual(await whole.findings(), ["warning not-previewed"]);
  const renamed = start(files, "root", "--values", "root/production.yaml").write({
    "root/production.yaml": "name: b\n",
  });
  assert.deepEqual((await renamed.sections()).map(([title]) => title), [
    "production renamed",
    "b added",
    "root changed",
  ]);
});

Deno.test("Applications that others print are followed, and one may deploy the root", async () => {
  const it = start({
    "apps/self.yaml": application("self", { path: "apps" }),
    "apps/team.yaml": application("team", { path: "team" }),
    "team/web.yaml": application("web", { path: "web" }),
    "web/a.yaml": configMap("a"),
  }, "apps");
  assert.deepEqual([names((await it.json("list")).items), await it.findings()], [["self", "team", "web"], []]);
  assert.deepEqual(await it.write({ "web/a.yaml": configMap("b") }).affected(), ["web"]);
  assert.deepEqual((await it.write({ "team/web.yaml": configMap("left") }).sections())[0], ["web removed", "remove a"]);
});

Deno.test("what cannot be rendered here is named in every result", needs("helm"), async () => {
  const it = start(OPAQUE, "apps");
  assert.match(succeeded(await it.run("list")), /^jsonnet .* no: .*plugin unknown[^]*^remote .* no: .*offline/m);
  assert.equal((await it.json("list")).items.length, 3);
  assert.deepEqual(await it.findings(), Array(2).fill("warning not-previewed"));
  assert.deepEqual(await it.findings("--base", "HEAD"), Array(2).fill("notice not-previewed"));
  assert.equal((await it.run("check", "--base", "HEAD", "--strict")).code, 0);
  for (const format of ["text", "markdown", "json"]) {
    assert.match(
      succeeded(await it.run("diff", "--base", "HEAD", "--exit-code", "-o", format)),
      /jsonnet: not previewed/,
    );
  }

  const out = `${tempDir()}/out`;
  const { stderr } = await it.run("export", "--out", out, "--repo-url", REPO_URL, "--path", "out");
  assert.match(stderr, /jsonnet: not previewed[^]*remote: not previewed/);
  const { root, ...others } = readExport(out);
  assert.deepEqual([root[0], root[2], Object.keys(others)], [OPAQUE["apps/jsonnet.yaml"], OPAQUE["apps/remote.yaml"], [
    "plain",
  ]]);
});

Deno.test("a change to what cannot be rendered is a difference", needs("helm"), async () => {
  const upgraded = structuredClone(OPAQUE["apps/remote.yaml"]);
  upgraded.spec.source.targetRevision = "2.0.0";
  const it = start(OPAQUE, "apps").write({ "jsonnet/lib/x.libsonnet": "1" });
  assert.equal((await it.run("diff", "--base", "HEAD", "--exit-code")).code, 1);
  assert.deepEqual(await it.findings("--base", "HEAD"), ["warning not-previewed", "notice not-previewed"]);
  const toPlugin = application("plain", { path: "plain", plugin: { name: "unknown" } });
  it.write({ "apps/remote.yaml": upgraded, "apps/plain.yaml": toPlugin });
  assert.deepEqual(await it.affected(), ["jsonnet", "plain", "remote", "root"]);
  assert.deepEqual(await it.sections(), [
    ...["jsonnet", "plain", "remote"].map((name) => [`${name} changed, not previewed`]),
    ["root changed", "change plain", "change remote"],
  ]);
});

Deno.test("--app limits a preview, and the Applications outside it need not render", async () => {
  const it = start({
    ...Object.fromEntries(["web-eu", "web-us", "db"].flatMap((name) => [
      [`apps/${name}.yaml`, application(name, { path: name })],
      [`${name}/a.yaml`, configMap(name)],
    ])),
    "apps/team.yaml": application("team", { path: "team" }),
    "team/a.yaml": application("inner", { path: "db" }, { namespace: "inner" }),
  }, "apps");
  const out = `${tempDir()}/out`;
  succeeded(await it.run("export", "--out", out));
  it.write({
    "web-eu/a.yaml": configMap("new"),
    "db/a.yaml": `${configMap("db")}: :`,
    "team/b.yaml": `${configMap("b")}: :`,
  });

  // The broken parent may hold a selected Application.
  assert.deepEqual(await it.affected("--app", "web-*"), ["team", "web-eu"]);
  assert.deepEqual(await it.sections("--app", "web-{eu,us}"), [["web-eu changed", "add new", "remove web-eu"]]);
  assert.deepEqual(await it.findings("--app", "web-eu", "--app", "web-us"), ["notice not-previewed"]);
  failed(await it.run("diff", "--base", "HEAD", "--app", "web-ue"), '"web-ue" matches no Application', "web-eu");
  failed(await it.run("diff", "--base", "HEAD", "--app", "db"), "db/a.yaml");

  succeeded(await it.run("export", "--out", out, "--app", "web-eu"));
  assert.deepEqual(["web-eu", "db"].map((name) => names(readExport(out)[name])), [["new"], ["db"]]);

  it.write({ "apps/web-us.yaml": application("web-us", { path: "web-us", directory: { recurse: true } }) });
  assert.deepEqual(await it.sections("--app", "web-us"), [["web-us changed", "change web-us"]]);
});

Deno.test("a name that is defined twice fails check and the change that brings it, and no later diff", async () => {
  const files = {
    "apps/team.yaml": application("team", { path: "team" }),
    "apps/web.yaml": application("web", { path: "first" }),
    "apps/db.yaml": application("db", { path: "db" }),
    "team/a.yaml": configMap("team"),
    ...Object.fromEntries(["first", "second", "db"].map((name) => [`${name}/a.yaml`, configMap(name)])),
  };
  const again = { "team/web.yaml": application("web", { path: "second" }) };
  const fault = 'the Application "web" is defined twice; the first is at apps/web.yaml';
  failed(await start(files, "apps").write(again).run("diff", "--base", "HEAD"), fault);

  const it = start({ ...files, ...again }, "apps").write({ "db/b.yaml": configMap("new") });
  assert.deepEqual(await it.sections(), [["db changed", "add new"]]);
  assert.deepEqual(await it.findings(), ["error render"]);
  assert.deepEqual(await it.findings("--app", "db"), []);
  failed(await it.run("export", "--out", `${tempDir()}/out`), fault);

  it.write({ "second/b.yaml": configMap("later") });
  assert.deepEqual(await it.sections("--app", "web"), [["web changed", "add later"]]);
  assert.ok(succeeded(await it.run("diff", "--base", "HEAD")).includes(fault));
});

Deno.test("of two Applications with one name, each is compared with its own earlier state", async () => {
  const files = {
    ...Object.fromEntries(["a", "b"].map((name) => [`apps/${name}.yaml`, application(name, { path: name })])),
    ...Object.fromEntries(["a", "b", "first", "second"].map((name) => [`${name}/x.yaml`, configMap(name)])),
    "a/web.yaml": application("web", { path: "first" }),
    "b/web.yaml": application("web", { path: "second" }),
  };
  const sectionsAfter = (changes) => start(files, "apps", "--app", "web").write(changes).sections();
  const gone = { "a/web.yaml": configMap("other") };
  assert.deepEqual(await sectionsAfter(gone), [["web removed", "remove first"]]);
  assert.deepEqual(
    await sectionsAfter({ ...gone, "b/web.yaml": application("web", { path: "second/" }) }),
    [["web removed", "remove first"], ["web changed", "change web"]],
  );
  // The parents change places in the walk.
  assert.deepEqual(
    await sectionsAfter({ "apps/a.yaml": files["apps/b.yaml"], "apps/b.yaml": files["apps/a.yaml"] }),
    [],
  );
});

Deno.test("moving an Application to nyl shows no change in its objects", needs("helm"), async () => {
  const it = start(MIXED, "apps", "--app", "chart").write({
    "apps/team/chart.yaml": application("chart", pluginSource("web/release.yaml")),
    "web/release.yaml": [
      release("chart", { namespace: "shop" }),
      helmChart("chart", "/charts/web", { values: { size: "small" } }),
    ],
  });
  assert.deepEqual([await it.affected(), await it.sections()], [["chart"], [["chart changed", "change chart"]]]);
  it.write({ "apps/team/chart.yaml": application("chart", pluginSource("web/release.yaml"), { namespace: "other" }) });
  it.write({ "web/release.yaml": it.read("web/release.yaml").replace("namespace: shop", "namespace: other") });
  assert.deepEqual((await it.sections())[0].sort(), ["add web", "change chart", "chart changed", "remove web"]);
});

Deno.test("check's rules and deletion guards hold across kinds of source", tools, async () => {
  const pod = { apiVersion: "v1", kind: "Pod", metadata: { name: "p" } };
  pod.spec = { containers: [{ name: "c", image: "i", envFrom: [{ configMapRef: { name: "base" } }] }] };
  const narrow = application("overlay", { path: "overlay" });
  narrow.metadata.annotations = { "argocd.argoproj.io/manifest-generate-paths": "." };
  const it = start({ ...MIXED, "plain/pod.yaml": pod }, "apps");
  it.write({ "base/a.yaml": configMap("web"), "apps/team/overlay.yaml": narrow });
  assert.deepEqual(
    new Set(await it.findings("--base", "HEAD")),
    new Set(["error owned-twice", "error not-covered", "error still-referenced"]),
  );
});
