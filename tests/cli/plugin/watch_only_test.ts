// The sidecar is sent one folder, and reads the rest of the same commit from Git.

import assert from "node:assert/strict";
import { failed, nyl, succeeded, tempDir } from "../../support/nyl.ts";
import { beforeEachCall, scriptNamed } from "../../support/programs.ts";
import { configMap, folder, generator, link, projectWith, release, repo } from "../../support/repo.ts";
import { startGitServer } from "../../support/servers/git_server.ts";
import { startServer } from "../../support/servers/server.ts";
import { annotationOf, application, cmp, generate, objectsOf, transfer } from "../../support/sidecar.ts";
import { needs } from "../../support/tools.ts";

const WEB = "apps/web/release.yaml";
const web = (...include) => [release("web", { include }), configMap("web", "host: {{ values.domain }}")];
const hostIn = (result) => objectsOf(result).web.data.host;

/** A fleet on a Git server, and one replica of the sidecar. `run` renders `app` at a commit, the newest by default. */
async function start(files = {}, serverOptions = {}, fleet = repo({}, null)) {
  const server = await startGitServer(fleet.dir, { tls: false, ...serverOptions });
  const repoURL = server.repoUrl;
  fleet.commit({
    "nyl.toml": projectWith({ domain: "first" }),
    "bootstrap/apps.yaml": generator({ repoURL, paths: ["apps/*"] }, { manifestGeneratePaths: "inline" }),
    [WEB]: web(),
    ...files,
  });
  const [root, app] = [["bootstrap/apps.yaml", "/bootstrap; /"], [WEB, "/apps/web; /apps/nyl.toml; /nyl.toml; /shared"]]
    .map(([file, annotation]) => application(file, { NYL_CMP_INPUTS: annotation }, annotation));
  for (const { spec } of [root, app]) spec.source.repoURL = repoURL;
  const cache = tempDir();
  const options = (env) => ({
    env: { NYL_CACHE_DIR: cache, ARGOCD_APP_REVISION: fleet.git("rev-parse", "HEAD"), ...env },
  });
  return { ...server, fleet, root, app, cache, options, run: (it = app, env) => cmp(fleet, it, options(env)) };
}

/** Variables for a PATH whose git notes each call, and a function that returns the calls since it was last asked. */
function watchGit() {
  const log = folder({ calls: "" });
  const { PATH } = beforeEachCall("git", `echo "$*" >>${log.dir}/calls`);
  const calls = () => {
    const lines = log.read("calls").split("\n").slice(0, -1);
    log.write({ calls: "" });
    return lines;
  };
  return [{ PATH }, calls];
}

Deno.test("a render reads the commit that Argo CD names, not the tip of the branch", async () => {
  for (const old of [false, true]) {
    await using it = await start({}, { old });
    const first = it.fleet.git("rev-parse", "HEAD");
    const second = it.fleet.commit({ "nyl.toml": projectWith({ domain: "second" }) });
    assert.equal(hostIn(await it.run(it.app, { ARGOCD_APP_REVISION: first })), "first");
    for (let count = 0; count < 51; count++) it.fleet.commit({ "nyl.toml": projectWith({ domain: "last" }) });
    assert.equal(hostIn(await it.run()), "last");
    assert.equal(hostIn(await it.run(it.app, { ARGOCD_APP_REVISION: second, NYL_CACHE_DIR: tempDir() })), "second");
  }
});

Deno.test("one fetch serves every Application of a commit, and a hit starts no process", async () => {
  await using it = await start({ [WEB]: web("/shared"), "shared/a.yaml": link("../b.yaml"), "b.yaml": configMap("b") });
  const child = (await generate(it.fleet, it.root, it.options({ NYL_CACHE_DIR: tempDir() }))).web;
  const results = await Promise.all([child, child, child, it.root].map((app) => it.run(app)));
  assert.deepEqual(results.map((result) => Object.keys(objectsOf(result))), [...Array(3).fill(["web", "b"]), ["web"]]);
  assert.equal(it.fetches(), 2);

  await it.down();
  for (const app of [child, it.root]) succeeded(await it.run(app, { PATH: tempDir() }));
});

Deno.test("each render logs one line, which comes after the message of a failure", async () => {
  await using it = await start();
  const prefix = `application=root commit=${it.fleet.git("rev-parse", "HEAD")}`;
  const logged = ({ stderr }) =>
    stderr.replace(/duration_ms=\d+/, "duration_ms=N").replace(/fetched=[1-9]\d+/, "fetched=N");
  assert.equal(
    logged(await it.run()),
    `${prefix} result=rendered duration_ms=N objects=1 bytes_fetched=N cache_hits=0\n`,
  );
  assert.equal(
    logged(await it.run()),
    `${prefix} result=rendered duration_ms=N objects=1 bytes_fetched=0 cache_hits=1\n`,
  );
  it.fleet.write({ [WEB]: web("missing.yaml") });
  assert.match(failed(await it.run()), /^apps\/web\/release.yaml:\d+: [^]*\napplication=root \S+ result=failed .*\n$/);
});

Deno.test("a release that reads nothing outside its folder needs no Git", async () => {
  await using it = await start({ [WEB]: [release("web"), configMap("web", "host: plain")] });
  const child = objectsOf(await it.run(it.root)).web;
  assert.equal(hostIn(await it.run(child, { PATH: tempDir(), NYL_CACHE_DIR: tempDir() })), "plain");
});

Deno.test("the root unpacks what it scans with few processes, and leaves the rest packed", async () => {
  const many = (count, entry) => Object.fromEntries(Array.from({ length: count }, (_, index) => entry(index)));
  await using it = await start({
    ...many(300, (n) => [`apps/a${n}/release.yaml`, release(`a${n}`, { include: ["extra"] })]),
    ...many(300, (n) => [`apps/a${n}/extra/more.yaml`, configMap(`a${n}`)]),
    ...many(5000, (n) => [`other/${n % 500}/${n}.yaml`, `n: ${n}`]),
  });
  const [env, calls] = watchGit();
  const sent = await it.run(it.root, env);
  assert.ok(calls().length < 15);
  const unpacked = new Deno.Command("find", { args: [it.cache, "-type", "f"] }).outputSync().stdout;
  assert.ok(new TextDecoder().decode(unpacked).split("\n").length < 2000);

  const whole = application("bootstrap/apps.yaml");
  whole.spec.source.repoURL = it.repoUrl;
  assert.equal(succeeded(sent), succeeded(await it.run(whole)));
  assert.equal(Object.keys(objectsOf(sent)).length, 301);
});

Deno.test("a fetch that fails has the remedy for its cause, and names the mode that needs no Git", async () => {
  await using it = await start({}, { auth: { username: "argocd", password: "hunter2" } });
  const withoutGit = "manifestGeneratePaths: inputs";
  const denied = failed(await it.run(), `cannot fetch ${it.repoUrl}`, "ARGOCD_ASK_PASS_SOCK", withoutGit);
  assert.doesNotMatch(denied, /proxy|tls-certs/);
  await it.down();
  const down = failed(
    await it.run(it.app, { NYL_GIT_TIMEOUT: "1" }),
    "cannot be reached",
    /proxy.*nyl-env/,
    withoutGit,
  );
  assert.doesNotMatch(down, /mount/);
  failed(await it.run(it.app, { ARGOCD_APP_REVISION: "main" }), "must be a full commit id");
  failed(await it.run(it.app, { ARGOCD_APP_REVISION: "streamed" }), "were uploaded", "nyl diff");
});

Deno.test("by default, a fetch in the sidecar gives up before Argo CD does", async () => {
  await using it = await start();
  const env = beforeEachCall("git", 'case "$*" in *fetch*) env >&2; exit 1; esac');
  const variables = failed(await it.run(it.app, env));
  const [, index] = /GIT_CONFIG_KEY_(\d+)=http.lowSpeedTime/.exec(variables);
  const [, seconds] = new RegExp(`GIT_CONFIG_VALUE_${index}=(\\d+)`).exec(variables);
  assert.ok(seconds > 1 && seconds < 50);
  it.hang();
  failed(await it.run(it.app, { NYL_GIT_TIMEOUT: "0.5" }), "no answer within 0.5 s", "manifestGeneratePaths: inputs");
});

Deno.test("the certificates that Argo CD has for the host are trusted", async () => {
  await using it = await start({}, { tls: true });
  failed(await it.run(it.app, { ARGOCD_TLS_DATA_PATH: tempDir() }), /certificate/, "/app/config/tls");
  const { dir } = folder({ "127.0.0.1": link(it.caFile) });
  assert.equal(hostIn(await it.run(it.app, { ARGOCD_TLS_DATA_PATH: dir })), "first");
});

Deno.test("a redirect is followed within the host, and Argo CD's credentials go nowhere else", async () => {
  const auth = { username: "argocd", password: "hunter2" };
  await using it = await start({}, { auth });
  await using front = await startServer(async (request) => {
    const { pathname, search } = new URL(request.url);
    const [, name, rest] = /^\/([^/]*)(.*)/.exec(pathname + search);
    const location = { moved: `/repo${rest}`, repo: `/repo.git${rest}`, away: `${it.repoUrl}${rest}` }[name];
    if (location) return new Response(null, { status: 301, headers: { location } });
    const { method, headers } = request;
    return fetch(it.repoUrl + rest, { method, headers, body: method === "POST" ? await request.blob() : null });
  }, { tls: false });
  const GIT_ASKPASS = `${scriptNamed("ask", 'case "$1" in User*) echo argocd;; *) echo hunter2;; esac')}/ask`;
  const via = (name) => it.run(it.app, { GIT_ASKPASS, ARGOCD_APP_SOURCE_REPO_URL: `${front.url}/${name}` });

  failed(await via("away"), "redirects to another host");
  assert.deepEqual(it.requests, []);
  assert.equal(hostIn(await via("moved")), "first");
});

Deno.test("SHA-1 and SHA-256 repositories both work, whatever Git's default", async () => {
  for (const [format, usual] of [["sha1", "sha256"], ["sha256", "sha1"]]) {
    const fleet = folder();
    fleet.git("init", "--quiet", "--initial-branch=main", `--object-format=${format}`);
    await using it = await start({}, {}, fleet);
    const env = { GIT_DEFAULT_HASH: usual };
    assert.equal(hostIn(await it.run(it.app, env)), "first");
    for (const targetRevision of ["main", fleet.git("rev-parse", "--short=10", "HEAD")]) {
      const client = folder({ "root.yaml": generator({ repoURL: it.repoUrl, targetRevision, path: "apps/web" }) });
      assert.equal((await client.render("root.yaml", { env })).length, 1);
    }
  }
});

Deno.test("a file under Git LFS stops only a render that reads its pointer", needs("git-lfs"), async () => {
  const pointer = `version https://git-lfs.github.com/spec/v1\noid sha256:${"1".repeat(64)}\nsize 12\n`;
  const attributes = "*.png filter=lfs -text\nbig.yaml filter=lfs -text\n";
  await using it = await start({ ".gitattributes": attributes, "logo.png": pointer, "shared/big.yaml": pointer });
  const config = '[filter "lfs"]\nsmudge = git-lfs smudge -- %f\nprocess = git-lfs filter-process\nrequired = true\n';
  const env = { HOME: folder({ ".gitconfig": config }).dir };
  assert.equal(hostIn(await it.run(it.app, env)), "first");
  const client = folder({ "root.yaml": generator({ repoURL: it.repoUrl, path: "apps/web" }) });
  assert.equal((await client.render("root.yaml", { env })).length, 1);

  it.fleet.commit({ [WEB]: web("/shared/big.yaml") });
  failed(await it.run(it.app, env), "shared/big.yaml: is a Git LFS pointer");
});

Deno.test("a submodule is fetched if it is read, and one with update = none is empty", async () => {
  await using library = await start({ "banner.yaml": configMap("banner") });
  await using it = await start({ [WEB]: web("/shared/lib/banner.yaml") });
  const pin = library.fleet.git("rev-parse", "HEAD");
  const modules = {
    "shared/lib": `url = ${library.repoUrl}`,
    "apps/off": `url = ${it.url}/gone.git\n\tupdate = none`,
    "unread": `url = ${it.url}/gone.git`,
  };
  const sections = Object.entries(modules).map(([path, rest]) =>
    `[submodule "${path}"]\n\tpath = ${path}\n\t${rest}\n`
  );
  it.fleet.write({ ".gitmodules": sections.join("") }).git("add", ".gitmodules");
  for (const path of Object.keys(modules)) {
    it.fleet.git("update-index", "--add", "--cacheinfo", `160000,${pin},${path}`);
  }
  it.fleet.git("commit", "--quiet", "--message", "Add submodules");

  assert.deepEqual(Object.keys(objectsOf(await it.run())), ["web", "banner"]);
  assert.ok(it.requests.every(({ path }) => !path.startsWith("/gone")));
  assert.match(annotationOf(objectsOf(await it.run(it.root)).web), /; \/shared\/lib$/);

  await library.down();
  failed(await it.run(it.app, { NYL_CACHE_DIR: tempDir(), NYL_GIT_TIMEOUT: "2" }), `cannot fetch ${library.repoUrl}`);
});

Deno.test("an Argo CD that ignores watch-only entries, or that is unknown, gets none", async () => {
  await using it = await start();
  const plainRoot = application("bootstrap/apps.yaml");
  plainRoot.spec.source.repoURL = it.repoUrl;
  for (const [version, reason] of [["v3.3.6+abc", "this is Argo CD v3.3.6"], ["", "set NYL_ARGOCD_VERSION"]]) {
    const env = { NYL_ARGOCD_VERSION: version };
    assert.doesNotMatch(annotationOf(objectsOf(await it.run(plainRoot, env)).web), / /);
    for (const app of [it.app, it.root]) {
      for (const narrow of [true, false]) {
        failed(await cmp(it.fleet, app, { ...it.options(env), narrow }), "only Argo CD 3.4 and later", reason);
      }
    }
  }
  assert.match(annotationOf(objectsOf(await it.run(plainRoot, { NYL_ARGOCD_VERSION: "4.0" })).web), /; \/nyl.toml$/);
  failed(await it.run(it.app, { NYL_ARGOCD_VERSION: "new" }), "must be a version");
});

Deno.test("watch-only entries need their copy in the plugin's variables, with absolute paths", async () => {
  await using it = await start();
  failed(await it.run(application(WEB, {}, ".; /nyl.toml")), 'sent only "apps/web"', "NYL_CMP_INPUTS");
  failed(await it.run(application(WEB, { NYL_CMP_INPUTS: ".; /" }, ".; /")), 'has the relative entry "."');
  it.root.spec.source.plugin.env[1].value = "/bootstrap; /nyl.toml";
  failed(await it.run(it.root), '"apps" is needed', "add the path to NYL_CMP_INPUTS");
});

Deno.test("nyl render in the sidecar sees the same files as nyl cmp", async () => {
  await using it = await start();
  assert.equal(hostIn(await nyl(["render", "release.yaml"], transfer(it.fleet, it.app, it.options()))), "first");
});

Deno.test("check and explain know what is sent and what is read from Git", async () => {
  const fleet = repo();
  succeeded(await fleet.nyl(["init"]));
  const run = (args, env) => fleet.nyl([...args, "-p", "default"], { env });
  succeeded(await run(["check", "--strict", "bootstrap/root.yaml"]));
  const explained = succeeded(await run(["explain", "bootstrap/root.yaml", "hello"]));
  assert.match(explained, /Argo CD sends: apps\/hello\n[^]*Read from Git:\n {4}nyl.toml\n/);

  const old = await run(["check", "bootstrap/root.yaml"], { NYL_ARGOCD_VERSION: "3.3" });
  assert.match(old.stdout, /^bootstrap\/root.yaml:\d+: error: .*only Argo CD 3.4 and later/);
  fleet.write({
    "bootstrap/root.yaml": fleet.read("bootstrap/root.yaml").replace("name: NYL_CMP_INPUTS", "name: NYL_X"),
  });
  assert.match((await run(["check", "bootstrap/root.yaml"])).stdout, /error: .*sent only "bootstrap"/);
  fleet.write({ "bootstrap/README.md": link("../nyl.toml") });
  assert.match((await run(["check", "bootstrap/root.yaml"])).stdout, /error: .*link bootstrap\/README.md leads out/);
});

Deno.test("previews apply the override file of an Application outside Argo CD's own namespace", async () => {
  const destination = { name: "in-cluster", namespace: "team" };
  const env = [{ name: "NYL_CMP_TEMPLATE_INPUT", value: "_other.yaml" }];
  const fleet = repo({
    "root.yaml": generator({ path: "apps/web" }, { destination }),
    [WEB]: release("web"),
    "apps/web/_other.yaml": configMap("other"),
  });
  fleet.commit();
  fleet.write({ "apps/web/.argocd-source-team_web.yaml": { plugin: { env } } });
  assert.match(
    succeeded(await fleet.nyl(["diff", "root.yaml", "--base", "HEAD", "--summary"])),
    /\+ ConfigMap apps\/other/,
  );
});
