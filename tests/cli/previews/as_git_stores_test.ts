// A preview sees the working tree as Argo CD will see it once it is committed.

import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { chart } from "../../support/charts.ts";
import { app, readExport } from "../../support/fleet.ts";
import { failed, succeeded, tempDir } from "../../support/nyl.ts";
import { configMap, generator, names, repo } from "../../support/repo.ts";
import { application } from "../../support/sources.ts";
import { needs, runTool } from "../../support/tools.ts";
import { committed } from "../../support/whole_repository.ts";

const WEB = { "apps/web.yaml": application("web", { path: "web" }), "web/a.yaml": configMap("a") };

async function exported(it, ...args) {
  const out = `${tempDir()}/out`;
  succeeded(await it.run("export", ...args, "--out", out));
  return readExport(out);
}

Deno.test("a file that Git ignores does not exist, unless it is tracked or named", async () => {
  const it = committed({ ...WEB, "web/tracked.dec.yaml": configMap("tracked") });
  it.commit({ ".gitignore": "*.dec.yaml\nout/\n" });
  it.write({ "web/s.dec.yaml": configMap("plaintext"), "out/web.yaml": application("built", { path: "web" }) });
  assert.deepEqual(names((await exported(it)).web), ["a", "tracked"]);
  assert.deepEqual([await it.listed(), await it.listed("out/web.yaml")], [["web"], ["built"]]);
});

Deno.test("an archive that helm dependency update left does not hide a change", needs("helm"), async () => {
  const dependencies = [{ name: "lib", version: "1.0.0", repository: "file://../lib" }];
  const it = committed({
    "apps/web.yaml": WEB["apps/web.yaml"],
    ...chart("web", {}, { dependencies }),
    ...chart("lib"),
    ".gitignore": "charts/\nChart.lock\n",
  });
  await runTool("helm", ["dependency", "update", "--skip-refresh", "web"], { cwd: it.dir, env: { HOME: tempDir() } });
  assert.deepEqual(await it.write({ "lib/templates/b.yaml": configMap("b") }).sections(), ["web changed"]);
});

Deno.test("a source in a submodule that is not checked out is an error", async () => {
  const inner = repo({ "a.yaml": configMap("a") }, null);
  inner.commit();
  const it = committed({ "apps/web.yaml": WEB["apps/web.yaml"] });
  it.git("-c", "protocol.file.allow=always", "submodule", "--quiet", "add", inner.dir, "web");
  it.commit();
  assert.deepEqual(names((await exported(it)).web), ["a"]);
  it.git("submodule", "--quiet", "deinit", "--force", "web");
  failed(
    await it.run("export", "--out", `${tempDir()}/out`),
    /^web: is a submodule whose files are not here\n.*submodule update/,
  );
});

Deno.test("a sparse checkout is refused for what it is", async () => {
  const it = committed(WEB);
  it.git("sparse-checkout", "set", "apps");
  for (const args of [["check"], ["diff", "apps", "--base", "HEAD"]]) {
    failed(await it.run(...args), "is a sparse checkout");
  }
});

Deno.test("files have the line ends that Git stores", needs("kustomize"), async () => {
  const it = committed({
    "apps/web.yaml": WEB["apps/web.yaml"],
    "web/kustomization.yaml": { configMapGenerator: [{ name: "c", files: ["unix.txt", "windows.txt"] }] },
    "web/unix.txt": "a\nb\n",
    "web/windows.txt": "a\r\nb\r\n",
  });
  const stored = await exported(it);
  it.git("config", "core.autocrlf", "true");
  it.write({ web: null }).git("checkout", "--", "web");
  assert.equal(it.read("web/unix.txt"), "a\r\nb\r\n");
  assert.deepEqual(await exported(it), stored);
  assert.deepEqual(stored.web[0].data, { "unix.txt": "a\nb\n", "windows.txt": "a\r\nb\r\n" });
});

Deno.test("a binary file keeps its carriage returns", needs("kustomize"), async () => {
  const bytes = "a\r\n\0b\r\n";
  const it = committed({
    "apps/web.yaml": WEB["apps/web.yaml"],
    "web/kustomization.yaml": { secretGenerator: [{ name: "c", files: ["image.bin"] }] },
    "web/image.bin": bytes,
  });
  it.git("config", "core.autocrlf", "true");
  assert.deepEqual((await exported(it)).web[0].data, { "image.bin": btoa(bytes) });
});

Deno.test("two exports into one folder never leave a mixture", async () => {
  const releases = Array.from({ length: 150 }, (_, at) => [`apps/r${at}.yaml`, app(`r${at}`, "k: {{ values.k }}")]);
  const it = committed({ "root.yaml": generator({ path: "apps" }), ...Object.fromEntries(releases) });
  const out = `${tempDir()}/out`;
  const run = (value) => it.run("export", "--out", out, "--set", `k=${value}`);
  for (const round of ["first", "second"]) {
    const results = await Promise.all([run(`${round}-a`), run(`${round}-b`)]);
    const { root: _root, ...applications } = readExport(out);
    assert.equal(new Set(Object.values(applications).map(([{ data }]) => data.k)).size, 1);
    assert.ok(results.some(({ code }) => code === 0));
  }

  // An export waits for as long as another one is publishing.
  Deno.mkdirSync(`${out}/.nyl-export-lock/held`, { recursive: true });
  const waiting = run("later");
  while (![...Deno.readDirSync(out)].some(({ name }) => isWaiting(`${out}/${name}`))) {
    await new Promise((it) => setTimeout(it, 20));
  }
  assert.doesNotMatch(Deno.readTextFileSync(`${out}/r0/manifests.yaml`), /later/);
  Deno.removeSync(`${out}/.nyl-export-lock`, { recursive: true });
  succeeded(await waiting);
  assert.match(Deno.readTextFileSync(`${out}/r0/manifests.yaml`), /later/);
});

const isWaiting = (draft) => existsSync(`${draft}/lock`);
