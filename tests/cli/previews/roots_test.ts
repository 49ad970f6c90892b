// With no ROOT, nyl finds the roots itself, or takes them from nyl.toml.

import assert from "node:assert/strict";
import { applicationSet, clusterSecret, listOf, setOfClusters } from "../../support/application_sets.ts";
import { chart } from "../../support/charts.ts";
import { app, pluginSource, readExport } from "../../support/fleet.ts";
import { failed, succeeded, tempDir } from "../../support/nyl.ts";
import { configMap, folder, generator, REPO_URL, yaml } from "../../support/repo.ts";
import { application } from "../../support/sources.ts";
import { needs } from "../../support/tools.ts";
import { committed } from "../../support/whole_repository.ts";

const tools = needs("helm", "kustomize");
const WEB = { "web/a.yaml": configMap("a") };
const EDITED = { "web/a.yaml": configMap("a", "k: v") };
const web = (name = "web") => application(name, { path: "web" }, { namespace: name });
const parentOf = (name, path) => application(name, { path }, { namespace: "argocd" });
const template = (object) => yaml(object).replace(/'(.*\{\{.*\}\})'/g, "$1");
const chartOfApps = (dir, files) =>
  chart(dir, { "templates/main.yaml": template(web("{{ .Values.name }}")), ...files });

Deno.test("files that are none of ours are passed over", async () => {
  const it = committed({
    "apps/web.yaml": web(),
    ...WEB,
    "ansible/play.yaml": `- hosts: all\n  tasks:\n    - k8s:\n        definition:\n${
      yaml(web("x")).replace(/^(?=.)/gm, " ".repeat(10))
    }`,
    "ansible/app.yaml": `{% if x %}\n${yaml(web("y"))}{% endif %}\n`,
    "tests/broken.yaml": "apiVersion: v1\nkind: [\n",
    "patches/app.yaml": { apiVersion: "argoproj.io/v1alpha1", kind: "Application", metadata: { name: "web" } },
    "other/app.yaml": { apiVersion: "app.k8s.io/v1beta1", kind: "Application", metadata: { name: "z" } },
  });
  assert.deepEqual([await it.roots(), await it.listed(), await it.listed(".")], [["apps/web.yaml"], ["web"], ["web"]]);
  assert.deepEqual(await it.findings(), []);
  assert.equal(succeeded(await it.nyl(["list"], { cwd: "web" })), succeeded(await it.run("list")));
});

Deno.test("a folder outside any checkout is searched too", async () => {
  const it = folder({ "apps/web.yaml": web(), ...WEB });
  const env = { NYL_APPGEN_REPO_PATH_OVERRIDE: it.dir };
  assert.match(succeeded(await it.nyl(["roots"], { env })), /path = "apps\/web.yaml"/);
});

Deno.test("what another root deploys, or uses as a base, is no root", tools, async () => {
  const it = committed({
    "z/root.yaml": parentOf("root", "apps"),
    "apps/team.yaml": parentOf("team", "team"),
    "apps/web.yaml": web(),
    "team/kustomization.yaml": { resources: ["../shared"] },
    "shared/kustomization.yaml": { resources: ["a.yaml"] },
    "shared/a.yaml": web("shared"),
    "edge/kustomization.yaml": "resources:\n  - ../shared\n  # - off.yaml\n",
    "edge/off.yaml": web("off"),
    "edge/by-hand.yaml": web("by-hand"),
    ...WEB,
  });
  assert.deepEqual((await it.roots()).sort(), ["edge", "edge/by-hand.yaml", "z/root.yaml"]);
  assert.deepEqual((await it.write(EDITED).sections()).sort(), [
    "edge/by-hand.yaml: by-hand changed",
    "edge: shared changed",
    "z/root.yaml: shared changed",
    "z/root.yaml: web changed",
  ]);
});

Deno.test("a folder that is named is searched for kustomizations and generators", tools, async () => {
  const it = committed({
    "argocd/kustomization.yaml": { resources: ["web.yaml"] },
    "argocd/web.yaml": web(),
    "bootstrap/apps.yaml": generator({ path: "releases" }),
    "releases/a.yaml": app("a"),
    ...WEB,
  }).write({ ...EDITED, "releases/a.yaml": app("a", "k: v") });
  assert.deepEqual(await it.affected("."), ["a", "web"]);
  assert.deepEqual(await it.sections("bootstrap"), ["a changed"]);
});

Deno.test("the files of one folder are one root, unless each is for an Argo CD of its own", async () => {
  const files = { ...WEB, "eu/web.yaml": web(), "us/web.yaml": web() };
  const roots = (a, b) => committed({ ...files, "hub/a.yaml": a, "hub/b.yaml": b }).roots();
  assert.deepEqual(await roots(web("a"), web("b")), ["eu/web.yaml", "hub", "us/web.yaml"]);
  assert.deepEqual(await roots(parentOf("eu", "eu"), parentOf("us", "us")), ["hub/a.yaml", "hub/b.yaml"]);
  assert.deepEqual((await roots(web(), parentOf("web", "web"))).slice(1, 3), ["hub/a.yaml", "hub/b.yaml"]);
});

Deno.test("a chart that nobody deploys has an environment for each of its value files", tools, async () => {
  const values = { "values-prod.yaml": "name: prod\n", "values/test.yaml": "name: test\n", "ci/x.yaml": "" };
  const it = committed({ ...chartOfApps("apps", values), ...WEB });
  assert.equal(
    succeeded(await it.run("roots")),
    '[[preview.root]]\nname = "apps/test"\npath = "apps"\nvalues = [ "apps/values/test.yaml" ]\n\n' +
      '[[preview.root]]\nname = "apps/prod"\npath = "apps"\nvalues = [ "apps/values-prod.yaml" ]\n',
  );
  it.write({ "apps/values-prod.yaml": null, "apps/values-new.yaml": "name: new\n" });
  assert.deepEqual((await it.sections()).sort(), [
    "apps/new: new added",
    "apps/new: root added",
    "apps/prod: prod removed",
    "apps/prod: root removed",
  ]);

  it.commit({ "root.yaml": application("root", { path: "apps", helm: { valueFiles: ["values-new.yaml"] } }) });
  assert.deepEqual(await it.roots(), ["root.yaml"]);
});

Deno.test("a chart's shared values lie below those of each environment", tools, async () => {
  const it = committed({
    ...chartOfApps("apps", { "values-global.yaml": "name: all\n", "values-prod.yaml": "" }),
    ...WEB,
  });
  assert.deepEqual([await it.roots(), await it.listed()], [["apps/prod"], ["all"]]);
});

Deno.test("a root that a change puts out of reach is not compared, and is no error", tools, async () => {
  const it = committed({ "apps/kustomization.yaml": { resources: ["web.yaml"] }, "apps/web.yaml": web(), ...WEB });
  it.write({ "apps/kustomization.yaml": { resources: ["web.yaml", "https://files.invalid/a.yaml"] } });
  assert.deepEqual([await it.status(), await it.sections()], [1, ["root changed, not previewed"]]);
  it.write({ "nyl.toml": '[[preview.root]]\npath = "apps"\n' });
  assert.deepEqual(await it.findings(), ["warning not-previewed"]);
  assert.match((await it.run("list")).stderr, /apps is not previewed/);
});

Deno.test("a chart that needs values from elsewhere is named, and a change to it is not compared", tools, async () => {
  const needy = {
    "templates/main.yaml": template(web('{{ required "a name" .Values.name }}')),
    "values.yaml": "name:\n",
  };
  const it = committed({ ...chart("bootstrap", needy), "apps/web.yaml": web(), ...WEB });
  assert.match(succeeded(await it.run("roots")), /^# bootstrap may be a root.*\[\[preview\.root\]\]/m);
  assert.deepEqual(await it.findings(), ["warning not-previewed"]);
  it.write({ "bootstrap/templates/more.yaml": configMap("more") });
  assert.deepEqual([await it.status(), await it.affected()], [1, ["bootstrap"]]);
});

Deno.test("a root that a change removes or breaks is not passed over", async () => {
  const start = () => committed({ "a/web.yaml": web("a"), "b/web.yaml": web("b"), ...WEB });
  assert.deepEqual(await start().write({ b: null }).sections(), ["b/web.yaml: root removed", "b/web.yaml: b removed"]);
  failed(
    await start().write({ "b/web.yaml": `${yaml(web("b"))}: [` }).run("diff", "--base", "HEAD"),
    /^b\/web.yaml:\d+: /,
  );
});

Deno.test("a root that the base has broken too stops no other root", async () => {
  const it = committed({
    "a/web.yaml": web("a"),
    "b/web.yaml": parentOf("b", "gone"),
    "c/web.yaml": `${yaml(web())}: [`,
    ...WEB,
  });
  assert.deepEqual(await it.write(EDITED).sections(), ["a/web.yaml: a changed"]);
  assert.deepEqual(await it.findings(), ["error render", "error render"]);
  it.write({ "c/web.yaml": `# A comment.\n${it.read("c/web.yaml")}` });
  assert.equal((await it.account())["c/web.yaml"], "not compared");
});

Deno.test("a root with no Application is never an all-clear", async () => {
  const it = committed({ "docs/a.yaml": configMap("a"), ...WEB }).write(EDITED);
  failed(await it.run("diff", "--base", "HEAD"), "holds no Application");
  assert.deepEqual([await it.status("docs"), await it.findings("docs")], [1, ["warning not-previewed"]]);
});

Deno.test("the tables of nyl.toml are the roots, for both sides of a diff", tools, async () => {
  const it = committed({
    ...chartOfApps("apps", { "one.yaml": "name: one\n" }),
    "sets/all.yaml": setOfClusters(),
    "apps/web/a.yaml": configMap("a"),
    "generator.yaml": generator({ path: "releases" }),
    "releases/a.yaml": app("a", "region: {{ env.NYL_REGION }}"),
    "eu.env": "NYL_REGION=eu\n",
    "live.yaml": clusterSecret("us"),
    "ignored/web.yaml": web("ignored"),
    ...WEB,
  });
  const tables = '[[preview.root]]\nname = "one"\npath = "apps"\nvalues = [ "apps/one.yaml" ]\n\n' +
    '[[preview.root]]\nname = "sets"\npath = "sets"\nrecurse = false\nclusters = [ "live.yaml" ]\n\n' +
    '[[preview.root]]\nname = "eu"\npath = "generator.yaml"\nenv_file = "eu.env"\n';
  it.write({ "nyl.toml": tables, "eu.env": "NYL_REGION=europe\n", ...EDITED });
  assert.equal(succeeded(await it.run("roots")), tables);
  assert.deepEqual(await it.listed(), ["one", "web-us", "a"]);
  assert.deepEqual(await it.sections(), ["one: one changed", "eu: root changed", "eu: a changed"]);

  const out = `${tempDir()}/out`;
  succeeded(await it.run("export", "--out", out));
  assert.deepEqual(readExport(`${out}/eu`).a[0].data, { region: "europe" });

  const refused = (text) => it.write({ "nyl.toml": `[[preview.root]]\n${text}\n` }).run("list");
  failed(await refused('path = "sest"'), /^nyl.toml: .* the path "sest", which does not exist\n +Did you mean "sets"/);
  failed(await refused('path = "sets"\nvalue = []'), /^nyl.toml:3: .*\n +Did you mean "values"/);
  failed(await refused('path = "../other"'), "leads outside the repository");
  failed(await refused('path = "sets"\nname = "../x"'), /^nyl.toml:3: /);
  failed(await refused('path = "sets"\n[[preview.root]]\npath = "sets"'), 'have the name "sets"');
});

Deno.test("a set beside the kustomization that its Applications deploy loses none of them", tools, async () => {
  const template = { source: { repoURL: REPO_URL, path: "web" } };
  const it = committed({
    "web/set.yaml": applicationSet(listOf("a", "b"), { template }),
    "web/kustomization.yaml": { resources: ["a.yaml"] },
    ...WEB,
  });
  const out = `${tempDir()}/out`;
  succeeded(await it.run("export", "web/set.yaml", "--out", out));
  assert.deepEqual([Object.keys(readExport(out)), await it.listed()], [["a", "b", "root"], ["a", "b"]]);
});

Deno.test("an Application that renders the root file for another cluster is not the root", async () => {
  const on = (name, destination) => {
    const it = application(name, pluginSource("root.yaml", { NYL_CLUSTER: name }), { namespace: "argocd" });
    it.spec.destination = { namespace: "argocd", ...destination };
    return it;
  };
  const hub = [
    '{% if env.NYL_CLUSTER | default("hub") == "hub" %}',
    on("spoke", { name: "spoke" }),
    on("hub", { name: "in-cluster" }),
  ];
  const it = committed({ "root.yaml": [...hub, "{% endif %}", configMap("a")] });
  assert.deepEqual(await it.listed("root.yaml"), ["hub", "spoke"]);
});

Deno.test("a root chart is rendered with the values that its own Application gives it", tools, async () => {
  const own = application("root", { path: "apps", helm: { valueFiles: ["/more.yaml"] } }, { namespace: "argocd" });
  const files = chartOfApps("apps", { "templates/own.yaml": own, "values.yaml": "name: default\n" });
  const it = committed({ ...files, "more.yaml": "name: given\n", ...WEB });
  assert.deepEqual(await it.listed(), ["root", "given"]);
  assert.deepEqual(await it.write({ "more.yaml": "name: other\n" }).affected(), ["given", "other", "root"]);
});

Deno.test("a chart that prints Applications of itself is refused with the chain", tools, async () => {
  const child = (suffix) => template(parentOf(`{{ .Release.Name }}-${suffix}`, "loop")).replace(/'(\{\{.*)'/, "$1");
  const it = committed({
    "root.yaml": parentOf("x", "loop"),
    ...chart("loop", { "templates/main.yaml": [child("a"), child("b")] }),
  });
  failed(await it.run("list"), /^loop: .* root -> x -> x-a -> x-a-a -> /);
});

Deno.test("a cluster that is named by URL and by name is one cluster", async () => {
  const to = (name, destination) => {
    const it = web(name);
    it.spec.destination = { namespace: "web", ...destination };
    return it;
  };
  const files = {
    "apps/a.yaml": to("a", { name: "eu" }),
    "apps/clusters.yaml": parentOf("clusters", "clusters"),
    "clusters/eu.yaml": clusterSecret("eu"),
    ...WEB,
  };
  const byUrl = { server: "https://eu.invalid/" };
  assert.deepEqual(await committed({ ...files, "apps/b.yaml": to("b", byUrl) }).findings(), ["error owned-twice"]);
  const notes = async (changes) =>
    (await committed(files).write(changes).diff()).clusters[0].sections.flatMap((it) => it.notes);
  assert.deepEqual(await notes({ "apps/a.yaml": to("a", byUrl) }), []);
  const moved = { ...clusterSecret("eu"), stringData: { name: "eu", server: "https://new.invalid" } };
  assert.match((await notes({ "clusters/eu.yaml": moved })).join(), /moves from https:\/\/eu.invalid to https:\/\/new/);
});

Deno.test("explain says who reads a path, and how each kind of Application is made", tools, async () => {
  const it = committed({
    "apps/web.yaml": application("web", {
      path: "chart",
      helm: { valueFiles: ["/values/web.yaml"], values: "password: x" },
    }),
    "apps/other.yaml": application("other", { path: "overlay", plugin: { name: "unknown" } }),
    "apps/set.yaml": applicationSet(listOf("a")),
    "apps/a/a.yaml": configMap("a"),
    ...chart("chart"),
    "values/web.yaml": "",
    "overlay/kustomization.yaml": { resources: ["../web/a.yaml"] },
    "unused.yaml": configMap("unused"),
    ...WEB,
  });
  const explain = async (...args) => succeeded(await it.run("explain", ...args));
  assert.equal(await explain("values/web.yaml"), "values/web.yaml\n  Read by:\n    web\n");
  assert.equal(await explain(".", "values"), "values\n  Read by:\n    web\n");
  assert.match(await explain("web/a.yaml"), /May be read by what is not previewed:\n {4}other: /);
  assert.match(await explain("unused.yaml"), /Nothing reads it/);
  assert.match(
    await explain(),
    /^root \(directory: apps\)\n[^]*^ {2}ApplicationSet\/all .*\n {4}a \(directory: apps\/a\)/m,
  );
  assert.match(
    await explain(".", "web"),
    /helm.valueFiles: \/values\/web.yaml\n {4}helm.values: \(set\)\n[^]*Defined at: apps\/web.yaml:1/,
  );
  assert.match(await explain("ApplicationSet/all"), /Generators: list\n {2}Deploys:\n {4}a\n/);
  failed(await it.run("explain", "ohter"), 'Did you mean "other"');
});
