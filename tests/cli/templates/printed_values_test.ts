import assert from "node:assert/strict";
import * as fc from "fast-check";
import { sopsKey } from "../../support/charts.ts";
import { readByKubectl } from "../../support/kubectl.ts";
import { failed, succeeded } from "../../support/nyl.ts";
import { samplesOf, textOf } from "../../support/property.ts";
import { configMap, folder, release } from "../../support/repo.ts";
import { assertData, assertFaults, dataOf, PROJECT } from "../../support/templates.ts";
import { needs } from "../../support/tools.ts";

/** Texts that YAML would read as something else. */
const AWKWARD = [
  ...["1.20", "007123", "no", "1e5", "0xDEADBEEF", "&Zq81x", "!S3cret", "abc #def", "#fff", ">", "", "~", "<<", "- a"],
  ...["a: b", "*a", "a,b", "[a]", "{{ a }}", " a ", "'", '"', "\\", "2024-01-01", "a\n", "\n", " a\nb", "a\n\n b\n\n"],
  `a\n---\n${configMap("smuggled")}`,
];
const PIECES = [
  ..."-:#&*!|>'\"%@`,[]{}?\\ \t\n\r\0\x1b\x7f\x85\xa0\u2028\ufeff\ue000a1é😀",
  "---",
  "...",
  ": ",
  " #",
  "no",
];

/** How a tag is written in each position, and what Kubernetes should read there for the text `x`. */
const POSITIONS = [
  ["whole: X", (x) => x],
  ["part: aXb", (x) => `a${x}b`],
  ["twice: XX # note", (x) => x + x],
  ["below:\n  X", (x) => x],
  ["lines: a\n  X\n\n  b", (x) => `a ${x}\nb`],
  ["item:\n- X\n-   k: X", (x) => [x, { k: x }]],
  ["key:\n  X: 1", (x) => ({ [x]: 1 })],
  ["quotedKey: {'X': 1}", (x) => ({ [x]: 1 })],
  ['double: "X"', (x) => x],
  ['escapes: "\\tX\\"\n  X"', (x) => `\t${x}" ${x}`],
  ["single: 'X'", (x) => x],
  ["singleLines: 'it''s # X\n  X'", (x) => `it's # ${x} ${x}`],
  ["literal: |\n  X", (x) => `${x}\n`],
  ["stripped: |- # note\n    a\n    # X\n     X", (x) => `a\n# ${x}\n ${x}`],
  ["kept: |+2\n   X\n", (x) => ` ${x}\n\n`],
  ["folded: >\n  a\n  X\n  b\n\n  X", (x) => `a ${x} b\n${x}\n`],
  ["inList:\n- k: |-\n    X\n  l: X\n- >-\n  X", (x) => [{ k: x, l: x }, x]],
  ["flow: [X, aX, {X: X}]", (x) => [x, `a${x}`, { [x]: x }]],
  ['flowLines: {"k":X,\n  l: [ # note\n   X\n  ]}', (x) => ({ k: x, l: [x] })],
  ["filtered: [X|quote, X|toyaml]", (x) => [x, x]],
  ["anchored: [&a X, *a]", (x) => [x, x]],
];

Deno.test("kubectl reads any text back unchanged, wherever its tag stands", needs("kubectl"), async () => {
  const arbitrary = fc.oneof(textOf(PIECES), fc.string({ unit: "binary", maxLength: 8 }));
  const texts = [...AWKWARD, ...await samplesOf(arbitrary, 250)];
  const toml = (text) => JSON.stringify(text).replaceAll("\x7f", "\\u007f");
  const project = `[profile.default.values]\n${texts.map((text, at) => `v${at} = ${toml(text)}\n`).join("")}`;
  const body = (expression) =>
    `${
      POSITIONS.map(([written]) => written.replace(/X(\|\w+)?/g, (_, filter = "") => `{{ ${expression}${filter} }}`))
        .join("\n")
    }\n`;
  const ways = {
    lookups: (value) => body(value),
    engine: (value) => body(`(${value} ~ "")`),
    json: (value) => body(value).replace("|quote", "|tojson"),
    macro: (value) => `{% macro m(v) %}\n${body("v")}{% endmacro %}{{ m(${value}) }}`,
    block: (value) => `{% set v %}{{ ${value} }}{% endset %}\n${body("v")}`,
  };
  const files = Object.entries(ways).flatMap(([way, write]) =>
    texts.map((_, at) => [
      `cases/${way}${at}.yaml`,
      `apiVersion: example.test/v1\nkind: Sample\nmetadata: {name: ${way}-${at}}\n${write(`values.v${at}`)}`,
    ])
  );
  const all = folder({
    "nyl.toml": project,
    "r.yaml": release("r", { include: ["cases"] }),
    ...Object.fromEntries(files),
  });
  const objects = await readByKubectl(succeeded(await all.nyl(["render", "r.yaml"])));
  assert.equal(objects.length, files.length);
  for (const { apiVersion: _, kind: __, metadata, ...read } of objects) {
    const text = texts[metadata.name.split("-")[1]];
    const expected = Object.fromEntries(POSITIONS.map(([written, meaning]) => [written.split(":")[0], meaning(text)]));
    assert.deepEqual(read, expected, `${metadata.name}: ${JSON.stringify(text)}: ${JSON.stringify(read)}`);
  }
});

Deno.test("a secret keeps its text, and a fault does not show it", needs("sops", "age-keygen"), async () => {
  const key = await sopsKey();
  const files = folder({
    "nyl-secrets.yaml": { type: "sops", path: "vault.yaml" },
    "vault.yaml": await key.encrypt({ texts: { ...AWKWARD }, hex: "0xDEADBEEF", pw: "tangerine-walrus" }),
    "a.yaml": configMap("a", ...AWKWARD.map((_, at) => `k${at}: {{ secrets.texts["${at}"] }}`)),
    "name.yaml": release("web", { namespace: "HEX" }),
    "comment.yaml": configMap("a", "# old: {{ secrets.pw }}", "a: {{ secrets.hex }} # {{ secrets.pw }}"),
  });
  files.write({ "name.yaml": files.read("name.yaml").replace("HEX", "{{ secrets.hex }}") });
  const options = { env: key.env };
  assert.deepEqual((await files.render("a.yaml", options)).map(({ data }) => Object.values(data)), [AWKWARD]);
  assert.doesNotMatch(failed(await files.nyl(["render", "name.yaml"], options), "namespace"), /DEADBEEF|3735928559/i);
  assert.doesNotMatch(succeeded(await files.nyl(["render", "comment.yaml"], options)), /tangerine/);
});

Deno.test("a number, boolean, list or mapping stays one as a whole value, and is text elsewhere", () =>
  assertData([
    ["a: {{ values.port }}\nb: {{ values.on }}\nc: {{ values.ratio }}", { a: 8080, b: true, c: 0.5 }],
    ["a: [{{ values.port + 1 }}, {{ not values.on }}, {{ 1e3 }}]", { a: [8081, false, 1000] }],
    ['a: "{{ values.port }}"\nb: {{ values.port }}0\nc: {{ 1 }}.{{ 20 }}', { a: "8080", b: "80800", c: "1.20" }],
    ["a: {{ values.hosts }}\nb: {{ values.db.pool }}", { a: ["a", "b", "c"], b: { size: 5 } }],
    ["a: {{ ['no', '\\u0001 #', none] }}\nb: x{{ values.hosts }}", {
      a: ["no", "\x01 #", null],
      b: 'x["a", "b", "c"]',
    }],
    ["{{ values.port }}: {{ values.port | string }}\n{{ 1.0 }}: {{ '5' | int }}", { 8080: "8080", "1.0": 5 }],
    ["a: {{ 'n' }}{{ 'o' }}\nb: {{ '<' | escape }}\nc: !!int {{ '5' }}", { a: "no", b: "&lt;", c: 5 }],
  ]));

Deno.test("a variable that is a whole value is a boolean or number only if YAML writes it back the same", async () => {
  const bare = ["3", "-1", "0", "0.5", "true", "false"];
  const text = ["1.20", "007", "1e5", "+1", "-0", "1.", "1_000", "0x10", "True", "yes", "null", "", " 3"];
  const env = Object.fromEntries([...bare, ...text].map((value, at) => [`NYL_${at}`, value]));
  const expected = [...bare.map((it) => JSON.parse(it)), ...text];
  for (const suffix of ["", " | default('x')"]) {
    const data = await dataOf(Object.keys(env).map((name) => `  a: {{ env.${name}${suffix} }}\n`), { env });
    assert.deepEqual(data.map(({ a }) => a), expected);
  }
  await assertData([
    ["a: '{{ env.NYL_0 }}'\nb: {{ env.NYL_0 }}0\nc: {{ env.NYL_0 | string }}", { a: "3", b: "30", c: "3" }],
    ["a: {{ env.NYL_0 | slug }}\nb: {{ env.NYL_0 | quote }}", { a: "3", b: "3" }],
    ["a: {{ env.NYL_NOPE | default('2') }}\nb: {{ values.nope | default(env.NYL_0) }}", { a: 2, b: 3 }],
    ["{% set n = env.NYL_0 %}a: {{ n }}", { a: 3 }],
    ["a: {{ {'3': '4'}[env.NYL_0] }}\nb: {{ '4' if env.NYL_0 else '5' }}", { a: "4", b: "4" }],
  ], { env });
});

Deno.test("what is YAML on purpose is printed as it is, also through names, branches and joins", () =>
  assertData([
    ["a: {{ '[1, no]' | safe }}\nb: {{ values.db.pool | tojson }}", { a: [1, false], b: { size: 5 } }],
    ["a:\n  {{ values.db | toyaml | indent(4) | trim }}", { a: { host: "pg", pool: { size: 5 } } }],
    ["a: |\n  {{ 'x\\ny' | indent(4) }}", { a: "x\ny\n" }],
    ["a: {{ values.nope | default(none) | toyaml }}\nb: {{ 'no' | quote | upper }}", { a: null, b: "NO" }],
    ["a: '{{ values.hosts | tojson }}'", { a: '["a","b","c"]' }],
    ["{% set q = 'no' | quote %}a: {{ q }}\nb: {{ q if values.on else 1 }}", { a: "no", b: "no" }],
    ["{% macro m(v) %}{{ v }}{% endmacro %}a: {{ m('no' | quote) }}", { a: "no" }],
    ["a: [{{ ['no', 'x,y'] | map('quote') | join(', ') }}]", { a: ["no", "x,y"] }],
    ["a: [{% for h in ['no', 'x,y'] %}{{ h }}{{ ', ' if not loop.last }}{% endfor %}]", { a: ["no", "x,y"] }],
    ["a: [{{ values.hosts | join(', ') }}]", { a: ["a, b, c"] }],
    ["a: {{ 'x' if not values.on }}\n{{ values.nope | default('') }}\nb: 1", { a: null, b: 1 }],
    ["{{ values.nope | default('') }}\nb: 1", { b: 1 }],
  ]));

Deno.test("the values in a macro or block keep their text, whatever is done with it", () => {
  const macros = "{% macro pair(v) %}k: {{ v }}\nl: 1{% endmacro %}{% macro host(v) %}{{ v }}.20{% endmacro %}";
  return assertData([
    ["a:\n  {{ pair('no') | indent(2) }}", { a: { k: "no", l: 1 } }],
    ["{% set p = pair('a\\nb') %}{{ p | trim }}", { k: "a\nb", l: 1 }],
    ["{% filter trim %} {{ pair('#') }} {% endfilter %}", { k: "#", l: 1 }],
    ["a: {{ host(1) }}\nb: https://{{ host('#') }}/\nc: {{ host(1) | quote }}", {
      a: "1.20",
      b: "https://#.20/",
      c: "1.20",
    }],
    ["a: {{ host(1) | b64encode }}\nb: {{ host(1) | length }}\nc: {{ host(1) == '1.20' }}", {
      a: "MS4yMA==",
      b: 4,
      c: true,
    }],
    ["{% set h = host('a') %}a: {{ h.upper() }}\nb: {{ h[0] ~ h | length }}", { a: "A.20", b: "a4" }],
    ["a: {% filter upper %}{{ 'n' }}o{% endfilter %}", { a: "NO" }],
    ["a: |\n  {{ pair('no') | indent(2) }}", { a: "k: no\nl: 1\n" }],
  ].map(([text, data]) => [macros + text, data]));
});

Deno.test("a tag in a YAML comment is not evaluated, and a statement there is", async () => {
  await assertData([
    ["a: {{ values.port }} # {{ values.nope }} {{ .values.a }} {{ open\n# {{ 'x\nb: 1", { a: 8080, b: 1 }],
    ["# x: {{ values.db | toyaml | indent(2) }}\na: {{ values.port + 1 }}", { a: 8081 }],
    ["# {% if not values.on %}\na: 1\n# {% else %}\na: 2\n# {% endif %}", { a: 2 }],
    ["a: |\n  # {{ values.port }}\nb: 'x # {{ values.port }}'\nc: x#{{ values.port }}", {
      a: "# 8080\n",
      b: "x # 8080",
      c: "x#8080",
    }],
    ["a: | # {{ values.nope }}\n  x\n# {{ values.nope }}\nb: {{ values.on }}", { a: "x\n", b: true }],
    // Only the render shows that these are no comments.
    ["{% macro m() %}# {{ values.port }}\n{% endmacro %}a: |\n  {{ m() }}", { a: "# 8080\n" }],
    ["{% set s %}#!/bin/{{ values.db.host }}\n{% endset %}a: {{ s | trim | b64encode }}", { a: btoa("#!/bin/pg") }],
    ["{% if values.on %}# {{ values.db | toyaml | indent(2) }}{% endif %}\na: 1", { a: 1 }],
    ["{% if not values.on %}# {% endif %}a: {{ values.port }}", { a: 8080 }],
  ]);
  const text = `# {{ values.domain }}\n${configMap("a", "a: {{ values.port }} # was {{ values.domain }}")}`;
  const output = succeeded(await folder({ "nyl.toml": PROJECT, "a.yaml": text }).nyl(["render", "a.yaml"]));
  assert.equal(output, text.replace("{{ values.port }}", "8080"));
});

Deno.test("what has no text to print is an error", () =>
  assertFaults([
    ['\na: {{ values.get("missing") }}', /^2: values\.get\("missing"\) is none, which cannot be printed/],
    ['a: "x{{ values.db.get("a") }}"', /^1: .* is none/],
    ["a: {{ 'web-' ~ values.get('a') }}", /^1: values\.get\('a'\) is none/],
    ["{% set v = values.get('a') %}\na: {{ v | upper }}", /^2: v is none/],
    ["a: {{ values.nope | default(none) }}", /^1: .* is none/],
    ["a: {{ profile }}-{{env}}", /^1: the tag prints all of env/],
    ["a: {{ values }}", /^1: the tag prints all of values/],
    ["a: web-{{ env | default('dev') }}", /^1: the tag prints all of env/],
    ["a: {{ 'web-' ~ secrets }}", /^1: the tag prints all of secrets/],
    ["a: {{ profile }}-{{namespace}}", /^1: namespace is undefined/],
    ["a: x{{ range | upper }}", /^1: range is undefined/],
    ["{% for namespace in [] %}{% endfor %}a: x{{ namespace }}", /^1: namespace is a function/],
    ["{% macro m() %}{% endmacro %}a: {{ m }}", /^1: m is a function/],
    ["\na: &{{ values.domain }} 1", /^2: a value in an anchor or alias has to be a plain name/],
  ]));

Deno.test("a fault below a value of several lines has the line of the template", () =>
  assertFaults([
    ["a: |\n  {{ 'x\\ny\\nz' | upper }}\nb: c: d\n", /^3: invalid YAML/],
    ["a: |\n  x\n  {{ ' \\n' | upper }}\n  y\nb: c: d\n", /^5: invalid YAML/],
    ["a: 'x\n  {{ profile }}\n  y'\nb: c: d\n", /^4: invalid YAML/],
  ]));

Deno.test(
  "a printed key that is too long for YAML's short form is still read by kubectl",
  needs("kubectl"),
  async () => {
    const env = { NYL_KEY: "k".repeat(1100) };
    for (const line of ["{{ env.NYL_KEY }}: v", '"{{ env.NYL_KEY }}":\n    v', "{ {{ env.NYL_KEY }}: v }"]) {
      const output = succeeded(await folder({ "a.yaml": configMap("a", line) }).nyl(["render", "a.yaml"], { env }));
      assert.deepEqual((await readByKubectl(output))[0].data, { [env.NYL_KEY]: "v" });
    }
  },
);
