// Whatever the order in which Argo CD syncs a root and its child, only the state of a commit is ever written.

import assert from "node:assert/strict";
import { succeeded } from "../support/nyl.ts";
import { configMap, release, repo } from "../support/repo.ts";
import { startGitServer } from "../support/servers/git_server.ts";
import { annotationOf, PATHS } from "../support/sidecar.ts";
import { onlyWith } from "../support/tools.ts";
import { startArgoCd } from "./support/argocd.ts";
import { startCluster } from "./support/cluster.ts";
import { nylPlugin } from "./support/nyl_plugin.ts";
import { startSshServer } from "./support/ssh_server.ts";

const auth = { username: "argocd", password: "s3cret" };

/** The state "eu/web:1" has its first part in nyl.toml, its second in a shared chart, and its third in the release. */
function filesOf(state) {
  const [registry, name, tag] = state.split(/[/:]/);
  const chart = {
    apiVersion: "nyl.niklasrosenstein.github.com/v1",
    kind: "HelmChart",
    metadata: { name: "web" },
    spec: { chart: { name: "/charts/service" }, values: { registry: "{{ values.registry }}", tag } },
  };
  return {
    "nyl.toml": `[profile.default.values]\nregistry = "${registry}"\ndomain = "example.com"\n`,
    "charts/service/Chart.yaml": "apiVersion: v2\nname: service\nversion: 1.0.0\n",
    "charts/service/templates/a.yaml": configMap("web", `image: {{ .Values.registry }}/${name}:{{ .Values.tag }}`),
    "apps/web/release.yaml": [release("web", { namespace: "default" }), chart],
  };
}

/** An Argo CD, a repository from `nyl init` behind a password, and the means to follow the image of the release "web". */
async function start(t, options) {
  await using stack = new AsyncDisposableStack();
  const cluster = stack.use(await startCluster());
  const argo = stack.use(
    await startArgoCd(cluster, { plugins: [await nylPlugin(cluster)], narrowing: true, ...options }),
  );
  const fleet = repo({}, null);
  const git = stack.use(await startGitServer(fleet.dir, { tls: false, auth }));
  await argo.addRepository(git.repoUrl, auth);
  succeeded(await fleet.nyl(["init", "--repo-url", git.repoUrl]));
  const { metadata: { resourceVersion } } = await cluster.api("/api/v1/namespaces/default/configmaps");

  let intact = true;
  const image = async () => (await cluster.get("configmap", "web", "default"))?.data.image;
  const owned = stack.move();
  return {
    cluster,
    argo,
    fleet,
    git,
    image,
    /** Each step builds on the last, so a failure ends the test. */
    step: async (name, fn, { ignore } = {}) => void (intact &&= await t.step({ name, fn, ignore }) || ignore),
    /** Commits a state and refreshes only the child, so that the root still stands at an earlier commit. */
    async deploy(state, more = {}) {
      const commit = fleet.commit({ ...filesOf(state), ...more });
      await argo.refresh("web");
      await cluster.waitFor(`the image ${state}`, async () => await image() === state);
      await argo.waitForSync("web", "Synced", commit);
      return commit;
    },
    /** Every image that the ConfigMap has ever held, in order, from the API server's own record of writes. */
    async written() {
      const query = `watch=1&timeoutSeconds=1&resourceVersion=${resourceVersion}&fieldSelector=metadata.name%3Dweb`;
      const events = await cluster.kubectl(["get", "--raw", `/api/v1/namespaces/default/configmaps?${query}`]);
      const images = events.trim().split("\n").map((line) => JSON.parse(line))
        .map(({ type, object }) => type === "DELETED" ? "deleted" : object.data.image);
      return images.filter((it, index) => it !== images[index - 1]);
    },
    [Symbol.asyncDispose]: () => owned.disposeAsync(),
  };
}

Deno.test("under inline, Argo CD writes only states that are in a commit", async (t) => {
  // The outage below would otherwise be waited out for half a minute.
  await using it = await start(t, { sidecarEnv: { NYL_GIT_TIMEOUT: "10" } });
  const { cluster, argo, fleet, git, step, deploy, image } = it;
  const automate = (name, automated) => argo.patch(name, { spec: { syncPolicy: { automated } } });
  const first = fleet.commit(filesOf("old/web:1"));
  let second;

  await step("the first commit", async () => {
    await cluster.kubectl(["apply", "-f", `${fleet.dir}/bootstrap/root.yaml`]);
    assert.match(annotationOf(await argo.waitForSync("web", "Synced", first)), /; \/charts\/service; \/nyl.toml$/);
  });
  await step("a value and its release in one commit", async () => void (second = await deploy("new/web:2")));
  await step("a chart and its release in one commit", () => deploy("new/site:3"));
  await step("a revert", () => deploy("new/web:2"));
  await step("a value alone, and a chart alone", async () => {
    await deploy("eu/web:2");
    await deploy("eu/shop:2");
  });

  await step("a broken root holds nothing back", async () => {
    await deploy("us/web:4", { "apps/typo/release.yaml": release("Not_A_Name") });
    await argo.waitForFailure("root", /apps\/typo\/release\.yaml/);
    await deploy("asia/site:5");
    const mended = await deploy("asia/site:5", { "apps/typo": null });
    await argo.refresh("root");
    await argo.waitForSync("root", "Synced", mended);
  });

  await step("a rollback, and a sync to an earlier revision", async () => {
    // The root first, or it would turn its child's automated sync back on.
    for (const name of ["root", "web"]) {
      await automate(name, null);
      await argo.refresh(name);
      await argo.waitForApp(name, "to be idle", (app) => !app.operation);
    }
    assert.equal((await argo.rollback("web", first)).status.operationState.phase, "Succeeded");
    assert.equal(await image(), "old/web:1");
    argo.emptyPluginCache("nyl-v2");
    assert.equal((await argo.sync("web", { revision: second })).status.operationState.phase, "Succeeded");
    assert.equal(await image(), "new/web:2");
  });

  await step("a replica with nothing in its cache", async () => {
    fleet.commit(filesOf("cold/web:6"));
    argo.emptyPluginCache("nyl-v2");
    await argo.refresh("web", "hard");
    await argo.sync("web");
    assert.equal(await image(), "cold/web:6");
  });

  await step("with Git down, the render fails and nothing is written", async () => {
    // The repo-server has this commit already, and needs no server to resolve it. Only the sidecar has to fetch.
    const revision = fleet.commit(filesOf("later/site:7"));
    await argo.refresh("root");
    await argo.waitForApp("root", "to be compared", ({ status }) => status.sync.revision === revision);
    await git.down();
    argo.emptyPluginCache("nyl-v2");
    const { phase, message } = (await argo.sync("web", { revision, prune: true })).status.operationState;
    assert.equal(phase, "Error");
    assert.match(message, /cannot fetch[^]*manifestGeneratePaths: inputs/);
    git.up();
    await argo.refresh("web", "hard");
    await automate("web", { prune: true });
    await deploy("later/site:8");
  });

  await step("no other state was ever written", async () => {
    const states =
      "old/web:1 new/web:2 new/site:3 new/web:2 eu/web:2 eu/shop:2 us/web:4 asia/site:5 old/web:1 new/web:2";
    // Automated sync may or may not have reached the commit of the outage before the next one came.
    const written = (await it.written()).filter((state) => state !== "later/site:7");
    assert.deepEqual(written, [...states.split(" "), "cold/web:6", "later/site:8"]);
  });

  /** Renders the release through another URL of the repository, with Argo CD's credentials for that URL. */
  async function rendersThrough(name, repoURL, credentials) {
    await argo.addRepository(repoURL, credentials);
    const annotation = "/apps/web; /";
    const env = { NYL_CMP_TEMPLATE_INPUT: "release.yaml", NYL_CMP_INPUTS: annotation };
    await argo.createApp({
      name,
      repoURL,
      path: "apps/web",
      plugin: "nyl-v2",
      env,
      annotations: { [PATHS]: annotation },
    });
    await argo.waitForApp(name, "to render", ({ status }) => status?.resources?.[0].name === "web");
  }
  await step("the sidecar fetches over HTTPS with a private CA", async () => {
    await using secure = await startGitServer(fleet.dir, { auth });
    argo.trust("tls", "127.0.0.1", Deno.readTextFileSync(secure.caFile));
    await rendersThrough("https", secure.repoUrl, auth);
    assert.equal(secure.fetches(), 2);
  });
  const isRealRoot = Deno.uid() === 0 && Deno.readTextFileSync("/proc/self/uid_map").includes("4294967295");
  await step("the sidecar fetches over SSH", async () => {
    const ssh = await startSshServer(cluster.processes);
    argo.trust("ssh", "ssh_known_hosts", ssh.knownHost);
    await rendersThrough("ssh", ssh.urlOf(fleet.dir), { sshPrivateKey: ssh.privateKey });
  }, onlyWith("root outside a user namespace, for sshd", isRealRoot));
});

Deno.test("Argo CD 3.3, which ignores watch-only entries, never goes stale", async (t) => {
  await using it = await start(t, { program: "argocd3.3" });
  const { cluster, argo, fleet, step, deploy } = it;
  const first = fleet.commit(filesOf("old/web:1"));

  await step("an Application with watch-only entries fails, and says what to do", async () => {
    await cluster.kubectl(["apply", "-f", `${fleet.dir}/bootstrap/root.yaml`]);
    await argo.waitForFailure("root", /only Argo CD 3\.4 and later watch, but this is Argo CD v3\.3\.6/);
  });

  await step("under a root without them, the generator writes inputs", async () => {
    const env = [{ name: "NYL_CMP_TEMPLATE_INPUT", value: "apps.yaml" }];
    await argo.patch("root", { metadata: { annotations: { [PATHS]: null } }, spec: { source: { plugin: { env } } } });
    assert.match(annotationOf(await argo.waitForSync("web", "Synced", first)), /;\/charts\/service;\/nyl.toml$/);
  });

  await step("a value, a chart and all three together arrive", async () => {
    const states = ["new/web:1", "new/site:1", "eu/shop:2"];
    for (const state of states) await deploy(state);
    assert.deepEqual(await it.written(), ["old/web:1", ...states]);
  });
});
