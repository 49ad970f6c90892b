import assert from "node:assert/strict";
import { randomBytes } from "node:crypto";
import { globSync } from "node:fs";
import { gzipSync } from "node:zlib";
import { chart, chartFolder, helmChart, remoteManifest } from "../../support/charts.ts";
import { failed, tempDir } from "../../support/nyl.ts";
import { configMap, names, repo } from "../../support/repo.ts";
import { sha256 } from "../../support/servers/chart_package.ts";
import { startChartRepository } from "../../support/servers/chart_repository.ts";
import { needsSmallDisk, onSmallDisk } from "../../support/small_disk.ts";
import { needs, needsAll } from "../../support/tools.ts";

const ARCHIVE = "/queue-1.0.0.tgz";
const queueFrom = ({ url }) => helmChart("a", { repository: url, name: "queue", version: "1.0.0" });

Deno.test("an answer that is no whole chart is not cached", needs("helm", "openssl"), async () => {
  await using server = await startChartRepository([chartFolder("queue")]);
  const [fleet, { env }, archive] = [repo({ "r.yaml": queueFrom(server) }), server, server.routes[ARCHIVE]];
  const results = [];
  for (const answer of ["<html>Back soon</html>", archive.slice(0, -10), gzipSync("Back soon")]) {
    server.routes[ARCHIVE] = answer;
    results.push(await fleet.nyl(["render", "r.yaml"], { env }));
  }
  server.routes[ARCHIVE] = archive;
  assert.deepEqual(names(await fleet.render("r.yaml", { env })), ["a-queue"]);
  for (const result of results) failed(result, "no usable chart archive");
});

Deno.test("a damaged entry is fetched again, and then serves again", needs("helm", "openssl"), async () => {
  await using server = await startChartRepository([chartFolder("queue")]);
  server.routes["/m.yaml"] = configMap("m");
  const pinned = remoteManifest(`${server.url}/m.yaml`, { sha256: sha256(configMap("m")) });
  const [fleet, { env }] = [repo({ "r.yaml": [queueFrom(server), pinned] }), server];
  const objects = await fleet.render("r.yaml", { env });
  const damages = {
    "*/data/*": (path) => Deno.truncateSync(path, 20),
    "*/data": (path) => Deno.removeSync(path, { recursive: true }),
  };
  for (const [pattern, damage] of Object.entries(damages)) {
    const paths = globSync(`${fleet.cache}/*/${pattern}`);
    assert.ok(paths.length >= 2);
    paths.forEach(damage);
    assert.deepEqual(await fleet.render("r.yaml", { env }), objects);
    assert.deepEqual(await fleet.render("r.yaml", { env, args: ["--offline"] }), objects);
  }
});

const needsHelmAndDisk = needsAll(needs("helm", "openssl"), needsSmallDisk);

Deno.test(
  "charts and manifests that do not fit on the cache's disk use a temporary folder",
  needsHelmAndDisk,
  async () => {
    const ballast = { "files/ballast": new Uint8Array(randomBytes(1_500_000)) };
    await using server = await startChartRepository([chartFolder("queue", ballast)]);
    const large = server.routes["/m.yaml"] = configMap("m", `k: ${"x".repeat(1_500_000)}`);
    const fleet = repo({
      ...chart("local", ballast),
      "pulled.yaml": queueFrom(server),
      "local.yaml": helmChart("a", "./local"),
      "pinned.yaml": remoteManifest(`${server.url}/m.yaml`, { sha256: sha256(large) }),
    });
    const options = { env: { ...server.env, TMPDIR: tempDir() }, wrapper: onSmallDisk("$NYL_CACHE_DIR", "true") };
    for (const [file, name] of [["pulled.yaml", "a-queue"], ["local.yaml", "a-local"], ["pinned.yaml", "m"]]) {
      assert.deepEqual(names(await fleet.render(file, options)), [name]);
    }
    assert.deepEqual([...Deno.readDirSync(options.env.TMPDIR)], []);
  },
);
