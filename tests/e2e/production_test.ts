// A fleet's life in one Argo CD: it is upgraded from the last release, meets the troubles of production, and goes back.

import assert from "node:assert/strict";
import { randomBytes } from "node:crypto";
import { chart, helmChart } from "../support/charts.ts";
import { blocksOf } from "../support/markdown.ts";
import { projectRoot, tempDir } from "../support/nyl.ts";
import { configMap, object, release, repo } from "../support/repo.ts";
import { startGitServer } from "../support/servers/git_server.ts";
import { annotationOf, pluginEnv } from "../support/sidecar.ts";
import { runTool } from "../support/tools.ts";
import { deployedGitConfig, startArgoCd } from "./support/argocd.ts";
import { startCluster } from "./support/cluster.ts";
import { nylPlugin } from "./support/nyl_plugin.ts";
import { followRollouts } from "./support/rollout.ts";

const IMAGES = {
  "REGISTRY/nyl:v0.2.0": Deno.env.get("NYL_PREVIOUS_BIN"),
  "REGISTRY/nyl:v0.3.0": Deno.env.get("NYL_BIN"),
};
const SERVICES = ["a", "b", "c", "d"];
const CHART = "charts/service";
const template = (name, value) => configMap(`"{{ .Release.Name }}-${name}"`, `value: "${value}"`);

/** The commands under one heading of the changelog. */
function stepsUnder(heading) {
  const [section] = Deno.readTextFileSync(`${projectRoot}/CHANGELOG.md`).split(`### ${heading}\n`)[1].split(/^##/m);
  return Array.from(section.matchAll(/```sh\n([^]*?)```/g), ([, commands]) => commands).join("");
}

/** A small file system for the cache. scripts/e2e.ts gives the tests mounts of their own. */
async function smallVolume() {
  const dir = tempDir();
  await runTool("mount", ["-t", "tmpfs", "-o", "size=16m", "tmpfs", dir]);
  return { dir, [Symbol.asyncDispose]: () => runTool("umount", ["--lazy", dir]) };
}

Deno.test("a fleet in production", async (t) => {
  await using volume = await smallVolume();
  await using cluster = await startCluster();
  const plugin = await nylPlugin(cluster);
  function runImage(image) {
    const link = `${plugin.path.split(":")[0]}/nyl`;
    Deno.removeSync(link);
    Deno.symlinkSync(IMAGES[image], link);
  }
  runImage("REGISTRY/nyl:v0.2.0");
  const sidecarEnv = { NYL_CACHE_DIR: volume.dir, GIT_HTTP_USER_AGENT: "sidecar" };
  await using argo = await startArgoCd(cluster, { plugins: [plugin], narrowing: true, gitConfig: "", sidecarEnv });
  let gitConfig;
  await using _rollouts = await followRollouts(cluster, "REGISTRY/nyl:v0.2.0", async (containers) => {
    gitConfig = containers["argocd-repo-server"].env?.find(({ name }) => name === "GIT_CONFIG_PARAMETERS").value;
    runImage(containers.nyl.image);
    await argo.restartRepoServer({ gitConfig });
  });

  const fleet = repo({}, null);
  const auth = { username: "platform", password: "s3cret" };
  await using git = await startGitServer(fleet.dir, { tls: false, auth });
  await argo.addRepository(git.repoUrl, auth);

  // Each step builds on the last, so a failure ends the test.
  let intact = true;
  const step = async (name, fn) => void (intact &&= await t.step(name, () => cluster.withLogs(fn)));
  const follow = async (heading) =>
    runTool("bash", ["-ec", stepsUnder(heading)], { env: { ...cluster.env, ...await argo.clientEnv() } });
  const valueOf = async (name) => (await cluster.get("configmap", name))?.data.value;
  const waitForValue = (name, value) =>
    cluster.waitFor(`${name} to hold ${value}`, async () => await valueOf(name) === value);
  /** Commits, and tells Argo CD once, as a webhook would. */
  async function push(changes, applications) {
    const commit = fleet.commit(changes);
    await Promise.all(applications.map((name) => argo.refresh(name)));
    for (const name of applications) await argo.waitForSync(name, "Synced", commit);
    return commit;
  }
  const versionsOfObjects = async () =>
    (await cluster.list("configmaps", "default")).map(({ metadata }) => `${metadata.name} ${metadata.resourceVersion}`);
  async function expectAllSynced(hasListing) {
    for (const name of ["root", ...SERVICES]) await argo.waitForSync(name, "Synced");
    assert.equal("NYL_CMP_LISTING" in pluginEnv(await argo.app("a")), hasListing);
  }

  await step("the last release deploys a fleet", async () => {
    await runTool("sh", ["-c", `${IMAGES["REGISTRY/nyl:v0.2.0"]} init --repo-url ${git.repoUrl}`], { cwd: fleet.dir });
    const releases = SERVICES.map((name) => [
      `apps/${name}/release.yaml`,
      [release(name, { namespace: "default" }), helmChart(name, `/${CHART}`)],
    ]);
    const files = chart(CHART, { "templates/main.yaml": template("main", 1) });
    fleet.commit({ ...Object.fromEntries(releases), ...files, "apps/hello": null });
    await cluster.kubectl(["apply", "-f", `${fleet.dir}/bootstrap/root.yaml`]);
    await expectAllSynced(true);
  });

  await step("the upgrade steps leave everything in sync, and change no object", async () => {
    const before = await versionsOfObjects();
    await follow("To upgrade from 0.2.0");
    assert.equal(gitConfig, deployedGitConfig());
    await expectAllSynced(false);
    assert.deepEqual(await versionsOfObjects(), before);
  });

  await step("an Application that is deleted by hand comes back", async () => {
    await cluster.kubectl(["delete", "application", "d", "-n", "argocd"]);
    await argo.waitForSync("d", "Synced");
  });

  await step("with the root paused, a file that is moved away is pruned, whatever its name", async () => {
    const { syncPolicy } = (await argo.app("root")).spec;
    await argo.patch("root", { spec: { syncPolicy: { automated: null } } });
    const file = `${CHART}/templates/größe.yaml`;
    await push({ [file]: template("extra", 1) }, ["a"]);
    await waitForValue("a-extra", "1");
    await push({ [file]: null, "attic/extra.yaml": template("extra", 1) }, ["a"]);
    await waitForValue("a-extra", undefined);
    assert.match(annotationOf(await argo.app("a")), /; \/charts\/service;/);
    await argo.patch("root", { spec: { syncPolicy } });
  });

  await step("an outage of seven seconds ends with the new commit live, and each render is logged", async () => {
    // The repo-server fetches the commit just before the server goes down.
    let start;
    git.failWhile(
      503,
      ({ headers }) => headers.get("user-agent") === "sidecar" && Date.now() < (start ??= Date.now()) + 7000,
    );
    const commit = await push({ [`${CHART}/templates/main.yaml`]: template("main", 2) }, SERVICES);
    assert.ok(Date.now() > start + 7000);
    for (const name of SERVICES) assert.equal(await valueOf(`${name}-main`), "2");
    assert.match(
      argo.logs("nyl-v2"),
      new RegExp(`application=a commit=${commit} result=rendered duration_ms=\\d+ objects=1 `),
    );
    assert.doesNotMatch(argo.logs("nyl-v2"), /result=failed/);
  });

  await step("another team's commit is refused, though the cache has it", async () => {
    const commit = fleet.git("rev-parse", "HEAD");
    const theirs = repo({}, null);
    theirs.commit({
      "r.yaml": helmChart("stolen", { repository: `git+${git.repoUrl}`, name: CHART, version: commit }),
    });
    const theirAuth = { username: "shop", password: "hunter2" };
    await using theirGit = await startGitServer(theirs.dir, { tls: false, auth: theirAuth });
    await argo.addRepository(theirGit.repoUrl, theirAuth);
    const env = { NYL_CMP_TEMPLATE_INPUT: "r.yaml" };
    await argo.createApp({
      name: "shop",
      repoURL: theirGit.repoUrl,
      plugin: "nyl-v2",
      env,
      syncPolicy: { automated: {} },
    });
    await argo.waitForFailure("shop", /denies access/);
    assert.equal(await valueOf("stolen-main"), undefined);
    await cluster.kubectl(["delete", "application", "shop", "-n", "argocd"]);
  });

  await step("a full cache volume costs the sidecar one fetch a commit", async () => {
    await Deno.writeFile(`${volume.dir}/ballast`, randomBytes(17 << 20)).catch(() => "It is full, as it should be.");
    for (const value of [3, 4]) {
      const before = git.fetches();
      await push({ [`${CHART}/templates/main.yaml`]: template("main", value) }, ["root", ...SERVICES]);
      // The other fetch is the repo-server's.
      assert.deepEqual([await valueOf("d-main"), git.fetches() - before], [`${value}`, 2]);
    }
    assert.match(argo.logs("nyl-v2"), /the disk of the cache \S+ is full/);
    Deno.removeSync(`${volume.dir}/ballast`);
  });

  await step("the recipe for sync waves has a CRD's users wait for it", async () => {
    const recipe = (title) => blocksOf("docs/recipes.md").find((block) => block.title === title).body;
    await cluster.kubectl(["patch", "configmap", "argocd-cm", "-n", "argocd", "--patch", recipe("argocd-cm.patch")]);
    const version = { name: "v1", served: true, storage: true, schema: { openAPIV3Schema: { type: "object" } } };
    const spec = {
      group: "waves.test",
      scope: "Namespaced",
      names: { kind: "Widget", plural: "widgets" },
      versions: [version],
    };
    // Its Application is left to be synced by hand, which shows that the other one waits.
    const argocd = { applicationOverride: { spec: { syncPolicy: { automated: null } } } };
    fleet.commit({
      "bootstrap/layers.yaml": recipe("bootstrap/layers.yaml").replace(/https:[^,]*/, git.repoUrl),
      "layers/crds/widgets.yaml": [
        release("crds", { namespace: "default", argocd }),
        object("apiextensions.k8s.io/v1", "CustomResourceDefinition", "widgets.waves.test", { spec }),
      ],
      "layers/apps/user.yaml": [release("user", { namespace: "default" }), object("waves.test/v1", "Widget", "first")],
    });
    await argo.forgetRevisions();
    const root = { name: "layers", repoURL: git.repoUrl, path: "bootstrap", namespace: "argocd", plugin: "nyl-v2" };
    await argo.createApp({ ...root, env: { NYL_CMP_TEMPLATE_INPUT: "layers.yaml" }, syncPolicy: { automated: {} } });
    await argo.waitForSync("crds", "OutOfSync");
    await argo.waitForApp(
      "layers",
      "to wait",
      ({ status }) => /healthy state of .*crds/.test(status?.operationState?.message),
    );
    assert.equal(await cluster.get("application", "user", "argocd"), undefined);
    await argo.sync("crds");
    // Argo CD does not track a CRD as an Application's own, and may see it only at its next poll.
    await cluster.waitFor(
      "the CRD to be seen",
      async () => (await argo.refresh("crds")).status.health.status === "Healthy",
    );
    for (const name of ["user", "layers"]) await argo.waitForSync(name, "Synced");
    assert.ok(await cluster.get("widgets.waves.test", "first"));
    await cluster.kubectl(["delete", "applications", "layers", "crds", "user", "-n", "argocd"]);
  });

  await step("the way back leaves everything in sync, and commits go on arriving", async () => {
    const before = await versionsOfObjects();
    await follow("To go back to 0.2.0");
    await expectAllSynced(true);
    assert.deepEqual(await versionsOfObjects(), before);
    await push({ [`${CHART}/templates/main.yaml`]: template("main", 5) }, ["a"]);
    assert.equal(await valueOf("a-main"), "5");
  });
});
