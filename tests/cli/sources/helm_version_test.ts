// Argo CD 3.4 has Helm 3, and 3.5 has Helm 4.

import assert from "node:assert/strict";
import { chart, helmChart } from "../../support/charts.ts";
import { application, brief, fleet, pluginSource, ROOT } from "../../support/fleet.ts";
import { succeeded } from "../../support/nyl.ts";
import { configMap, repo } from "../../support/repo.ts";
import { startGitServer } from "../../support/servers/git_server.ts";
import { applications, fleetOf } from "../../support/sources.ts";
import { needs, requireTool } from "../../support/tools.ts";

const test = (name, work) => Deno.test(name, needs("helm", "helm4", "kustomize"), work);

const TELLING = {
  "values.yaml": "{}",
  "templates/main.yaml": configMap("{{ .Release.Name }}", "helm: {{ .Capabilities.HelmVersion.Version | trunc 2 }}"),
};
const ofArgoCd = (version) => `[argocd]\nversion = "${version}"\nsettings."kustomize.buildOptions" = "--enable-helm"\n`;

const start = (version) =>
  fleet({
    [ROOT]: [
      ...applications({ chart: { path: "web" }, kustomization: { path: "k" }, plain: { path: "plain" } }),
      application("release", pluginSource("release.yaml")),
    ],
    ...chart("web", TELLING),
    ...chart("k/charts/web", TELLING),
    "k/kustomization.yaml": { helmCharts: [{ name: "web", releaseName: "kustomized" }] },
    "plain/a.yaml": configMap("plain"),
    "release.yaml": helmChart("released", "./web"),
    "nyl.toml": ofArgoCd(version),
  });

test("--helm renders every kind of source, and is warned of if Argo CD has another", async () => {
  const it = start("3.5");
  const helmOf = async (...flags) => {
    const { chart, kustomization, release } = await it.exported(...flags);
    return [chart, kustomization, release].map(([{ data }]) => data.helm).join();
  };
  assert.deepEqual([await helmOf(), await helmOf("--helm", requireTool("helm4"))], ["v3,v3,v3", "v4,v4,v4"]);
  assert.deepEqual(brief(await it.check("--helm", "helm4")), []);
  const { findings } = await it.check();
  assert.match(
    findings.map(({ message }) => message).join(),
    /^[^,]*helm 3\.\d+\.\d+, but Argo CD 3.5 \(from nyl.toml\) has Helm 4$/,
  );

  it.write({ "web/values.yaml": "a: 1" });
  assert.match(succeeded(await it.run("diff", "--base", "HEAD")), /but Argo CD 3.5 [^]*Rendered with helm 3\./);
  assert.equal((await it.run("check", "--helm", "./none")).code, 2);
});

test("--base-helm shows an upgrade of Helm with no change in Git", async () => {
  const it = start("3.4");
  const flags = ["--base-helm", "helm", "--helm", "helm4"];
  const { sections, warnings } = await it.diff(...flags);
  assert.deepEqual(sections.map(({ title }) => title).sort(), ["chart", "kustomization", "release"]);
  assert.deepEqual(warnings, []);
  const report = succeeded(await it.run("diff", "--base", "HEAD", ...flags));
  assert.match(report, /- +helm: v3\n +\+ +helm: v4\n[^]*Rendered with helm 4\S+ \(the base with 3\./);
  assert.match((await it.run("plan", "--base", "HEAD", ...flags)).stdout, /\+ +helm: v4/);
  assert.equal((await it.run("check", ...flags)).code, 2);
});

test("tagPrefix selects among the tags that have it, from Argo CD 3.5 on", async () => {
  const other = repo({}, null);
  for (const tag of ["web/v1.0.0", "web/v1.1.0", "api/v1.2.0", "v1.3.0"]) {
    other.git("tag", tag, other.commit({ "plain/a.yaml": configMap("a", `tag: ${tag}`) }));
  }
  await using server = await startGitServer(other.dir, { tls: false });
  const source = { repoURL: server.repoUrl, path: "plain", targetRevision: "1.x" };
  const it = fleetOf({ web: { ...source, tagPrefix: "web/" }, api: { ...source, tagPrefix: "api/" } });
  const tagsUnder = async (version) => {
    const { web, api } = await it.write({ "nyl.toml": ofArgoCd(version) }).exported();
    return [web[0].data.tag, api[0].data.tag];
  };
  assert.deepEqual(await tagsUnder("3.5"), ["web/v1.1.0", "api/v1.2.0"]);
  assert.deepEqual(await tagsUnder("3.4"), ["v1.3.0", "v1.3.0"]);
});
