import assert from "node:assert/strict";
import { failed } from "../../support/nyl.ts";
import { configMap, generator, names, release, repo, yaml } from "../../support/repo.ts";
import { application, cmp, generate, pluginEnv } from "../../support/sidecar.ts";

const PROJECT = '[profile.default.values]\nteam = "dev"\n[profile.production.values]\nteam = "ops"\n';
const text = (name, namespace = "apps") =>
  `apiVersion: nyl.niklasrosenstein.github.com/v1\nkind: NylRelease\nmetadata:\n  name: ${name}\n  namespace: ${namespace}\n`;
const fleetWith = (apps, spec = {}, source = {}) =>
  repo({
    "nyl.toml": PROJECT,
    "root.yaml": generator({ path: "apps", ...source }, spec),
    ...Object.fromEntries(Object.entries(apps).map(([name, content]) => [`apps/${name}.yaml`, content])),
  });
const MODES = ["none", "inputs", "inline"].map((mode) => ({ manifestGeneratePaths: mode }));

Deno.test("children get the parent's variables and pluginEnv, with $ doubled, and not the sidecar's", async () => {
  const body = configMap("web", "all: {{ [env.NYL_A, env.NYL_B, env.NYL_SIDE, values.team] | join(' ') }}");
  const fleet = fleetWith({ web: [release("web"), body] }, {}, { pluginEnv: { NYL_B: "${b}" } });
  const root = application("root.yaml", { NYL_A: "a$$b", NYL_B: "root's", NYL_PROFILE: "production", OTHER: "x" });
  const options = { env: { NYL_SIDE: "side" } };
  const { web } = await generate(fleet, root, options);
  assert.deepEqual(web.spec.source.plugin.env.map(({ name, value }) => `${name}=${value}`), [
    ...["NYL_CMP_TEMPLATE_INPUT=web.yaml", "NYL_RELEASE_NAME=web", "NYL_RELEASE_NAMESPACE=apps"],
    ...["NYL_A=a$$b", "NYL_B=$${b}", "NYL_PROFILE=production"],
  ]);
  assert.equal((await generate(fleet, web, options)).web.data.all, "a$b ${b} side ops");
  assert.equal(
    pluginEnv((await fleet.render("root.yaml", { args: ["-p", "production"] }))[0]).NYL_PROFILE,
    "production",
  );
});

Deno.test("a loop over generators serves several clusters", async () => {
  const one = generator({ path: "apps", pluginEnv: { NYL_CLUSTER: "{{ cluster }}" } }, {
    destination: { name: "{{ cluster }}", namespace: "argocd" },
    applicationNameTemplate: "{{ cluster }}-{{ .release.name }}",
  });
  const fleet = fleetWith({ web: text("web", "web-{{ env.NYL_CLUSTER }}") });
  fleet.write({ "root.yaml": `{% for cluster in ["eu", "us"] %}\n---\n${yaml(one)}{% endfor %}\n` });
  assert.deepEqual((await fleet.render("root.yaml")).map(({ metadata, spec }) => [metadata.name, spec.destination]), [
    ["eu-web", { name: "eu", namespace: "web-eu" }],
    ["us-web", { name: "us", namespace: "web-us" }],
  ]);
});

Deno.test("the scan and the child agree on which releases exist, and on their names", async () => {
  const apps = {
    templated: text("{{ env.NYL_BRANCH | slug }}", "{{ values.team }}"),
    on: `{% if profile == "production" %}\n${text("on-here")}---\n${configMap("a")}{% endif %}\n`,
    off: `{% if profile != "production" %}\n${text("off")}---\n${configMap("a")}{% endif %}\n`,
    commented: `{#\n---\n${text("commented")}---\n#}\n`,
    either: `{% if env.NYL_X is defined %}\n${text("x")}{% else %}\n${text("y-else")}{% endif %}\n`,
    captured: `{% set n %}{{ values.team }}{% endset %}\n${configMap("a")}---\n${text("{{ n | slug }}-set")}`,
    macro: `{% macro r(n) %}\n${text("{{ n }}")}---\n{% endmacro %}\n{{ r("by-macro") }}`,
    "macro-alone": `{% macro r(n) %}\n${text("{{ n }}")}{% endmacro %}\n---\n{{ r("called-later") }}`,
    "set-alone": `# A release.\n{% set r %}\n${text("printed-later")}{% endset %}\n---\n{{ r }}`,
    shadowed: `{% if true %}{% set profile = "mine" %}{% endif %}\n${configMap("a")}---\n${text("{{ profile }}")}`,
    raw: `# nyl: raw\n${text("raw")}---\n${configMap("a", "a: '{{pod}}'")}`,
  };
  for (const spec of MODES) {
    const fleet = fleetWith(apps, spec);
    const children = await generate(
      fleet,
      application("root.yaml", { NYL_BRANCH: "Fix/A", NYL_PROFILE: "production" }),
    );
    assert.deepEqual(Object.keys(children).sort(), [
      "by-macro",
      "called-later",
      "fix-a",
      "mine",
      "on-here",
      "ops-set",
      "printed-later",
      "raw",
      "y-else",
    ]);
    assert.equal(children["fix-a"].spec.destination.namespace, "ops");
    if (spec !== MODES[1]) await Promise.all(Object.values(children).map((child) => generate(fleet, child)));
  }
});

Deno.test("a template fault outside the NylRelease stops that release only", async () => {
  const faults = [
    "{{ values.nope }}",
    "{{ .values.team }}",
    "{% if %}",
    "{% if nope %}{% endif %}",
    "{{ 'x' * 10**9 }}",
  ];
  const own = (name) => text(`${name}-{{ values.team }}`);
  const apps = Object.fromEntries([
    ...[...faults, "{{ open"].map((fault, n) => [`after${n}`, `${own(`after${n}`)}---\na: ${fault}\n`]),
    ...faults.filter((it) => it !== "{% if %}").map((
      fault,
      n,
    ) => [`before${n}`, `a: ${fault}\n---\n${own(`before${n}`)}`]),
    ["looped", `${own("looped")}{% for a in values.nope %}\n---\na: 1\n{% endfor %}\n`],
    ["looping", `{% for a in [1] %}\na: {{ nope }}\n---\n{% endfor %}\n${own("looping")}`],
    ["set", `${own("set")}{% set a = values.nope %} # Shared.\n{% if values.nope %}\n---\n{% endif %}\n`],
    ["static", `{% set a = values.nope %}\n${text("static-dev")}---\na: {{ a }}\n`],
    ["wrapped", `{% if true %}\n${own("wrapped")}---\na: {{ nope }}\n{% endif %}\n`],
  ]);
  const chart = "apiVersion: nyl.niklasrosenstein.github.com/v1\nkind: HelmChart\nspec: {{ values.nope }}\n";
  for (const spec of [MODES[0], MODES[2]]) {
    const fleet = fleetWith({ ...apps, included: chart }, spec);
    const children = await fleet.render("root.yaml");
    assert.deepEqual(names(children), Object.keys(apps).map((name) => `${name}-dev`));
    failed(await cmp(fleet, children[0]), "apps/after0.yaml:7: values.nope is undefined");
  }
});

Deno.test("releases that exhaust the engine's memory do not stop those after them", async () => {
  const doubling = "{% set ns = namespace(s='x') %}{% for i in range(99) %}{% set ns.s = ns.s ~ ns.s %}{% endfor %}";
  const bombs = ["a", "b", "c", "d"].map((name) => [name, `${text(name)}---\n${doubling}`]);
  const fleet = fleetWith({ ...Object.fromEntries(bombs), z: text("z-{{ values.team }}") }, MODES[2]);
  const children = await fleet.render("root.yaml");
  assert.deepEqual(names(children), ["a", "b", "c", "d", "z-dev"]);
  assert.ok(pluginEnv(children.at(-1)).NYL_CMP_INPUTS);
});

Deno.test("a template fault that could hide or rename a release stops the fleet", async () => {
  const apps = {
    name: text("{{ values.nope }}"),
    condition: `{% if values.nope %}\n${text("a")}{% endif %}\n`,
    definition: `{% set n = values.nope %}\n${configMap("a")}---\n${text("{{ n | default('a') }}")}`,
    unclosed: `{% if true %}\n${text("a")}`,
    kind: text("a").replace("NylRelease", "{{ values.nope }}"),
  };
  for (const spec of [MODES[0], MODES[2]]) {
    const result = await fleetWith({ ...apps, good: release("good") }, spec).nyl(["render", "root.yaml"]);
    failed(result, ...Object.keys(apps).map((name) => `apps/${name}.yaml:`));
  }
});

Deno.test("an unknown profile stops the fleet, rather than switching releases off", async () => {
  const apps = { gated: `{% if profile == "production" %}\n${text("a")}{% endif %}\n`, plain: release("plain") };
  for (const spec of MODES) {
    const fleet = fleetWith(apps, spec, { pluginEnv: { NYL_PROFILE: "prodution" } });
    failed(await fleet.nyl(["render", "root.yaml"]), 'there is no profile "prodution"');
  }
});
