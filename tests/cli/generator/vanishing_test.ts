import assert from "node:assert/strict";
import { generate, tryGenerate } from "../../support/generate.ts";
import { failed } from "../../support/nyl.ts";
import { configMap, generator, names, release, repo, yaml } from "../../support/repo.ts";
import { unprivileged } from "../../support/unprivileged.ts";

const web = { "apps/web.yaml": release("web") };
const nothing = [{ paths: ["apps", "apsp"] }, { path: "apps/*.json" }, { path: "docs" }, { path: "apps", include: [] }];
const files = { ...web, "docs/a.yaml": configMap("a") };

Deno.test("a selector that matches nothing, or a generator that finds no release, is an error", async () => {
  failed(
    await tryGenerate(files, nothing.map((source) => generator(source))),
    /root.yaml:9: the selector "apsp" matches no path\n.*Did you mean "apps"\?/,
    'the selector "apps/*.json" matches no path',
    'no NylRelease was found in "docs"',
    'no NylRelease was found in "apps"',
  );
});

Deno.test("allowEmpty permits both", async () => {
  const root = nothing.map((source) => generator(source, { allowEmpty: true }));
  assert.deepEqual(names(await generate(files, root)), ["web"]);
});

Deno.test("every release that would be lost is listed, and nothing is printed", async () => {
  const text = yaml(release("x"));
  const cases = {
    "syntax": [text.replace("name: x", "name: [x"), "invalid YAML"],
    "tab": [text.replace("  name:", "\tname:"), "not tabs"],
    "kind": [text.replace("NylRelease", "NylRelaese"), 'kind must be "NylRelease"'],
    "case": [text.replace("NylRelease", "nylrelease"), 'kind must be "NylRelease"'],
    "key": [text.replace("kind:", "Kind:"), "has no kind"],
    "api": [text.replace("/v1", "/v2"), "apiVersion must be"],
    "group": [text.replace(/nyl\..*/, "v1"), "apiVersion must be"],
    "era": [text.replace(/nyl\..*/, "gitops.nyl/v1").replace("NylRelease", "Release"), "apiVersion must be"],
    "name": [text.replace("  name: x\n", ""), "metadata.name is missing"],
    "namespace": [text.replace("  namespace: apps\n", ""), "metadata.namespace is missing"],
    "rule": [release("Fix/ABC_1"), "at most 253 lower-case letters"],
    "number": [text.replace("name: x", "name: 007"), "is read as the number 7"],
    "field": [release("x", { argoCD: {} }), 'Did you mean "argocd"?'],
    "items": [{ ...release("x"), items: [] }, "items is an unknown field"],
    "twice": [[release("x"), release("y")], "a second NylRelease"],
    "joined": [text + configMap("a"), 'the key "apiVersion" is repeated'],
    "latin1": [Uint8Array.from(text.replace("name: x", "name: caf\xe9"), (it) => it.charCodeAt(0)), "is not UTF-8"],
    "utf16": [new Uint8Array(Uint16Array.from(text, (it) => it.charCodeAt(0)).buffer), "is not UTF-8"],
  };
  const broken = Object.entries(cases).map(([name, [content]]) => [`apps/${name}.yaml`, content]);
  const faults = failed(await tryGenerate({ ...web, ...Object.fromEntries(broken) })).split(/^(?=\S)/m);
  for (const [name, [, message]] of Object.entries(cases)) {
    const own = faults.filter((fault) => fault.startsWith(`apps/${name}.yaml:`)).join("");
    assert.ok(own.includes(message), `${name}: ${own}`);
  }
});

Deno.test("two Applications of one name are an error, in one generator or two", async () => {
  const twins = { "a/web.yaml": release("web"), "b/web.yaml": release("web", { namespace: "other" }) };
  for (const root of [generator({ path: "*" }), [generator({ path: "a" }), generator({ path: "b" })]]) {
    failed(await tryGenerate(twins, root), /^b\/web.yaml:1: .* a\/web.yaml:1\n.*applicationNameTemplate/);
  }
});

Deno.test("a file or folder that cannot be read is an error", async () => {
  const fleet = repo({ ...web, "apps/db/db.yaml": release("db"), "root.yaml": generator({ path: "apps/**" }) });
  for (const path of ["apps/web.yaml", "apps/db"]) {
    Deno.chmodSync(`${fleet.dir}/${path}`, 0);
    const result = await fleet.nyl(["render", "root.yaml"], { wrapper: unprivileged });
    Deno.chmodSync(`${fleet.dir}/${path}`, 0o700);
    failed(result, `${path}: cannot be read: permission denied`);
  }
});

Deno.test("a mistake outside a NylRelease blocks nobody but its own Application", async () => {
  const fleet = repo({
    "root.yaml": generator(),
    "apps/after.yaml": [release("after"), "a: [unclosed"],
    "apps/before.yaml": ["a: 'unclosed", release("before")],
    "apps/chart-template.yaml": "{{- if .Values.on }}\n\tnot: [yaml",
    "apps/comment.yaml": "# kind: NylRelease\n- [not yaml",
    "apps/empty.yaml": "",
    "apps/generator.yaml": generator({ path: "elsewhere" }),
    "apps/vinyl.yaml": configMap("vinyl"),
  });
  assert.deepEqual(names(await fleet.render("root.yaml")), ["after", "before"]);
  failed(await fleet.nyl(["render", "apps/after.yaml"]), /apps\/after.yaml:\d+: invalid YAML/);
});
