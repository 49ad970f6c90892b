import assert from "node:assert/strict";
import { ROOT } from "../../support/fleet.ts";
import { failed, succeeded, tempDir } from "../../support/nyl.ts";
import { configMap, folder, link, names } from "../../support/repo.ts";
import { application, fleetOf } from "../../support/sources.ts";
import { needs, requireTool } from "../../support/tools.ts";

const MAP = "function(name, data={}) { apiVersion: 'v1', kind: 'ConfigMap', metadata: { name: name }, data: data }";
const withLibs = {
  path: "web",
  directory: { jsonnet: { libs: ["vendor"], extVars: [{ name: "a", value: "$ARGOCD_APP_NAME" }] } },
};

Deno.test("imports are inputs, and so are the places where they are looked for first", needs("jsonnet"), async () => {
  const it = fleetOf({ web: withLibs }, {
    "web/main.jsonnet": "(import 'k8s/map.libsonnet')(std.extVar('a'), import '../shared/data.libsonnet')",
    "vendor/k8s/map.libsonnet": MAP,
    "shared/data.libsonnet": "{ text: importstr /* the text */ @'text.txt' }",
    "vendor/text.txt": "one",
    "vendor/unused.libsonnet": "{}",
  });
  assert.deepEqual((await it.exported()).web.map(({ metadata, data }) => [metadata.name, data]), [["web", {
    text: "one",
  }]]);
  for (const path of ["vendor/k8s/map.libsonnet", "shared/data.libsonnet", "vendor/text.txt", "shared/text.txt"]) {
    assert.deepEqual(await it.affected(path), ["web"], path);
  }
  assert.deepEqual(await it.affected("vendor/unused.libsonnet"), []);
  it.write({ "shared/text.txt": "two" });
  assert.match(succeeded(await it.run("diff", "--base", "HEAD")), /^ +- +text: one\n +\+ +text: two$/m);
});

Deno.test("Applications that Jsonnet makes are followed", needs("jsonnet"), async () => {
  const it = fleetOf({ apps: { path: "apps" } }, {
    "apps/main.jsonnet": "[import '../lib/app.libsonnet']",
    "lib/app.libsonnet": JSON.stringify(application("web", { path: "web" })),
    "web/a.yaml": configMap("a"),
  });
  assert.deepEqual(await it.affected("web/a.yaml"), ["web"]);
});

Deno.test("no import leaves the repository, however it is written", needs("jsonnet"), async () => {
  const outside = folder({ secret: "hunter2" }).dir;
  const texts = {
    absolute: `importstr "${outside}/secret"`,
    climbing: `importstr '${"../".repeat(20)}${outside}/secret'`,
    escaped: `importstr "\\u002f${outside}/secret"`,
    commented: `importstr # "harmless"\n/* "too" */ @"${outside}/secret"`,
    quoted: `|||\n  "\n||| + importstr"${outside}/secret"`,
    linked: "importstr 'link'",
    searched: "importstr 'secret'",
  };
  const variable = { extVars: [{ name: "a", value: `importstr '${outside}/secret'`, code: true }] };
  const sources = Object.fromEntries(Object.keys(texts).map((name) => [name, { path: name }]));
  const it = fleetOf({
    ...sources,
    overlong: { path: "overlong" },
    variable: { path: "variable", directory: { jsonnet: variable } },
  }, {
    ...Object.fromEntries(Object.entries(texts).map(([name, text]) => [`${name}/a.jsonnet`, `error ${text}`])),
    "overlong/a.jsonnet": Uint8Array.from(`error importstr "\xc0\xaf${outside}/secret"`, (it) => it.charCodeAt(0)),
    "variable/a.jsonnet": "error std.extVar('a')",
    "linked/link": link(`${outside}/secret`),
  });
  const { stdout, stderr } = await it.nyl(["check", ROOT, "-o", "json"], { env: { JSONNET_PATH: outside } });
  assert.doesNotMatch(stdout + stderr, /hunter2/);
  const refused = JSON.parse(stdout).findings.filter(({ message }) =>
    /which leads outside the repository/.test(message)
  );
  assert.equal(refused.length, 7);
});

Deno.test("Jsonnet's own error names the file and the line", needs("jsonnet"), async () => {
  const it = fleetOf({ web: { path: "web" } }, { "web/a.jsonnet": "local a = 1;\n{ b: error 'no good' }" });
  failed(
    await it.run("export", "--out", tempDir()),
    "web/a.jsonnet: jsonnet cannot evaluate it",
    "no good",
    /\tweb\/a\.jsonnet:2:/,
  );
});

Deno.test("what an older jsonnet lacks is not blamed on the source", needs("jsonnet"), async () => {
  const it = fleetOf({ web: { path: "web" } }, { "web/a.jsonnet": `(${MAP})(std.trim(' a '))` });
  const { code, findings } = await it.check();
  assert.equal(code, 0);
  if (findings.length === 0) assert.deepEqual(names((await it.exported()).web), ["a"]);
  else assert.match(findings[0].message, /uses std\.trim, which is not in Jsonnet/);
});

Deno.test("without the program, Jsonnet is not previewed", async () => {
  const it = fleetOf({ web: { path: "web" } }, { "web/a.jsonnet": "[]" });
  const PATH = folder({ git: link(requireTool("git")) }).dir;
  assert.match(
    succeeded(await it.nyl(["check", ROOT], { env: { PATH } })),
    /is Jsonnet, and the program "jsonnet" is needed/,
  );
});

Deno.test(
  "the word import in prose does no harm, and a flood of it gets a quick refusal",
  needs("jsonnet"),
  async () => {
    const it = fleetOf({ prose: { path: "prose" }, flood: { path: "flood" } }, {
      "prose/a.jsonnet": `// The import's order is free. ${"Really. ".repeat(100)}\n(${MAP})('a')`,
      "flood/a.jsonnet": "import /* ".repeat(500_000),
    });
    const { code, findings } = await it.check();
    assert.deepEqual([code, findings.map(({ application }) => application)], [0, ["flood"]]);
  },
);
