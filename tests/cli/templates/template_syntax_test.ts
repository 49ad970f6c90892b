import assert from "node:assert/strict";
import { configMap, folder } from "../../support/repo.ts";
import { assertPrints, dataOf } from "../../support/templates.ts";

Deno.test("expressions mean what they do in Jinja", () =>
  assertPrints([
    ["{{ values.db.pool.size }} {{ values['db'][\"host\"] }} {{ values['with-dash'] }}", "5 pg dash"],
    ["{{ values.hosts[0] }}{{ values.hosts[-1] }}{{ values.hosts[values.users[0].uid] }}", "acb"],
    [
      "{{ values.hosts[1:] | join }} {{ values.hosts[::-1] | join }} {{ values.domain[:values.users[1].uid] }}",
      "bc cba ex",
    ],
    [
      "{{ values.port + 1 }} {{ -values.port }} {{ 2 ** 3 // 3 % 5 }} {{ 1e3 }} {{ 1_000 }} {{ 0x10 }}",
      "8081 -8080 2 1000.0 1000 16",
    ],
    ["{% set n = [-2] %}{{ -n[0] }} {{ -values.port | abs }} {{ 1 - n | first }} {{ 1 - n[0] | abs }}", "2 8080 3 -1"],
    ["{{ (1, 2) | join }} {{ (values.port,) | length }} {{ () | length }}", "12 1 0"],
    ["{{ {'a': {'b': values.port}}.a.b }} {{ [values.port][0] }} {{ dict(a=values.port).a }}", "8080 8080 8080"],
    ["{{ 'a' ~ values.port ~ \"}}\" }} {{ 'a' 'b' }} {{ 'it\\'s' }}", "a8080}} ab it's"],
    ["{{ 'y' if values.on else 'n' }}{{ 'never' if not values.on }}{{ values.empty or 'e' }}", "ye"],
    ["{{ 'a' in values.hosts }} {{ 'z' not in values.hosts }} {{ 'db' in values }}", "true true true"],
    [
      "{{ values.port is divisibleby 8 }} {{ values.port is divisibleby(7) }} {{ values.port is not odd }}",
      "true false true",
    ],
    ["{% set n = {'a': 8080} %}{{ values.port is eq n.a }} {{ values.port is not eq n.a and n.a }}", "true false"],
    ["{% set n = 'pg' %}{{ 'PG' is eq n.upper() }} {{ n is in ['pg'] }} {{ n is string | quote }}", 'true true "true"'],
    [
      "{{ values.domain.upper() }} {{ values.domain.split('.')[1] }} {{ values.db.get('host') }}",
      "EXAMPLE.COM com pg",
    ],
    ["{{ values.users | map(attribute='name') | join(',') }} {{ (values.users | last).name }}", "ann,bob bob"],
    [
      "{{ values.users | map(attribute='age', default=0) | join }} {{ values.hosts | map('quote') | join }}",
      '00 "a""b""c"',
    ],
    ["{{ values.users | selectattr('uid', 'gt', 1) | map(attribute='name') | first | upper }}", "BOB"],
    [
      "{{ values.big }} {{ values.big + 1 }} {{ values.wide }} {{ values.ratio }}",
      "9007199254740993 9007199254740994 10000000000 0.5",
    ],
    [
      "{{ values.big | quote }} {{ [values.big] | tojson }} {{ values.big | toyaml }}",
      '"9007199254740993" [9007199254740993] 9007199254740993',
    ],
    [
      "{{ values.get('port', 1) }} {{ values.db.get('nope', {}).get('a', 2) + 1 }} {{ {'a': 0}.get('a', 1) }}",
      "8080 3 0",
    ],
    ["{{ 'a,b' | split(',') }} {{ 'a b c' | split | length }}", '["a", "b"] 3'],
    ["{{ [{'a': 1}, {}] | selectattr('a', 'defined') | selectattr('a') | sort(attribute='a') | length }}", "1"],
    ["{{ [{}] | groupby('a', default=1) | length }} {{ [[1, 2]] | map(attribute=1) | first }}", "1 2"],
    [
      `{{ ("echo \\"$" ~ values.port) }} {{ 'it\\'s $5 .a' }} {{ "{\\"$a\\": {}}" }}`,
      `echo "$8080 it's $5 .a {"$a": {}}`,
    ],
    ["{{ values['größe'] }} {{ none is none }} {{ none | toyaml }} {{ profile }}", "3 true null default"],
    [`{% set l = [0] %}{{ ${"l[".repeat(15)}0${"]".repeat(15)} }}`, "0"],
  ]));

Deno.test("statements mean what they do in Jinja", () =>
  assertPrints([
    ["{% if not values.on %}a{% elif values.port > 1 %}b{% else %}c{% endif %}", "b"],
    ["{% for h in values.hosts if h != 'b' %}{{ loop.index }}{{ h }}{{ ',' if not loop.last }}{% endfor %}", "1a,2c"],
    ["{% for h in values.hosts %}{{ loop.previtem | default('-') }}{{ loop.cycle('x', 'y') }}{% endfor %}", "-xaybx"],
    ["{% for n in [1, 1, 2] %}{{ [loop.changed(n)][0] }} {% endfor %}", "true false true "],
    ["{% for h in values.empty %}x{% else %}none{% endfor %}", "none"],
    ["{% for k, v in values.db.pool.items() %}{{ k }}={{ v }}{% endfor %}", "size=5"],
    ["{% for (a, (b, c)) in [(1, (2, 3))] %}{{ a + b + c }}{% endfor %}", "6"],
    ["{% for n in values.tree recursive %}{{ n.name }}{{ loop.depth }}{{ loop(n.children) }}{% endfor %}", "x1y2"],
    ["{% set (a, b) = (1, values.port) %}{% set (c, d) = [a, b] %}{{ c + d }}", "8081"],
    [
      "{% set ns = namespace(n=0) %}{% for u in values.users %}{% set ns.n = ns.n + u.uid %}{% endfor %}{{ ns.n }}",
      "3",
    ],
    ["{% set x %}{{ values.port }}{% endset %}{% set y | upper | quote %}a{% endset %}{{ x }}{{ y }}", '8080"A"'],
    ["{% with a = values.port, b = 2 %}{{ a + b }}{% endwith %}", "8082"],
    [
      "{% macro m(a, b=values.port) %}{{ a }}:{{ b }}{% endmacro %}{{ m('x') }} {{ m(b=1, a=2) | upper }}",
      "x:8080 2:1",
    ],
    ["{% macro m(a) %}{{ a | default('-') }}{{ values.db.host }}{% endmacro %}{{ m() }}", "-pg"],
    ["{% macro m(x) %}[{{ caller(x) }}]{% endmacro %}{% call(y) m(values.port) %}{{ y }}{% endcall %}", "[8080]"],
    ["{% macro m() %}{{ caller() if caller is defined }}{% endmacro %}{% call m() %}a{% endcall %}{{ m() }}", "a"],
    ["{% macro f(n) %}{{ n }}{{ f(n - 1) if n }}{% endmacro %}{{ f(2) }}", "210"],
    ["{% filter upper %}a{% endfilter %} {% filter split(',') | first | b64encode %}a,b{% endfilter %}", "A YQ=="],
    ["{% block b %}{{ values.port }}{% endblock b %}{% autoescape true %}{{ '<' }}{% endautoescape %}", "8080&lt;"],
    ["a {{- ' b ' -}} c {%- if true -%} d {%+ endif +%} {#- {{ nope }} -#} e", "a b cd e"],
    ["{% raw %}{{ nope }} {% if %}{% endraw %} {%- raw -%} {# {%- endraw %}", "{{ nope }} {% if %}{#"],
  ]));

Deno.test("a template's own names may shadow those of the context", () =>
  assertPrints([
    ["{% for env in [{'a': 1}] %}{{ env.a }}{% endfor %}{{ env.NYL_A }}", "12"],
    ["{{ values.port }}{% set values = {'x': values.port + 1} %} {{ values.x }}", "8080 8081"],
    ["{% macro m(profile) %}{{ profile }}{% endmacro %}{{ m('p') }} {{ profile }}", "p default"],
    ["{% set v = values %}{{ v.db.host }} {{ values | length > 5 }}", "pg true"],
    ["{% with p = secrets.pw | default('-') %}{{ p }}{% endwith %}", "-"],
    ["{% set ns = namespace() %}{% set ns.secrets = 1 %}{{ ns.secrets }}", "1"],
    ["{% set first = 1 %}{% set range = 2 %}{{ [first, range] | first }}", "1"],
  ], { env: { NYL_A: "2" } }));

Deno.test("default and is defined cover every step of a reference", () =>
  assertPrints([
    ["{{ values.a | default(1) }} {{ values.a.b.c | d(2) }} {{ values.db.x['y'][0] | default(3) }}", "1 2 3"],
    [
      "{{ values.a.b is defined }} {{ values.a.b is not defined }} {{ values.db.host is undefined }}",
      "false true false",
    ],
    ["{{ values.a is defined and values.a.b }} {{ values.a if values.a is defined else 'no' }}", "false no"],
    ["{{ values.a | default(values.b) | default(3) }} {{ (values.a.b) | default(4) }}", "3 4"],
    [
      "{{ values.empty | first | default('none') }} {{ values.hosts[9] | default('-') }} {{ x | default(5) }}",
      "none - 5",
    ],
    ["{{ env.NYL_NOPE | default('e') }} {{ '' | default('f', true) }} {{ false | default(true) }}", "e f false"],
    ["{% if false %}{{ values.nope }}{% endif %}", ""],
  ]));

Deno.test("quote, tojson and toyaml give back exactly the text that went in", async () => {
  const texts = ["1.20", "no", 'a "b"\nc: d\n', " #x", "", "\\n", "{{ x }}", "é😀\u007f\u0085\u2028", "<<", "null"];
  const env = Object.fromEntries(texts.map((text, index) => [`NYL_${index}`, text]));
  const bodies = texts.map((_, index) => {
    const text = `env.NYL_${index}`;
    return `  a: {{ ${text} | quote }}\n  b: {{ ${text} | toyaml }}\n  c: {{ ${text} | tojson }}\n` +
      `  d:\n    {{ {"e": [${text}], "f": 1} | toyaml | indent(4) }}\n`;
  });
  assert.deepEqual(await dataOf(bodies, { env }), texts.map((it) => ({ a: it, b: it, c: it, d: { e: [it], f: 1 } })));
});

Deno.test("text that cannot be Jinja is left alone, beside a tag or not", async () => {
  const texts = [
    "echo ${HOME} $$ $(POD) ${#list[@]} ${x:-{a\\}} ${{ github.ref }} ${{ env.CI }}",
    "{{ $labels.job }} {{ .Value }} {{- .a | humanize -}} {{.release.name}}",
    '{{ range .Alerts }}{{ template "x" . }}{{ else }}{{/* note */}}{{ `{{` }}{{ end }}',
    '{{ with query "up" }}{{ . | first }}{{ end }} {{ printf \\"%s\\" .x }} {{ .profile }} {{ $env.a }}',
    "{{`{{ a }} and {{ values.b }}`}} {{- /* {{ c }} or values.d */ -}} {{ printf `env.%s` .x }} {{ .a }",
    '{{ printf "%.2f" $value }} {{ include "x" }} {"a": {"b": 1}} {#',
  ];
  await assertPrints(texts.flatMap((text) => [[text, text], [`{{ values.port }}${text}`, `8080${text}`]]));
  await assertPrints([["{{ .a } {{ values.port }}", "{{ .a } 8080"]]);
  await assertPrints([["${{{ values.db.host }}} { {{- 1 }}}", "${pg} {1}"]]);
});

Deno.test("# nyl: raw on the first line turns templating off", async () => {
  for (const start of ["# nyl: raw\n", "\ufeff#nyl:raw\r\n", "---\n# nyl: raw (for Grafana)\n"]) {
    const files = folder({ "a.yaml": start + configMap("a", 'legend: "{{pod}} {% x %}"') });
    assert.equal((await files.render("a.yaml"))[0].data.legend, "{{pod}} {% x %}");
  }
});

Deno.test("what a template prints is not templated again, and a last newline is kept", async () => {
  const data = await dataOf(["  a: |\n    {{ env.NYL_A }}\n"], { env: { NYL_A: "{{ 1 + 1 }}" } });
  assert.deepEqual(data, [{ a: "{{ 1 + 1 }}\n" }]);
});
