// Work that nyl leaves out for speed must never change a result.
import assert from "node:assert/strict";
import { app, fleet, ROOT } from "../../support/fleet.ts";
import { failed, succeeded } from "../../support/nyl.ts";
import { configMap, generator, link, projectWith, release } from "../../support/repo.ts";
import { scenario } from "../../support/scenario.ts";
import { application } from "../../support/sidecar.ts";
import { faultsIn, printedBy } from "../../support/templates.ts";

Deno.test("a value that is only looked up prints as it would through the engine", async () => {
  const values = [
    ...['""', '" a "', '"é😀"', '"<&>\'\\""', '"\\uFEFFa"', '"{{ 1 }}"', '"0o17"', '"a\\tb"', `"${"a".repeat(2000)}"`],
    ...["true", "false", "0", "-7", "2147483648", "9007199254740991", "9007199254740993", "1e21"],
    ...["1.0", "0.5", "-0.0", "2027-01-02", '["a"]', "{ b = 1, a = 2 }"],
  ];
  const project = `[profile.default.values]\n${values.map((it, at) => `v${at} = { items = ${it} }\n`).join("")}`;
  const filters = ["", "| quote", "| b64encode", "| b64encode | b64decode", "| sha256", "| toyaml", "| string"];
  const templates = values.flatMap((value, at) =>
    (/^[[{]/.test(value) ? [""] : filters).flatMap((filter) => [
      `{{ values.v${at}.items ${filter} }}`,
      `{{values["v${at}"]['items']${filter}}}`,
    ])
  ).concat("{{ profile }}", "{{ env.NYL_A | slug }}", "{{ env['NYL_A'] }}{{ env.NYL_A }}");
  const options = { project, env: { NYL_A: "A b" } };
  const whole = await printedBy(templates.map((it) => `{# whole #}${it}`), options);
  assert.deepEqual(await printedBy(templates, options), whole);
});

Deno.test("a lookup that fails gives the fault that the engine would", async () => {
  const project = '[profile.default.values]\ntext = "?"\nlist = [1]\nby = { 0 = "a", "a b" = 1 }\n';
  const templates = [
    ...["values.nope", "values.text.length", "values.list.length", "values.by.0", "values.by.constructor", "env.PATH"],
    ...["values.text | slug", "values.list | quote", "values.text | quote.a", "values.text values", "values.", ""],
  ].map((it) => `a: 1\nb: {{ ${it} }}\n`);
  const whole = await faultsIn(templates.map((it) => `{# whole #}${it}`), { project });
  assert.deepEqual(await faultsIn(templates, { project }), whole);
  for (const fault of whole) assert.match(fault, /^2: /);
});

Deno.test("one tag prints each release's own value", async () => {
  const files = ["a", "b"].flatMap((
    it,
  ) => [[`apps/${it}/nyl.toml`, projectWith({ x: it })], [`apps/${it}/r.yaml`, app(it, "x: {{ values.x }}")]]);
  const { a, b } = await fleet(Object.fromEntries(files)).exported();
  assert.deepEqual([a[0].data.x, b[0].data.x], ["a", "b"]);
});

Deno.test("a release that reaches a chart in a roundabout way is still affected by it", async () => {
  const { files, change, expected } = scenario(import.meta, "roundabout_charts");
  assert.deepEqual(await fleet(files).write(change).affected(), expected);
});

Deno.test("a release has the same inputs whether or not its plain objects are rendered to find them", async () => {
  const { files, expected } = scenario(import.meta, "inputs_of_plain_objects");
  const annotations = async (start) => {
    const releases = Object.keys(expected).map((name) => `apps/${name}/r.yaml`);
    const it = fleet({ ...files, ...Object.fromEntries(releases.map((path) => [path, start + files[path]])) });
    const { items } = JSON.parse(succeeded(await it.run("render", "-o", "json")));
    return Object.fromEntries(
      items.map(({ metadata }) => [metadata.name, Object.values(metadata.annotations ?? {})[0]]),
    );
  };
  const found = await annotations("");
  assert.deepEqual(found, await annotations("{# whole #}\n"));
  for (const [name, shared] of Object.entries(expected)) {
    const entries = found[name]?.split(";");
    const watched = entries ? ["charts/web", "nyl.toml"].filter((it) => entries.includes(`/${it}`)) : null;
    assert.deepEqual(watched, shared, name);
  }
});

Deno.test("an untouched release still counts for names, faults and path annotations", async () => {
  const files = {
    "apps/a/r.yaml": app("a"),
    "apps/team.yaml": [release("team"), generator({ path: "team" })],
    "team/x.yaml": app("x"),
  };
  const start = () => fleet({ ...files, "docs/x.txt": "x" }, { manifestGeneratePaths: "inline" });
  failed(await start().write({ "team/x.yaml": app("a") }).run("affected", "--base", "HEAD"), "defined twice");
  const linked = start().write({ "apps/a/out.txt": link("../../docs/x.txt") });
  assert.deepEqual(await linked.affected(), ["a", "root", "team"]);

  const regenerated = start().write({ [ROOT]: generator({ path: "apps/**" }, { manifestGeneratePaths: "none" }) });
  assert.match(JSON.stringify(await regenerated.diff()), /-\s+argocd\.argoproj\.io\/manifest-generate-paths/);
  const broken = fleet({ ...files, "apps/b.yaml": [release("B_"), configMap("b")] }).write({
    "apps/a/r.yaml": app("a", "k: v"),
  });
  failed(await broken.run("diff", "--base", "HEAD"), "apps/b.yaml");
});

Deno.test("a changed value reaches the Applications below the release that uses it", async () => {
  const { spec } = application("team/generator.yaml", { NYL_PROFILE: "{{ values.x }}" });
  spec.source.plugin.name = "nyl-v2";
  spec.destination = { name: "in-cluster" };
  const team = { apiVersion: "argoproj.io/v1alpha1", kind: "Application", metadata: { name: "team" }, spec };
  const it = fleet({
    "nyl.toml": projectWith({ x: "p" }),
    "apps/a/r.yaml": [release("a"), team],
    "team/generator.yaml": generator({ path: "team/apps" }),
    "team/nyl.toml": "[profile.p]\n[profile.q]\n",
    "team/apps/t.yaml": app("t", "x: {{ profile }}"),
  }, { manifestGeneratePaths: "inline" }).write({ "nyl.toml": projectWith({ x: "q" }) });
  assert.deepEqual(await it.affected(), ["a", "t", "team"]);
});

Deno.test("a release whose template the generator did not run still shows its fault, and is affected by the cure", async () => {
  const it = fleet({
    "apps/a/r.yaml": app("a", 'tag: {{ read_yaml("/shared/image.yaml").tag }}'),
    "apps/b/r.yaml": app("b"),
    "shared/image.yaml": "name: a\n",
  }, { manifestGeneratePaths: "inline" });
  const [a] = await it.render(ROOT);
  assert.match(Object.values(a.metadata.annotations)[0], /; \/shared\/image\.yaml/);
  assert.match(succeeded(await it.run("list")), /broken: .*\.tag is undefined/);
  assert.deepEqual(await it.write({ "shared/image.yaml": "tag: v1\n" }).affected(), ["a"]);
});

Deno.test("a chart whose API version is put together from pieces is refused, and not deployed unwatched", async () => {
  const chart = '{{ "api" ~ "Version" }}: {{ "nyl.niklas" ~ "rosenstein.github.com/v1" }}\nkind: HelmChart\n' +
    "metadata: {name: a}\nspec: {chart: {name: /charts/web}}\n";
  const it = fleet({
    "apps/a/r.yaml": [release("a"), chart],
    "charts/web/Chart.yaml": "apiVersion: v2\nname: web\nversion: 1.0.0\n",
  }, { manifestGeneratePaths: "inline" });
  const { code, findings } = await it.check();
  assert.equal(code, 1);
  assert.match(JSON.stringify(findings), /not among this Application's inputs.*spec\.inputs/);
});
