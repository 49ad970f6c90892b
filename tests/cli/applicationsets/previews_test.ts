import assert from "node:assert/strict";
import { applicationSet, listOf, setOfClusters, setOfFolders } from "../../support/application_sets.ts";
import { chart } from "../../support/charts.ts";
import { app, application, fleet, lines, pluginSource, readExport, ROOT } from "../../support/fleet.ts";
import { failed, succeeded } from "../../support/nyl.ts";
import { configMap, names, release, repo, REPO_URL, yaml } from "../../support/repo.ts";
import { needs } from "../../support/tools.ts";

const APPS = { "apps/a/cm.yaml": configMap("a", "k: old"), "apps/b/cm.yaml": configMap("b") };
const withSet = (set, files = {}) => fleet({ [ROOT]: set, ...APPS, ...files });
const outline = ({ sections }) =>
  sections.map(({ title, status, changes }) => [title, status, ...changes.map((it) => `${it.action} ${it.name}`)]);

Deno.test("a set stands for its Applications in every preview, and is rendered as it is", async () => {
  const it = withSet(setOfFolders());
  assert.deepEqual(lines(succeeded(await it.run("list"))).map((line) => line.split(/ +/)), [
    ["NAME", "CLUSTER", "PROJECT", "SOURCE", "PREVIEW"],
    ["a", "in-cluster", "default", "directory", "yes"],
    ["b", "in-cluster", "default", "directory", "yes"],
  ]);
  assert.deepEqual(await it.render(ROOT), [setOfFolders()]);
  assert.deepEqual((await it.check("--strict")).findings, []);
  assert.match(succeeded(await it.run("explain", "a")), /Parent: ApplicationSet\/all/);

  succeeded(await it.run("export", "--out", "out", "--repo-url", REPO_URL));
  const exported = readExport(`${it.dir}/out`);
  assert.deepEqual(Object.keys(exported), ["a", "b", "root"]);
  assert.deepEqual(exported.root, [setOfFolders()]);

  it.write({ "apps/a/cm.yaml": configMap("a", "k: new") });
  assert.deepEqual(outline(await it.diff()), [["a", "changed", "change a"]]);
  assert.deepEqual(await it.affected(), ["a"]);
  assert.deepEqual(await it.affected("apps/a/cm.yaml"), ["ApplicationSet/all", "a"]);
});

Deno.test("a new folder is an added Application, and one that Git would not hold is none", async () => {
  const it = withSet(setOfFolders()).write({ "apps/c/cm.yaml": configMap("c"), "apps/b/cm.yaml": null });
  assert.deepEqual(outline(await it.diff()), [
    ["b", "removed", "remove b"],
    ["c", "added", "add c"],
    ["ApplicationSet/all", "changed", "add c", "remove b"],
  ]);
});

Deno.test("a removed Application says what becomes of its workloads, by the set's policy", async () => {
  const note = async (syncPolicy, change, metadata = {}) => {
    const set = setOfFolders({ syncPolicy });
    Object.assign(set.metadata, metadata);
    const { sections } = await withSet([set, configMap("other")]).write(change).diff();
    return sections.filter(({ title }) => title !== "a").flatMap(({ notes }) => notes).join("\n");
  };
  const [folder, set] = [{ "apps/b": null }, { [ROOT]: configMap("other") }];
  const keeps = { applicationsSync: "create-update" };
  assert.match(
    await note({}, folder),
    /^Its workloads are DELETED with it: ApplicationSet\/all does not have preserve/,
  );
  assert.match(
    await note({ preserveResourcesOnDeletion: true }, folder),
    /^Its workloads stay .* has preserveResources/,
  );
  assert.match(await note(keeps, folder), /^It stays in Argo CD with its workloads.* is create-update\.$/);
  assert.match(
    await note(keeps, set),
    /^Its Applications are deleted with it.* DELETED too\.\nIts workloads are DELETED/,
  );
  const finalizers = ["resources-finalizer.argocd.argoproj.io"];
  assert.match(await note(keeps, set, { finalizers }), /^Its Applications stay.*\nIt stays in Argo CD/);
});

Deno.test("a file of parameters is an input, and its Applications may be nyl's", async () => {
  const files = { git: { repoURL: REPO_URL, revision: "main", files: [{ path: "tenants/*.json" }] } };
  const source = pluginSource("web/release.yaml", { NYL_SIZE: "{{ .size }}" });
  const template = { source, destination: { name: "in-cluster", namespace: "{{ .name }}" } };
  const it = withSet(applicationSet(files, { goTemplate: true, name: "{{ .name }}", template }), {
    "web/release.yaml": [release("web"), configMap("web", "size: {{ env.NYL_SIZE }}")],
    "tenants/x.json": '{"name": "x", "size": "small"}',
    "tenants/y.json": '{"name": "y", "size": "small"}',
  }).write({ "tenants/y.json": '\ufeff{"name": "y",\r\n "size": "large"}\r\n' });
  const report = await it.diff();
  assert.deepEqual(outline(report), [["ApplicationSet/all", "changed", "change y"], ["y", "changed", "change web"]]);
  assert.match(report.sections[1].changes[0].diff, /\+ +size: large/);
  assert.ok((await it.affected("tenants/y.json")).includes("y"));

  it.write({ "tenants/y.json": '{"name": "y",\n "size": [}' });
  failed(await it.run("diff", "--base", "HEAD"), /^tenants\/y\.json:2: /m);
});

Deno.test("an edit of the template is shown once for all its Applications", async () => {
  const many = listOf(..."abcdef");
  const source = { repoURL: REPO_URL, path: "apps/a" };
  const it = withSet(applicationSet(many, { template: { source } }));
  it.write({ [ROOT]: applicationSet(many, { template: { source, revisionHistoryLimit: 3 } }) });
  const output = succeeded(await it.run("diff", "--base", "HEAD"));
  assert.match(output, /== ApplicationSet\/all \(changed\)\n~ Application argocd\/a \(and 5 more alike\)\n/);
  assert.equal(output.match(/revisionHistoryLimit/g).length, 2);
});

Deno.test("sets are found in a release, and below another set", async () => {
  const inner = applicationSet(listOf("b"));
  inner.metadata = { name: "inner" };
  const outer = applicationSet(listOf("sets"), {
    template: { destination: { name: "in-cluster", namespace: "team" } },
  });
  const it = fleet({ "apps/platform.yaml": [release("platform"), outer], "apps/sets/inner.yaml": inner, ...APPS });
  const items = await it.listed();
  assert.deepEqual(names(items), ["platform", "sets", "b"]);
  assert.equal(items[2].metadata.namespace, "team");
});

Deno.test("a chart may hold the set whose Application deploys that chart", needs("helm"), async () => {
  const set = yaml(setOfFolders()).replaceAll("{{", '{{ "{{" }}');
  const it = repo({ ...APPS, ...chart("apps/argocd", { "templates/set.yaml": set }) });
  it.commit();
  assert.deepEqual(names(JSON.parse(succeeded(await it.nyl(["list", "apps/argocd", "-o", "json"]))).items).sort(), [
    "a",
    "argocd",
    "b",
  ]);
  succeeded(await it.nyl(["check", "apps/argocd", "--strict"]));
});

Deno.test("what nyl cannot expand is named in every preview, and the set's other generators still count", async () => {
  const pulls = { pullRequest: { github: { owner: "o", repo: "r" } } };
  const it = withSet(applicationSet([listOf("a"), pulls]));
  assert.match(succeeded(await it.run("list")), /^ApplicationSet\/all .* no: its pullRequest generator asks a forge/m);
  assert.deepEqual((await it.listed()).map(({ kind }) => kind), ["ApplicationSet", "Application"]);
  assert.deepEqual((await it.check()).findings.map((it) => [it.rule, it.severity]), [["not-previewed", "warning"]]);
  const untouched = await it.diff();
  assert.deepEqual(untouched.sections, []);
  assert.match(untouched.notCompared[0], /^ApplicationSet\/all: not previewed: its pullRequest/);

  it.write({ [ROOT]: applicationSet([listOf("a", "b"), pulls]) });
  assert.deepEqual(outline(await it.diff()), [
    ["ApplicationSet/all", "changed, not previewed", "add b"],
    ["b", "added", "add b"],
    ["root", "changed", "change all"],
  ]);
  const { code, stdout } = await it.run("diff", "--base", "HEAD", "--exit-code", "-o", "markdown");
  assert.equal(code, 1);
  assert.match(stdout, /1 change not previewed[^]*\| \*\*Changed, not previewed\*\* \| `its pullRequest generator/);
});

Deno.test("a set that stops being previewed does not seem to lose its Applications", async () => {
  const template = { source: { repoURL: REPO_URL, path: "apps/{{ .name }}" }, destination: { name: "in-cluster" } };
  const set = (name) => applicationSet(listOf("a"), { goTemplate: true, name, template });
  const it = withSet(set("{{ .name }}")).write({ [ROOT]: set("{{ .name | shuffle }}") });
  const report = await it.diff();
  assert.deepEqual(outline(report), [["ApplicationSet/all", "changed, not previewed"], [
    "root",
    "changed",
    "change all",
  ]]);
  assert.match(report.sections[0].reason, /the template function "shuffle"/);

  it.commit();
  it.write({ "apps/a/cm.yaml": configMap("a", "k: new") });
  assert.deepEqual(outline(await it.diff()), [["ApplicationSet/all", "changed, not previewed"]]);
});

Deno.test("a repository that cannot be had leaves its set not previewed", async () => {
  const set = setOfFolders();
  set.spec.generators = [{ git: { ...set.spec.generators[0].git, repoURL: "https://git.invalid/other.git" } }];
  assert.match(succeeded(await withSet(set).run("list", "--offline")), /^ApplicationSet\/all .* no: .*other\.git/m);
});

Deno.test("a set that Argo CD would refuse is an error at its line, unless --app leaves it out", async () => {
  const strict = { goTemplate: true, goTemplateOptions: ["missingkey=error"] };
  const cases = [
    [
      applicationSet(listOf("a"), { ...strict, name: "{{ .nmae }}", template: { source: null, destination: {} } }),
      /apps\.yaml:13: {{ \.nmae }}: there is no key "nmae"\n +Did you mean "name"\?/,
    ],
    [applicationSet(listOf("a", "b"), { name: "same" }), /apps\.yaml:14: .* two Applications called "same"/],
    [applicationSet(listOf("a"), strict), /With goTemplate, write {{ \.name }}/],
    [applicationSet({ lsit: {} }), /apps\.yaml:8: "lsit" is not a generator\n +Did you mean "list"\?/],
    [applicationSet({ clusters: null }), /apps\.yaml:8: clusters is empty/],
    [
      applicationSet(listOf("a"), { template: { syncPolicy: { automated: { prune: "{{x}}" } } } }),
      /prune must be true or false/,
    ],
  ];
  const it = withSet(setOfFolders(), { "other/r.yaml": app("other") });
  for (const [set, fault] of cases) failed(await it.write({ [ROOT]: set }).run("diff", "--base", "HEAD"), fault);

  it.write({ [ROOT]: [cases[3][0], application("other", pluginSource("other/r.yaml"))] });
  assert.match(
    (await it.diff("--app", "other")).notCompared[0],
    /Any Applications in ApplicationSet\/all are left out/,
  );
});

Deno.test("if only a set without its clusters leads to the working tree, the way out starts with those", async () => {
  const elsewhere = application("other", { repoURL: "https://other.invalid/repo.git", path: "other" });
  const result = await withSet([setOfClusters(), elsewhere]).run("plan", "--base", "HEAD", "--offline");
  failed(result, /no source was read.*\n +ApplicationSet\/all is not expanded\. Give its clusters with --clusters/);
});
