// To a preview, "it does not exist" is an error, and "I could not ask" is not previewed.

import assert from "node:assert/strict";
import { chartFolder, helmChart } from "../../support/charts.ts";
import { fleet, ROOT } from "../../support/fleet.ts";
import { failed, succeeded } from "../../support/nyl.ts";
import { configMap, names, release, repo } from "../../support/repo.ts";
import { startChartRepository } from "../../support/servers/chart_repository.ts";
import { startGitServer } from "../../support/servers/git_server.ts";
import { startOciRegistry } from "../../support/servers/oci_registry.ts";
import { startServer } from "../../support/servers/server.ts";
import { fleetOf, kustomization } from "../../support/sources.ts";
import { needs } from "../../support/tools.ts";

const base = (name) => ({ "base/kustomization.yaml": { resources: ["c.yaml"] }, "base/c.yaml": configMap(name) });

Deno.test("what a server does not have is an error, until it cannot be asked", needs("helm", "kustomize"), async () => {
  const other = repo(base("base"));
  other.commit();
  await using git = await startGitServer(other.dir);
  await using http = await startChartRepository([chartFolder("queue")]);
  await using oci = await startOciRegistry([chartFolder("queue")]);
  const sources = {
    branch: { repoURL: git.repoUrl, path: "base", targetRevision: "gone" },
    commit: { repoURL: git.repoUrl, path: "base", targetRevision: "1".repeat(40) },
    chart: { repoURL: http.url, chart: "gone", targetRevision: "1.0.0" },
    version: { repoURL: http.url, chart: "queue", targetRevision: "2.0.0" },
    "oci-version": { repoURL: `${oci.repository}/queue`, path: ".", targetRevision: "2.0.0" },
    "oci-range": { repoURL: `${oci.repository}/queue`, path: ".", targetRevision: "2.x" },
    "oci-tag": { repoURL: `${oci.repository}/queue`, path: ".", targetRevision: "gone" },
    ref: { path: "ref" },
    file: { path: "file" },
  };
  const it = fleetOf(sources, {
    "ref/kustomization.yaml": { resources: [`${git.repoUrl}//base?ref=gone`] },
    "file/kustomization.yaml": { resources: [`${http.url}/gone.yaml`] },
  });
  async function check() {
    const { code, stdout } = await it.nyl(["check", ROOT, "-o", "json"], { env: git.env });
    return { code, findings: JSON.parse(stdout).findings };
  }

  const answered = await check();
  const errors = answered.findings.filter(({ severity }) => severity === "error");
  assert.deepEqual([answered.code, errors.length], [1, Object.keys(sources).length], JSON.stringify(answered.findings));

  await Promise.all([git.down(), http.down(), oci.down()]);
  const { code, findings } = await check();
  assert.deepEqual([code, [...new Set(findings.map(({ rule }) => rule))]], [0, ["not-previewed"]]);
  for (const { message } of findings) assert.match(message, /: 127.0.0.1:\d+ cannot be reached\.?$/);
});

Deno.test("so it is for a release, though export and --offline need all of it", needs("helm"), async () => {
  await using http = await startChartRepository([chartFolder("queue")]);
  const it = fleet({
    "apps/a.yaml": [release("a"), helmChart("a", { repository: http.url, name: "queue", version: "2.0.0" })],
  });
  const run = (command, ...args) => it.nyl([command, ROOT, ...args], { env: http.env });
  const answered = await run("check");
  assert.deepEqual([answered.code, /has no version 2.0.0/.test(answered.stdout)], [1, true]);

  await http.down();
  assert.match(succeeded(await run("check")), /not previewed: 127.0.0.1:\d+ cannot be reached/);
  assert.equal((await run("check", "--offline")).code, 1);
  failed(await run("export", "--out", "out"), "cannot be reached");
  failed(await run("vendor"), "cannot be reached");
});

Deno.test("a remote base follows Git's rules for a name, and need not look like one", needs("kustomize"), async () => {
  const other = repo(base("tag"));
  other.commit();
  for (const tag of ["v1.0.0", "both"]) other.git("tag", tag);
  other.commit(base("branch"));
  for (const branch of ["v1.x", "both"]) other.git("branch", branch);
  await using git = await startGitServer(other.dir, { tls: false });
  await using front = await startServer(async (request) => {
    const { pathname, search } = new URL(request.url);
    const [, name, rest] = /^\/org\/([^/]*)(.*)/.exec(pathname + search);
    if (rest === "/base") {
      return name === "page" ? new Response("<html>Sign in</html>") : new Response(null, { status: 404 });
    }
    if (rest === "/manifest") return new Response(configMap("file"));
    const { method, headers } = request;
    return fetch(git.repoUrl + rest, { method, headers, body: method === "POST" ? await request.blob() : null });
  });
  const cases = {
    "repo/base?ref=v1.x": "branch",
    "repo/base?ref=both": "tag",
    "repo/base": "branch",
    "page/base": "branch",
    "repo/manifest": "file",
  };
  for (const [path, name] of Object.entries(cases)) {
    const it = repo({
      "r.yaml": kustomization("k"),
      "k/kustomization.yaml": { resources: [`${front.url}/org/${path}`] },
    });
    assert.deepEqual(names(await it.render("r.yaml", { env: front.env })), [name], path);
  }
});
