import assert from "node:assert/strict";
import { readdirSync } from "node:fs";
import { cachedText, chart, helmChart, helmRuns, reporting } from "../../support/charts.ts";
import { fleet as fleetOf } from "../../support/fleet.ts";
import { spawnNyl, succeeded, tempDir } from "../../support/nyl.ts";
import { beforeEachCall, withHelm } from "../../support/programs.ts";
import { folder, names, release, repo } from "../../support/repo.ts";
import { needs, requireTool, toolPath } from "../../support/tools.ts";

const web = () =>
  repo({ ...chart("web"), "v.yaml": "a: 1\n", "r.yaml": helmChart("a", "./web", { valueFiles: ["v.yaml"] }) });

async function ranHelm(fleet, args = [], env = {}) {
  const result = await fleet.nyl(["render", "r.yaml", "-v", ...args], { env });
  succeeded(result);
  return helmRuns(result).length > 0;
}

Deno.test("output is reused until the chart, its values or helm change", needs("helm", "helm4"), async () => {
  const fleet = web();
  assert.deepEqual([await ranHelm(fleet), await ranHelm(fleet)], [true, false]);
  assert.ok(await ranHelm(fleet.write({ "web/new.txt": "" })));
  assert.ok(await ranHelm(fleet.write({ "v.yaml": "a: 2\n" })));
  assert.ok(await ranHelm(fleet, [], withHelm("helm4")));
  assert.ok(!await ranHelm(fleet.write({ "unrelated.txt": "" })));
});

Deno.test(
  "a script that starts another helm than before does not get the old one's output",
  needs("helm", "helm4"),
  async () => {
    const [fleet, { dir }] = [web(), folder({ helm: '#!/bin/sh\nexec "$CHOSEN" "$@"\n' })];
    Deno.chmodSync(`${dir}/helm`, 0o755);
    const run = (program) => ranHelm(fleet, [], { PATH: `${dir}:${toolPath}`, CHOSEN: requireTool(program) });
    assert.deepEqual([await run("helm"), await run("helm"), await run("helm4")], [true, false, true]);
  },
);

Deno.test(
  "--no-cache neither writes nor reads, and nyl cache clean empties a private cache",
  needs("helm"),
  async () => {
    const fleet = web();
    await ranHelm(fleet, ["--no-cache"]);
    assert.deepEqual([...Deno.readDirSync(fleet.cache)], []);
    await ranHelm(fleet);
    assert.equal(Deno.statSync(`${fleet.cache}/nyl-v1`).mode & 0o077, 0);
    assert.ok(await ranHelm(fleet, ["--no-cache"]));
    assert.equal(succeeded(await fleet.nyl(["cache", "dir"])), `${fleet.cache}\n`);
    succeeded(await fleet.nyl(["cache", "clean"]));
    assert.ok(await ranHelm(fleet));
  },
);

Deno.test("charts render side by side, from one copy, and print in the file's order", needs("helm"), async () => {
  const marks = tempDir();
  // The first waits for the second, so they can only succeed together.
  const env = beforeEachCall(
    "helm",
    `for last; do :; done; [ "$1" = template ] && echo "$last" >> ${marks}/paths
    case "$*" in *" first "*) until [ -e ${marks}/second ]; do sleep 0.05; done; sleep 0.3;; *" second "*) touch ${marks}/second;; esac`,
  );
  const fleet = repo({ ...chart("web"), "r.yaml": ["first", "second", "third"].map((it) => helmChart(it, "./web")) });
  assert.deepEqual(names(await fleet.render("r.yaml", { env })), ["first-web", "second-web", "third-web"]);
  assert.equal(new Set(Deno.readTextFileSync(`${marks}/paths`).trim().split("\n")).size, 1);
});

Deno.test(
  "helm collects less garbage, in a sidecar only for a small job, unless the user has chosen",
  needs("helm"),
  async () => {
    const seen = `${tempDir()}/seen`;
    const env = beforeEachCall("helm", `[ "$1" = template ] && echo "[$GOGC]" >> ${seen}`);
    for (const more of [{}, { GOGC: "50" }, { ARGOCD_APP_NAME: "web" }]) await ranHelm(web(), [], { ...env, ...more });
    const large = web().write({ "web/large.txt": "x".repeat(200_000) });
    await ranHelm(large, [], { ...env, ARGOCD_APP_NAME: "web" });
    assert.equal(Deno.readTextFileSync(seen), "[800]\n[50]\n[400]\n[]\n");
  },
);

Deno.test("two releases that give helm the same job share one run", needs("helm"), async () => {
  const twin = (name) => [release(name), helmChart("a", "/web")];
  const it = fleetOf({ ...chart("web"), "apps/one.yaml": twin("one"), "apps/two.yaml": twin("two") });
  const result = await it.run("export", "--out", `${tempDir()}/out`, "-v");
  succeeded(result);
  assert.equal(helmRuns(result).length, 1);
});

Deno.test("20 cold renders at once all succeed with the same output", needs("helm"), async () => {
  const fleet = web();
  const results = await Promise.all(Array.from({ length: 20 }, () => fleet.nyl(["render", "r.yaml"])));
  assert.equal(new Set(results.map(succeeded)).size, 1);
});

Deno.test("a render that is killed halfway leaves nothing that the next would use", needs("helm"), async () => {
  const [fleet, marks] = [web(), tempDir()];
  const stall = `if [ "$1" = template ] && mkdir ${marks}/once; then echo "kind: Half"; kill -9 $PPID; exit 0; fi`;
  const env = { ...beforeEachCall("helm", stall), NYL_CACHE_DIR: fleet.cache };
  assert.equal((await spawnNyl(["render", "r.yaml"], { cwd: fleet.dir, env }).output()).signal, "SIGKILL");
  assert.deepEqual(names(await fleet.render("r.yaml", { env })), ["a-web"]);
});

Deno.test("nyl check names a field that a chart makes up on each render, cached or not", needs("helm"), async () => {
  const fleet = web().write({ "web/templates/main.yaml": reporting("password: x{{ randAlpha 20 }}") });
  await fleet.render("r.yaml");
  const { stdout, stderr } = await fleet.nyl(["check", "r.yaml"]);
  assert.match(stdout + stderr, /data\.password/);
});

Deno.test(
  "nyl check runs helm once for a chart that cannot vary, and not at all once it is cached",
  needs("helm"),
  async () => {
    const fleet = web();
    const runsOfCheck = async () => helmRuns(await fleet.nyl(["check", "r.yaml", "-v"]));
    assert.deepEqual([await runsOfCheck(), await runsOfCheck()], [["a"], []]);
  },
);

Deno.test(
  "nyl check names a field that has a mapping's keys in any order, in a chart or its values",
  needs("helm"),
  async () => {
    const many = Object.fromEntries(Array.from({ length: 200 }, (_, at) => [`k${at}`, at]));
    const unsorted = '{{ keys .Values.many | join "-" }}';
    for (const [body, text] of [[unsorted, ""], ["{{ tpl .Values.text . }}", unsorted]]) {
      const fleet = web().write({
        "web/templates/main.yaml": reporting(`order: ${body}`),
        "v.yaml": JSON.stringify({ many, text }),
      });
      await fleet.render("r.yaml");
      assert.match((await fleet.nyl(["check", "r.yaml"])).stdout, /data\.order/);
    }
  },
);

Deno.test("cached output that is cut short or gone is made again", needs("helm"), async () => {
  const fleet = web();
  for (const damage of [Deno.truncateSync, Deno.removeSync]) {
    await fleet.render("r.yaml");
    assert.ok(!await ranHelm(fleet));
    damage(`${fleet.cache}/${readdirSync(fleet.cache, { recursive: true }).find((path) => path.includes("/data/"))}`);
    assert.deepEqual(names(await fleet.render("r.yaml")), ["a-web"]);
  }
});

Deno.test("a made-up password is neither cached nor given to two releases", needs("helm"), async () => {
  const cases = [
    { "web/templates/main.yaml": reporting("password: x{{ randAlphaNum 20 }}") },
    { "web/templates/main.yaml": reporting("password: x{{ tpl .Values.a . }}"), "v.yaml": "a: '{{ uuidv4 }}'\n" },
  ];
  for (const files of cases) {
    const fleet = web().write(files);
    const passwords = [];
    for (const _ of [1, 2, 3]) passwords.push((await fleet.render("r.yaml"))[0].data.password);
    assert.equal(new Set(passwords).size, 3);
    assert.ok(!passwords.some((it) => cachedText(fleet).includes(it)));
  }
});

Deno.test("a chart that could be random is cached once two runs agree, whatever its tests", needs("helm"), async () => {
  const fleet = web().write({
    "web/templates/main.yaml": reporting("password: x{{ .Values.a | default (randAlphaNum 20) }}"),
    "web/templates/test.yaml": "apiVersion: v1\nkind: Pod\nmetadata:\n  name: t{{ randAlpha 9 }}\n" +
      "  annotations: {helm.sh/hook: test}\n",
  });
  assert.deepEqual([await ranHelm(fleet), await ranHelm(fleet), await ranHelm(fleet)], [true, true, false]);
});

Deno.test("a time that a chart prints is not kept, even if two runs agree on it", needs("helm"), async () => {
  const fleet = web().write({
    "web/templates/main.yaml": reporting("time: {{ now | unixEpoch }}"),
    "twice.yaml": [1, 2].map(() => helmChart("a", "./web", { valueFiles: ["v.yaml"] })),
  });
  // It is refused for its twin, after two runs of the same job at once.
  await fleet.nyl(["render", "twice.yaml"]);
  await new Promise((resolve) => setTimeout(resolve, 1000));
  const start = Math.floor(Date.now() / 1000);
  assert.ok((await fleet.render("r.yaml"))[0].data.time >= start);
});
