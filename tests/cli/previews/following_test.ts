import assert from "node:assert/strict";
import { chart, helmChart, remoteManifest } from "../../support/charts.ts";
import { openCrd } from "../../support/crds.ts";
import { app, application, fleet, pluginSource, ROOT } from "../../support/fleet.ts";
import { failed, succeeded } from "../../support/nyl.ts";
import { configMap, names, release, REPO_URL, yaml } from "../../support/repo.ts";
import { startFileServer } from "../../support/servers/file_server.ts";
import { needs } from "../../support/tools.ts";

Deno.test("each source that nyl renders is followed in an Application with several", async () => {
  const other = { repoURL: "https://charts.invalid", chart: "queue", targetRevision: "1.0.0" };
  const it = fleet({
    "apps/team.yaml": [
      release("team"),
      application("web", other, pluginSource("web/a.yaml"), pluginSource("web/b.yaml")),
    ],
    "web/a.yaml": configMap("a"),
    "web/b.yaml": configMap("b"),
  }).write({ "web/b.yaml": configMap("b", "k: v") });
  assert.deepEqual(await it.affected(), ["web"]);
  assert.deepEqual((await it.diff()).sections.map(({ title, changes }) => [title, changes[0].name]), [["web", "b"]]);
  assert.deepEqual((await it.check()).findings, []);

  const exported = await it.exported("--repo-url", REPO_URL, "--path", "out");
  const [kept, ...ours] = exported.team[0].spec.sources;
  assert.deepEqual([kept, ...ours.map(({ path }) => names(exported[path.replace("out/", "")]))], [other, ["a"], ["b"]]);
});

Deno.test("an Application that gains another source stays the same Application", async () => {
  const web = (...others) => ({ [ROOT]: application("web", ...others, pluginSource("web/a.yaml")) });
  const it = fleet({ ...web(), "web/a.yaml": configMap("a") });
  const { sections } = await it.write(web({ repoURL: REPO_URL, path: "plain" })).diff();
  assert.deepEqual(sections.map(({ title, status }) => `${title} ${status}`), ["root changed"]);
});

Deno.test("an Application inside a remote manifest is followed, or else is an error", needs("openssl"), async () => {
  await using server = await startFileServer({ "/a.yaml": yaml(application("web", pluginSource("web/a.yaml"))) });
  const team = (spec) => ({ "apps/team.yaml": [release("team", spec), remoteManifest(`${server.url}/a.yaml`)] });
  const it = fleet({ ...team(), "web/a.yaml": configMap("a") });
  const run = (...args) => it.nyl([args[0], ROOT, ...args.slice(1)], { env: server.env });
  failed(await run("export", "--out", "out"), "cannot follow the Application web", "spec.inputs");
  assert.equal((await run("check")).code, 1);
  it.commit(team({ inputs: ["."] }));
  it.write({ "web/a.yaml": configMap("a", "k: v") });
  assert.equal(succeeded(await run("affected", "--base", "HEAD")), "web\n");
});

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
