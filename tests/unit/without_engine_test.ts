// A path annotation is worked out without the engine where that is possible, and has to come out the same.
import assert from "node:assert/strict";
import * as fc from "fast-check";
import { createLog } from "../../lib/base/log.ts";
import { load } from "../../lib/load/load.ts";
import { describeInputs, findDependencies } from "../../lib/manager/inputs.ts";
import { Context } from "../../lib/project/context.ts";
import { fileInvocation } from "../../lib/project/invocation.ts";
import { createSession } from "../../lib/project/session.ts";
import { manager } from "../../lib/render/controllers.ts";
import { samplesOf } from "../support/property.ts";
import { configMap, link, object, projectWith, release, repo, yaml } from "../support/repo.ts";

const NYL = "nyl.niklasrosenstein.github.com/v1";
const CHART = object(NYL, "HelmChart", "web", { spec: { chart: { name: "/charts/web" } } });
const ALIASED = object("example.com/v1", "Web", "web");
const FILES = {
  "nyl.toml": '[project.aliases]\n"example.com/v1/Web" = "web"\n[profile.default.values]\nsize = "small"\non = true\n',
  "charts/web/Chart.yaml": "apiVersion: v2\nname: web\nversion: 1.0.0\n",
  "components/web/Chart.yaml": "apiVersion: v2\nname: web\nversion: 1.0.0\n",
  "nyl-secrets.yaml": "type: null\n",
  "app/release.yaml": "",
  "app/own.yaml": "path: /shared/small.yaml\n",
  "app/linked.yaml": link("../shared/default.yaml"),
  "shared/small.yaml": "a: 1\n",
  "shared/default.yaml": "a: 2\n",
  "shared/chart.yaml": CHART,
  "shared/chart.b64": btoa(yaml(CHART)),
  "shared/escaped.yaml": JSON.stringify(CHART).replace("apiV", "api\\x56").replace("nyl.", "n\\x79l."),
  "shared/aliased.yaml": ALIASED,
  "shared/plain.yaml": configMap("plain"),
  "shared/versions.yaml": { ours: NYL, aliased: ALIASED.apiVersion },
};

/** Makes a function that loads a text as the release of `app`, and gives what is then known of it. */
function loaderFor(files = {}, pluginEnv = {}) {
  const session = createSession({ log: createLog(false), noCache: true });
  const invocation = fileInvocation(session, `${repo({ ...FILES, ...files }).dir}/app/release.yaml`);
  return (text, mode) => {
    const context = new Context(session, { ...invocation, text, pluginEnv, modes: { placeholders: true } });
    try {
      const loaded = load(context, mode);
      const dependencies = findDependencies(manager, loaded);
      const known = { paths: dependencies.paths, unknown: dependencies.unknown, name: loaded.release?.name };
      return { known, isEvaluated: loaded.isEvaluated, inputs: describeInputs(loaded, dependencies) };
    } catch {
      return { readBeforeFault: context.tree.reads };
    }
  };
}

const HEAD = `${yaml(release("web"))}---\n`;
const printing = (expression) => `${configMap("c", `a: {{ ${expression} }}`)}---\n`;
const withMacros = (text) => `{% from "/shared/macros.j2" import own, unused %}\n${text}`;

Deno.test("the engine is spared for the usual ways to share, and only where the reads are certain", () => {
  const loadAs = loaderFor({
    "shared/macros.j2": '{% macro own() %}{{ read_yaml("own.yaml").path }}{% endmacro %}' +
      '{% macro unused() %}{{ read_file("/shared/small.yaml") }}{% endmacro %}',
    "app/more.yaml": printing('read_yaml("own.yaml").path'),
  }, { NYL_CHART: "no" });
  const spared = [
    printing('read_yaml("own.yaml").path'),
    printing('read_yaml("absent.yaml").a | default(1)'),
    printing('read_yaml("linked.yaml").a'),
    printing('read_yaml("/shared/" ~ profile ~ ".yaml").a'),
    printing('read_yaml("/shared/" ~ values.size ~ ".yaml").a'),
    printing("secrets.a | default(1)"),
    withMacros(printing("own()")),
    `{% for key in read_yaml("own.yaml") %}\n${printing('read_yaml("own.yaml")[key]')}{% endfor %}`,
    '{% include "/shared/plain.yaml" %}',
    `{% if values.on %}\n${yaml(object("cert-manager.io/v1", "Certificate", "c"))}{% endif %}`,
  ].map((it) => HEAD + it).concat(yaml(release("web", { include: ["more.yaml"] })));
  const evaluated = [
    printing('read_yaml(read_yaml("own.yaml").path).a'),
    printing('values.on or read_yaml("own.yaml")'),
    withMacros(printing("own() if values.on else unused()")),
    '{% if false %}{% include "/shared/plain.yaml" %}{% endif %}',
    '{% include "/shared/chart.yaml" %}',
    '{{ read_yaml("/shared/chart.yaml") | toyaml }}',
    `{% if values.on %}\n${yaml(ALIASED)}{% endif %}`,
    printing('__read("read_file", "own.yaml") | first'),
  ].map((it) => HEAD + it);
  for (const text of [...spared, ...evaluated]) {
    const { known, isEvaluated } = loadAs(text, "paths");
    assert.equal(isEvaluated, evaluated.includes(text), text);
    assert.deepEqual(known, loadAs(text, "inputs").known, text);
  }
});

Deno.test("a chart that comes from a variable or a value is an input", () => {
  const fromValue = loaderFor({ "nyl.toml": `[profile.default.values]\nchart = '${JSON.stringify(CHART)}'\n` });
  const fromVariable = loaderFor({}, { NYL_CHART: JSON.stringify(CHART) });
  assert.ok(fromValue(`${HEAD}{{ values.chart | safe }}`, "paths").known.paths.has("charts/web"));
  assert.ok(fromVariable(`${HEAD}{{ env.NYL_CHART | safe }}`, "paths").known.paths.has("charts/web"));
});

Deno.test("an object that a value makes one of Argo CD's own is not passed over as a plain one", () => {
  const loadAs = loaderFor({ "nyl.toml": projectWith({ a: "argocd", b: "cm", type: "cluster" }) });
  const secret = "apiVersion: v1\nkind: Secret\nmetadata:\n  name: a\n  labels:\n";
  const objects = [
    configMap("{{ values.a }}-cm", "a: b"),
    configMap("argocd-{{ values.b }}", "a: b"),
    configMap("{{ values.a }}-{{ values.b }}", "a: b"),
    `${secret}    argocd.argoproj.io/secret-type: {{ values.type }}\n`,
  ];
  for (const text of objects) assert.ok(loadAs(HEAD + text, "inputs").inputs.mayConfigureArgoCd, text);
});

const PATHS = [
  ...['"own.yaml"', '"linked.yaml"', '"absent.yaml"', '"/shared/small.yaml"', '"../shared/default.yaml"'],
  ...['"/shared/" ~ profile ~ ".yaml"', '"/shared/" ~ values.size ~ ".yaml"', 'release.name ~ ".yaml"'],
  ...['read_yaml("own.yaml").path', '("own.yaml" if values.on else "absent.yaml")'],
];
const CONDITIONS = ["true", "false", "values.on", 'read_yaml("absent.yaml") is defined'];
const OBJECTS = [
  ...[CHART, ALIASED, object("cert-manager.io/v1", "Certificate", "c")].map((it) => yaml(it)),
  ...["chart", "aliased", "plain", "escaped"].map((it) => `{{ read_yaml("/shared/${it}.yaml") | toyaml }}\n`),
  '{{ read_file("/shared/chart.b64") | b64decode | safe }}\n',
  yaml(CHART).replace(NYL, '{{ read_yaml("/shared/versions.yaml").ours }}'),
  yaml(ALIASED).replace(ALIASED.apiVersion, '{{ read_yaml("/shared/versions.yaml").aliased }}'),
].map((it) => `${it}---\n`);
const BLOCKS = [
  ...CONDITIONS.map((it) => [`{% if ${it} %}\n`, "{% endif %}\n"]),
  ["{% if true %}\n{% else %}\n", "{% endif %}\n"],
  ...["[]", "[1]", "[1] if false"].map((it) => [`{% for n in ${it} %}\n`, "{% endfor %}\n"]),
  ["{% with n = 1 %}\n", "{% endwith %}\n"],
  ['{% with profile = "small" %}\n', "{% endwith %}\n"],
  ["{% set unprinted %}\n", "{% endset %}\n"],
  ["{% filter indent(0) %}\n", "{% endfilter %}\n"],
  ["{% macro uncalled() %}\n", "{% endmacro %}\n"],
  ["{% macro deaf() %}{{ caller is defined and '' }}{% endmacro %}{% call deaf() %}\n", "{% endcall %}\n"],
  ["{#\n", "#}\n"],
];
const LIBRARIES = 40;

const oneOf = (items) => fc.constantFrom(...items);
const often = (usual, ...rare) => fc.oneof({ arbitrary: usual, weight: 3 * rare.length }, ...rare);
const joined = (item, maxLength) => fc.array(item, { maxLength }).map((items) => items.join(""));
const inBlock = (body) => fc.tuple(oneOf(BLOCKS), body).map(([[open, close], text]) => open + text + close);

const read = fc.tuple(oneOf(["read_yaml", "read_file"]), oneOf(PATHS)).map(([name, path]) => `${name}(${path})`);
const value = fc.oneof(read.map((it) => `${it} | default(1)`), oneOf(["values.size", "secrets.a | default(1)", "1"]));
const guarded = (form) => fc.tuple(value, oneOf(CONDITIONS)).map(([it, condition]) => printing(form(it, condition)));
const plainPiece = often(
  value.map(printing),
  guarded((it, condition) => `(${it}) if ${condition} else 1`),
  guarded((it, condition) => `${condition} or ${it}`),
  value.map((it) => `${configMap("c", `a: {{ profile }} # {{ ${it} }}`)}---\n`),
  value.map((it) => `{% macro given(a=${it}) %}{% endmacro %}{{ given(1) }}\n`),
  oneOf(OBJECTS),
);
const body = joined(often(plainPiece, inBlock(plainPiece)), 2);
const library = fc.tuple(body, body, oneOf(["", "{{ second() }}", "{% if false %}{{ second() }}{% endif %}"]))
  .map(([first, second, call]) =>
    `{% macro second() %}\n${second}{% endmacro %}{% macro first() %}\n${first}${call}\n{% endmacro %}`
  );
const USES = [
  "{% from FILE import first %}{{ first() }}",
  "{% from FILE import second %}{{ second() }}",
  "{% from FILE import first %}",
  "{% from FILE import first as other %}{{ other() }}",
  "{% from FILE import first %}{% set other = first %}{{ other() }}",
  "{% import FILE as lib %}{{ lib.first() }}",
  '{% import FILE as lib %}{{ lib["fir" ~ "st"]() | safe }}',
  "{% include PART %}",
  '{% include "absent.yaml" ignore missing %}',
];
const use = fc.tuple(oneOf(USES), fc.nat(LIBRARIES - 1)).map(([text, index]) =>
  `${text.replace("FILE", `"/lib/${index}.j2"`).replace("PART", `"/lib/${index}.yaml"`)}\n---\n`
);
const piece = fc.oneof(plainPiece, use);
const head = often(
  fc.constant(HEAD),
  fc.nat(LIBRARIES - 1).map((index) => `${yaml(release("web", { include: [`/lib/${index}.yaml`] }))}---\n`),
  fc.constant(`{% set name = "named" %}\n${HEAD.replace("web", "{{ name }}")}`),
);
const template = fc.tuple(head, joined(often(piece, inBlock(piece)), 3)).map((parts) => parts.join(""));

Deno.test("whatever a template is made of, it has the same inputs with and without the engine", async () => {
  const shared = (await samplesOf(fc.tuple(library, body), LIBRARIES))
    .flatMap(([macros, part], index) => [[`lib/${index}.j2`, macros], [`lib/${index}.yaml`, part]]);
  const loadAs = loaderFor(Object.fromEntries(shared));
  const counts = { spared: 0, evaluated: 0 };
  for (const text of await samplesOf(template, 4000)) {
    const foreseen = loadAs(text, "paths");
    const full = loadAs(text, "inputs");
    if (full.known) assert.deepEqual(foreseen.known, full.known, text);
    // A release with a fault may get an annotation, which then has to cover all that could mend it.
    else if (foreseen.known) assert.ok(full.readBeforeFault.isSubsetOf(foreseen.known.paths), text);
    if (full.known) counts[foreseen.isEvaluated ? "evaluated" : "spared"]++;
  }
  assert.ok(counts.spared > 500 && counts.evaluated > 500, JSON.stringify(counts));
});
