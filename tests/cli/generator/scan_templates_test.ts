import assert from "node:assert/strict";
import { load } from "js-yaml";
import { failed } from "../../support/nyl.ts";
import { configMap, generator, names, release, repo } from "../../support/repo.ts";
import { scenario } from "../../support/scenario.ts";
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

/** A checkout of a scenario, whose generator has one of the `MODES`. */
function inMode(files, mode) {
  const root = load(files["root.yaml"]);
  return repo({ ...files, "root.yaml": { ...root, spec: { ...root.spec, ...mode } } });
}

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
  const { files, expected } = scenario(import.meta, "loop_over_generators");
  const applications = await repo(files).render("root.yaml");
  assert.deepEqual(applications.map(({ metadata, spec }) => [metadata.name, spec.destination]), expected);
});

Deno.test("the scan and the child agree on which releases exist, and on their names", async () => {
  const { files, expected } = scenario(import.meta, "templated_releases");
  for (const spec of MODES) {
    const fleet = inMode(files, spec);
    const children = await generate(
      fleet,
      application("root.yaml", { NYL_BRANCH: "Fix/A", NYL_PROFILE: "production" }),
    );
    assert.deepEqual(Object.keys(children).sort(), expected.names);
    assert.equal(children["fix-a"].spec.destination.namespace, expected.namespace);
    if (spec !== MODES[1]) await Promise.all(Object.values(children).map((child) => generate(fleet, child)));
  }
});

Deno.test("a template fault outside the NylRelease stops that release only", async () => {
  const { files, expected } = scenario(import.meta, "faults_outside_the_release");
  for (const spec of [MODES[0], MODES[2]]) {
    const fleet = inMode(files, spec);
    const children = await fleet.render("root.yaml");
    assert.deepEqual(names(children), expected.names);
    failed(await cmp(fleet, children[0]), expected.fault);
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
  const { files, expected } = scenario(import.meta, "faults_that_hide_a_release");
  for (const spec of [MODES[0], MODES[2]]) failed(await inMode(files, spec).nyl(["render", "root.yaml"]), ...expected);
});

Deno.test("an unknown profile stops the fleet, rather than switching releases off", async () => {
  const apps = { gated: `{% if profile == "production" %}\n${text("a")}{% endif %}\n`, plain: release("plain") };
  for (const spec of MODES) {
    const fleet = fleetWith(apps, spec, { pluginEnv: { NYL_PROFILE: "prodution" } });
    failed(await fleet.nyl(["render", "root.yaml"]), 'there is no profile "prodution"');
  }
});
