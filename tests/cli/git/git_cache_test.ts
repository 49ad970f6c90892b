import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { setTimeout } from "node:timers/promises";
import { baseEnv, failed, nylOnPath, spawnNyl, succeeded, tempDir } from "../../support/nyl.ts";
import { startOrigin, state } from "../../support/origin.ts";
import { scriptNamed } from "../../support/programs.ts";
import { needsSmallDisk, onSmallDisk } from "../../support/small_disk.ts";
import { needsLinux, requireTool } from "../../support/tools.ts";
import { unprivileged } from "../../support/unprivileged.ts";

const TEMPORARY = /^tmp-/;
const offline = { args: ["--offline"] };
const shell = (script) => new Deno.Command("sh", { args: ["-c", script], stderr: "null" }).outputSync().success;
const age = (origin) => shell(`touch -d "2 hours ago" ${origin.client.cache}/nyl-v1/*`);
const incompressible = () => Array.from({ length: 20_000 }, () => crypto.randomUUID()).join("\n");

async function until(condition) {
  for (let tries = 0; !condition(); tries++) {
    assert.ok(tries < 3000, `gave up waiting for ${condition}`);
    await setTimeout(10);
  }
}

/** Sends a signal to a render whose commit is fetched but not published. Returns its output and git's process id. */
async function interrupt(origin, signal) {
  const pidFile = `${tempDir()}/pid`;
  const stall = `case "$*" in *ls-tree*) echo $$ >${pidFile}.new; mv ${pidFile}.new ${pidFile}; exec sleep 60; esac`;
  const git = scriptNamed("git", `${requireTool("git")} "$@" || exit\n${stall}`);
  const env = { NYL_CACHE_DIR: origin.client.cache, PATH: `${git}:${baseEnv.PATH}` };
  const child = spawnNyl(["render", "-"], { cwd: origin.client.dir, stdin: origin.root("main"), env });
  await until(() => existsSync(pidFile));
  child.kill(signal);
  return { ...await child.output(), pid: Number(Deno.readTextFileSync(pidFile)) };
}

Deno.test("the cache is in the user's cache folder unless NYL_CACHE_DIR is set, and is private", async () => {
  await using origin = await startOrigin();
  const home = tempDir();
  succeeded(await origin.run("main", { env: { NYL_CACHE_DIR: undefined, HOME: home } }));
  succeeded(await origin.run("main", { env: { NYL_CACHE_DIR: undefined, XDG_CACHE_HOME: `${home}/xdg` } }));
  for (const base of [".cache", "xdg"]) assert.equal(Deno.statSync(`${home}/${base}/nyl/nyl-v1`).mode & 0o777, 0o700);
});

Deno.test("--no-cache leaves the cache alone", async () => {
  await using origin = await startOrigin();
  assert.deepEqual(await origin.found("main", { args: ["--no-cache"] }), ["main"]);
  assert.deepEqual([...Deno.readDirSync(origin.client.cache)], []);
});

Deno.test("concurrent runs on an empty cache all succeed, and only one fetches", async () => {
  await using origin = await startOrigin();
  const results = await Promise.all(Array.from({ length: 6 }, () => origin.found("main")));
  assert.deepEqual(results, Array(6).fill(["main"]));
  assert.deepEqual([origin.fetches(), origin.cached(TEMPORARY)], [1, []]);
});

Deno.test("SIGTERM ends nyl and its git, and leaves nothing behind", needsLinux, async () => {
  await using origin = await startOrigin();
  const { code, stdout, pid } = await interrupt(origin, "SIGTERM");
  assert.deepEqual([code, stdout.length, origin.cached(/./)], [143, 0, []]);
  await until(() => !shell(`grep -q "^State:.[RSD]" /proc/${pid}/status`));
});

Deno.test("a killed run publishes nothing, and a later one clears up after it", async () => {
  await using origin = await startOrigin();
  Deno.kill((await interrupt(origin, "SIGKILL")).pid);
  assert.notDeepEqual(origin.cached(TEMPORARY), []);
  failed(await origin.run("main", offline), "is not in the cache");
  age(origin);
  assert.deepEqual(await origin.found("main"), ["main"]);
  assert.deepEqual(origin.cached(TEMPORARY), []);
});

Deno.test("past its bound, the cache drops what was used longest ago", async () => {
  await using origin = await startOrigin();
  const env = { NYL_CACHE_MAX_MB: "1" };
  const [kept, dropped, added] = ["kept", "dropped", "added"]
    .map((name) => origin.source.commit({ ...state(name), ballast: incompressible() }));
  // One after the other, since a fetch also uses the commit that was fetched last.
  for (const commit of [dropped, kept]) succeeded(await origin.run(commit, { env }));
  age(origin);
  succeeded(await origin.run([kept, added], { env }));
  assert.deepEqual(await origin.found([kept, added], offline), ["kept", "added"]);
  failed(await origin.run(dropped, offline), "is not in the cache");
});

Deno.test("what commits have in common counts once towards the bound", async () => {
  await using origin = await startOrigin();
  const env = { NYL_CACHE_MAX_MB: "2" };
  const first = origin.source.commit({ ballast: incompressible() });
  succeeded(await origin.run(first, { env }));
  for (let count = 0; count < 8; count++) {
    age(origin);
    succeeded(await origin.run(origin.source.commit(state(`n${count}`)), { env }));
  }
  assert.deepEqual(await origin.found(first, offline), ["main"]);
});

Deno.test("a read-only cache still serves, and neither it nor an unreadable one stops a fetch", async () => {
  await using origin = await startOrigin();
  const options = { wrapper: unprivileged, env: { TMPDIR: tempDir() } };
  succeeded(await origin.run("main"));
  origin.source.commit(state("moved"));
  try {
    shell(`chmod -R a-w ${origin.client.cache}`);
    assert.deepEqual(await origin.found("main", { ...options, ...offline }), ["main"]);
    assert.deepEqual(await origin.found("main", options), ["moved"]);
    shell(`chmod 0 ${origin.client.cache}`);
    assert.deepEqual(await origin.found("main", options), ["moved"]);
  } finally {
    shell(`chmod -R u+rwX ${origin.client.cache}`);
  }
  assert.deepEqual([...Deno.readDirSync(options.env.TMPDIR)], []);
});

Deno.test("a commit that does not fit on the cache's disk goes to a temporary folder", needsSmallDisk, async () => {
  await using origin = await startOrigin();
  origin.source.commit({ ballast: Array.from({ length: 5 }, incompressible).join() });
  const result = await origin.run("main", { wrapper: onSmallDisk("$NYL_CACHE_DIR", "ls $NYL_CACHE_DIR/nyl-v1") });
  assert.match(succeeded(result), /name: main\n[^]*namespace: apps\n$/);
  assert.match(result.stderr, /^Note: the disk of the cache .* is full/);
});

/** Runs a script on a cache of 1 MiB. In it, `render` runs nyl for a commit. Returns the standard error of all. */
async function withSmallCache(origin, script, env = {}) {
  const render = `render() { sed s/REVISION/$1/ root.yaml | nyl render - >/dev/null || exit; }`;
  const wrapper = [
    "unshare",
    "-rm",
    "sh",
    "-c",
    `mount -t tmpfs -o size=1m tmpfs $NYL_CACHE_DIR; ${render}; ${script}`,
  ];
  origin.client.write({ "root.yaml": origin.root("REVISION") });
  const PATH = `${nylOnPath()}:${baseEnv.PATH}`;
  const result = await origin.client.nyl([], { wrapper, env: { ...env, PATH, TMPDIR: tempDir() } });
  succeeded(result);
  return result.stderr;
}

Deno.test("when the cache's disk is full, old entries go", needsSmallDisk, async () => {
  await using origin = await startOrigin();
  const commit = origin.source.commit({ ballast: incompressible() });
  const entry = "$NYL_CACHE_DIR/nyl-v1/abc";
  const fill = `mkdir -p ${entry}; head -c 1M /dev/zero >${entry}/data 2>/dev/null; touch -d "1 hour ago" ${entry}`;
  const log = await withSmallCache(origin, `${fill}; render ${commit}; render ${commit}; ! [ -e ${entry} ]`);
  assert.match(log, /^Note: the disk of the cache .* was full. Old entries removed: 1.\n$/);
  assert.equal(origin.fetches(), 1);
});

Deno.test("with no room to be made, the renders of a sidecar still share their fetches", needsSmallDisk, async () => {
  await using origin = await startOrigin();
  const first = origin.source.commit({ ballast: Array.from({ length: 5 }, incompressible).join() });
  const second = origin.source.commit(state("second"));
  const script = [first, second].map((commit) => `for n in 1 2 3 4; do render ${commit} & done; wait`).join("; ");
  assert.match(await withSmallCache(origin, script, { ARGOCD_APP_NAME: "web" }), /^(Note: .* is full.*\n)+$/);
  // The first fetch finds out that the disk is full. A render that starts just then takes its turn in the spare folder,
  // and may fetch beside the first one's second attempt.
  assert.ok([3, 4].includes(origin.fetches()), `${origin.fetches()} fetches for 8 renders`);
});

Deno.test("a new commit costs only what differs from the last, and packs do not pile up", async () => {
  await using origin = await startOrigin();
  origin.source.commit({ ballast: incompressible() });
  succeeded(await origin.run("main"));
  const commits = Array.from({ length: 34 }, (_, index) => origin.source.commit(state(`n${index}`)));
  const before = origin.bytesSent();
  for (const commit of commits) succeeded(await origin.run(commit));
  assert.ok(origin.bytesSent() - before < 100_000);
  assert.deepEqual(await origin.found([commits[0], commits.at(-1)], offline), ["n0", "n33"]);
  assert.ok(
    shell(
      `for d in ${origin.client.cache}/nyl-v1/*/data/git; do [ $(ls $d/objects/pack/*.pack | wc -l) -le 32 ] || exit; done`,
    ),
  );
});

Deno.test("a damaged commit or file in the cache is fetched or unpacked again", async () => {
  await using origin = await startOrigin();
  const data = `${origin.client.cache}/nyl-v1/*/data`;
  const blobs = `${data}/${"[0-9a-f]".repeat(40)}`;
  const damage = [
    `truncate -s 10 ${blobs}`,
    `perl -pi -e s/main/evil/ ${blobs}`,
    `perl -pi -e s/app.yaml/app.yamm/ ${data}/index`,
    `truncate -s 40 ${data}/git/objects/pack/*.pack && rm ${blobs}`,
    `rm -r ${data}/git ${blobs}`,
  ];
  succeeded(await origin.run("main"));
  for (const script of damage) {
    assert.ok(shell(script), script);
    assert.deepEqual(await origin.found("main"), ["main"], script);
  }

  // Damage that only git can see costs one render.
  assert.ok(shell(`rm ${blobs} && for f in ${data}/git/objects/pack/*.pack; do shred -x -n 0 -z $f; done`));
  failed(await origin.run("main"), "was damaged");
  assert.deepEqual(await origin.found("main"), ["main"]);
});
