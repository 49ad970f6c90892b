// What a version of a chart stands for is looked up, and the archive is pulled only when that has changed.

import assert from "node:assert/strict";
import { chartFolder, helmChart, reporting } from "../../support/charts.ts";
import { failed } from "../../support/nyl.ts";
import { beforeEachCall, withHelm } from "../../support/programs.ts";
import { folder, names, repo } from "../../support/repo.ts";
import { startChartRepository } from "../../support/servers/chart_repository.ts";
import { startOciRegistry } from "../../support/servers/oci_registry.ts";
import { startServer } from "../../support/servers/server.ts";
import { needs, runTool } from "../../support/tools.ts";

const auth = { username: "me", password: "hunter2" };
const queue = (edition) => chartFolder("queue", { "templates/main.yaml": reporting(`edition: ${edition}`) });
const withoutHelm = () => beforeEachCall("helm", 'case "$1" in pull|repo) exit 1; esac');
const settings = (name, content) => `${folder({ [name]: content }).dir}/${name}`;
const repositoryLogin = (url, login) => ({
  HELM_REPOSITORY_CONFIG: settings("repositories.yaml", { repositories: [{ name: "ours", url, ...login }] }),
});
const registryLogin = (url) => ({
  HELM_REGISTRY_CONFIG: settings(
    "config.json",
    JSON.stringify({ auths: { [new URL(url).host]: { auth: btoa("me:hunter2") } } }),
  ),
});

/** Each way to publish the chart queue: a server, `spec.chart` for it, and the variables that log in to it. */
const SOURCES = {
  async repository(options) {
    const server = await startChartRepository([queue("first")], options);
    return { server, chart: { repository: server.url, name: "queue" }, login: repositoryLogin(server.url, auth) };
  },
  async registry(options) {
    const server = await startOciRegistry([queue("first")], options);
    return { server, chart: { repository: `${server.repository}/queue` }, login: registryLogin(server.url) };
  },
  "registry with tokens": (options) => SOURCES.registry({ ...options, tokens: true }),
};

for (const [kind, start] of Object.entries(SOURCES)) {
  Deno.test(`${kind}: a version that is published again is pulled again`, needs("helm"), async () => {
    const { server, chart, login } = await start({ auth });
    await using _ = server;
    const fleet = repo({ "r.yaml": helmChart("a", { ...chart, version: "1.0.0" }) });
    const edition = async (env, ...args) =>
      (await fleet.render("r.yaml", { env: { ...server.env, ...login, ...env }, args }))[0].data.edition;
    assert.equal(await edition(), "first");
    assert.equal(await edition(withoutHelm()), "first");
    await server.publish(queue("second"));
    assert.equal(await edition({}, "--offline"), "first");
    assert.equal(await edition(), "second");

    await server.down();
    const { stdout, stderr } = await fleet.nyl(["render", "r.yaml"], { env: login });
    assert.match(stdout, /edition: second/);
    assert.match(stderr, /^Note: 127.0.0.1:\d+ cannot be reached, so its charts are taken from the cache.\n$/);
  });

  Deno.test(`${kind}: the cache has no chart for a render without the credentials`, needs("helm"), async () => {
    const { server, chart, login } = await start({ auth });
    await using _ = server;
    const fleet = repo({ "r.yaml": helmChart("a", { ...chart, version: "1.0.0" }) });
    for (const env of [server.env, { ...server.env, ARGOCD_APP_NAME: "web" }]) {
      await fleet.render("r.yaml", { env: { ...env, ...login } });
      failed(await fleet.nyl(["render", "r.yaml"], { env }), "denies access");
    }
  });
}

Deno.test("a cached chart outlasts a maintenance page, but not its removal from the index", needs("helm"), async () => {
  await using server = await startChartRepository([queue("first")]);
  const fleet = repo({ "r.yaml": helmChart("a", { repository: server.url, name: "queue", version: "1.0.0" }) });
  const { env } = server;
  const objects = await fleet.render("r.yaml", { env });
  server.routes["/index.yaml"] = "<html>Back soon</html>";
  assert.deepEqual(await fleet.render("r.yaml", { env }), objects);
  server.routes["/index.yaml"] = "apiVersion: v1\nentries: {}\n";
  failed(await fleet.nyl(["render", "r.yaml"], { env }), 'has no chart "queue"');
});

Deno.test("in the sidecar, one answer serves the renders of a commit", needs("helm"), async () => {
  await using server = await startChartRepository([queue("first")]);
  const fleet = repo({ "r.yaml": helmChart("a", { repository: server.url, name: "queue", version: "1.0.0" }) });
  const render = () => fleet.render("r.yaml", { env: { ...server.env, ARGOCD_APP_NAME: "web" } });
  await Promise.all([render(), render(), render()]);
  assert.equal(server.requests.filter(({ path }) => path.endsWith(".tgz")).length, 1);
  const count = server.requests.length;
  await render();
  assert.equal(server.requests.length, count);
});

for (const program of ["helm", "helm4"]) {
  Deno.test(`${program}: eight charts fetch their index once`, needs("helm", program), async () => {
    const charts = [..."abcdefgh"];
    await using server = await startChartRepository(charts.map((name) => chartFolder(name)));
    const fleet = repo({
      "r.yaml": charts.map((name) => helmChart(name, { repository: server.url, name, version: "1.0.0" })),
    });
    assert.equal((await fleet.render("r.yaml", { env: { ...server.env, ...withHelm(program) } })).length, 8);
    assert.equal(server.requests.filter(({ path }) => path === "/index.yaml").length, 1);
  });

  Deno.test(`${program}: a version is chosen from an index that helm wrote`, needs("helm", program), async () => {
    const { dir } = folder();
    const description = `A queue \u{1F680} & more: * ${"long ".repeat(40)}\n\tsecond line \u0085`;
    for (const version of ["1.9.0", "v1.10.0+build", "2.0.0-rc.1"]) {
      await runTool(program, ["package", chartFolder("queue", {}, { version, description }), "-d", `${dir}/files`]);
    }
    await runTool(program, ["repo", "index", dir]);
    await using server = await startServer(({ url }) =>
      new Response(Deno.readFileSync(dir + decodeURIComponent(new URL(url).pathname).replace("/stable", "")))
    );
    const chosen = { "1.9.0": "1.9.0", "1.10.0": "v1.10.0+build", "*": "v1.10.0+build", ">=2.0.0-0": "2.0.0-rc.1" };
    const fleet = repo({
      "r.yaml": Object.keys(chosen).map((version, index) =>
        helmChart(`r${index}`, { repository: `${server.url}/stable`, name: "queue", version })
      ),
    });
    const objects = await fleet.render("r.yaml", { env: { ...server.env, ...withHelm(program) } });
    assert.deepEqual(objects.map(({ data }) => data.version), Object.values(chosen));
  });

  Deno.test(`${program}: a wrong password and a missing keychain are named`, needs("helm", program), async () => {
    await using http = await startChartRepository([queue("first")], { auth });
    await using oci = await startOciRegistry([queue("first")], { auth });
    const fleet = repo({
      "http.yaml": helmChart("a", { repository: http.url, name: "queue", version: "1.0.0" }),
      "oci.yaml": helmChart("a", { repository: `${oci.repository}/queue`, version: "1.0.0" }),
    });
    const env = {
      ...http.env,
      ...withHelm(program),
      ...repositoryLogin(http.url, { ...auth, password: "wrong" }),
      HELM_REGISTRY_CONFIG: settings("config.json", '{"credsStore": "desktop"}'),
    };
    failed(await fleet.nyl(["render", "http.yaml"], { env }), "denies access", "401 Unauthorized", "helm repo add");
    failed(await fleet.nyl(["render", "oci.yaml"], { env }), "name a keychain", '"auths"');
  });

  Deno.test(`${program}: a tag that is no version is followed`, needs("helm", program), async () => {
    await using oci = await startOciRegistry([], { tokens: true });
    const fleet = repo({ "r.yaml": helmChart("a", { repository: `${oci.repository}/queue`, version: "latest" }) });
    const env = { ...oci.env, ...withHelm(program) };
    failed(await fleet.nyl(["render", "r.yaml"], { env }), "does not have it");
    for (const edition of ["first", "second"]) {
      const { digest } = await oci.publish(queue(edition));
      oci.routes["/v2/charts/queue/manifests/latest"] = oci.routes[`/v2/charts/queue/manifests/${digest}`];
      assert.equal((await fleet.render("r.yaml", { env }))[0].data.edition, edition);
    }
  });
}

Deno.test("an index that the server says has not changed is not sent again", needs("helm"), async () => {
  await using server = await startChartRepository([queue("first")]);
  const index = server.routes["/index.yaml"];
  let sent = 0;
  server.routes["/index.yaml"] = (request) => {
    if (request.headers.get("if-none-match") === '"1"') return new Response(null, { status: 304 });
    sent++;
    return new Response(index().body, { headers: { etag: '"1"' } });
  };
  const fleet = repo({ "r.yaml": helmChart("a", { repository: server.url, name: "queue", version: "1.x" }) });
  for (let count = 0; count < 4; count++) {
    assert.deepEqual(names(await fleet.render("r.yaml", { env: server.env })), ["a-queue"]);
  }
  assert.equal(sent, 2);
});
