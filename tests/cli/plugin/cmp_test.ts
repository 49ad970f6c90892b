import assert from "node:assert/strict";
import { load } from "js-yaml";
import { failed, nyl, succeeded } from "../../support/nyl.ts";
import { configMap, folder, generator, link, projectWith, release, repo } from "../../support/repo.ts";
import { startGitServer } from "../../support/servers/git_server.ts";
import { application, cmp, generate, objectsOf, transfer } from "../../support/sidecar.ts";
import { needsAll, onlyWith, runTool } from "../../support/tools.ts";

const ONLY_THE_LOG_LINE = /^application=.*\n$/;
const WEB = "apps/web/release.yaml";
const fleetWith = (files = {}) =>
  repo({
    "nyl.toml": projectWith({ domain: "example.com" }),
    "bootstrap/apps.yaml": generator({ paths: ["apps/*"] }),
    [WEB]: [release("web"), configMap("web", "host: {{ values.domain | default('fallback') }}")],
    ...files,
  });
const ROOT = application("bootstrap/apps.yaml");

Deno.test("nyl cmp config prints a plugin named nyl-v2, with no shell and no discovery", async () => {
  assert.deepEqual(load(succeeded(await nyl(["cmp", "config"]))), {
    apiVersion: "argoproj.io/v1alpha1",
    kind: "ConfigManagementPlugin",
    metadata: { name: "nyl" },
    spec: { version: "v2", generate: { command: ["nyl", "cmp"] }, provideGitCreds: true },
  });
  assert.equal((await nyl(["cmp", "cnofig"])).code, 2);
  failed(await nyl(["cmp"]), "NYL_CMP_TEMPLATE_INPUT is not set");
});

Deno.test("the plugin renders with no .git or an empty one, however the source path is spelt", async () => {
  const { root, ...options } = transfer(fleetWith(), ROOT);
  assert.deepEqual(Object.keys(objectsOf(await nyl(["cmp"], options))), ["web"]);
  Deno.mkdirSync(`${root}/.git`);
  options.env.ARGOCD_APP_SOURCE_PATH = "./bootstrap/";
  assert.deepEqual(Object.keys(objectsOf(await nyl(["cmp"], options))), ["web"]);
});

Deno.test("a folder that repeats the source path is not taken for the root", async () => {
  const fleet = fleetWith({ "a/a/x.yaml": configMap("right"), "a/a/a/a/x.yaml": configMap("wrong") });
  for (const annotation of [undefined, "/a", "."]) {
    assert.deepEqual(Object.keys(await generate(fleet, application("a/a/x.yaml", {}, annotation))), ["right"]);
  }
});

Deno.test("the original's shell wrapper works", async () => {
  const script = 'exec "$@" render "${ARGOCD_ENV_NYL_CMP_TEMPLATE_INPUT:-$NYL_CMP_TEMPLATE_INPUT}"';
  const wrapper = ["sh", "-c", script, "sh"];
  const fleet = fleetWith();
  const { web } = objectsOf(await nyl([], { ...transfer(fleet, ROOT), wrapper }));
  assert.equal(objectsOf(await nyl([], { ...transfer(fleet, web), wrapper })).web.data.host, "example.com");
});

Deno.test("the plugin fails if the release is not the Application's", async () => {
  const fleet = fleetWith();
  const { web } = await generate(fleet, ROOT);
  for (const changed of [release("shop"), release("web", { namespace: "other" }), configMap("web"), ""]) {
    failed(await cmp(fleet.write({ [WEB]: changed }), web), "is for the release apps/web", "sync the parent");
  }
});

Deno.test("what Argo CD did not send is an error, not an absence", async () => {
  const fleet = fleetWith({ "apps/plain/a.yaml": configMap("a", "a: {{ env.NYL_A }}") });
  failed(await cmp(fleet, application(WEB, {}, ".")), '"apps/nyl.toml" is needed, but Argo CD sent only "apps/web"');
  failed(await cmp(fleet, application("bootstrap/apps.yaml", {}, ".")), 'Argo CD sent only "bootstrap"');
  fleet.write({ "apps/web/root.yaml": generator({ paths: ["apps/**"] }, { allowEmpty: true }) });
  failed(await cmp(fleet, application("apps/web/root.yaml", {}, ".")), 'Argo CD sent only "apps/web"');
  const plain = application("apps/plain/a.yaml", { NYL_A: "b", NYL_PROFILE: "production" }, ".");
  assert.deepEqual((await generate(fleet, plain)).a.data, { a: "b" });
});

Deno.test("the plugin reads nothing above the transfer root", async () => {
  const fleet = fleetWith({
    "include.yaml": release("a", { include: ["../other/a.yaml"] }),
    "link.yaml": link("../other/a.yaml"),
  }).write({ "nyl.toml": null });
  const run = (app, env) => {
    const { base, ...options } = transfer(fleet, app, { env });
    folder({
      "_cmp_server/other/a.yaml": configMap("theirs"),
      "_cmp_server/nyl.toml": projectWith({ domain: "theirs" }),
    }, base);
    return nyl(["cmp"], options);
  };
  assert.equal(objectsOf(await run(application(WEB))).web.data.host, "fallback");
  failed(await run(application("include.yaml")), "outside the repository");
  failed(await run(application("link.yaml")), "outside the repository");
  failed(await run(application("a", { NYL_CMP_TEMPLATE_INPUT: "../other/a.yaml" })), "outside the repository");
  failed(await run(application(WEB, { NYL_CMP_TEMPLATE_INPUT: "../other/a.yaml" }, ".")), "sent only");
  assert.equal(objectsOf(await run(application(WEB, { NYL_CMP_INPUTS: "/;/.." }))).web.data.host, "fallback");
});

Deno.test("an Application's variables cannot move the cache or the repository", async () => {
  const elsewhere = folder({ "apps/x/release.yaml": release("elsewhere") });
  const other = repo({ "apps/db/release.yaml": release("db") });
  other.commit();
  await using server = await startGitServer(other.dir, { tls: false });
  const fleet = fleetWith({ "bootstrap/apps.yaml": generator({ repoURL: server.repoUrl, paths: ["apps/*"] }) });
  const env = { NYL_APPGEN_REPO_PATH_OVERRIDE: elsewhere.dir, NYL_CACHE_DIR: `${elsewhere.dir}/cache` };
  const { db, ...others } = await generate(fleet, application("bootstrap/apps.yaml", env));
  assert.deepEqual([db.spec.source.plugin.env.length, others], [3, {}]);
  assert.deepEqual([...Deno.readDirSync(elsewhere.dir)].map(({ name }) => name), ["apps"]);
});

Deno.test("Argo CD's Git credentials go to their own host only", async () => {
  const other = repo({ "apps/db/release.yaml": release("db") });
  other.commit();
  const options = { tls: false, auth: { username: "argocd", password: "argocd" } };
  await using ours = await startGitServer(other.dir, options);
  await using theirs = await startGitServer(other.dir, options);
  const askpass = `${folder({ askpass: "#!/bin/sh\necho argocd\n" }).dir}/askpass`;
  Deno.chmodSync(askpass, 0o755);

  for (
    const given of [{ GIT_ASKPASS: askpass }, {
      ARGOCD_GIT_AUTH_HEADER: `Authorization: Basic ${btoa("argocd:argocd")}`,
    }]
  ) {
    const env = { ...given, ARGOCD_APP_SOURCE_REPO_URL: `${ours.url}/fleet.git` };
    const scanning = ({ repoUrl: repoURL }) =>
      cmp(fleetWith({ "bootstrap/apps.yaml": generator({ repoURL, paths: ["apps/*"] }) }), ROOT, { env });
    assert.ok(objectsOf(await scanning(ours)).db);
    failed(await scanning(theirs));
  }
  assert.deepEqual([...new Set(theirs.requests.map(({ authorization }) => authorization))], [null]);
});

// From source, it is Deno that starts in the tenant's folder, and nobody installs the plugin that way.
const binaryOnly = onlyWith("a built binary in NYL_BIN", Deno.env.has("NYL_BIN"));

Deno.test("a runtime's settings in the tenant's folder have no effect", binaryOnly, async () => {
  const fleet = fleetWith({
    [WEB]: configMap("web", "a: {{ env.NYL_A | default('unset') }}"),
    "apps/web/.env": "NYL_A=loaded\n",
    "apps/web/.env.local": "NYL_A=loaded\n",
    "apps/web/bunfig.toml": 'preload = ["./preload.js"]\n',
    "apps/web/preload.js": 'throw new Error("preloaded");\n',
    "apps/web/deno.json": "not JSON",
    "apps/web/package.json": "not JSON",
    "apps/web/tsconfig.json": "not JSON",
  });
  const result = await cmp(fleet, application(WEB));
  assert.deepEqual(objectsOf(result).web.data, { a: "unset" });
  assert.match(result.stderr, ONLY_THE_LOG_LINE);
});

Deno.test(
  "the plugin runs as uid 999 with nowhere to write",
  needsAll(binaryOnly, onlyWith("root", Deno.uid() === 0)),
  async () => {
    // The tests' own scratch folder is closed to other users.
    const dir = Deno.realPathSync(Deno.makeTempDirSync());
    try {
      const { base, cwd, env } = transfer(fleetWith(), application(WEB));
      Deno.renameSync(`${base}/_cmp_server`, `${dir}/_cmp_server`);
      Deno.copyFileSync(Deno.env.get("NYL_BIN"), `${dir}/nyl`);
      await runTool("chmod", ["-R", "a=rX", dir]);
      const wrapper = [
        "setpriv",
        "--reuid=999",
        "--regid=999",
        "--clear-groups",
        "sh",
        "-c",
        `exec "$0" cmp`,
        `${dir}/nyl`,
      ];
      const result = await nyl([], {
        cwd: cwd.replace(base, dir),
        env: { ...env, HOME: dir, TMPDIR: dir, NYL_CACHE_DIR: undefined },
        wrapper,
      });
      assert.equal(objectsOf(result).web.data.host, "example.com");
      assert.match(result.stderr, ONLY_THE_LOG_LINE);
    } finally {
      Deno.removeSync(dir, { recursive: true });
    }
  },
);
