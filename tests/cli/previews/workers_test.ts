// A large fleet is shared out among worker threads. Each test holds a command to what it gives on one core, where no
// worker starts. A worker is always sent the first four batches, which are a hundred small releases or twelve charts. So
// the names of the telling releases start with "a", and no count below depends on which thread is faster.

import assert from "node:assert/strict";
import { chart, helmChart, helmRuns, sopsKey } from "../../support/charts.ts";
import { app, brief, filesIn, fleet, ROOT } from "../../support/fleet.ts";
import { failed, nyl, succeeded, tempDir } from "../../support/nyl.ts";
import { configMap, generator, object, projectWith, release } from "../../support/repo.ts";
import { application as rootApplication, transfer } from "../../support/sidecar.ts";
import { needs, needsAll, needsLinux, needsTwoCores } from "../../support/tools.ts";

const ONE_CORE = ["taskset", "--cpu-list", "0"];
const withWorkers = (...programs) => needsAll(needs(...programs), needsLinux, needsTwoCores);

function largeFleet(files = {}) {
  const plain = Array.from({ length: 320 }, (_, it) => [`apps/r${it}/r.yaml`, app(`r${it}`, "k: '{{ values.x }}'")]);
  return fleet({ "nyl.toml": projectWith({ x: "one" }), ...Object.fromEntries(plain), ...files }, {
    manifestGeneratePaths: "inline",
  });
}

/** How many items the workers did, for each time that a task was shared out. */
const doneByWorkers = ({ stderr }, task) =>
  Array.from(
    stderr.matchAll(new RegExp(`\\[workers\\] ${task}: \\d+ workers? did (\\d+)`, "g")),
    (it) => Number(it[1]),
  );

/** Runs nyl on one core and on all, asserts that both give the same and that workers did `task`, and returns the second. */
async function alike(run, args, task, options = {}) {
  const alone = await run([...args, "-v"], { ...options, wrapper: ONE_CORE });
  const shared = await run([...args, "-v"], options);
  const said = ({ code, stdout, stderr }) => [code, stdout, stderr.replace(/^(\[|application=).*\n/gm, "")];
  assert.deepEqual(said(shared), said(alone));
  assert.doesNotMatch(alone.stderr, /\[workers\]/);
  // How much a worker does beyond its first batches depends on how fast it starts.
  assert.ok(doneByWorkers(shared, task).at(-1) > 0, shared.stderr);
  return shared;
}

const LOOP = `{% for i in [1, 2] %}\n---\n${configMap("loop{{ i }}")}{% endfor %}`;

Deno.test("a small fleet starts no worker", async () => {
  const result = await fleet({ "apps/a.yaml": app("a") }).run("check", "-v");
  assert.match(succeeded(result), /Checked 1 Application/);
  assert.doesNotMatch(result.stderr, /\[workers\]/);
});

Deno.test("workers generate the same Applications, and the same faults at the same lines", withWorkers(), async () => {
  const it = largeFleet({ "apps/a1/r.yaml": [release("a1", { include: ["/common/*"] }), LOOP], "common/c.yaml": LOOP });
  assert.match(succeeded(await alike(it.nyl, ["render", ROOT, "--set", "x=two"], "generate")), /; \/common$/m);

  it.write({ "apps/a2/r.yaml": [LOOP, release("a1")] });
  failed(await alike(it.nyl, ["render", ROOT], "generate"), /apps\/a2\/r.yaml:9: .* is defined twice/);
  it.write({ "apps/a2/r.yaml": release("A_2"), "apps/z/r.yaml": release("Z_") });
  failed(await alike(it.nyl, ["render", ROOT], "generate"), /^apps\/a2\/r.yaml:4: [^]*^apps\/z\/r.yaml:4: /m);
});

Deno.test("in the sidecar, workers read from Git what Argo CD did not send", withWorkers(), async () => {
  const it = largeFleet();
  const inputs = "/bootstrap; /";
  const call = transfer(it, rootApplication(ROOT, { NYL_CMP_INPUTS: inputs }, inputs));
  // With an empty cache, only the main thread can run git to take a file out of its pack.
  const cold = succeeded(await nyl(["cmp"], call));
  assert.equal(cold.match(/^kind: Application$/gm).length, 320);
  assert.equal(succeeded(await alike(nyl, ["cmp"], "generate", call)), cold);
});

Deno.test("a worker that cannot open the files gives everything back", withWorkers(), async () => {
  const it = largeFleet({
    ".gitmodules": '[submodule "lib"]\n\tpath = lib\n\turl = ../gone.git\n',
    "apps/a/r.yaml": ['{% import "/lib/names.j2" as names %}', release("{{ names.first }}")],
  });
  const commit = it.git("rev-parse", "HEAD");
  it.git("update-index", "--add", "--cacheinfo", `160000,${commit},lib`);
  it.git("commit", "--quiet", "--message", "Add a submodule");
  const inputs = "/bootstrap; /";
  const root = rootApplication(ROOT, { NYL_CMP_INPUTS: inputs }, inputs);
  root.spec.source.repoURL = `file://${it.dir}`;
  it.write({ [ROOT]: generator({ path: "apps/**", repoURL: `file://${it.dir}` }) });
  const call = transfer(it, root, { env: { ARGOCD_APP_REVISION: it.git("rev-parse", "HEAD") } });
  // The second time, all else is in the cache. Only the main thread can try to fetch the submodule.
  await nyl(["cmp"], call);
  const result = await nyl(["cmp", "-v"], call);
  failed(result, /^apps\/a\/r.yaml:1: cannot fetch .*gone.git/m);
  assert.deepEqual(doneByWorkers(result, "generate"), [0]);
});

Deno.test("workers read the base of a diff, and not the working tree", withWorkers(), async () => {
  const it = largeFleet({ "apps/a/r.yaml": [release("a-{{ values.x }}"), configMap("a")] });
  it.write({ "nyl.toml": projectWith({ x: "two" }) });
  const result = await alike(it.nyl, ["affected", ROOT, "--base", "HEAD"], "generate");
  assert.equal(doneByWorkers(result, "generate").length, 2);
  assert.deepEqual(succeeded(result).match(/^a-.*/gm).sort(), ["a-one", "a-two"]);
});

Deno.test("workers read the inputs of sources, and render both sides of a diff", withWorkers(), async () => {
  const it = largeFleet({ [ROOT]: generator({ path: "apps/**" }) }).write({ "nyl.toml": projectWith({ x: "two" }) });
  const result = await alike(it.nyl, ["diff", ROOT, "--base", "HEAD", "-o", "json"], "inputs");
  assert.ok(doneByWorkers(result, "result").some((count) => count >= 90));
  assert.match(succeeded(await it.run("diff", "--base", "HEAD")), /k: one\n.*k: two\n[^]*320 to change/);
});

Deno.test("workers find all that check finds on one core", withWorkers(), async () => {
  const it = largeFleet({
    "apps/a1/r.yaml": [release("a1"), LOOP],
    "apps/a2/r.yaml": [release("a2"), configMap("r7"), LOOP],
    "apps/a3/r.yaml": [release("a3"), object("apps/v1", "Deployment", "d", { spec: { replicas: "three" } })],
    "apps/a4/r.yaml": [release("a4"), object("argoproj.io/v1alpha1", "AppProject", "p", { spec: { nope: 1 } })],
    "apps/a5/r.yaml": app("a5", "k: '{{ values.missing }}'"),
  });
  const { stdout } = await alike(it.nyl, ["check", ROOT, "-o", "json"], "check");
  assert.deepEqual([...new Set(brief(JSON.parse(stdout)))].sort(), [
    "error invalid-field apps/a3/r.yaml",
    "error missing-field apps/a3/r.yaml",
    "error owned-twice apps/a2/r.yaml",
    "error owned-twice apps/r7/r.yaml",
    "error render apps/a5/r.yaml",
    "warning unknown-field apps/a4/r.yaml",
  ]);
});

Deno.test("a worker gives back what needs helm or a key", withWorkers("helm", "sops"), async () => {
  const key = await sopsKey();
  const it = largeFleet({
    ...chart("charts/web"),
    "apps/a1/r.yaml": [release("a1"), helmChart("a1", "/charts/web")],
    "apps/a2/r.yaml": [release("a2"), object("v1", "Secret", "s", { stringData: { k: "{{ secrets.password }}" } })],
    "nyl-secrets.yaml": "type: sops\npath: secrets.yaml\n",
    "secrets.yaml": await key.encrypt("password: hunter2-hunter2\n"),
  });
  async function exported(wrapper) {
    const out = `${tempDir()}/out`;
    const result = await it.nyl(["export", ROOT, "--out", out, "--include-secrets", "-v"], { env: key.env, wrapper });
    succeeded(result);
    return { files: filesIn(out), helm: helmRuns(result), shared: doneByWorkers(result, "export") };
  }
  const [cold, warm, alone] = [await exported(), await exported(), await exported(ONE_CORE)];
  assert.deepEqual([cold.helm, warm.helm], [["a1"], []]);
  // The generator and the chart each take the place of twelve small releases in the first batches.
  assert.ok(cold.shared[0] >= 75 && warm.shared[0] >= 75, `${cold.shared} and ${warm.shared}`);
  assert.match(alone.files["/a2/manifests.yaml"], /hunter2-hunter2/);
  assert.deepEqual([cold.files, warm.files], [alone.files, alone.files]);
});

Deno.test("workers render charts whose output is cached", withWorkers("helm"), async () => {
  const releases = Array.from({ length: 300 }, (_, it) => [
    `apps/r${it}.yaml`,
    [release(`r${it}`), helmChart("same", "/charts/web")],
  ]);
  const it = fleet({ ...chart("charts/web"), ...Object.fromEntries(releases) });
  const cold = await it.run("list", "-v");
  assert.deepEqual(helmRuns(cold), ["same"]);
  assert.equal(succeeded(await alike(it.nyl, ["list", ROOT], "outcome")), succeeded(cold));
});
