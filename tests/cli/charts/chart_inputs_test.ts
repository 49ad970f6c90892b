import assert from "node:assert/strict";
import { chart, component, helmChart, remoteManifest } from "../../support/charts.ts";
import { failed, succeeded } from "../../support/nyl.ts";
import { configMap, generator, link, names, release, repo, yaml } from "../../support/repo.ts";
import { startFileServer } from "../../support/servers/file_server.ts";
import { annotationOf } from "../../support/sidecar.ts";
import { needs } from "../../support/tools.ts";

Deno.test("an Application watches all that its charts can read, or else everything", async () => {
  const remote = { repository: "https://charts.invalid", name: "queue", version: "1.0.0" };
  const git = (version) => ({ repository: "git+https://forge.invalid/charts.git", version });
  const inner = helmChart("in", "/charts/plain");
  // What each release holds, and the entries beside its own file; none stands for no annotation.
  const cases = {
    path: [helmChart("a", "/charts/plain", { valueFiles: ["/values/a.yaml"] }), ["/charts/plain", "/values/a.yaml"]],
    linked: [helmChart("a", "/charts/linked"), ["/charts/linked", "/charts/plain", "/values/a.yaml"]],
    searched: [helmChart("a", "plain"), ["/charts/plain", "/first/plain/Chart.yaml"]],
    component: [component("a", "Bucket"), ["/components/Bucket"]],
    alias: [{ apiVersion: "example.com/v1", kind: "Store", metadata: { name: "a" } }, ["/components/Bucket"]],
    remote: [helmChart("a", remote), ["/apps/remote/.nyl-vendor"]],
    umbrella: [helmChart("a", "/charts/umbrella"), ["/apps/umbrella/.nyl-vendor", "/charts/umbrella"]],
    manifest: [remoteManifest("https://files.invalid/a.yaml"), ["/apps/manifest/.nyl-vendor"]],
    tag: [helmChart("a", git("v1.0.0")), ["/apps/tag/.nyl-vendor"]],
    branch: [helmChart("a", git("main"))],
    nesting: [helmChart("a", "/charts/nesting")],
    aliasing: [helmChart("a", "/charts/aliasing")],
    values: [helmChart("a", remote, { values: { extraObjects: [inner] } })],
    file: [helmChart("a", remote, { valueFiles: ["/values/apps.yaml"] })],
    listed: [helmChart("a", "/charts/nesting"), ["/apps/listed/.nyl-vendor", "/charts/nesting", "/charts/plain"]],
  };
  const fleet = repo({
    "nyl.toml": '[project]\nhelm_chart_search_paths = ["first", "charts"]\naliases."example.com/v1/Store" = "Bucket"\n',
    "root.yaml": generator({ path: "apps/*/r.yaml" }, { manifestGeneratePaths: "inputs" }),
    ...chart("charts/plain"),
    ...chart("charts/linked", { "a.yaml": link("../../values/a.yaml") }, {
      dependencies: [{ name: "plain", version: "1.0.0", repository: "file://../plain" }],
    }),
    ...chart("charts/umbrella", {}, { dependencies: [remote] }),
    ...chart("charts/nesting", { "templates/main.yaml": inner }),
    ...chart("charts/aliasing", { "templates/main.yaml": "kind: Store\n" }),
    ...chart("components/Bucket"),
    "values/a.yaml": "a: 1\n",
    "values/apps.yaml": "plugin: nyl-v2\n",
  });
  for (const [name, [resource]] of Object.entries(cases)) {
    fleet.write({
      [`apps/${name}/r.yaml`]: [release(name, name === "listed" ? { inputs: ["/charts/plain"] } : {}), resource],
    });
  }
  const watched = (await fleet.render("root.yaml", { args: ["--offline"] })).map((it) => [
    it.metadata.name,
    annotationOf(it)?.split(";").filter((path) => !/\/(r\.yaml|nyl\.toml|\.argocd-source.*)$/.test(path)),
  ]);
  assert.deepEqual(
    Object.fromEntries(watched),
    Object.fromEntries(Object.entries(cases).map(([name, it]) => [name, it[1]])),
  );
});

Deno.test("a remote's output may use a local chart only if the release lists it", needs("helm"), async () => {
  await using server = await startFileServer({ "/a.yaml": yaml(configMap("c"), helmChart("in", "/web")) });
  const [remote, { env }] = [remoteManifest(`${server.url}/a.yaml`), server];
  const fleet = repo({ ...chart("web"), "apps/r.yaml": [release("r"), remote] });
  failed(
    await fleet.nyl(["render", "apps/r.yaml"], { env }),
    'RemoteManifest remote -> HelmChart in needs "web"',
    "spec.inputs",
  );
  fleet.write({ "apps/r.yaml": [release("r", { inputs: ["/web"] }), remote] });
  assert.deepEqual(names(await fleet.render("apps/r.yaml", { env })), ["c", "in-web"]);
});

Deno.test(
  "editing a shared chart affects its users and nobody else, and diff renders both revisions",
  needs("helm"),
  async () => {
    const dependencies = [{ name: "base", version: "1.0.0", repository: "file://../base" }];
    const fleet = repo({
      "root.yaml": generator(),
      ...chart("charts/base", { "values.yaml": "size: small\n" }),
      ...chart("charts/web", {}, { dependencies }),
      ...chart("charts/other"),
      ...Object.fromEntries(
        ["base", "web", "other"].map((it) => [`apps/${it}.yaml`, [release(it), helmChart(it, `/charts/${it}`)]]),
      ),
    });
    fleet.commit();
    fleet.write({ "charts/base/values.yaml": "size: large\n" });
    const run = async (command) => succeeded(await fleet.nyl([command, "root.yaml", "--base", "HEAD"]));
    assert.deepEqual((await run("affected")).match(/^\w+/gm), ["base", "web"]);
    assert.match(await run("diff"), /^ +-.*small.*\n +\+.*large/m);
  },
);

Deno.test("a release that is kept in its chart's folder gets a path annotation", async () => {
  const fleet = repo({
    "root.yaml": generator({ path: "apps/*/release*.yaml" }, { manifestGeneratePaths: "inputs" }),
    ...chart("apps/plain", { "release.yaml": [release("plain"), helmChart("a", ".")], "README.md": "For nyl-v2." }),
    ...chart("apps/files", {
      "templates/main.yaml": '{{ .Files.Get "extra.txt" }}',
      "release.yaml": release("files", { include: ["more.yaml"] }),
      "more.yaml": helmChart("a", "."),
      "release-next.yaml": [release("next"), configMap("c")],
    }),
    ...chart("apps/nesting", {
      "templates/main.yaml": '{{ .Files.Get "extra.txt" }}',
      "extra.txt": helmChart("inner", "../plain"),
      "release.yaml": [release("nesting"), helmChart("a", ".")],
    }),
  });
  const watchesFolder = (it) => annotationOf(it)?.split(";").includes(`/apps/${it.metadata.name}`);
  assert.deepEqual(names((await fleet.render("root.yaml")).filter(watchesFolder)), ["files", "plain"]);
});
