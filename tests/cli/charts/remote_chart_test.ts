import assert from "node:assert/strict";
import { chart, chartFolder, component, helmChart, valuesOf } from "../../support/charts.ts";
import { failed } from "../../support/nyl.ts";
import { withHelm } from "../../support/programs.ts";
import { folder, names, repo, REPO_URL } from "../../support/repo.ts";
import { startChartRepository } from "../../support/servers/chart_repository.ts";
import { startGitServer } from "../../support/servers/git_server.ts";
import { startOciRegistry } from "../../support/servers/oci_registry.ts";
import { needs } from "../../support/tools.ts";

const versions = (objects) => objects.map(({ metadata, data }) => `${metadata.name} ${data.version}`);

for (const program of ["helm", "helm4"]) {
  Deno.test(
    `${program}: charts come from a repository or a registry, and exact ones only once`,
    needs("helm", program),
    async () => {
      const [queue, store] = [chartFolder("queue"), chartFolder("store")];
      await using http = await startChartRepository([queue, store]);
      await using oci = await startOciRegistry([queue]);
      const { digest } = await oci.publish(store, "2.0.0+build");
      const fleet = repo({
        "r.yaml": [
          helmChart("a", { repository: http.url, name: "queue", version: "1.0.0" }),
          helmChart("b", { repository: `${http.url}/`, name: "store", version: "1.0.0" }),
          component("c", `${http.url}#queue@1.0.0`, { size: 3 }),
          helmChart("d", { repository: `${oci.repository}/store`, version: "2.0.0+build" }),
          component("e", `${oci.repository}/store@${digest}`),
        ],
      });
      const env = { ...http.env, ...withHelm(program) };
      const objects = await fleet.render("r.yaml", { env });
      assert.deepEqual(versions(objects), [
        ...["a-queue 1.0.0", "b-store 1.0.0", "c-queue 1.0.0", "d-store 2.0.0+build", "e-store 2.0.0+build"],
      ]);
      assert.deepEqual(valuesOf(objects[2]), { size: 3 });
      assert.equal(http.requests.filter(({ path }) => path === "/queue-1.0.0.tgz").length, 1);
      await Promise.all([http.down(), oci.down()]);
      assert.deepEqual(await fleet.render("r.yaml", { env }), objects);
    },
  );

  Deno.test(
    `${program}: a private repository takes the credentials of helm repo add`,
    needs("helm", program),
    async () => {
      const auth = { username: "me", password: "hunter2" };
      await using http = await startChartRepository([chartFolder("queue")], { auth });
      const fleet = repo({ "r.yaml": helmChart("a", { repository: http.url, name: "queue", version: "1.0.0" }) });
      const env = { ...http.env, ...withHelm(program) };
      failed(await fleet.nyl(["render", "r.yaml"], { env }), "r.yaml:1: cannot read the chart repository", "401");
      const repositories = [{ name: "other", url: "https://other.invalid" }, { name: "ours", url: http.url, ...auth }];
      const settings = Deno.build.os === "darwin" ? "Library/Preferences" : ".config";
      const HOME = folder({ [`${settings}/helm/repositories.yaml`]: { repositories } }).dir;
      assert.deepEqual(names(await fleet.render("r.yaml", { env: { ...env, HOME } })), ["a-queue"]);
    },
  );

  Deno.test(
    `${program}: a private registry takes the credentials of helm registry login`,
    needs("helm", program),
    async () => {
      await using oci = await startOciRegistry([chartFolder("queue")], {
        auth: { username: "me", password: "hunter2" },
      });
      const fleet = repo({ "r.yaml": component("a", `${oci.repository}/queue@1.0.0`) });
      const env = { ...oci.env, ...withHelm(program) };
      failed(await fleet.nyl(["render", "r.yaml"], { env }), "cannot pull the chart 1.0.0 of oci://");
      const auths = { [new URL(oci.url).host]: { auth: btoa("me:hunter2") } };
      const HELM_REGISTRY_CONFIG = `${folder({ "config.json": JSON.stringify({ auths }) }).dir}/config.json`;
      assert.deepEqual(names(await fleet.render("r.yaml", { env: { ...env, HELM_REGISTRY_CONFIG } })), ["a-queue"]);
    },
  );
}

Deno.test("a range follows the repository, and is never answered from the cache", needs("helm"), async () => {
  const queue = chartFolder("queue");
  await using http = await startChartRepository([queue]);
  const fleet = repo({ "r.yaml": helmChart("a", { repository: http.url, name: "queue", version: "1.x" }) });
  const { env } = http;
  assert.deepEqual(versions(await fleet.render("r.yaml", { env })), ["a-queue 1.0.0"]);
  await http.publish(queue, "1.1.0");
  assert.deepEqual(versions(await fleet.render("r.yaml", { env })), ["a-queue 1.1.0"]);
  http.hang();
  const impatient = { ...env, NYL_FETCH_TIMEOUT: "0.3" };
  failed(await fleet.nyl(["render", "r.yaml"], { env: impatient }), "no answer within 0.3 s", "NYL_FETCH_TIMEOUT");
});

Deno.test("a chart's dependencies are fetched at the versions of its lock", needs("helm"), async () => {
  const queue = chartFolder("queue");
  await using http = await startChartRepository([queue]);
  await using oci = await startOciRegistry([chartFolder("store")]);
  await http.publish(queue, "1.1.0");
  const dependencies = (version) => [
    { name: "queue", repository: http.url, version },
    { name: "store", repository: oci.repository, version: "1.0.0" },
  ];
  const fleet = repo({
    ...chart("web", { "Chart.lock": { dependencies: dependencies("1.0.0") } }, {
      dependencies: dependencies(">=1.0.0, <2"),
    }),
    "r.yaml": helmChart("a", "./web"),
  });
  const { env } = http;
  assert.deepEqual(versions(await fleet.render("r.yaml", { env })).sort(), [
    "a-queue 1.0.0",
    "a-store 1.0.0",
    "a-web 1.0.0",
  ]);
  fleet.write(chart("web", {}, { dependencies: dependencies("^1.1.0") }));
  failed(
    await fleet.nyl(["render", "r.yaml"], { env }),
    "web/Chart.yaml: the lock file has queue 1.0.0, which is not ^1.1.0",
  );
  fleet.write({ "web/Chart.lock": null });
  assert.ok(versions(await fleet.render("r.yaml", { env })).includes("a-queue 1.1.0"));
});

Deno.test("a Git chart is taken at a tag, a commit or a branch's present tip", needs("helm"), async () => {
  const dependencies = [{ name: "base", version: "1.0.0", repository: "file://../base" }];
  const origin = repo({
    ...chart("charts/web", {}, { dependencies }),
    ...chart("charts/base", { "templates/main.yaml": "" }),
  });
  const commit = origin.commit();
  origin.git("tag", "v1.0.0");
  await using server = await startGitServer(origin.dir);
  const repository = `git+${server.repoUrl}`;
  const fleet = repo({
    "r.yaml": [
      helmChart("tag", { repository, name: "charts/web", version: "v1.0.0" }),
      component("commit", `${repository}#charts/web@${commit}`),
      helmChart("head", { repository, name: "charts/web" }),
    ],
    "typo.yaml": helmChart("a", { repository, name: "charts/wbe" }),
  });
  const { env } = server;
  await fleet.render("r.yaml", { env });
  origin.commit(chart("charts/web", {}, { version: "2.0.0" }));
  assert.deepEqual(versions(await fleet.render("r.yaml", { env })), [
    "tag-web 1.0.0",
    "commit-web 1.0.0",
    "head-web 2.0.0",
  ]);
  failed(await fleet.nyl(["render", "typo.yaml"], { env }), "typo.yaml:1:", "has no Chart.yaml", 'Did you mean "web"?');
});

Deno.test("a Git chart in this repository comes from the working tree", needs("helm"), async () => {
  const fleet = repo({ ...chart("web"), "r.yaml": helmChart("a", { repository: `git+${REPO_URL}`, name: "web" }) });
  assert.deepEqual(names(await fleet.render("r.yaml", { args: ["--offline"] })), ["a-web"]);
});
