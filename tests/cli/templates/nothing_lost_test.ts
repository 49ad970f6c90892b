import assert from "node:assert/strict";
import { chart, helmChart } from "../../support/charts.ts";
import { app, fleet, ROOT } from "../../support/fleet.ts";
import { failed } from "../../support/nyl.ts";
import { configMap, names, release, yaml } from "../../support/repo.ts";
import { cmp, generate } from "../../support/sidecar.ts";
import { assertFaults } from "../../support/templates.ts";
import { needs } from "../../support/tools.ts";

const MODES = ["none", "inputs", "inline"].map((mode) => ({ manifestGeneratePaths: mode }));
const latin1 = (text) => Uint8Array.from(text, (it) => it.charCodeAt(0));

Deno.test("resources with no --- between them are an error", () =>
  assertFaults([
    [configMap("a") + configMap("b"), /^5: the key "apiVersion" is repeated\s+Put --- between/],
    [`{% for n in [1, 2] %}\n${configMap("c{{ n }}")}{% endfor %}\n`, /^2: the key "apiVersion" is repeated\s+Put ---/],
    [`${configMap("a", "k: 1", "k: 2")}"metadata": {name: b}\n`, /^8: the key "metadata" is repeated/],
    ['{"apiVersion": "v1", "kind": "Secret",\n"kind": "ConfigMap"}', /^2: the key "kind" is repeated/],
  ]));

Deno.test("check warns of any other repeated key, and of a missing --- in a chart", needs("helm"), async () => {
  const { code, findings } = await fleet({
    ...chart("charts/web", { "templates/main.yaml": configMap("x") + configMap("z") }),
    "apps/a.yaml": app("a", "kind: a", "kind: b", "k: a", "k: b"),
    "apps/b.yaml": [release("b"), helmChart("web", "/charts/web")],
  }).check();
  assert.deepEqual([code, findings.map(({ rule, file, line, message }) => `${rule} ${file}:${line} ${message}`)], [0, [
    'repeated-key apps/a.yaml:13 the key "kind" is repeated',
    'repeated-key apps/a.yaml:15 the key "k" is repeated',
    ...["apiVersion", "kind", "metadata"].map((key) =>
      `repeated-key apps/b.yaml:7 in web/templates/main.yaml of HelmChart web: the key "${key}" is repeated`
    ),
  ]]);
});

Deno.test("a runaway body fails its own Application and no other, in every mode", async () => {
  const runaway = "{% for a in range(99999) %}{% set x = range(50000)|sort|last %}{% endfor %}";
  const named = yaml(release("NAME")).replace("NAME", "a-{{ profile | lower }}");
  const files = { "apps/a.yaml": [runaway, named], "apps/b.yaml": app("b", "a: {{ profile | upper }}") };
  for (const spec of MODES) {
    const it = fleet(files, spec);
    const children = await it.render(ROOT);
    assert.deepEqual(names(children), ["a-default", "b"]);
    if (spec !== MODES[0]) continue;
    failed(await cmp(it, children[0]), "apps/a.yaml: the template takes more than 200 million steps");
    assert.equal((await generate(it, children[1])).b.data.a, "DEFAULT");
  }
});

Deno.test("a byte that is not UTF-8 outside the NylRelease fails only that Application, in every mode", async () => {
  const files = {
    "apps/a/r.yaml": latin1(yaml(...app("a", "a: caf\xe9"))),
    "apps/b/r.yaml": app("b"),
    "apps/b/values.yaml": latin1("a: caf\xe9\n"),
    "apps/c/r.yaml": latin1(`# caf\xe9\n${yaml(release("c"))}`),
  };
  for (const spec of MODES) {
    const it = fleet(files, spec);
    assert.deepEqual(names(await it.render(ROOT)), ["a", "b", "c"]);
    const { findings } = await it.check();
    assert.deepEqual(findings.map(({ file, message }) => `${file} ${message}`), [
      "apps/a/r.yaml is not UTF-8 text",
      "apps/c/r.yaml is not UTF-8 text",
    ]);
  }
});

Deno.test("a byte that is not UTF-8 stops the generator if it may have switched a release off", async () => {
  const gated = latin1(`{% if env.NYL_CITY == "K\xf6ln" %}\n${yaml(release("a"))}{% endif %}\n`);
  const it = fleet({ "apps/a.yaml": gated, "apps/b.yaml": app("b") }, {}, { pluginEnv: { NYL_CITY: "Köln" } });
  failed(await it.nyl(["render", ROOT]), "apps/a.yaml: is not UTF-8 text");
});
