import assert from "node:assert/strict";
import { existsSync, readdirSync } from "node:fs";
import { chart, chartFolder, helmChart, remoteManifest } from "../../support/charts.ts";
import { failed, succeeded, tempDir } from "../../support/nyl.ts";
import { configMap, folder, generator, link, names, release, repo, yaml } from "../../support/repo.ts";
import { sha256 } from "../../support/servers/chart_package.ts";
import { startChartRepository } from "../../support/servers/chart_repository.ts";
import { startFileServer } from "../../support/servers/file_server.ts";
import { startGitServer } from "../../support/servers/git_server.ts";
import { startOciRegistry } from "../../support/servers/oci_registry.ts";
import { annotationOf } from "../../support/sidecar.ts";
import { needs } from "../../support/tools.ts";

const tools = needs("helm", "openssl");
const vendor = async (fleet, { env }, ...args) => succeeded(await fleet.nyl(["vendor", ...args], { env }));
const filesIn = (fleet, dir) => readdirSync(`${fleet.dir}/${dir}`).filter((name) => name[0] !== ".").sort();
const AIR_GAP = { args: ["--offline", "--no-cache"] };

Deno.test("after vendoring, a fresh clone renders every kind of remote with no server", tools, async () => {
  await using http = await startChartRepository([chartFolder("queue"), chartFolder("nested")]);
  await using oci = await startOciRegistry([chartFolder("store")]);
  const from = (name) => ({ repository: http.url, name, version: "1.0.0" });
  const origin = repo(chart("tool", { [`${"long/".repeat(25)}name.txt`]: "" }, { dependencies: [from("queue")] }));
  origin.commit();
  await using git = await startGitServer(origin.dir);
  http.routes["/all.yaml"] = yaml(configMap("c"), helmChart("in", from("nested"))).replaceAll("\n", "\r\n");
  const fleet = repo({
    ".gitignore": "*.tgz\n*.lock\n",
    ".gitattributes": "* text=auto\n",
    "root.yaml": generator({ path: "apps/**" }, { manifestGeneratePaths: "inline" }),
    ...chart("umbrella", {}, { dependencies: [from("queue")] }),
    "apps/a/r.yaml": [
      release("a", { include: ["**"] }),
      helmChart("http", from("queue")),
      helmChart("oci", { repository: `${oci.repository}/store`, version: "1.0.0" }),
      helmChart("git", { repository: `git+${git.repoUrl}`, name: "tool" }),
      remoteManifest(`${http.url}/all.yaml`),
    ],
    "apps/b/r.yaml": [release("b"), helmChart("local", "/umbrella")],
  });
  const missing = ["the chart queue 1.0.0 of", "/charts/store is neither", "/repo.git at HEAD", "/all.yaml is neither"];
  failed(await fleet.nyl(["render", "apps/a/r.yaml", "--offline"]), ...missing);
  const online = await Promise.all(["a", "b"].map((it) => fleet.render(`apps/${it}/r.yaml`, { env: http.env })));

  assert.match(
    await vendor(fleet, http, "root.yaml"),
    /^stored {2}apps\/b\/.nyl-vendor\/queue-1.0.0-\w{12}.tgz\n6 stored/m,
  );
  await Promise.all([http, oci, git].map((server) => server.down()));
  assert.equal(await vendor(fleet, http, "root.yaml", "--prune"), "0 stored, 6 unchanged, 0 removed.\n");
  fleet.commit();
  const clone = folder();
  clone.git("clone", "--quiet", fleet.dir, ".");
  assert.deepEqual(await Promise.all(["a", "b"].map((it) => clone.render(`apps/${it}/r.yaml`, AIR_GAP))), online);
  succeeded(await fleet.nyl(["check", "root.yaml", ...AIR_GAP.args]));
  const [application] = await fleet.render("root.yaml", AIR_GAP);
  assert.match(
    annotationOf(application),
    /^\/apps\/a[^;]*(;\/apps\/a[^;]*)*; \/apps\/nyl.toml; \/nyl.toml$/,
  );
});

Deno.test("a vendored file that is changed or missing is an error, which vendoring mends", tools, async () => {
  await using server = await startFileServer({ "/a.yaml": configMap("one") });
  const url = `${server.url}/a.yaml`;
  const fleet = repo({ "r.yaml": remoteManifest(url) });
  await vendor(fleet, server, "r.yaml");
  const [lock, content] = filesIn(fleet, ".nyl-vendor").map((name) => `.nyl-vendor/${name}`);
  const stem = `.nyl-vendor/a-yaml-${sha256(JSON.stringify(["manifest", url, "", ""])).slice(0, 12)}`;
  assert.deepEqual([lock, content], [`${stem}.lock`, `${stem}.manifest`]);
  assert.deepEqual(JSON.parse(fleet.read(lock)), {
    nylVendor: 1,
    type: "manifest",
    url,
    sha256: sha256(configMap("one")),
  });
  for (
    const [damage, message] of [
      [{ [content]: configMap("two") }, `${content}: has the digest ${sha256(configMap("two"))}, but its lock says`],
      [{ [content]: null }, `${content}: is missing`],
      [{ [lock]: null }, `${lock}: is missing`],
      [{ [lock]: fleet.read(lock).replace('"nylVendor": 1', '"nylVendor": 2') }, "is not a vendor lock of format 1"],
    ]
  ) {
    failed(await fleet.write(damage).nyl(["render", "r.yaml"], { env: server.env }), message);
    assert.match(await vendor(fleet, server, "r.yaml"), /1 stored/);
  }
  assert.deepEqual(names(await fleet.render("r.yaml", AIR_GAP)), ["one"]);
});

Deno.test("what is vendored stays until --update, and a failed run writes nothing", tools, async () => {
  await using server = await startFileServer({ "/a.yaml": configMap("one") });
  const fleet = repo({ "r.yaml": ["a", "b"].map((it) => remoteManifest(`${server.url}/${it}.yaml`)) });
  failed(await fleet.nyl(["vendor", "r.yaml"], { env: server.env }), "status 404");
  assert.ok(!existsSync(`${fleet.dir}/.nyl-vendor`));
  server.routes["/b.yaml"] = configMap("b");
  await vendor(fleet, server, "r.yaml");
  server.routes["/a.yaml"] = configMap("two");
  assert.match(await vendor(fleet, server, "r.yaml"), /^0 stored/);
  assert.match(await vendor(fleet, server, "r.yaml", "--update"), /^1 stored, 1 unchanged/m);
  assert.deepEqual(names(await fleet.render("r.yaml", AIR_GAP)), ["two", "b"]);
});

Deno.test("--prune removes only what vendoring wrote and no cluster needs", tools, async () => {
  await using server = await startFileServer(
    Object.fromEntries(["old", "eu", "us"].map((it) => [`/${it}`, configMap(it)])),
  );
  const fleet = repo({
    "nyl.toml": '[project]\nvendor_path = "third_party"\n',
    "third_party/mine.tgz": "",
    "third_party/mine.lock": "{}",
    "eu.env": "NYL_REGION=eu\n",
    "us.env": "NYL_REGION=us\n",
    "apps/r.yaml": remoteManifest(`${server.url}/old`),
  });
  const left = () => filesIn(fleet, "third_party").map((name) => name.replace(/-\w{12}/, ""));
  await vendor(fleet, server, "apps/r.yaml");
  fleet.write({ "apps/r.yaml": remoteManifest(`${server.url}/{{env.NYL_REGION}}`) });
  const clusters = ["apps/r.yaml", "--env-file", "eu.env", "--env-file", "us.env"];
  assert.match(await vendor(fleet, server, ...clusters), /^2 stored, 0 unchanged, 0 removed/m);
  assert.match(await vendor(fleet, server, ...clusters, "--prune"), /^removed third_party\/old-/);
  assert.deepEqual(left(), ["eu.lock", "eu.manifest", "mine.lock", "mine.tgz", "us.lock", "us.manifest"]);
  await vendor(fleet.write({ "apps/r.yaml": configMap("c") }), server, "apps/r.yaml", "--prune");
  assert.deepEqual(left(), ["mine.lock", "mine.tgz"]);
});

Deno.test("vendoring writes nowhere but in the working tree", tools, async () => {
  await using server = await startFileServer({ "/a.yaml": configMap("one") });
  const [outside, manifest, { env }] = [tempDir(), remoteManifest(`${server.url}/a.yaml`), server];
  const other = repo({ "apps/r.yaml": [release("r"), manifest] });
  other.commit();
  await using git = await startGitServer(other.dir);
  const fleet = repo({
    "linked/r.yaml": manifest,
    "linked/.nyl-vendor": link(outside),
    "git/r.yaml": manifest,
    "git/nyl.toml": '[project]\nvendor_path = "../.git/x"\n',
    "root.yaml": generator({ repoURL: git.repoUrl, path: "apps" }),
  });
  failed(await fleet.nyl(["vendor", "linked/r.yaml"], { env }), "leads outside the repository");
  failed(await fleet.nyl(["vendor", "git/r.yaml"], { env }), ".git/x: cannot be a vendor folder");
  failed(
    await fleet.nyl(["vendor", "root.yaml"], { env }),
    "apps/r.yaml needs the manifest",
    "not read from this working tree",
  );
  assert.deepEqual(readdirSync(outside), []);
});
