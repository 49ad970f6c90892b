// How nyl learns the settings of a root's Argo CD. tests/e2e/sources_test.ts holds what each setting does to a real one.

import assert from "node:assert/strict";
import { chart, chartFolder, reporting, valuesOf } from "../../support/charts.ts";
import { brief, fleet, readExport, ROOT } from "../../support/fleet.ts";
import { failed, succeeded } from "../../support/nyl.ts";
import { configMap, link, object, repo } from "../../support/repo.ts";
import { packageChart } from "../../support/servers/chart_package.ts";
import { startGitServer } from "../../support/servers/git_server.ts";
import { application, applications, argoCdConfig, fleetOf } from "../../support/sources.ts";
import { needs } from "../../support/tools.ts";

const test = (name, work) => Deno.test(name, needs("helm", "kustomize"), work);

const NO_RESTRICTOR = "--load-restrictor LoadRestrictionsNone";
const REACHING_OUT = { "k/kustomization.yaml": { resources: ["../cm.yaml"] }, "cm.yaml": configMap("outside") };
const REFUSED = ["error render k/kustomization.yaml"];
const ARGO_HELM = "https://charts.invalid/argo-helm";

/** A fleet whose Application `a` needs a build option, and whose Application `argocd` has this source. */
const needingOption = (source, files) =>
  fleet({
    [ROOT]: [application("a", { path: "k" }), application("argocd", source, { namespace: "argocd" })],
    ...REACHING_OUT,
    ...files,
  });
const errorsOf = async (it) => brief(await it.check("--offline")).filter((line) => line.startsWith("error"));
const explained = async (it) => succeeded(await it.run("explain", "--offline"));
const withData = (data, name = "argocd-cm") => ({ ...argoCdConfig(""), metadata: { name, namespace: "argocd" }, data });
const operated = (namespace, spec) => ({
  ...object("argoproj.io/v1beta1", "ArgoCD", "gitops", { spec }),
  metadata: { name: "gitops", namespace },
});

test("only the settings that the fleet deploys count, and nyl.toml beats them", async () => {
  const it = needingOption({ path: "argocd" }, {
    "argocd/cm.yaml": argoCdConfig(""),
    "docs/cm.yaml": argoCdConfig(NO_RESTRICTOR),
  });
  assert.deepEqual(await errorsOf(it), REFUSED);
  assert.deepEqual(await errorsOf(it.write({ "argocd/cm.yaml": argoCdConfig(NO_RESTRICTOR) })), []);
  assert.match(await explained(it), /kustomize.buildOptions: --load\S+ \w+ \(ConfigMap argocd-cm in argocd\/cm.yaml\)/);
  assert.deepEqual(await it.affected(), ["a", "argocd"]);

  for (const toml of ['[argocd.settings]\nkustomize.buildOptions = ""', '[project]\nkustomize_build_options = ""']) {
    assert.deepEqual(await errorsOf(it.write({ "nyl.toml": toml })), REFUSED);
  }
  failed(
    await it.write({ "nyl.toml": '[argocd.settings]\n"kustomize.buildOption" = ""' }).run("explain"),
    /nyl.toml:\d: argocd.settings has kustomize.buildOption, which is no setting.*\n.*"kustomize.buildOptions"/,
  );
});

test("a change that only tells nyl.toml of a setting changes nothing", async () => {
  const it = fleetOf({ a: { path: "k" } }, REACHING_OUT);
  it.write({ "nyl.toml": `[argocd.settings]\n"kustomize.buildOptions" = "${NO_RESTRICTOR}"\n` });
  assert.deepEqual((await it.diff()).sections, []);
});

const values = { configs: { cm: { "kustomize.buildOptions": NO_RESTRICTOR } } };
const UPSTREAM = "https://files.invalid/argoproj/argo-cd/v3.1.5/manifests/install.yaml";
const upstreamWith = (fields, files) => [{ path: "argocd" }, {
  "argocd/kustomization.yaml": { resources: [UPSTREAM], ...fields },
  ...files,
}, "3.1.5"];
const published = (helm) => ({ repoURL: ARGO_HELM, chart: "argo-cd", targetRevision: "9.4.2", helm });

const WITHOUT_DOWNLOAD = {
  "a chart's valuesObject": [published({ valuesObject: values }), {}, "3.3"],
  "a chart's parameter": [
    published({
      values: "global: {image: {tag: v3.5.1}}",
      parameters: [{ name: "configs.cm.kustomize\\.buildOptions", value: NO_RESTRICTOR }],
    }),
    {},
    "3.5.1",
  ],
  "a value file of another source": [[published({ valueFiles: ["$v/values.yaml"] }), { ref: "v" }], {
    "values.yaml": values,
  }, "3.3"],
  "a chart that depends on Argo CD's": [
    { path: "argocd" },
    chart("argocd", { "values.yaml": { argo: values } }, {
      dependencies: [{ name: "argo-cd", alias: "argo", version: "8.3.0", repository: ARGO_HELM }],
    }),
    "3.1",
  ],
  "a kustomization's chart": [{ path: "argocd" }, {
    "argocd/kustomization.yaml": {
      helmCharts: [{ name: "argo-cd", repo: ARGO_HELM, version: "9.5.20", valuesFile: "values.yaml" }],
    },
    "argocd/values.yaml": { configs: { cm: { "kustomize.buildOptions": `--enable-helm ${NO_RESTRICTOR}` } } },
  }, "3.4"],
  "a patch": upstreamWith({ patches: [{ path: "cm.yaml" }] }, { "argocd/cm.yaml": argoCdConfig(NO_RESTRICTOR) }),
  "a list of operations": upstreamWith({
    patches: [{
      target: { name: "argocd-cm" },
      patch: JSON.stringify([{ op: "add", path: "/data/kustomize.buildOptions", value: NO_RESTRICTOR }]),
    }],
  }),
  "a generator": upstreamWith({
    configMapGenerator: [{ name: "argocd-cm", behavior: "merge", envs: ["cm.env"] }],
  }, { "argocd/cm.env": `kustomize.buildOptions=${NO_RESTRICTOR}\r\n` }),
};

for (const [place, [source, files, version]] of Object.entries(WITHOUT_DOWNLOAD)) {
  test(`without a download, the settings and the version are read from ${place}`, async () => {
    const it = needingOption(source, files);
    const text = await explained(it);
    assert.match(text, new RegExp(`Version: ${version}, with Helm`));
    assert.match(text, /kustomize.buildOptions: .*LoadRestrictionsNone/);
    assert.deepEqual(await errorsOf(it), []);
  });
}

test("a chart's values that lack an option are as good as an argocd-cm that lacks it", async () => {
  assert.deepEqual(await errorsOf(needingOption(published({}), {})), REFUSED);
  assert.deepEqual(await errorsOf(needingOption(published({ values: "configs: [" }), {})), []);
});

test("while the Application that deploys the settings is broken, no other is refused for their sake", async () => {
  const it = needingOption({ path: "argocd" }, { "argocd/cm.yaml": `${configMap("argocd-cm")}data: [` });
  assert.deepEqual(await errorsOf(it), ["error render argocd/cm.yaml"]);
});

test("a kustomization that lacks an option in the argocd-cm that it deploys fails alone", async () => {
  const it = needingOption({ path: "argocd" }, {
    "argocd/kustomization.yaml": { resources: ["cm.yaml"], helmCharts: [{ name: "lib", releaseName: "a" }] },
    "argocd/cm.yaml": argoCdConfig(NO_RESTRICTOR),
    ...chart("argocd/charts/lib", { "values.yaml": "{}" }),
  });
  assert.deepEqual(await errorsOf(it), ["error render argocd/kustomization.yaml"]);
});

test("of several ArgoCD resources, the one in the Application's namespace counts", async () => {
  const spec = { kustomizeBuildOptions: NO_RESTRICTOR };
  const it = needingOption({ path: "argocd" }, { "argocd/a.yaml": [operated("team", {}), operated("argocd", spec)] });
  assert.deepEqual(await errorsOf(it), []);
  assert.deepEqual(
    await errorsOf(it.write({ "argocd/a.yaml": [operated("team", spec), operated("argocd", {})] })),
    REFUSED,
  );
  assert.deepEqual(await errorsOf(it.write({ "argocd/a.yaml": operated("team", spec) })), REFUSED);
  assert.deepEqual(
    await errorsOf(it.write({ "argocd/a.yaml": operated("team", { ...spec, sourceNamespaces: ["*"] }) })),
    [],
  );
});

test("explain shows clusters, projects and repositories, and nothing of their credentials", async () => {
  const secret = (type, stringData) => ({
    ...object("v1", "Secret", type, { stringData }),
    metadata: { name: type, labels: { "argocd.argoproj.io/secret-type": type } },
  });
  const text = await explained(fleetOf({ argocd: { path: "argocd" } }, {
    "argocd/all.yaml": [
      withData({ "dex.config": "clientSecret: hunter2" }),
      secret("cluster", { name: "edge", server: "https://edge.invalid", config: "hunter2" }),
      secret("repository", {
        name: "house",
        type: "helm",
        url: "https://a:hunter2@charts.invalid",
        password: "hunter2",
      }),
      object("argoproj.io/v1alpha1", "AppProject", "shop"),
    ],
  }));
  assert.match(text, /edge at https:\/\/edge.invalid \(Secret cluster in argocd\/all.yaml\)/);
  assert.match(text, /Projects:\n +shop \(AppProject shop in argocd\/all.yaml\)/);
  assert.match(text, /house at https:\/\/charts.invalid/);
  assert.doesNotMatch(text, /hunter2/);
});

test("a field that argocd-cm ignores may be random", async () => {
  const it = fleetOf({ web: { path: "web" }, argocd: { path: "argocd" } }, {
    ...chart("web", { "templates/main.yaml": reporting("token: {{ randAlpha 20 }}") }),
    "argocd/cm.yaml": withData({}),
  });
  const rule = "jsonPointers: [/data/token]";
  const errorsWith = (resource) => errorsOf(it.write({ "argocd/cm.yaml": resource }));
  assert.deepEqual(await errorsWith(withData({ "resource.customizations.ignoreDifferences.apps_Deployment": rule })), [
    "error unstable web",
  ]);
  assert.deepEqual(await errorsWith(withData({ "resource.customizations.ignoreDifferences.ConfigMap": rule })), []);
  assert.deepEqual(await errorsWith(withData({ "resource.customizations.ignoreDifferences.all": rule })), []);
  assert.deepEqual(
    await errorsWith(withData({ "resource.customizations": `ConfigMap: {ignoreDifferences: "${rule}"}` })),
    [],
  );
  const resourceIdentifiers = [{ kind: "ConfigMap", customization: { jsonPointers: ["/data/token"] } }];
  assert.deepEqual(await errorsWith(operated("argocd", { resourceIgnoreDifferences: { resourceIdentifiers } })), []);
});

test("an excluded object is a warning, is not said to be removed, and shows when it is included again", async () => {
  const excluding = withData({ "resource.exclusions": "- kinds: [Endpoints]" });
  const it = fleetOf({ web: { path: "web" }, argocd: { path: "argocd" } }, {
    "web/a.yaml": [configMap("a"), object("v1", "Endpoints", "a")],
    "argocd/cm.yaml": withData({}),
  }).write({ "argocd/cm.yaml": excluding });
  const changed = async () => (await it.diff()).sections.map(({ title }) => title);
  assert.deepEqual(brief(await it.check()), ["warning excluded web/a.yaml"]);
  assert.deepEqual(await changed(), ["argocd"]);
  it.commit();
  it.write({ "argocd/cm.yaml": withData({}) });
  assert.deepEqual((await changed()).sort(), ["argocd", "web"]);

  const { findings } = await it.write({ "argocd/cm.yaml": withData({ "resource.exclusions": "kinds: [" }) }).check();
  assert.match(findings[0].message, /Argo CD cannot read resource.exclusions, from ConfigMap argocd-cm in/);
});

test("argocd-cmd-params-cm can allow a link that leads out, and limit a directory's size", async () => {
  const params = (data) => ({ "argocd/cm.yaml": withData(data, "argocd-cmd-params-cm") });
  const it = fleetOf({ web: { path: "web" }, argocd: { path: "argocd" } }, {
    "web/a.yaml": configMap("a", `text: ${"x".repeat(1000)}`),
    "tools/python": link("/usr/bin/python3"),
    ...params({}),
  });
  const allowed = { "reposerver.allow.oob.symlinks": "true" };
  assert.deepEqual(await errorsOf(it), ["error render tools/python"]);
  assert.deepEqual(await errorsOf(it.write(params(allowed))), []);
  it.write(params({ ...allowed, "reposerver.max.combined.directory.manifests.size": "1k" }));
  assert.deepEqual(await errorsOf(it), ["error render web"]);
});

test("a diff fails if the change brings a link that leads out, or forbids one", async () => {
  const allowing = (value) => ({
    "argocd/cm.yaml": withData({ "reposerver.allow.oob.symlinks": value }, "argocd-cmd-params-cm"),
  });
  const it = fleetOf({ argocd: { path: "argocd" } }, allowing("false"));
  const diff = () => it.run("diff", "--base", "HEAD");
  it.write({ "tools/inside": link("../argocd"), "tools/python": link("/usr/bin/python3") });
  assert.doesNotMatch(failed(await diff(), "tools/python: is a symbolic link that leaves"), /inside/);
  it.write(allowing("true"));
  succeeded(await diff());
  it.commit();
  it.write(allowing("false"));
  failed(await diff(), "tools/python: is a symbolic link that leaves");
});

test("an Application outside Argo CD's namespace has that namespace in its name", async () => {
  const web = application("web", { path: "web", helm: { parameters: [{ name: "app", value: "$ARGOCD_APP_NAME" }] } });
  const it = fleet({
    [ROOT]: { ...web, metadata: { name: "web", namespace: "team" } },
    "nyl.toml": '[argocd]\nnamespace = "argocd"\n',
    ...chart("web", {
      ".argocd-source-web.yaml": { helm: { valuesObject: { file: "plain" } } },
      ".argocd-source-team_web.yaml": { helm: { valuesObject: { file: "qualified" } } },
    }),
  });
  assert.deepEqual(valuesOf((await it.exported()).web[0]), { app: "team_web", file: "qualified" });
  it.write({ "nyl.toml": '[argocd]\nnamespace = "team"\n' });
  assert.deepEqual(valuesOf((await it.exported()).web[0]), { app: "web", file: "plain" });
});

test("an unknown field or function is not previewed only where a later Argo CD may know it", async () => {
  const set = object("argoproj.io/v1alpha1", "ApplicationSet", "set", {
    spec: {
      goTemplate: true,
      generators: [{ list: { elements: [{ name: "b" }] } }],
      template: { metadata: { name: "{{ tpl .name . }}" }, spec: application("b", { path: "web" }).spec },
    },
  });
  const it = fleetOf({ a: { path: "web", directory: { deep: true } }, sets: { path: "sets" } }, {
    "web/a.yaml": configMap("a"),
    "sets/set.yaml": set,
  });
  const verdicts = async (version) => {
    const { findings } = await it.write({ "nyl.toml": version ? `[argocd]\nversion = "${version}"\n` : "" }).check();
    return findings.filter(({ rule }) => ["render", "not-previewed"].includes(rule))
      .map(({ rule, message }) => `${rule} ${/tpl|directory.deep/.exec(message)}`).sort();
  };
  assert.deepEqual(await verdicts(undefined), ["not-previewed directory.deep", "render tpl"]);
  assert.deepEqual(await verdicts("3.5"), ["render tpl"]);
  assert.deepEqual(await verdicts("3.6"), ["not-previewed directory.deep", "not-previewed tpl"]);
});

test("from 3.5 on, a matrix's first generator fills in the values of its second", async () => {
  const clusters = { values: { first: "{{ .team }}", second: "{{ .name }}" } };
  const set = object("argoproj.io/v1alpha1", "ApplicationSet", "set", {
    spec: {
      goTemplate: true,
      generators: [{ matrix: { generators: [{ list: { elements: [{ team: "shop" }] } }, { clusters }] } }],
      template: {
        metadata: { name: '{{ .values.first | replace "<no value>" "none" }}.{{ .values.second }}' },
        spec: application("b", { path: "web" }).spec,
      },
    },
  });
  const it = fleetOf({ sets: { path: "sets" } }, { "web/a.yaml": configMap("a"), "sets/set.yaml": set });
  const nameUnder = async (version) =>
    (await it.write({ "nyl.toml": `[argocd]\nversion = "${version}"\n` }).listed()).map(({ metadata }) => metadata.name)
      .at(-1);
  assert.deepEqual([await nameUnder("3.4"), await nameUnder("3.5")], ["none.in-cluster", "shop.in-cluster"]);
});

test("an invalid Application fails alone, at the line of its field", async () => {
  const [a, b] = applications({ a: { path: "web" }, b: { path: "other" } });
  a.spec.destination.name = "in-cluster";
  const it = fleet({ [ROOT]: [a, b], "web/a.yaml": configMap("a"), "other/b.yaml": configMap("b") });
  const { findings } = await it.check();
  assert.deepEqual(findings.map(({ file, line }) => `${file}:${line}`), [`${ROOT}:12`]);
  it.write({ "other/b.yaml": configMap("b", "k: v") });
  assert.deepEqual((await it.diff()).sections.map(({ title }) => title), ["b"]);
});

test("a root that manages itself by client-side apply loses its children's nulls", async () => {
  const files = chart("web", { "values.yaml": { limit: 1 } });
  const web = application("web", { path: "web", helm: { valuesObject: { limit: null } } });
  const self = application("self", { path: "bootstrap" }, { namespace: "argocd" });
  const it = fleet({ [ROOT]: [self, web], ...files });
  const valuesNow = async () => {
    const out = `${it.cache}/out`;
    succeeded(await it.nyl(["export", "bootstrap", "--out", out]));
    return valuesOf(readExport(out).web[0]);
  };
  assert.deepEqual(await valuesNow(), { limit: 1 });
  self.spec.syncPolicy = { syncOptions: ["ServerSideApply=true"] };
  it.write({ [ROOT]: [self, web] });
  assert.deepEqual(await valuesNow(), {});
});

test("the Applications in a committed archive are followed", async () => {
  const inner = chartFolder("apps", { "templates/main.yaml": application("inner", { path: "inner" }) });
  const it = fleetOf({ outer: { path: "outer" } }, {
    ...chart("outer", { "charts/x.tgz": (await packageChart(inner)).archive }),
    "inner/a.yaml": configMap("a"),
  });
  assert.deepEqual(await it.write({ "inner/a.yaml": configMap("a", "k: v") }).affected(), ["inner"]);
});

test("a dependency of which charts/ has another version is a warning", async () => {
  const dependencies = [{ name: "lib", version: "2.0.0", repository: ARGO_HELM }];
  const it = fleetOf({ web: { path: "web" } }, chart("web", chart("charts/lib"), { dependencies }));
  assert.deepEqual(brief(await it.check()), ["warning stale-dependency web/Chart.yaml"]);
});

test("a path of Argo CD's settings affects the Applications that read a setting, and no other", async () => {
  const it = needingOption({ path: "argocd" }, {
    "argocd/cm.yaml": argoCdConfig(NO_RESTRICTOR),
    "plain/a.yaml": configMap("p"),
  });
  it.write({ [ROOT]: `${it.read(ROOT)}---\n${JSON.stringify(application("plain", { path: "plain" }))}\n` });
  assert.deepEqual(await it.affected("argocd/cm.yaml"), ["a", "argocd"]);
});

test("the Applications in another cluster belong to the Argo CD that the fleet sets up there", async () => {
  const edge = application("edge", { path: "edge" }, { namespace: "argocd" });
  edge.spec.destination = { name: "edge", namespace: "argocd" };
  const it = fleet({
    [ROOT]: [edge, application("argocd", { path: "argocd" }, { namespace: "argocd" })],
    "argocd/cm.yaml": argoCdConfig(""),
    "edge/all.yaml": [argoCdConfig(NO_RESTRICTOR), application("a", { path: "k" })],
    ...REACHING_OUT,
  });
  assert.deepEqual(await errorsOf(it), []);
  assert.match(
    await explained(it),
    /Argo CD in argocd on edge\n[^]*LoadRestrictionsNone \(ConfigMap argocd-cm in edge/,
  );
  it.write({
    "argocd/cm.yaml": argoCdConfig(NO_RESTRICTOR),
    "edge/all.yaml": [argoCdConfig(""), application("a", { path: "k" })],
  });
  assert.deepEqual(await errorsOf(it), REFUSED);
});

test("a Helm test or a skipped hook may be invalid, and in two Applications", async () => {
  const never = (name, annotations) => ({
    ...object("v1", "Pod", name, { spec: {} }),
    metadata: { name, annotations },
  });
  const it = fleetOf(
    { a: { path: "web" }, b: { path: "web" } },
    chart("web", {
      "templates/never.yaml": [
        never("test", { "helm.sh/hook": "test" }),
        never("skip", { "argocd.argoproj.io/hook": "Skip" }),
      ],
    }),
  );
  assert.deepEqual(brief(await it.check()), []);
});

test("a git generator's revision that the server does not have is an error", async () => {
  const other = repo({ "apps/a/a.yaml": configMap("a") }, null);
  other.commit();
  await using server = await startGitServer(other.dir, { tls: false });
  const git = { repoURL: server.repoUrl, revision: "mian", directories: [{ path: "apps/*" }] };
  const template = { metadata: { name: "{{path.basename}}" }, spec: application("a", { path: "sets" }).spec };
  const it = fleetOf({ sets: { path: "sets" } }, {
    "sets/set.yaml": object("argoproj.io/v1alpha1", "ApplicationSet", "set", {
      spec: { generators: [{ git }], template },
    }),
  });
  assert.deepEqual(await errorsOf(it), []);
  assert.deepEqual(brief(await it.check()), ["error render sets/set.yaml"]);
});

test("what only Kustomize 4 takes is not previewed for an Argo CD that has it", async () => {
  const it = fleetOf({ a: { path: "k" } }, {
    "k/kustomization.yaml": { patches: ["patch.yaml"] },
    "k/patch.yaml": configMap("a"),
  });
  const under = async (version) => brief(await it.write({ "nyl.toml": `[argocd]\nversion = "${version}"\n` }).check());
  assert.deepEqual(await under("2.6"), [`warning not-previewed ${ROOT}`]);
  assert.deepEqual(await under("2.7"), ["error render k/kustomization.yaml"]);
});
