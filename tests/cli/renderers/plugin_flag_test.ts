import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { fleet, ROOT } from "../../support/fleet.ts";
import { failed, spawnNyl, succeeded, tempDir } from "../../support/nyl.ts";
import { declaring, plugin, renderedBy, shell } from "../../support/plugins.ts";
import { configMap, folder, link, names } from "../../support/repo.ts";
import { application, fleetOf } from "../../support/sources.ts";
import { hasEnded, until, waitingForChild } from "../../support/waiting.ts";

const FILES = { "web/a.yaml": configMap("a"), "shared/b.yaml": configMap("b"), "docs/README.md": "Words" };

/** The flag that names a file outside the repository with these documents. */
const flagFor = (...documents) => ["--plugin", `${folder({ "plugin.yaml": documents }).dir}/plugin.yaml`];

Deno.test("only --plugin runs a plugin, on a copy and with a clean environment", async () => {
  const mark = `${tempDir()}/ran`;
  const script = `env > ${mark}; rm ../shared/b.yaml; sed "s/name: a/name: $ARGOCD_ENV_NAME/" made`;
  const mine = plugin("mine", script, { init: shell("cp a.yaml made") });
  const it = fleetOf({ argocd: { path: "argocd" }, web: renderedBy("mine", "web", { NAME: "$ARGOCD_APP_NAME" }) }, {
    ...FILES,
    "argocd/plugins.yaml": declaring(mine),
  });
  assert.equal((await it.exported()).web, undefined);
  assert.ok(!existsSync(mark));

  assert.deepEqual(names((await it.exported("--plugin", "argocd/plugins.yaml")).web), ["web"]);
  succeeded(await it.nyl(["check", ROOT, ...flagFor(mine)], { env: { GITHUB_TOKEN: "secret" } }));
  const others = Deno.readTextFileSync(mark).match(/^(?!ARGOCD_|KUBE_|PWD|SHLVL|_=)\w+(?==)/gm);
  assert.deepEqual(others.sort(), ["HOME", "PATH", "TMPDIR"]);
  assert.equal(it.git("status", "--porcelain"), "");
});

Deno.test("its inputs are the whole repository, and it runs on each side of a diff", async () => {
  const it = fleetOf({ web: renderedBy("mine", "web") }, {
    ...FILES,
    "web/shared": link("../shared"),
    "web/up": link(".."),
  });
  const flag = flagFor(plugin("mine", "cat shared/b.yaml"));
  assert.deepEqual(await it.affected("docs/README.md", ...flag), ["web"]);
  it.write({ "shared/b.yaml": configMap("b", "k: v") });
  const { sections } = await it.diff(...flag);
  assert.deepEqual(sections.map(({ title, changes }) => [title, changes.map(({ name }) => name)]), [["web", ["b"]]]);
});

Deno.test("a path annotation narrows its inputs, and it is given nothing else", async () => {
  const annotated = application("web", renderedBy("mine", "web"));
  annotated.metadata.annotations = { "argocd.argoproj.io/manifest-generate-paths": ".; /shared/*.yaml" };
  const it = fleet({ [ROOT]: annotated, ...FILES });
  const flag = flagFor(plugin("mine", "cat ../shared/b.yaml"));
  assert.deepEqual(names((await it.exported(...flag)).web), ["b"]);
  assert.deepEqual(await it.affected("docs/README.md", ...flag), []);
  assert.deepEqual(await it.affected("shared/new.yaml", ...flag), ["web"]);
  // The annotation also says what a plugin that is not run may read.
  assert.deepEqual(await it.affected("shared/b.yaml"), ["web"]);
  const straying = flagFor(plugin("mine", "cat ../docs/README.md"));
  failed(await it.run("export", "--out", tempDir(), ...straying), "generate command of the plugin mine", "annotation");
});

Deno.test("a plugin that is stopped takes the programs that it started with it", async () => {
  const pidFile = `${tempDir()}/pid`;
  const it = fleetOf({ web: renderedBy("mine", "web") }, FILES);
  const child = spawnNyl(["check", ROOT, ...flagFor(plugin("mine", waitingForChild(pidFile)))], { cwd: it.dir });
  await until("the plugin's child", () => existsSync(pidFile));
  child.kill("SIGTERM");
  assert.equal((await child.output()).code, 143);
  await until("the child's end", () => hasEnded(Deno.readTextFileSync(pidFile)));
});

Deno.test("a program that is missing here is no fault of the source", async () => {
  const it = fleetOf({ web: renderedBy("mine", "web") }, FILES);
  const { code, findings } = await it.check(...flagFor(plugin("mine", { command: ["no-such-renderer"] })));
  assert.deepEqual([code, findings.map(({ rule }) => rule)], [0, ["not-previewed"]]);
  assert.match(findings[0].message, /no-such-renderer/);
});

Deno.test("a source that the discover command passes over is rendered as usual", async () => {
  const it = fleetOf({ web: { path: "web" }, shared: { path: "shared" } }, FILES);
  const mine = plugin("mine", "sed s/name:.a/name:\\ claimed/ a.yaml", { discover: { find: shell("ls a.yaml") } });
  const { web, shared } = await it.exported(...flagFor(mine));
  assert.deepEqual(names([...web, ...shared]), ["claimed", "b"]);
});

Deno.test("a file without a plugin is refused, and the sidecar has no such flag", async () => {
  const it = fleetOf({ web: { path: "web" } }, FILES);
  failed(await it.run("list", "--plugin", "web/a.yaml"), "web/a.yaml: holds no ConfigManagementPlugin");
  failed(await it.run("list", "--plugin", "gone.yaml"), "gone.yaml: cannot be read");
  assert.equal((await it.nyl(["cmp", "--plugin", "web/a.yaml"])).code, 2);
});
