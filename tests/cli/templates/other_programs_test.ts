import assert from "node:assert/strict";
import { app, fleet, ROOT } from "../../support/fleet.ts";
import { failed, succeeded } from "../../support/nyl.ts";
import { configMap, folder, generator, names, release, yaml } from "../../support/repo.ts";
import { assertData, assertFaults, PROJECT } from "../../support/templates.ts";

const render = async (text) =>
  succeeded(await folder({ "nyl.toml": PROJECT, "a.yaml": text }).nyl(["render", "a.yaml"]));

const FOREIGN = [
  `a: '{"legendFormat": "{{namespace}} {{pod}}"}'`,
  "a: web-{{env}}\n  b: '{{values}} {{ pr }} {{ range }}'",
  `a: '{{"\\t"}} {{ "{{" }} {{"\\n"}} {{ "43200" | humanizeDuration }} {{ now | date "2006" }}'`,
  `a: "{{request.object.kind}} {{inputs.parameters.x}} {{path.basename}}"`,
  `a: "{{steps.get-env.outputs.result}} {{inputs.parameters.aws-profile}} {{=toJson(filter(l, {# > 1}))}}"`,
  `a: "{{ request.object.metadata.labels.\\"a/b\\" || '' }} {{ request.object.spec.containers[] | length(@) }}"`,
  `a: "{{ divide('{{ element.limit || '0' }}', '2') }} {{ a.b | values(@) }} {{ a[].env[] }}"`,
  "a: |\n    {{#each items}}{{this}}{{/each}} %d{%H} {%s} {{ open",
];

Deno.test("a document with no tag of ours passes through unchanged, beside templates or not", async () => {
  const documents = FOREIGN.map((line, at) => configMap(`c${at}`, line));
  assert.equal(await render(yaml(...documents)), yaml(...documents));
  const mixed = (port) => yaml(...documents.flatMap((it, at) => [it, configMap(`t${at}`, `a: ${port}`)]));
  assert.equal(await render(mixed("{{ values.port }}")), mixed(8080));
  assert.equal(await render(mixed("{{ values.port + 1 }}")), mixed(8081));
  const gated = await render(`{% if values.on %}\n---\n${yaml(...documents)}---\n{% endif %}\n`);
  assert.equal(gated, yaml(...documents));
});

Deno.test("a document is a template by any one tag of ours", () =>
  assertData([
    ["a: x{{ values['port'] }}{{ 1 + 1 }}", { a: "x80802" }],
    ["a: x{{ profile }}", { a: "xdefault" }],
    ["a: x{{ 'a' | upper }}", { a: "xA" }],
    ["a: x{{ 1 + 1 }}{% if true %}{% endif %}", { a: "x2" }],
    ["a: {{ 1 + 1 }}", { a: 2 }],
    [`a: 'x{{ "{{ values.port }}" }}'`, { a: "x{{ values.port }}" }],
  ]));

Deno.test("a name that a statement binds is ours in later documents too", async () => {
  const text = yaml(`{% set team = "ops" %}\n${configMap("a")}`, configMap("b-{{ team }}"));
  assert.deepEqual(names(await folder({ "a.yaml": text }).render("a.yaml")), ["a", "b-ops"]);
});

Deno.test("Go templates stay as they are in a template, their texts included", () => {
  const go = `{{ range .Alerts }}{{"\\t"}}{{ "{{" }}{{"\\n"}}{{ end }} {{ "43200" | humanizeDuration }}`;
  return assertData([[`a: '${go}'\nb: {{ values.port }}\nc: '{{ "{{" }} .x }}'`, { a: go, b: 8080, c: "{{ .x }}" }]]);
});

Deno.test("in a template, other braces and all other faults name the way out", async () => {
  const lines = [...FOREIGN.slice(0, 2), ...FOREIGN.slice(3), "a: '{{values.addonChart}}'", "a: '{{ 1 | nope }}'"];
  await assertFaults(lines.map((line) => [configMap("a", line, "z: {{ profile }}"), /^\d: .*\{% raw %\}/s]));
  await assertData([["a: '{% raw %}{{values.addonChart}}{% endraw %}-{{ profile }}'", {
    a: "{{values.addonChart}}-default",
  }]]);
});

Deno.test("a slip is an error, though nothing else in its document is ours", () =>
  assertFaults([
    ["a: x{{ valeus.port }}", /^1: valeus is undefined\s+Did you mean "values"/],
    ["a: '{{ Values.port }}'", /^1: Values is undefined/],
    ["a: '{{ secret.pw }}'", /^1: secret is undefined\s+Did you mean "secrets"/],
    ["a: '{{ environment.NYL_A }}'", /^1: environment is undefined/],
    ["a: '{{ profiel }}'", /^1: profiel is undefined/],
    ["a: '{{ .values.port }}'", /^1: ".values" is Helm's way/],
    ["a: '{{ values.port }'", /^1: the tag that starts with \{\{ is not closed/],
    ['a: x{{ values.port | default("a) }}', /^1: the tag that starts with \{\{ is not closed/],
    ["a: '{{ values.port || 1 }}'", /^1: syntax error/],
    ["a: '{{ domain | quote }}'", /^1: domain is undefined/],
    ["a: {{ domain }}", /^1: domain is undefined/],
    ["a: [x{{ domain }}]", /^1: invalid YAML/],
    ["a: '{% if values.on }'", /^1: the tag that starts with \{% is not closed/],
    [`a: "{{ divide('{{ values.port }}', '2') }}"`, /^1: unknown function/],
  ]));

Deno.test("check warns of a bare name that is one of the values", async () => {
  const { code, findings } = await fleet({
    "nyl.toml": PROJECT,
    "apps/a.yaml": app("a", "a: https://{{ domain }}/{{ pod }}", "b: '{{db.host}}'", "# {{ port }}"),
    "apps/b.yaml": app("b", "a: '{% raw %}{{ domain }}{% endraw %}'"),
  }).check();
  assert.deepEqual([code, findings.map(({ rule, file, line, message }) => `${rule} ${file}:${line} ${message}`)], [0, [
    "bare-value apps/a.yaml:12 {{ domain }} is left as it is, though values.domain is set",
    "bare-value apps/a.yaml:13 {{ db.host }} is left as it is, though values.db.host is set",
  ]]);
});

Deno.test("and of other tools' names for a value or a variable, also where inputs are declared", async () => {
  const lines = ["{{ domain }}", "{{ .Values.domain }}", "{{ vals.domain }}", "{{NYL_CLUSTER}}"];
  const others = ["{{ .Values.unset }}", "{{ .domain }}", "{{ item.domain }}", "{{ NYL_UNSET }}"];
  const source = { path: "apps", pluginEnv: { NYL_CLUSTER: "eu" } };
  const { findings } = await fleet({
    [ROOT]: generator(source, { manifestGeneratePaths: "inline" }),
    "nyl.toml": PROJECT,
    "apps/a.yaml": app("a", ...[...lines, ...others].map((tag, index) => `k${index}: "https://${tag}"`)),
  }).check();
  assert.deepEqual(findings.map(({ message }) => message), [
    "{{ domain }} is left as it is, though values.domain is set",
    "{{ .Values.domain }} is left as it is, though values.domain is set",
    "{{ vals.domain }} is left as it is, though values.domain is set",
    "{{ NYL_CLUSTER }} is left as it is, though env.NYL_CLUSTER is set",
  ]);
});

Deno.test("a value that both nyl.toml and an ApplicationSet's generator set is an error", async () => {
  const set = (values, host) =>
    yaml(configMap("first", "host: {{ values.domain }}"), {
      apiVersion: "argoproj.io/v1alpha1",
      kind: "ApplicationSet",
      metadata: { name: "set" },
      spec: {
        generators: [{ matrix: { generators: [{ clusters: { values } }] } }],
        template: { metadata: { name: host } },
      },
    });
  const run = (text) => folder({ "nyl.toml": PROJECT, "r.yaml": text }).nyl(["render", "r.yaml"]);
  const both = await run(set({ domain: "theirs" }, "{{values.domain}}"));
  failed(both, /^r.yaml:\d+: values.domain is set both in nyl.toml and by this ApplicationSet's generator\n.*\n$/);
  succeeded(await run(set({ other: "theirs" }, "{{values.domain}}")));
  succeeded(await run(set({ domain: "theirs" }, '{{ values["domain"] }}')));
  const handed = await run(set({ domain: "{{ values.domain }}" }, "{% raw %}{{values.domain}}{% endraw %}"));
  assert.match(succeeded(handed), /name: '\{\{values.domain\}\}'/);
});

Deno.test("text that only looks like the start of a Jinja comment is kept, whatever follows", async () => {
  const starts = ["size[{#FSNAME},free]", '{{#FSNAME}.regsub("a")}', "filter(l, {# > 1})"];
  for (const [end, left] of [["b: c {# note #}", "b: c "], ["b: x${line##*#}"], ["b: x${#}"]]) {
    const text = (last) => yaml(...starts.map((it, at) => configMap(`c${at}`, `a: '${it}'`)), configMap("z", last));
    assert.equal(await render(text(end)), text(left ?? end));
  }
  await assertData([["a: '{#A} ${b##*#} {#C}{# note #}'", { a: "{#A} ${b##*#} {#C}" }]]);
  const above = [configMap("a", "a: size[{#FSNAME},free]"), release("web"), "{# note #}"];
  assert.deepEqual(Object.keys(await fleet({ "apps/web.yaml": above }).exported()), ["root", "web"]);
});

Deno.test("where it is not clear that a comment was meant, the fault says so", () =>
  assertFaults([
    ['a: "{#"\n---\nb: 1 {# note #}\n', /^1: it is not clear whether \{# starts a comment/],
    ['a: "x {# y"\nb: "z #} w"\n', /^1: it is not clear/],
    ["a: 1 {# x\n---\nb: 2 #}\n", /^1: it is not clear/],
    ["\n# Macros start with {#\nb: 1\n{# note #}\n", /^2: it is not clear/],
  ]));

Deno.test("Jinja comments are still comments", () =>
  assertData([
    "{#note#}a: 1",
    "a: 1 {# a } or {{ nope }} or {% if %} #}",
    "a: {#- note -#} {{ ' 1' | safe }}",
    "{#\nb: {c: 2}\n---\n{# nested\n#}\na: 1",
    "{#TODO: b\nb: 2 #}\na: 1",
    "a: 1 {# a note\nin two lines #}",
    "# {#\nb: 2\n# #}\na: 1",
    "{# size[{#FSNAME}] and ${HOME}#}a: 1",
  ].map((text) => [text, { a: 1 }])));
