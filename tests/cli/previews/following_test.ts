import assert from "node:assert/strict";
import { chart, helmChart, remoteManifest } from "../../support/charts.ts";
import { openCrd } from "../../support/crds.ts";
import { app, application, fleet, pluginSource, ROOT } from "../../support/fleet.ts";
import { succeeded } from "../../support/nyl.ts";
import { configMap, folder, names, release, REPO_URL, yaml } from "../../support/repo.ts";
import { packageChart } from "../../support/servers/chart_package.ts";
import { startFileServer } from "../../support/servers/file_server.ts";
import { kustomization } from "../../support/sources.ts";
import { needs } from "../../support/tools.ts";

Deno.test("an Application with several sources is one Application, of which the part that renders is shown", async () => {
  const other = { repoURL: REPO_URL, path: "other", plugin: { name: "tanka" } };
  const it = fleet({
    "apps/team.yaml": [
      release("team"),
      application("web", other, pluginSource("web/a.yaml"), pluginSource("web/b.yaml")),
    ],
    "other/main.jsonnet": 'import "/elsewhere"',
    "web/a.yaml": [configMap("a"), configMap("b", "from: a")],
    "web/b.yaml": configMap("b"),
  }).write({ "web/b.yaml": configMap("b", "k: v") });
  assert.deepEqual(await it.affected(), ["web"]);
  const { sections, notCompared } = await it.diff();
  assert.deepEqual(sections.map(({ title, status, changes }) => [title, status, changes[0].name]), [[
    "web",
    "changed",
    "b",
  ]]);
  assert.match(notCompared.join(), /^web: not previewed: .*tanka/);
  assert.deepEqual((await it.check()).findings.map(({ rule }) => rule), ["not-previewed"]);

  const exported = await it.exported("--repo-url", REPO_URL, "--path", "out");
  const [kept, { path }] = exported.team[0].spec.sources;
  assert.deepEqual([kept, path, names(exported.web), exported.web[1].data], [other, "out/web", ["a", "b"], { k: "v" }]);
});

Deno.test("an Application that gains another source stays the same Application", async () => {
  const web = (...others) => ({ [ROOT]: application("web", ...others, pluginSource("web/a.yaml")) });
  const it = fleet({ ...web(), "web/a.yaml": configMap("a"), "plain/b.yaml": configMap("b") });
  const { sections } = await it.write(web({ repoURL: REPO_URL, path: "plain" })).diff();
  assert.deepEqual(sections.map(({ title, status }) => `${title} ${status}`), ["root changed", "web changed"]);
});

Deno.test(
  "an Application inside a remote manifest is followed, and check demands that diff can too",
  needs("openssl"),
  async () => {
    await using server = await startFileServer({ "/a.yaml": yaml(application("web", pluginSource("web/a.yaml"))) });
    const team = (spec) => ({ "apps/team.yaml": [release("team", spec), remoteManifest(`${server.url}/a.yaml`)] });
    const it = fleet({ ...team(), "web/a.yaml": configMap("a") });
    const run = (...args) => it.nyl([args[0], ROOT, ...args.slice(1)], { env: server.env });
    assert.match(succeeded(await run("list")), /^web /m);
    assert.match(
      (await run("check")).stdout,
      /error: diff and affected cannot follow the Application web.*\n.*spec.inputs/,
    );
    it.commit(team({ inputs: ["."] }));
    it.write({ "web/a.yaml": configMap("a", "k: v") });
    assert.equal(succeeded(await run("affected", "--base", "HEAD")), "web\n");
  },
);

for (const manifestGeneratePaths of ["none", "inline"]) {
  Deno.test(
    `the Applications in a release's chart, archive or kustomization are followed, under ${manifestGeneratePaths}`,
    needs("helm", "kustomize"),
    async () => {
      const child = (name) => application(`of-${name}`, { repoURL: REPO_URL, path: "web" });
      const holding = (name) => chart(name, { "templates/main.yaml": child(name) });
      const packed = async (name) => (await packageChart(`${folder(holding(name)).dir}/${name}`)).archive;
      const it = fleet({
        ...holding("folder"),
        "archive.tgz": await packed("archive"),
        ...chart("outer", { "charts/dependency-1.0.0.tgz": await packed("dependency") }),
        "overlay/kustomization.yaml": { resources: ["child.yaml"] },
        "overlay/child.yaml": child("overlay"),
        "apps/a.yaml": [release("a"), helmChart("a", "/folder")],
        "apps/b.yaml": [release("b"), helmChart("b", "/archive.tgz")],
        "apps/c.yaml": [release("c"), helmChart("c", "/outer")],
        "apps/d.yaml": [release("d"), kustomization("/overlay")],
        "web/a.yaml": configMap("a"),
      }, { manifestGeneratePaths });
      it.write({ "web/a.yaml": configMap("a", "k: v") });
      assert.deepEqual(await it.affected(), ["of-archive", "of-dependency", "of-folder", "of-overlay"]);
    },
  );
}

Deno.test("a CRD in any Application decides the scope of its kind", needs("helm"), async () => {
  const crd = (kind) => openCrd(kind, "example.test", "Cluster");
  const objects = (size) =>
    ["ClusterIssuer", "Tenant", "Issuer"].map((kind) => ({
      apiVersion: "example.test/v1",
      kind,
      metadata: { name: "x" },
      size,
    }));
  const it = fleet({
    ...chart("operator", { "crds/issuer.yaml": crd("ClusterIssuer") }),
    ...chart("issuers", { "templates/main.yaml": objects("{{ .Values.size }}") }),
    "apps/a.yaml": [release("a", { namespace: "a" }), ...objects(1)],
    "apps/b.yaml": [release("b", { namespace: "b" }), helmChart("b", "/issuers")],
    "apps/c.yaml": [...app("c"), helmChart("c", "/operator"), crd("Tenant")],
  }).write({ "apps/a.yaml": [release("a", { namespace: "a" }), ...objects(2)] });
  const [{ changes }] = (await it.diff()).sections;
  assert.deepEqual(changes.map(({ kind, namespace }) => `${kind} ${namespace}`), [
    "ClusterIssuer ",
    "Tenant ",
    "Issuer a",
  ]);
  const { findings } = await it.check();
  assert.deepEqual(findings.map(({ rule, message }) => `${rule} ${message.split(" belongs")[0]}`).sort(), [
    "owned-twice ClusterIssuer x",
    "owned-twice Tenant x",
  ]);
});
