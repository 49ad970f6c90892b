import assert from "node:assert/strict";
import { fileOf, generate, generateEach, releasesAt, tryGenerate } from "../../support/generate.ts";
import { failed, succeeded } from "../../support/nyl.ts";
import { configMap, generator, names, release, repo, REPO_URL, yaml } from "../../support/repo.ts";
import { scenario } from "../../support/scenario.ts";

const web = { "apps/web.yaml": release("web") };

Deno.test("an Application has exactly the documented fields, in their order", async () => {
  const { files, expected } = scenario(import.meta, "documented_fields");
  assert.equal(succeeded(await repo(files).nyl(["render", "root.yaml"])), expected);
});

Deno.test("the smallest generator needs no metadata, and adds nothing", async () => {
  const { metadata: _, ...root } = generator({ path: "web.yaml" });
  const [{ metadata, spec }] = await generate({ "web.yaml": release("web") }, root);
  assert.deepEqual(metadata, { name: "web", namespace: "argocd" });
  assert.deepEqual([Object.keys(spec), spec.source.path], [["project", "source", "destination"], "."]);
});

Deno.test("each generator of a file hands on its own settings, false values too", async () => {
  const syncPolicy = {
    automated: { prune: false, selfHeal: false, allowEmpty: false, enabled: false },
    retry: { limit: 0, refresh: false, backoff: { duration: "5s", factor: 2, maxDuration: "3m" } },
    managedNamespaceMetadata: { labels: { tier: "web" } },
  };
  const annotations = JSON.parse('{"constructor": "yes", "tag": "1e3"}');
  const finalizers = ["resources-finalizer.argocd.argoproj.io"];
  const [core, addon] = await generate(releasesAt("core/a.yaml", "addons/b.yml"), [
    generator({ path: "core", targetRevision: "main" }, { project: "core", syncPolicy, annotations, finalizers }),
    generator({ path: "addons" }, { destination: { name: "eu", namespace: "cd" }, syncPolicy: { automated: {} } }),
  ]);
  assert.deepEqual(core.metadata, { name: "core-a", namespace: "argocd", annotations, finalizers });
  assert.deepEqual([core.spec.project, core.spec.source.targetRevision], ["core", "main"]);
  assert.deepEqual([core.spec.syncPolicy, addon.spec.syncPolicy], [syncPolicy, { automated: {} }]);
  assert.deepEqual([addon.metadata.namespace, addon.spec.destination], ["cd", { name: "eu", namespace: "apps" }]);
});

Deno.test("applicationNameTemplate names the Application, not the release", async () => {
  const templates = {
    "{{ .release.namespace }}-{{.release.name}}": "shop-cart",
    "{{ .generator.name }}.{{- .path.stem -}}": "fleet.main",
    "{{ .path.dir }}": "apps-eu",
    "x-{{ .path.dirname }}": "x-eu",
  };
  const results = await generateEach(
    { "apps/eu/main.yaml": release("cart", { namespace: "shop" }) },
    Object.keys(templates).map((applicationNameTemplate) => [{ path: "apps/eu" }, { applicationNameTemplate }]),
  );
  assert.deepEqual(names(results.flat()), Object.values(templates));
  for (const [{ spec }] of results) assert.equal(spec.source.plugin.env[1].value, "cart");
});

Deno.test("every fault of every generator is reported", async () => {
  const to = (destination) => [{ path: "apps" }, { destination }];
  const spec = (fields) => [{ path: "apps" }, fields];
  const cases = [
    [to({ server: "", namespace: "argocd" }), "spec.destination.server must not be empty"],
    [to({ server: "https://k8s.invalid", namespace: "" }), "spec.destination.namespace must not be empty"],
    [to({ server: "https://k8s.invalid", name: "eu", namespace: "a" }), "needs exactly one of server and name"],
    [to(undefined), "spec.destination is missing"],
    [[{ repoURL: "", path: "apps" }], "spec.source.repoURL must not be empty"],
    [[{ repoURL: "--upload-pack=x", path: "apps" }], "spec.source.repoURL is not a Git URL"],
    [[{ repoURL: "https://me:hunter2@git.invalid/a", path: "apps" }], "spec.source.repoURL holds a password"],
    [[{}], "spec.source needs exactly one of path and paths"],
    [[{ path: "apps", paths: ["apps"] }], /(exactly one of path and paths[^]*){2}/],
    [[{ path: " " }], "spec.source.path must not be empty"],
    [[{ paths: [] }], "spec.source.paths must not be empty"],
    [[{ paths: ["apps", ""] }], "spec.source.paths[1] must not be empty"],
    [[{ path: "apps", include: "*.yaml" }], "spec.source.include must be a list"],
    [[{ path: "apps", exlude: [] }], /spec.source.exlude is an unknown field\n.*"exclude"/],
    [spec({ sources: [{ repoURL: REPO_URL, path: "apps" }] }), "needs exactly one of source and sources"],
    [spec({ syncPolicy: { automated: { prune: "yes" } } }), "automated.prune must be true or false"],
    [spec({ labels: { team: "a b" } }), '"a b" is not a valid label'],
    [spec({ labels: ["a"] }), "spec.labels must be a mapping, not a list"],
    [spec({ applicationNameTemplate: "{{ .release.nme }}" }), 'Did you mean ".release.name"?'],
    [spec({ applicationNameTemplate: "A_{{ .release.name }}" }), 'gives "A_web", which is not a valid name'],
    [spec({ releaseCustomization: { deniedPaths: ["spec..info", "a**"] } }), /empty segment[^]*within a segment/],
  ];
  const defined = (value) => JSON.parse(JSON.stringify(value));
  const root = [...cases.map(([fields]) => defined(generator(...fields))), { ...generator(), items: [] }];
  const stderr = failed(await tryGenerate(web, root), ...cases.map(([, it]) => it), "items is an unknown field");
  assert.doesNotMatch(stderr, /hunter2/);
});

Deno.test("what could be misread is refused at its own line", async () => {
  const { files, expected } = scenario(import.meta, "misread_values");
  failed(await repo(files).nyl(["render", "root.yaml"]), ...expected);
});

Deno.test("a release counts however it was saved or typed", async () => {
  const { apiVersion } = release("x");
  const text = (name) => yaml(release(name));
  const files = {
    "apps/bom.yaml": `\ufeff${text("bom")}`,
    "apps/café $HOME (1).yaml": release("cafe"),
    "apps/comment.yaml": `# Header\n---  \n${text("comment")}...\n`,
    "apps/crlf.yaml": yaml(release("crlf"), configMap("a")).replaceAll("\n", "\r\n"),
    "apps/flow.yaml": `{apiVersion: ${apiVersion}, 'kind': "NylRelease", metadata: {name: flow, namespace: a}}`,
    "apps/indented.yaml": text("indented").replace(/^(?=.)/gm, "  "),
    "apps/json.yaml": JSON.stringify(release("json"), null, "\t"),
    "apps/last.yaml": `${configMap("a")}--- # the release\n${text("last").trimEnd()}`,
  };
  const applications = await generate(files, `\ufeff${JSON.stringify(generator({ path: "./apps/" }))}`);
  assert.deepEqual(names(applications), ["bom", "cafe", "comment", "crlf", "flow", "indented", "json", "last"]);
  // Argo CD expands variables in the plugin's environment.
  assert.equal(fileOf(applications[1]), "apps/café $$HOME (1).yaml");
});

Deno.test("a sync policy that says nothing is left out, as Argo CD would remove it", async () => {
  const argocd = { applicationOverride: { spec: { syncPolicy: { automated: null } } } };
  const policies = [{}, { syncOptions: [] }, { automated: { prune: true } }, { syncOptions: ["Validate=false"] }];
  const results = await generateEach(
    { "apps/web.yaml": release("web", { argocd }) },
    policies.map((syncPolicy) => [{ path: "apps" }, { syncPolicy }]),
  );
  assert.deepEqual(results.map(([{ spec }]) => spec.syncPolicy), [undefined, undefined, undefined, policies[3]]);
});
