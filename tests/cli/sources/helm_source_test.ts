// What previews add to a Helm source. tests/e2e/sources_test.ts holds each field's meaning to a real Argo CD.

import assert from "node:assert/strict";
import { chart, chartFolder, helmRuns, reporting, valuesOf } from "../../support/charts.ts";
import { ROOT } from "../../support/fleet.ts";
import { failed, succeeded, tempDir } from "../../support/nyl.ts";
import { configMap, folder, link, repo, yaml } from "../../support/repo.ts";
import { startChartRepository } from "../../support/servers/chart_repository.ts";
import { startGitServer } from "../../support/servers/git_server.ts";
import { applications, fleetOf } from "../../support/sources.ts";
import { needs } from "../../support/tools.ts";

const test = (name, work) => Deno.test(name, needs("helm"), work);
const web = (helm) => ({ path: "charts/web", helm });

test("one changed value file renders one Application, and a new file counts where it was looked for", async () => {
  const checkout = fleetOf({
    a: web({ valueFiles: ["/envs/a.yaml"] }),
    b: web({ valueFiles: ["/envs/b.yaml", "/envs/$ARGOCD_APP_NAME-extra.yaml"], ignoreMissingValueFiles: true }),
    c: web({ valueFiles: ["/layers/*.yaml"], fileParameters: [{ name: "motd", path: "/motd.txt" }] }),
  }, {
    ...chart("charts/web"),
    "envs/a.yaml": "n: 1",
    "envs/b.yaml": "n: 1",
    "layers/1.yaml": "n: 1",
    "motd.txt": "Hi",
  });
  assert.deepEqual(await checkout.affected("envs/b-extra.yaml"), ["b"]);
  assert.deepEqual(await checkout.affected("layers/2.yaml", "motd.txt"), ["c"]);
  assert.deepEqual(await checkout.affected("charts/web/templates/new.yaml"), ["a", "b", "c"]);
  checkout.write({ "envs/a.yaml": "n: 2" });
  assert.deepEqual(helmRuns(await checkout.run("diff", "--base", "HEAD", "-v")), ["a", "a"]);
});

test("a chart is rendered in every preview only if it may print an Application", async () => {
  const checkout = fleetOf({ parent: { path: "parent", helm: { values: "kind: Application\n" } }, web: web() }, {
    ...chart("parent", {
      "templates/main.yaml": yaml(...applications({ child: { path: "plain" } })).replace(
        "Application",
        "{{ .Values.kind }}",
      ),
    }),
    ...chart("charts/web", { "templates/NOTES.txt": 'Visit the "Rails Application", or see argoproj.io/v1alpha1' }),
    "plain/a.yaml": configMap("a"),
  });
  const result = await checkout.run("affected", "plain/a.yaml", "-v");
  assert.deepEqual([succeeded(result), helmRuns(result)], ["child\n", ["parent"]]);
});

test("values from this repository reach a chart that is kept elsewhere, and are its inputs", async () => {
  await using charts = await startChartRepository([chartFolder("queue")], { tls: false });
  const other = repo(chart("store"), null);
  other.commit();
  await using git = await startGitServer(other.dir, { tls: false });
  const helm = (name) => ({ valueFiles: [`$values/envs/${name}.yaml`] });
  const checkout = fleetOf({
    queue: [{ repoURL: charts.url, chart: "queue", targetRevision: "1.0.0", helm: helm("queue") }, { ref: "values" }],
    store: [{ repoURL: git.repoUrl, path: "store", helm: helm("store") }, { ref: "values" }],
  }, { "envs/queue.yaml": "size: 1", "envs/store.yaml": "size: 1" });
  checkout.write({ "envs/store.yaml": "size: 2" });
  assert.deepEqual(await checkout.affected(), ["store"]);
  assert.match(succeeded(await checkout.run("diff", "--base", "HEAD")), /^ *\+.*"size\\?":2/m);
  assert.deepEqual(charts.requests, []);
  checkout.commit();
  checkout.write({ "envs/queue.yaml": "size: 3" });
  assert.deepEqual(await checkout.affected(), ["queue"]);
  assert.deepEqual(valuesOf((await checkout.exported()).queue[0]), { size: 3 });
});

test("a vendored chart serves offline, but a range follows its repository as it does in Argo CD", async () => {
  const queue = chartFolder("queue");
  await using charts = await startChartRepository([queue], { tls: false });
  const at = (targetRevision) => ({ repoURL: charts.url, chart: "queue", targetRevision });
  const checkout = fleetOf({ exact: at("1.0.0"), range: at("1.*") });
  assert.match(succeeded(await checkout.run("vendor")), /^2 stored/m);
  await charts.publish(queue, "1.1.0");
  const versions = async (...args) => {
    const { exact, range } = await checkout.exported("--no-cache", ...args);
    return [exact, range].map(([{ data }]) => data.version);
  };
  assert.deepEqual(await versions(), ["1.0.0", "1.1.0"]);
  await charts.down();
  assert.deepEqual(await versions("--offline"), ["1.0.0", "1.0.0"]);
  failed(await checkout.run("vendor", "--update", "--prune"));
  assert.deepEqual(await versions("--offline"), ["1.0.0", "1.0.0"]);
});

test("a version that the repository lacks is an error, and a repository that is down is not", async () => {
  await using charts = await startChartRepository([chartFolder("queue")], { tls: false });
  const checkout = fleetOf({ queue: { repoURL: charts.url, chart: "queue", targetRevision: "9.0.0" } });
  assert.deepEqual((await checkout.check()).findings.map((it) => it.severity), ["error"]);
  await charts.down();
  assert.deepEqual((await checkout.check()).findings.map((it) => it.severity), ["warning"]);
});

test("nyl.toml above the root tells charts the cluster's version, unless the source does", async () => {
  const checkout = fleetOf({ a: web(), b: web({ kubeVersion: "1.25.0" }) }, {
    ...chart("charts/web", { "templates/main.yaml": reporting("version: {{ .Capabilities.KubeVersion }}") }),
    "bootstrap/nyl.toml": '[project.kubernetes]\nkube_version = "1.27.3"\n',
  });
  const { a, b } = await checkout.exported();
  assert.deepEqual([a, b].map(([{ data }]) => data.version), ["v1.27.3", "v1.25.0"]);
  checkout.write({ "bootstrap/nyl.toml": '[project.kubernetes]\nkube_version = "1.28.0"\n' });
  assert.equal((await checkout.exported()).a[0].data.version, "v1.28.0");
  // Argo CD does not read nyl.toml for a chart, so merging this changes nothing.
  assert.deepEqual((await checkout.diff()).sections, []);
});

test("a source that asks for its commit gets HEAD, and every change affects it", async () => {
  const checkout = fleetOf(
    { a: web({ parameters: [{ name: "tag", value: "g$ARGOCD_APP_REVISION" }] }), b: web() },
    chart("charts/web"),
  );
  assert.deepEqual(valuesOf((await checkout.exported()).a[0]), { tag: `g${checkout.git("rev-parse", "HEAD")}` });
  checkout.write({ "README.md": "Hello" });
  assert.deepEqual(await checkout.affected(), ["a"]);
});

test("no field reads a file outside the repository, or the environment", async () => {
  const outside = `${folder({ "values.yaml": "leak: true" }).dir}/values.yaml`;
  const checkout = fleetOf({}, { ...chart("charts/web"), "linked.yaml": link(outside), "motd.txt": "Hi" });
  const exporting = (helm) =>
    checkout.write({ [ROOT]: applications({ a: web(helm) }) }).run("export", "--out", `${tempDir()}/out`);
  failed(await exporting({ valueFiles: [outside] }), "does not exist");
  failed(await exporting({ valueFiles: [`../../../../../../..${outside}`] }), "leads outside the repository");
  failed(await exporting({ valueFiles: ["/linked.yaml"] }), "leads outside the repository");
  failed(await exporting({ fileParameters: [{ name: `a=${outside},b`, path: "/motd.txt" }] }), "has = in its name");
  for (const helm of [{ valueFiles: [`file://${outside}`] }, { releaseName: '{{ env "HOME" }}' }]) {
    checkout.write({ [ROOT]: applications({ a: web(helm) }) });
    assert.match((await checkout.check()).findings.at(-1).message, /nyl runs none/);
  }
});

test("a fault names the value file or the field that has it", async () => {
  const checkout = fleetOf({
    a: web({ valueFiles: ["/broken.yaml"] }),
    b: web({ valueFiles: ["valeus.yaml"] }),
    c: web({ parameters: [{ name: "replicas", value: 3 }] }),
  }, { ...chart("charts/web", { "values.yaml": "" }), "broken.yaml": "a: [" });
  failed(
    await checkout.run("export", "--out", `${tempDir()}/out`),
    /helm cannot render a:\n.*failed to parse broken\.yaml/,
    /"charts\/web\/valeus.yaml" does not exist\n +Did you mean "values.yaml"/,
    "source.helm.parameters[0].value must be text",
  );
});
