import assert from "node:assert/strict";
import { loadAll } from "js-yaml";
import { chart, chartFolder, helmChart, reporting, valuesOf } from "../../support/charts.ts";
import { openCrd } from "../../support/crds.ts";
import { failed, projectRoot, succeeded, tempDir } from "../../support/nyl.ts";
import { beforeEachCall, withHelm } from "../../support/programs.ts";
import { configMap, folder, link, names, object, release, repo, yaml } from "../../support/repo.ts";
import { scenario } from "../../support/scenario.ts";
import { packageChart } from "../../support/servers/chart_package.ts";
import { needs } from "../../support/tools.ts";

const hook = (kind, name, when) => ({
  apiVersion: "v1",
  kind,
  metadata: { name, annotations: { "helm.sh/hook": when } },
});
const crd = (kind, scope) => openCrd(kind, "example.com", scope, "long ".repeat(1000));
const placed = (objects) => objects.map(({ kind, metadata }) => `${kind} ${metadata.namespace ?? "-"}`).sort();

for (const program of ["helm", "helm4"]) {
  Deno.test(
    `${program}: CRDs and hooks stay, tests go, and namespaced kinds get the namespace`,
    needs(program),
    async () => {
      const fleet = repo({
        ...chart("web", {
          "crds/all.yaml": [crd("Zone", "Cluster"), crd("Site", "Namespaced")],
          "templates/more.yaml": [
            object("rbac.authorization.k8s.io/v1", "ClusterRole", "reader"),
            object("example.com/v1", "Zone", "z"),
            object("example.com/v1", "Site", "s"),
            { apiVersion: "v1", kind: "Service", metadata: { name: "own", namespace: "elsewhere" } },
            hook("Secret", "setup", "pre-install"),
            hook("Pod", "probe", "test"),
            hook("Pod", "old-probe", "test, test-success"),
            hook("ServiceAccount", "both", "post-install,test"),
          ],
        }),
        "with.yaml": helmChart("a", "./web", { namespace: "shop" }),
        "without.yaml": helmChart("a", "./web", { includeCrds: false }),
      });
      const env = withHelm(program);
      const objects = await fleet.render("with.yaml", { env });
      assert.deepEqual(placed(objects), [
        ...["ClusterRole -", "ConfigMap shop", "CustomResourceDefinition -", "CustomResourceDefinition -"],
        ...["Secret shop", "Service elsewhere", "ServiceAccount shop", "Site shop", "Zone -"],
      ]);
      assert.deepEqual(objects[0], crd("Zone", "Cluster"));
      assert.deepEqual(loadAll(succeeded(await fleet.nyl(["render", "with.yaml"], { env }))), objects);
      assert.ok(!(await fleet.render("without.yaml", { env })).some(({ kind }) => kind === "CustomResourceDefinition"));
    },
  );
}

Deno.test("the namespace is the chart's, else the release's, else Argo CD's destination", needs("helm"), async () => {
  const fleet = repo({
    ...chart("web", { "templates/main.yaml": reporting("seen: {{ .Release.Namespace }}") }),
    "release.yaml": [release("r"), helmChart("a", "./web", { namespace: "own" }), helmChart("b", "./web")],
    "bare.yaml": helmChart("c", "./web"),
  });
  const env = { ARGOCD_APP_NAME: "team_web", ARGOCD_APP_NAMESPACE: "destination", ARGOCD_APP_SOURCE_PATH: "." };
  const objects = [...await fleet.render("release.yaml", { env }), ...await fleet.render("bare.yaml", { env })];
  assert.deepEqual(objects.map(({ metadata, data }) => [metadata.name, metadata.namespace, data.seen]), [
    ["a-web", "own", "own"],
    ["b-web", "apps", "apps"],
    ["c-web", "destination", "destination"],
  ]);
});

Deno.test("values keep their types and lie over value files, and the profile stays out", needs("helm"), async () => {
  const { files, expected } = scenario(import.meta, "layered_values");
  assert.deepEqual(valuesOf((await repo(files).render("apps/r.yaml"))[0]), expected);
});

Deno.test("a chart's output is read as Kubernetes would, and never as a template", needs("helm"), async () => {
  const { files, expected } = scenario(import.meta, "output_is_no_template");
  const [{ data, defaultMode }] = await repo(files).render("r.yaml");
  assert.deepEqual({ data, defaultMode }, expected);
});

Deno.test("capabilities come from flags, else Argo CD, else nyl.toml, and key the cache", needs("helm"), async () => {
  const { files, expected } = scenario(import.meta, "capabilities");
  const fleet = repo(files);
  const env = { KUBE_VERSION: "1.33.2+k3s1", KUBE_API_VERSIONS: "v1,argo/v1" };
  const seen = async (options) => (await fleet.render("r.yaml", options))[0].data.seen;
  assert.equal(await seen(), expected.project);
  assert.equal(await seen({ env }), expected.argoCd);
  assert.equal(await seen({ env, args: ["--kube-version", "v1.31.4-eks-2d5f260"] }), expected.versionFlag);
  assert.equal(await seen({ env, args: ["--kube-api-versions", "flag/v1"] }), expected.apiVersionsFlag);
});

Deno.test("a chart is found by path, as an archive, or on the search paths", needs("helm"), async () => {
  const { archive } = await packageChart(chartFolder("packed"));
  const fleet = repo({
    ...chart("apps/near"),
    ...chart("near", {}, { version: "2.0.0" }),
    ...chart("top"),
    ...chart("lib/charts/listed"),
    "lib/packed.tgz": archive,
    "apps/r.yaml": ["near", "top", "/near", "../lib/packed.tgz"].map((name, index) => helmChart(`r${index}`, name)),
    "apps/listed.yaml": helmChart("a", "listed"),
  });
  assert.deepEqual((await fleet.render("apps/r.yaml")).map((it) => `${it.metadata.name} ${it.data.version}`), [
    ...["r0-near 1.0.0", "r1-top 1.0.0", "r2-near 2.0.0", "r3-packed 1.0.0"],
  ]);
  fleet.write({ "nyl.toml": '[project]\nhelm_chart_search_paths = ["none", "lib/charts"]\n' });
  assert.deepEqual(names(await fleet.render("apps/listed.yaml")), ["a-listed"]);
});

Deno.test("file:// dependencies, links and .helmignore work as in Helm", needs("helm"), async () => {
  const dependency = (name, more) => ({ name, version: "1.0.0", repository: `file://../../lib/${name}`, ...more });
  const files = reporting('files: "{{ range $path, $_ := .Files }}{{ $path }} {{ end }}"');
  const fleet = repo({
    ...chart("charts/web", {
      ".helmignore": "# Notes\n*.md\nscratch/\n/top.txt\n",
      "templates/main.yaml": files,
      "README.md": "",
      "top.txt": "",
      "deep/top.txt": "",
      "scratch/away": link("/nowhere"),
      "shared.txt": link("../../shared.txt"),
    }, { dependencies: [dependency("db"), dependency("db", { alias: "spare" })] }),
    ...chart("lib/db", { "templates/main.yaml": files, "kept.md": "" }, { dependencies: [dependency("base")] }),
    ...chart("lib/base"),
    "shared.txt": "text",
    "r.yaml": helmChart("a", "charts/web"),
  });
  fleet.write({ "lib/base/templates/main.yaml": "{{ if false }}{{ end }}" });
  const objects = await fleet.render("r.yaml");
  assert.deepEqual(Object.fromEntries(objects.map((it) => [it.metadata.name, it.data.files])), {
    "a-db": "kept.md ",
    "a-spare": "kept.md ",
    "a-web": "deep/top.txt shared.txt ",
  });
  assert.equal(fleet.git("status", "--porcelain", "--untracked-files=all", "charts/web/charts"), "");
});

Deno.test("every faulty chart is reported in one run, and nothing is printed", needs("helm"), async () => {
  const depending = (dir, repository) =>
    chart(dir, {}, { dependencies: [{ name: "x", version: "1.0.0", repository }] });
  const cases = [
    ["./good", {}],
    ["./broken", {}, "host is needed"],
    ["./kindless", {}, "in kindless/templates/main.yaml of HelmChart r2: the resource has no kind"],
    ["./goood", {}, 'Did you mean "good"?'],
    ["absent", {}, 'there is no chart "absent"; looked in: absent'],
    ["../up", {}, '"../up" leads outside the repository'],
    ["./linked", {}, "linked/passwd: is a symbolic link that leads outside the repository"],
    ["./looped", {}, "looped/again: is a symbolic link to a folder that holds it"],
    ["./climbs", {}, "climbs/Chart.yaml: the dependency file://../../x leads outside"],
    ["./rooted", {}, "rooted/Chart.yaml: the dependency file:///x leads outside"],
    ["./selfish", {}, "charts depend on each other: selfish -> selfish"],
    ["./named", {}, 'named/Chart.yaml: "@stable" is not a chart repository'],
    ["./good", { valueFiles: ["https://values.invalid/v.yaml"] }, "is a URL"],
    ["./good", { valueFiles: ["../v.yaml"] }, '"../v.yaml" leads outside'],
    ["./good", { valueFiles: ["list.yaml"] }, "list.yaml:1: a value file has to be a mapping"],
    ["./good", { valuesFiles: [] }, 'Did you mean "valueFiles"?'],
    [{}, {}, "neither a name nor a repository"],
    [{ repository: "https://c.invalid", name: "x" }, {}, "needs a version"],
    [{ repository: "https://c.invalid", name: "x", version: 2.5 }, {}, "spec.chart.version"],
    [
      { repository: "https://c.invalid", name: "--untar", version: "1.0.0" },
      {},
      '"--untar" is not the name of a chart',
    ],
    [{ repository: "--repo=x", name: "x", version: "1.0.0" }, {}, '"--repo=x" is not a chart repository'],
    [{ repository: "https://me:hunter2@c.invalid", name: "x", version: "1.0.0" }, {}, "holds credentials"],
    [{ repository: "git+--upload-pack=x" }, {}, "is not a Git URL"],
    [{ repository: "git+https://c.invalid/r.git", name: "../x" }, {}, '"../x" leads outside'],
  ];
  const fleet = repo({
    ...chart("good"),
    ...chart("broken", { "templates/main.yaml": '{{ required "host is needed" .Values.host }}' }),
    ...chart("kindless", { "templates/main.yaml": "apiVersion: v1\n" }),
    ...chart("linked", { passwd: link("../../outside") }),
    ...chart("looped", { again: link(".") }),
    ...depending("climbs", "file://../../x"),
    ...depending("rooted", "file:///x"),
    ...depending("selfish", "file://."),
    ...depending("named", "@stable"),
    "list.yaml": "- 1\n",
  });
  for (const some of [cases.slice(0, 12), cases.slice(12)]) {
    fleet.write({ "r.yaml": some.map(([chart, spec], index) => helmChart(`r${index}`, chart, spec)) });
    const stderr = failed(await fleet.nyl(["render", "r.yaml", "--offline"]), ...some.flatMap((it) => it.slice(2)));
    assert.ok(!stderr.includes("hunter2"));
  }
});

Deno.test("helm sees no cluster, no credentials of Argo CD and no repository path", needs("helm"), async () => {
  const fleet = repo({ ...chart("web"), "r.yaml": helmChart("a", "./web", { values: { word: "on-stdin" } }) });
  const [log, home] = [`${tempDir()}/log`, tempDir()];
  const env = {
    ...beforeEachCall("helm", `{ env; echo "$@"; } >> ${log}`),
    HOME: home,
    KUBECONFIG: "marker",
    HELM_KUBEAPISERVER: "marker",
    GIT_ASKPASS: "marker",
    ARGOCD_GIT_AUTH_HEADER: "marker",
    ARGOCD_APP_SOURCE_REPO_URL: "https://git.invalid/fleet.git",
  };
  assert.deepEqual(valuesOf((await fleet.render("r.yaml", { env }))[0]), { word: "on-stdin" });
  const seen = Deno.readTextFileSync(log);
  assert.match(seen, /^template /m);
  for (const text of ["marker", "on-stdin", fleet.dir]) assert.ok(!seen.includes(text), text);
  assert.deepEqual([...Deno.readDirSync(home)], []);
});

Deno.test("a missing helm is named, and only a chart needs it", async () => {
  const fleet = repo({ ...chart("web"), "r.yaml": helmChart("a", "./web"), "plain.yaml": configMap("c") });
  const env = { PATH: tempDir() };
  failed(await fleet.nyl(["render", "r.yaml"], { env }), 'the program "helm" is needed but is not on PATH');
  assert.deepEqual(names(await fleet.render("plain.yaml", { env })), ["c"]);
});

Deno.test("the example's chart follows the profile", needs("helm"), async () => {
  const example = folder({}, `${projectRoot}/examples/charts`);
  const objects = await example.render("apps/catalog/release.yaml", { args: ["-p", "production"] });
  const kinds = ["ConfigMap", "Deployment", "Ingress", "PodDisruptionBudget", "Service"];
  assert.deepEqual(placed(objects), kinds.map((kind) => `${kind} shop`));
  assert.equal(objects.find(({ kind }) => kind === "Ingress").spec.rules[0].host, "catalog.example.com");
});

Deno.test("of two copies in a chart the last is kept, and check warns if they differ", needs("helm"), async () => {
  const dependencies = ["one", "two"].map((alias) => ({ name: "sub", alias, version: "1.0.0" }));
  const twin = hook("ServiceAccount", "robot", "pre-install");
  const fleet = repo({
    ...chart("aliases", {}, { dependencies }),
    ...chart("aliases/charts/sub", { "crds/zone.yaml": crd("Zone", "Cluster") }),
    ...chart("hooked", { "templates/main.yaml": [twin, object("v1", "ServiceAccount", "robot")] }),
    "aliases.yaml": [helmChart("a", "./aliases"), helmChart("b", "./aliases")],
    "hooked.yaml": helmChart("a", "./hooked"),
    "clash.yaml": [helmChart("a", "./hooked"), helmChart("b", "./hooked")],
  });
  const crds = (await fleet.render("aliases.yaml")).filter(({ kind }) => kind === "CustomResourceDefinition");
  assert.deepEqual(crds, [crd("Zone", "Cluster")]);
  const copiesFoundIn = async (file) => {
    const { findings } = JSON.parse(succeeded(await fleet.nyl(["check", file, "-o", "json"])));
    return findings.filter(({ rule }) => rule === "defined-twice").length;
  };
  assert.equal(await copiesFoundIn("aliases.yaml"), 0);
  succeeded(await fleet.nyl(["check", "aliases.yaml", "--strict"]));

  assert.deepEqual((await fleet.render("hooked.yaml")).map((it) => it.metadata.annotations), [
    twin.metadata.annotations,
  ]);
  assert.equal(await copiesFoundIn("hooked.yaml"), 1);
  failed(await fleet.nyl(["render", "clash.yaml"]), "ServiceAccount default/robot is defined twice");
});

Deno.test("broken YAML deep in a large CRD is an error, on every run", needs("helm"), async () => {
  const broken = yaml(crd("Zone", "Cluster")).replace("name: v1", "name: [v1");
  const fleet = repo({ ...chart("web", { "crds/zone.yaml": broken }), "r.yaml": helmChart("a", "./web") });
  for (const _ of [1, 2]) failed(await fleet.nyl(["render", "r.yaml"]), "crds/zone.yaml of HelmChart a: invalid YAML");
});

Deno.test("a dependency whose version does not match is an error, not a lost alias", needs("helm"), async () => {
  const needing = (dir, more) =>
    chart(dir, {}, { dependencies: [{ name: "lib", alias: "primary", repository: "file://../lib", ...more }] });
  const fleet = repo({
    ...chart("lib", {}, { version: "1.1.0" }),
    ...needing("stale", { version: "1.0.0" }),
    ...needing("open", {}),
    ...needing("carried", { version: "1.1.0" }),
    ...chart("carried/charts/lib"),
    ...needing("range", { version: "^1" }),
    "bad.yaml": ["stale", "open", "carried"].map((it) => helmChart(it, `./${it}`)),
    "good.yaml": helmChart("a", "./range"),
  });
  failed(
    await fleet.nyl(["render", "bad.yaml"]),
    "stale/Chart.yaml: the dependency lib 1.0.0 is not at file://../lib, which has lib 1.1.0",
    "open/Chart.yaml: the dependency lib has the alias primary, and so needs a version",
    "carried/Chart.yaml: the dependency primary needs lib 1.1.0, but charts/ has 1.0.0",
  );
  assert.deepEqual(names(await fleet.render("good.yaml")), ["a-primary", "a-range"]);
});
