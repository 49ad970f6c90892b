import assert from "node:assert/strict";
import { failed } from "../../support/nyl.ts";
import { configMap, generator, link, release, repo } from "../../support/repo.ts";
import { annotationOf, application, cmp, generate, narrowedTo, pluginEnv } from "../../support/sidecar.ts";
import { needs } from "../../support/tools.ts";

const WEB = "apps/web/release.yaml";
const ROOT = application("bootstrap/apps.yaml");
const PROJECT = `[profile.default.values]
domain = "$example.com"
db = { id = 9007199254740993, note = "{{ x }}\\n\\u007f" }
unused = 1
floats = [1e16, -0.0, 1e21, 1.5e-7, 18446744073709551615.0]
[profile.production]
extends = "default"
`;
const web = (...data) => [release("web"), configMap("web", ...data)];
const fleetWith = (mode, files = {}, source = {}) =>
  repo({
    "nyl.toml": PROJECT,
    "bootstrap/apps.yaml": generator({ paths: ["apps/*"], ...source }, { manifestGeneratePaths: mode }),
    [WEB]: web("host: {{ values.domain }}", "port: '{{ values.port | default(80) }}'"),
    ...files,
  });
const inputsOf = (app) => annotationOf(app)?.split(";").filter((entry) => !entry.includes("/.argocd-source"));
const changed = (before, after) =>
  Object.keys(after).filter((name) => JSON.stringify(before[name]) !== JSON.stringify(after[name]));

Deno.test("none writes no annotation and declares nothing", async () => {
  const { web } = await generate(fleetWith("none"), ROOT);
  assert.deepEqual([annotationOf(web), web.spec.source.plugin.env.length], [undefined, 3]);
});

Deno.test("inputs lists what a release reads and what could take its place, sorted and absolute", async () => {
  const fleet = fleetWith("inputs", {
    "apps/db/release.yaml": release("db", {
      include: ["conf/**/*.yaml", "conf/a.yaml", "x.yaml"],
      inputs: ["../../docs/*.md", "a;b/c"],
    }),
    "apps/db/conf/a.yaml": configMap("a"),
    "apps/db/x.yaml": link("../../shared/x.yaml"),
    "shared/x.yaml": configMap("x"),
    "apps/two/a.yaml": release("a"),
    "apps/größe/é.yaml": release("accent"),
    "apps/two/b.yaml": release("b", { include: ["/vendor/lib/b.yaml"] }),
    "vendor/lib/b.yaml": configMap("b"),
    ".gitmodules": '[submodule "lib"]\n\tpath = vendor/lib\n',
  });
  const apps = await generate(fleet, ROOT);
  assert.equal(
    annotationOf(apps.web),
    "/apps/nyl.toml;/apps/web/.argocd-source-argocd_web.yaml;/apps/web/.argocd-source-web.yaml;" +
      "/apps/web/.argocd-source.yaml;/apps/web/nyl.toml;/apps/web/release.yaml;/nyl.toml",
  );
  assert.deepEqual(inputsOf(apps.db), ["/apps/db", "/docs", "/shared/x.yaml"]);
  assert.deepEqual(inputsOf(apps.accent), ["/apps/größe/é.yaml"]);
  assert.deepEqual(inputsOf(apps.a), ["/apps/two/a.yaml"]);
  assert.deepEqual(inputsOf(apps.b), ["/apps/two/b.yaml", "/vendor/lib"]);
  for (const app of Object.values(apps)) {
    assert.equal(pluginEnv(app).NYL_CMP_INPUTS, annotationOf(app));
    await generate(fleet, app);
  }
});

Deno.test("a release whose inputs Argo CD would mishandle, or that are not known, is watched everywhere", async () => {
  const files = {
    'apps/quote/"a".yaml': release("quote"),
    "apps/quote-within/release.yaml": release("quote-within", { include: ["*.yaml"] }),
    "apps/quote-within/a\\b.yaml": configMap("size"),
    "apps/overridden/release.yaml": release("overridden"),
    "apps/overridden/.argocd-source.yaml": { plugin: { env: [{ name: "NYL_CMP_TEMPLATE_INPUT", value: "x.yaml" }] } },
    "apps/qualified/release.yaml": release("qualified"),
    "apps/qualified/.argocd-source-argocd_qualified.yaml": { plugin: {} },
    "apps/link/release.yaml": release("link"),
    "apps/link/docs/README.md": link("../../../nyl.toml"),
    "apps/nested/release.yaml": [release("nested"), generator({ path: "more" })],
    "apps/broken/release.yaml": [release("broken"), "a: b: c"],
    "apps/missing/release.yaml": release("missing", { include: ["gone.yaml"] }),
  };
  const annotated = async (mode) => {
    const apps = Object.values(await generate(fleetWith(mode, files), ROOT));
    assert.equal(apps.length, 9);
    for (const app of apps) assert.equal(pluginEnv(app).NYL_CMP_INPUTS, annotationOf(app));
    return apps.filter((app) => annotationOf(app) && app.metadata.name !== "web").map(annotationOf);
  };
  assert.deepEqual(await annotated("inputs"), []);
  assert.deepEqual(await annotated("inline"), ["/apps/nested; /", "/apps/quote; /", "/apps/quote-within; /"]);

  const pinned = fleetWith("inline", {}, { targetRevision: "abcdef1" });
  const [app] = await pinned.render("bootstrap/apps.yaml", { env: { NYL_APPGEN_REPO_PATH_OVERRIDE: "@git" } });
  assert.equal(annotationOf(app), undefined);
});

Deno.test("under inline only its folder is sent, and a release renders as it does locally", async () => {
  const fleet = fleetWith("inline", {
    "apps/db/release.yaml": [release("db", { include: ["a.yaml"] }), configMap("db", "id: '{{ values.db.id }}'")],
    "apps/db/a.yaml": configMap("a", "note: {{ values.db.note | quote }}"),
    "apps/all/release.yaml": [
      release("all"),
      configMap("all", "keys: {{ values | join(' ') }}", "floats: x{{ values.floats | join }}"),
    ],
  });
  const apps = await generate(fleet, ROOT);
  assert.deepEqual(Object.values(apps).map(narrowedTo), ["apps/all", "apps/db", "apps/web"]);
  assert.deepEqual(inputsOf(apps.web), ["/apps/web/nyl.toml", `/${WEB}`, " /apps/nyl.toml", " /nyl.toml"]);
  for (const app of Object.values(apps)) {
    const local = await fleet.render(`${app.spec.source.path}/release.yaml`);
    for (const narrow of [true, false]) assert.deepEqual(Object.values(await generate(fleet, app, { narrow })), local);
  }
});

Deno.test("Applications carry no values, so a child is right before its parent has synced", async () => {
  const fleet = fleetWith("inline");
  const before = await generate(fleet, ROOT);
  assert.doesNotMatch(JSON.stringify(before), /example\.com/);
  fleet.write({
    "nyl.toml": PROJECT.replace("$example", "other"),
    [WEB]: web("a: {{ values.domain }}{{ values.unused }}"),
  });
  assert.deepEqual((await generate(fleet, before.web)).web.data, { a: "other.com1" });
  assert.deepEqual(changed(before, await generate(fleet, ROOT)), []);

  fleet.write({ "apps/nyl.toml": PROJECT.replace("$example", "nearer") });
  assert.deepEqual((await generate(fleet, before.web)).web.data, { a: "nearer.com1" });
});

Deno.test("a symbolic link out of a release's folder has its inputs sent with it", async () => {
  const fleet = fleetWith("inline", {
    "apps/db/release.yaml": release("db", { include: ["x.yaml"] }),
    "apps/db/x.yaml": link("../shared/x.yaml"),
    "apps/shared/x.yaml": configMap("x"),
  });
  const { db } = await generate(fleet, ROOT);
  assert.deepEqual([narrowedTo(db), Object.keys(await generate(fleet, db))], ["apps", ["x"]]);
});

Deno.test("a child that needs more than was declared fails until its parent syncs", async () => {
  const plain = { [WEB]: web("a: b") };
  const cases = [
    ["inputs", {}, { [WEB]: release("web", { include: ["more.yaml"] }), "apps/web/more.yaml": configMap("more") }],
    ["inline", {}, { [WEB]: release("web", { include: ["/more.yaml"] }), "more.yaml": configMap("more") }],
    ["inline", {}, { [WEB]: web("a: '{{ secrets.token | default(0) }}'") }],
    ["inline", {}, { [WEB]: web("a: '{{ read_file(\"/more.txt\") }}'"), "more.txt": "more" }],
    ["inputs", plain, { [WEB]: web("a: '{{ values.unused | default(0) }}'") }],
    ["inline", plain, { [WEB]: web("a: '{{ values.unused | default(0) }}'") }],
  ];
  await Promise.all(cases.map(async ([mode, files, changes]) => {
    const fleet = fleetWith(mode, files);
    const { web } = await generate(fleet, ROOT);
    fleet.write(changes);
    for (const narrow of [true, false]) {
      assert.doesNotMatch(failed(await cmp(fleet, web, { narrow }), "sync the parent"), /raw/);
    }
    await generate(fleet, (await generate(fleet, ROOT)).web);
  }));
});

Deno.test("an Application that carries values from release 0.1.0 fails, and does not mix them with new files", async () => {
  const carrying = application(WEB, {
    NYL_RELEASE_NAME: "web",
    NYL_CMP_INPUTS: `/${WEB}`,
    NYL_CMP_PROJECT: "/nyl.toml",
    NYL_CMP_INLINE: '{"profile":"default","settings":{},"values":{"domain":"old"},"absent":["port"]}',
  }, `/${WEB}`);
  for (const narrow of [true, false]) failed(await cmp(fleetWith("inline"), carrying, { narrow }), "sync the parent");
});

Deno.test("a child whose repository has no nyl.toml knows that, though little is sent", async () => {
  const fleet = fleetWith("inline", { [WEB]: web("a: {{ values.a | default('none') }}") }).write({ "nyl.toml": null });
  const { web: app } = await generate(fleet, ROOT);
  assert.deepEqual([narrowedTo(app), (await generate(fleet, app)).web.data], ["apps/web", { a: "none" }]);
});

Deno.test("a local chart outside the folder is watched, and read from Git", needs("helm"), async () => {
  const chart = {
    apiVersion: "nyl.niklasrosenstein.github.com/v1",
    kind: "HelmChart",
    metadata: { name: "web" },
    spec: { chart: { name: "site" } },
  };
  const fleet = fleetWith("inline", {
    "nyl.toml": '[project]\nhelm_chart_search_paths = ["apps/charts"]\n',
    [WEB]: [release("web"), chart],
    "apps/charts/site/Chart.yaml": "apiVersion: v2\nname: site\nversion: 1.0.0\n",
    "apps/charts/site/templates/a.yaml": configMap("a", "a: '{{ `{{ x }}` }}'"),
  });
  const { web } = await generate(fleet, ROOT);
  assert.deepEqual([narrowedTo(web), inputsOf(web).includes(" /apps/charts/site")], ["apps/web", true]);
  assert.deepEqual((await generate(fleet, web)).a.data, { a: "{{ x }}" });
});

Deno.test("the files that hold secrets are inputs", async () => {
  const fleet = fleetWith("inline", {
    [WEB]: web("a: {{ values.domain }}-{{ secrets.token }}"),
    "apps/web/nyl-secrets.yaml": "type: sops\npath: .secrets.yaml\n",
    "apps/web/.secrets.yaml": "token: ENC[AES256_GCM,data:aHVudGVy,iv:,tag:,type:str]\nsops: {mac: unchecked}\n",
  });
  const { web: app } = await generate(fleet, ROOT);
  assert.deepEqual(inputsOf(app).slice(0, 2), ["/apps/web/.secrets.yaml", "/apps/web/nyl-secrets.yaml"]);
});
