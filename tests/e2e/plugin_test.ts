import assert from "node:assert/strict";
import { succeeded } from "../support/nyl.ts";
import { configMap, generator, release, repo } from "../support/repo.ts";
import { startGitServer } from "../support/servers/git_server.ts";
import { annotationOf, PATHS } from "../support/sidecar.ts";
import { onlyWith } from "../support/tools.ts";
import { startArgoCd } from "./support/argocd.ts";
import { hasRealCrds } from "./support/argocd_objects.ts";
import { startCluster } from "./support/cluster.ts";
import { nylPlugin } from "./support/nyl_plugin.ts";

const CHILDREN = ["hello", "shop", "static"];
const BALLAST_BYTES = 200_000;
const project = (replicas) =>
  `[profile.default.values]
domain = "dev.example.com"
[profile.production.values]
domain = "example.com"
replicas = ${replicas}
`;
const staticRelease = (version) => [release("static"), configMap("static", `version: "${version}"`)];
const shopRelease = (...include) => [
  release("shop", { include }),
  configMap("shop", "replicas: {{ values.replicas | quote }}", "script: echo ${HOME} {{ env.NYL_NOTE }}"),
];

// One Argo CD serves all steps, since it takes long to start. Each builds on the last, so a failure ends the test.
Deno.test("nyl in a real Argo CD", async (t) => {
  await using cluster = await startCluster();
  await using argo = await startArgoCd(cluster, { plugins: [await nylPlugin(cluster)], narrowing: true });
  const fleet = repo({}, null);
  const auth = { username: "argocd", password: "s3cret" };
  await using git = await startGitServer(fleet.dir, { tls: false, auth });
  await argo.addRepository(git.repoUrl, auth);

  let intact = true;
  const step = async (name, fn, { ignore } = {}) => void (intact &&= await t.step({ name, fn, ignore }) || ignore);
  const data = async (name, namespace = "apps") => (await cluster.get("configmap", name, namespace))?.data;
  const waitForData = (name, key, value) =>
    cluster.waitFor(`${name} to have ${key}=${value}`, async () => (await data(name))?.[key] === value);
  const appNames = async () => (await argo.apps()).map((app) => app.metadata.name).sort();
  const settle = async (commit, names = ["root", ...CHILDREN]) => {
    for (const name of names) {
      await argo.refresh(name);
      await argo.waitForSync(name, "Synced", commit);
    }
  };
  const push = (changes, names) => {
    argo.resetRuns();
    return settle(fleet.commit(changes), names);
  };
  const refusesToSync = async (name, revision, reason) => {
    await argo.waitForFailure(name, reason);
    const { phase, message } = (await argo.sync(name, { prune: true, revision })).status.operationState;
    assert.equal(phase, "Error");
    assert.match(message, reason);
  };
  const rendered = () => Object.keys(argo.runCounts()).sort();

  await step("what nyl init writes syncs as it is", async () => {
    succeeded(await fleet.nyl(["init", "--repo-url", git.repoUrl]));
    const commit = fleet.commit();
    await cluster.kubectl(["apply", "-f", `${fleet.dir}/bootstrap/root.yaml`]);
    await argo.waitForSync("root", "Synced", commit);
    await argo.waitForSync("hello", "Synced", commit);
    assert.deepEqual(await data("hello", "hello"), { URL: "https://hello.dev.example.com", CLUSTER: "dev" });
  });

  await step("the root's variables and profile reach the children with no commit", async () => {
    const env = [
      { name: "NYL_CMP_TEMPLATE_INPUT", value: "apps.yaml" },
      { name: "NYL_CMP_INPUTS", value: "/bootstrap; /" },
      { name: "NYL_CLUSTER", value: "pr-7" },
      { name: "NYL_PROFILE", value: "production" },
      { name: "NYL_NOTE", value: "a$$b" },
    ];
    await argo.patch("root", { spec: { source: { plugin: { env } } } });
    await cluster.waitFor("the new values", async () => (await data("hello", "hello")).CLUSTER === "pr-7");
    assert.equal((await data("hello", "hello")).URL, "https://hello.example.com");
  });

  await step("new releases become Applications that hold the cluster's values", async () => {
    await push({
      "nyl.toml": project(3),
      "apps/shop/release.yaml": shopRelease("extra/*.yaml"),
      "apps/shop/extra/a.yaml": configMap("extra-a", "a: b"),
      "apps/static/release.yaml": staticRelease(1),
      "docs/ballast.bin": Uint8Array.from({ length: BALLAST_BYTES }, () => Math.random() * 256),
    });
    assert.deepEqual(await appNames(), ["hello", "root", "shop", "static"]);
    assert.deepEqual(await data("shop"), { replicas: "3", script: "echo ${HOME} a$b" });
  });

  await step("with narrowing, the root and a child are sent their own folders, though nyl.toml is at the top", () => {
    for (const name of ["root", "shop"]) {
      assert.ok(argo.runs(name).length > 0 && argo.runs(name).every(({ bytes }) => bytes < BALLAST_BYTES / 5));
    }
  });

  await step("a commit to one release runs the plugin for that child and the root only", async () => {
    await push({ "apps/static/release.yaml": staticRelease(2) });
    assert.deepEqual(await data("static"), { version: "2" });
    assert.deepEqual(rendered(), ["root", "static"]);
  });

  await step("a change to nyl.toml runs the plugin for its readers and the root only", async () => {
    await push({ "nyl.toml": project(5) });
    await waitForData("shop", "replicas", "5");
    assert.deepEqual(rendered(), ["hello", "root", "shop"]);
  });

  await step("an unrelated commit renders no child", async () => {
    await push({ "docs/notes.md": "Nothing reads this." });
    assert.deepEqual(rendered(), ["root"]);
  });

  await step("a child that outgrows its inputs waits for the parent, and then catches up", async () => {
    // Left to itself, the root may sync before the child is seen to wait.
    const { syncPolicy } = (await argo.app("root")).spec;
    await argo.patch("root", { spec: { syncPolicy: { automated: null } } });
    const commit = fleet.commit({
      "apps/shop/release.yaml": shopRelease("extra/*.yaml", "/shared/banner.yaml"),
      "shared/banner.yaml": configMap("banner", "text: hi"),
    });
    await refusesToSync("shop", commit, /sync the parent/);
    assert.ok(await data("shop"));
    await argo.patch("root", { spec: { syncPolicy } });
    await settle(commit);
    assert.deepEqual(await data("banner"), { text: "hi" });
    assert.match(annotationOf(await argo.app("shop")), /; \/shared\/banner\.yaml$/);
  });

  await step("a broken commit prunes nothing", async () => {
    const commit = fleet.commit({
      "apps/static/release.yaml": fleet.read("apps/static/release.yaml").replace("name:", "nmae:"),
    });
    for (const name of ["root", "static"]) await refusesToSync(name, commit, /apps\/static\/release\.yaml:4/);
    assert.deepEqual(await appNames(), ["hello", "root", "shop", "static"]);
    assert.deepEqual(await data("static"), { version: "2" });
    await push({ "apps/static/release.yaml": staticRelease(3) });
  });

  await step("a root annotation that is too narrow prunes nothing, and a root with none works", async () => {
    const env = (await argo.app("root")).spec.source.plugin.env.filter(({ name }) => name !== "NYL_CMP_INPUTS");
    await argo.patch("root", { metadata: { annotations: { [PATHS]: "." } }, spec: { source: { plugin: { env } } } });
    // The current commit has a good render in Argo CD's cache, which outlives a hard refresh that fails.
    const commit = fleet.commit({ "bootstrap/apps.yaml": `${fleet.read("bootstrap/apps.yaml")}# edited\n` });
    await refusesToSync("root", commit, /Argo CD sent only "bootstrap"/);
    assert.deepEqual(await appNames(), ["hello", "root", "shop", "static"]);
    await argo.patch("root", { metadata: { annotations: { [PATHS]: null } } });
    await argo.refresh("root", "hard");
    await settle(commit);
  });

  await step("without narrowing, the children are sent everything and render the same", async () => {
    await argo.restartRepoServer({ narrowing: false });
    await push({ "apps/static/release.yaml": staticRelease(4) });
    assert.deepEqual(rendered(), ["root", "static"]);
    assert.ok(argo.runs("static").every(({ bytes }) => bytes > BALLAST_BYTES));
    assert.deepEqual(await data("static"), { version: "4" });
    for (const name of CHILDREN) assert.equal((await argo.refresh(name, "hard")).status.sync.status, "Synced");
    assert.deepEqual(rendered(), ["hello", "root", "shop", "static"]);
  });

  await step("a generator reads another branch of a private repository with Argo CD's credentials", async () => {
    fleet.git("switch", "--quiet", "--create", "preview");
    fleet.commit({ "previews/demo.yaml": release("demo") });
    fleet.git("switch", "--quiet", "main");
    const source = { repoURL: git.repoUrl, targetRevision: "preview", path: "previews" };
    await push({ "bootstrap/previews.yaml": generator(source) });
    const env = { NYL_CMP_TEMPLATE_INPUT: "previews.yaml" };
    await argo.createApp({ name: "previews", repoURL: git.repoUrl, path: "bootstrap", plugin: "nyl-v2", env });
    const { status } = await argo.waitForSync("previews", "OutOfSync");
    assert.deepEqual(status.resources.map(({ name }) => name), ["demo"]);
  });

  // The CRD that the tests fall back on comes from the schema that nyl itself uses.
  await step("every generated Application passes the real CRD strictly", async () => {
    const override = {
      metadata: { annotations: { "pref.argocd.argoproj.io/default-view": "tree" } },
      spec: {
        info: [{ name: "team", value: "shop" }],
        ignoreDifferences: [{ group: "apps", kind: "Deployment", jsonPointers: ["/spec/replicas"] }],
        syncPolicy: { "+syncOptions": ["ServerSideApply=true"], "retry": { limit: 2, backoff: { duration: "5s" } } },
      },
    };
    fleet.write({ "apps/tuned/release.yaml": release("tuned", { argocd: { applicationOverride: override } }) });
    const written = fleet.read("bootstrap/apps.yaml");
    for (const mode of ["none", "inputs", "inline"]) {
      fleet.write({ "bootstrap/apps.yaml": written.replace(": inline", `: ${mode}`) });
      const manifests = succeeded(
        await fleet.nyl(["render", "bootstrap/apps.yaml", "-p", "production"], {
          env: { NYL_APPGEN_REPO_PATH_OVERRIDE: "@git", NYL_NOTE: "x" },
        }),
      );
      const flags = ["--server-side", "--force-conflicts", "--dry-run=server", "--validate=strict", "-o", "name"];
      const accepted = await cluster.kubectl(["apply", ...flags, "-f", "-"], manifests);
      assert.equal(accepted.trim().split("\n").length, CHILDREN.length + 1);
    }
  }, onlyWith("Argo CD's CRDs in NYL_ARGOCD_CRDS", hasRealCrds));
});
