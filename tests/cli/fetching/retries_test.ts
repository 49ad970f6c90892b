// A fault that passes by itself is tried again, and concurrent renders share the wait and the failure.

import assert from "node:assert/strict";
import { setTimeout } from "node:timers/promises";
import { chartFolder, helmChart, remoteManifest } from "../../support/charts.ts";
import { failed } from "../../support/nyl.ts";
import { startOrigin, state } from "../../support/origin.ts";
import { configMap, names, repo } from "../../support/repo.ts";
import { startChartRepository } from "../../support/servers/chart_repository.ts";
import { startFileServer } from "../../support/servers/file_server.ts";
import { needs } from "../../support/tools.ts";

const SIDECAR = { ARGOCD_APP_NAME: "web" };
const firstOnes = (count) => () => count-- > 0;
const several = (count, run) => Promise.all(Array.from({ length: count }, run));

Deno.test("Git is asked again after a 429 or a 5xx, for a branch and for a commit", async () => {
  await using origin = await startOrigin();
  for (const status of [429, 502]) {
    origin.failWhile(status, firstOnes(2));
    assert.deepEqual(await origin.found("main"), ["main"]);
  }
  origin.failWhile(503, firstOnes(2));
  assert.deepEqual(await origin.found(origin.source.commit(state("next"))), ["next"]);
});

Deno.test("so are an index, an archive and a download", needs("helm"), async () => {
  await using server = await startChartRepository([chartFolder("queue")]);
  server.routes["/m.yaml"] = configMap("m");
  const chart = helmChart("a", { repository: server.url, name: "queue", version: "1.0.0" });
  const fleet = repo({ "r.yaml": [chart, remoteManifest(`${server.url}/m.yaml`)] });
  const refused = new Set();
  server.failWhile(502, ({ url }) => !refused.has(url) && Boolean(refused.add(url)));
  assert.deepEqual(names(await fleet.render("r.yaml", { env: server.env })), ["a-queue", "m"]);
  assert.equal(refused.size, 3);
});

Deno.test("a download that breaks off is tried again", async () => {
  const breaks = firstOnes(1);
  const brokenBody = () =>
    new ReadableStream({
      start: (body) => body.enqueue(new TextEncoder().encode("apiVersion: v1\n")),
      pull: (body) => setTimeout(50).then(() => body.error("This test breaks the connection on purpose.")),
    });
  await using server = await startFileServer({
    "/m.yaml": () => new Response(breaks() ? brokenBody() : configMap("m")),
  });
  const fleet = repo({ "r.yaml": remoteManifest(`${server.url}/m.yaml`) });
  assert.deepEqual(names(await fleet.render("r.yaml", { env: server.env })), ["m"]);
});

Deno.test("a refusal is not repeated", async () => {
  await using origin = await startOrigin();
  origin.failWhile(403, () => true);
  failed(await origin.run("main"), "denies access");
  assert.equal(origin.requests.length, 1);
});

Deno.test("the sidecar waits for a server that is restarting", async () => {
  await using origin = await startOrigin();
  await origin.down();
  const found = origin.found("main", { env: SIDECAR });
  await setTimeout(2000);
  origin.up();
  assert.deepEqual(await found, ["main"]);
});

Deno.test("one render tries again for all, and they all fail with it", async () => {
  await using origin = await startOrigin();
  const commit = origin.source.git("rev-parse", "HEAD");
  origin.failWhile(503, () => true);
  const results = await several(4, () => origin.run(commit, { env: { ...SIDECAR, NYL_GIT_TIMEOUT: "9" } }));
  for (const result of results) {
    assert.doesNotMatch(failed(result, "is overloaded or out of order", "503", "hard-refresh"), /mount/);
  }
  assert.ok(origin.requests.length <= 6, `${origin.requests.length} requests`);

  // A render that starts after the failure asks for itself.
  origin.up();
  assert.deepEqual(await origin.found(commit, { env: SIDECAR }), ["main"]);
});

Deno.test("a render that waited for another names the whole time", async () => {
  await using origin = await startOrigin();
  const commit = origin.source.git("rev-parse", "HEAD");
  origin.hang();
  for (const result of await several(3, () => origin.run(commit, { env: { NYL_GIT_TIMEOUT: "7" } }))) {
    failed(result, "no answer within 7 s", "NYL_GIT_TIMEOUT");
  }
  assert.equal(origin.requests.length, 1);
});

Deno.test("the history is searched once for a commit that is gone, and again when a branch has moved", async () => {
  await using origin = await startOrigin({ old: true });
  const { git, commit } = origin.source;
  const gone = commit(state("gone"));
  git("reset", "--hard", "HEAD^");
  for (let count = 0; count < 3; count++) failed(await origin.run(gone), `has no revision "${gone}"`);
  assert.equal(origin.fetches(), 1);
  git("reset", "--hard", gone);
  commit(state("later"));
  assert.deepEqual(await origin.found(gone), ["gone"]);
});
