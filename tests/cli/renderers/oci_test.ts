import assert from "node:assert/strict";
import { filesIn, readExport, ROOT } from "../../support/fleet.ts";
import { failed, succeeded, tempDir } from "../../support/nyl.ts";
import { layerOf, pushImage } from "../../support/oci_images.ts";
import { configMap, link } from "../../support/repo.ts";
import { startOciRegistry } from "../../support/servers/oci_registry.ts";
import { applications, fleetOf } from "../../support/sources.ts";

const layer = (version) => layerOf({ "web/a.yaml": configMap("a", `at: ${version}`) });

/** A fleet whose Application `web` is the folder web/ of an image. */
function fleetAt(registry, repoURL, targetRevision) {
  const it = fleetOf({ web: { repoURL, targetRevision, path: "web" } });
  const run = (command, args = [], env = {}) => it.nyl([command, ROOT, ...args], { env: { ...registry.env, ...env } });
  async function deployed(args = [], env = {}) {
    const out = `${tempDir()}/out`;
    succeeded(await run("export", ["--out", out, ...args], env));
    return readExport(out).web?.[0].data.at;
  }
  return { ...it, run, deployed };
}

Deno.test("a change of the tag shows what differs between the images", async () => {
  await using registry = await startOciRegistry([], { tokens: true });
  const { repoURL } = pushImage(registry, "shop", "1.0.0", layer("one"));
  const { digest } = pushImage(registry, "shop", "2.0.0", layer("two"));
  const it = fleetAt(registry, repoURL, "1.0.0");
  it.write({ [ROOT]: applications({ web: { repoURL, targetRevision: digest, path: "web" } }) });
  assert.match(succeeded(await it.run("diff", ["--base", "HEAD"])), /^ +- +at: one\n +\+ +at: two$/m);
});

Deno.test("the cache serves a version offline, and never a tag that has moved", async () => {
  await using registry = await startOciRegistry();
  const { repoURL } = pushImage(registry, "shop", "1.0.0", layer("one"));
  const it = fleetAt(registry, repoURL, "1.0.0");
  assert.equal(await it.deployed(["--offline"]), undefined);
  assert.equal(await it.deployed(), "one");
  assert.equal(await it.deployed(["--offline"]), "one");
  pushImage(registry, "shop", "1.0.0", layer("again"));
  assert.equal(await it.deployed(), "again");
});

Deno.test("nyl vendor stores an image, and removes it when nothing needs it", async () => {
  await using registry = await startOciRegistry();
  const { repoURL } = pushImage(registry, "shop", "latest", layerOf({ "a.yaml": configMap("a", "at: top") }));
  const it = fleetAt(registry, repoURL, "latest");
  it.write({ [ROOT]: applications({ web: { repoURL, targetRevision: "latest", path: "." } }) });
  succeeded(await it.run("vendor"));
  const stored = Object.entries(filesIn(`${it.dir}/bootstrap/.nyl-vendor`));
  const lock = JSON.parse(stored.find(([name]) => name.endsWith(".lock"))[1]);
  assert.deepEqual([lock.nylVendor, lock.type, lock.url, lock.version], [1, "image", repoURL, "latest"]);
  assert.equal(await it.deployed(["--offline"], { NYL_CACHE_DIR: tempDir() }), "top");

  it.write({ [ROOT]: applications({ web: { path: "web" } }), "web/a.yaml": configMap("a") });
  succeeded(await it.run("vendor", ["--prune"]));
  assert.deepEqual(Object.keys(filesIn(`${it.dir}/bootstrap`)), ["/apps.yaml"]);
});

Deno.test("a layer of another media type needs Argo CD's setting", async () => {
  await using registry = await startOciRegistry();
  const type = "application/vnd.cncf.flux.content.v1.tar+gzip";
  const { repoURL } = pushImage(registry, "shop", "1.0.0", layerOf({ "web/a.yaml": configMap("a", "at: one") }, type));
  const it = fleetAt(registry, repoURL, "1.0.0");
  const allowing = (types) => ({ "nyl.toml": `[argocd.settings]\n"reposerver.oci.layer.media.types" = "${types}"\n` });
  assert.match(succeeded(await it.run("check")), /web is not previewed: .*only if reposerver.oci.layer.media.types/);
  it.write(allowing("application/other"));
  assert.match((await it.run("check")).stdout, /error: .*only if reposerver.oci.layer.media.types/);
  it.write(allowing(`application/other,${type}`));
  assert.equal(await it.deployed(), "one");
});

Deno.test("a tag that does not exist is an error, and what cannot be trusted is not previewed", async () => {
  await using registry = await startOciRegistry();
  const { repoURL } = pushImage(registry, "shop", "linked", layerOf({ "web/a.yaml": link("/etc/passwd") }));
  failed(await fleetAt(registry, repoURL, "gone").run("export", ["--out", tempDir()]), "has no image gone");
  assert.match(succeeded(await fleetAt(registry, repoURL, "linked").run("check")), /web\/a\.yaml: is a symbolic link/);

  pushImage(registry, "swapped", "1.0.0", layer("one"));
  for (const path of Object.keys(registry.routes).filter((it) => it.startsWith("/v2/swapped/blobs/"))) {
    registry.routes[path] = layer("other").content;
  }
  const swapped = fleetAt(registry, repoURL.replace("shop", "swapped"), "1.0.0");
  assert.match(succeeded(await swapped.run("check")), /the registry sent other bytes/);
});
