import assert from "node:assert/strict";
import { failed } from "../../support/nyl.ts";
import { configMap, folder } from "../../support/repo.ts";
import { assertFaults, PROJECT } from "../../support/templates.ts";
import { withinLimits } from "../../support/tools.ts";

Deno.test("an undefined name is an error with its line and the nearest name, wherever it stands", () => {
  const expressions = [
    ...["X", "X | upper", "X | quote", "X | tojson", "X | toyaml", "X | length", "X | list", "X | int", "X.upper()"],
    ...["'a' ~ X", "X == 1", "X in ['a']", "'a' in X", "[X]", "{'a': X}", "(X, 1)", "not X", "X or 1", "X.a.b"],
    ...["X is none", "1 is eq X", "1 is eq(X)", "'a' | replace('a', X)", "values.hosts[X]", "dict(a=X)", "X[1:]"],
    ...["1 if X else 2", "X | upper | default(1)", "values.nope | default(X)", "('a' ~ X) | default(1)"],
  ];
  const statements = [
    ...["{% if X == 1 %}{% endif %}", "{% for a in X %}{% endfor %}", "{% for a in [1] if X %}{% endfor %}"],
    ...["{% set a = X %}", "{% with a = X %}{% endwith %}", "{% filter replace('a', X) %}{% endfilter %}"],
    ...["{% macro m(a=X) %}{% endmacro %}{{ m() }}", "{% macro m(a) %}{% endmacro %}{{ m(X) }}"],
    "{% macro m(a) %}{{ caller() }}{% endmacro %}{% call m(X) %}{% endcall %}",
  ];
  return assertFaults([...expressions.map((it) => `{{ ${it} }}`), ...statements].map((it) => [
    `# one\n{{ [\n1] }}\n${it.replace("X", "values.domian")}`,
    /^4: values\.domian is undefined\n {2}Did you mean "domain"\?\n {2}If the braces .* \{% raw %\} .*$/,
  ]));
});

Deno.test("the error says which step is undefined, and what to do", () =>
  assertFaults([
    ["{{ values.db.pool.szie }}", /values\.db\.pool\.szie is undefined\s+Did you mean "size"/],
    ["{{ values.db.pol.size }}", /values\.db\.pol is undefined\s+Did you mean "pool"/],
    ["{{ valeus.port | default(1) }}", /valeus is undefined\s+Did you mean "values"/],
    ["{% for u in values.users %}{{ u.nmae | upper }}{% endfor %}", /u\.nmae is undefined\s+Did you mean "name"/],
    ["{% set host = 1 %}{{ hots ~ '' }}", /hots is undefined\s+Did you mean "host"/],
    ["{% set values = {} %}{{ values.port | upper }}", /values\.port is undefined/],
    ["{% if false %}{% set a = 1 %}{% endif %}{{ a | upper }}", /^1: a is undefined/],
    ["{{ values.users[0].nmae | upper }}", /values\.users\[0\]\.nmae is undefined\s+Did you mean "name"/],
    ["{{ values.hosts[3] | upper }}", /values\.hosts\[3\] is undefined/],
    ["{{ values.empty | first | upper }}", /values\.empty \| first is undefined/],
    ...[
      ...["map(attribute='nmae')", "selectattr('nmae')", "rejectattr('nmae', 'eq', 1)", "groupby('nmae')"],
      ...["sort(reverse=true, attribute='nmae')", "unique(attribute='nmae')", "groupby(attribute='nmae')"],
    ].map((
      it,
    ) => [`{{ values.users | ${it} }}`, /nmae of an item in values\.users is undefined\s+Did you mean "name"/]),
    ["{{ [{'a': 1}, {}] | selectattr('a') }}", /a of an item in .* selectattr\("a", "defined"\)/s],
    ["{{ values.constructor | upper }}", /values\.constructor is undefined/],
    ["{{ env.HOME }}", /only variables named NYL_\*/],
    ["{{ env.NYL_CLUSTRE }}", /Did you mean "NYL_CLUSTER"/],
    ["{{ env.NYL_CACHE_DIR }}", /env\.NYL_CACHE_DIR is undefined/],
    ["{{ env.NYL_A }}", /prefix doubled/],
    ['legend: "{{pod}} in {{ profile }}"', /pod is undefined.*\{% raw %\}/s],
  ], { env: { NYL_CLUSTER: "a", ARGOCD_ENV_ARGOCD_ENV_NYL_A: "1" } }));

Deno.test("slips and bad syntax are errors at their line", () =>
  assertFaults([
    ["a: 1\nb: {{ .values.host }}", /^2: ".values" is Helm's way.*Drop the dot/s],
    ["{{- .env.NYL_A | quote }}", /^1: ".env"/],
    ['{{ default "a" .secrets.pw }}', /^1: ".secrets"/],
    ["\n\na: {{ values.port }", /^3: the tag that starts with \{\{ is not closed/],
    ["echo {{ profile }\necho $HOME {{ values.port }}", /^1: the tag that starts with \{\{ is not closed/],
    ['{{ default "x" values.domain }}', /^1: syntax error/],
    ['{{ if eq "a" profile }}{{ end }}', /^1: syntax error/],
    ["{{ 1 | lenght }}", /Did you mean "length"/],
    ["{{ 1 | b64enc }}", /Did you mean "b64encode"/],
    ["{{ 1 | toYaml }}", /Did you mean "toyaml"/],
    ["{{ 'a' | sha256(8) }}", /^1: sha256 takes no arguments/],
    ["{{ 'flase' | bool }}", /^1: bool needs true/],
    ["{% filter upper %}a: 1\n{% endset %}", /^2: syntax error: unexpected endset/],
    ["\n{% if true %}", /^2: syntax error/],
    ["{{ [\n1] }}\n{{ 1 + }}", /^3: syntax error/],
    ["{{ 'a\nb' }}\n{{ 1 | nope }}", /^3: unknown filter/],
    ["\n{{ nope(1) }}", /^2: unknown function/],
    // What a YAML formatter makes of a tag.
    ["a: { { values.port } }", /^1: a mapping stands where a key should/],
    ["{% include '/etc/hostname' %}", /^1: there is no file to include\n {2}etc\/hostname does not exist/],
    ["{% from 'a' import %}", /^1: syntax error/],
    ["{% set secrets = 1 %}{{ secrets }}", /^1: "secrets" cannot be/],
    ["\n{{ 'x!' | b64decode }}", /^2: b64decode needs UTF-8 text in base64/],
    ["\n\n{{ values.db | quote }}", /^3: quote needs text, not a mapping/],
    ["\n{% filter slug %}!{% endfilter %}", /^2: slug needs/],
  ]));

Deno.test("a fault in what a template printed has the line of the template", () => {
  const loop = "{% for n in range(9) %}\nk{{ n }}: 1\n{% endfor %}\n";
  return assertFaults([
    [`${loop}a: b: c\n`, /^4: invalid YAML/],
    [`{# a\nb #}\n{% if false -%}\nx: 1\n{%- endif %}\n${loop}{{ "a: b: c" }}\n`, /^9: invalid YAML/],
    [`${loop}{% raw %}\nx: 1\na: b: c\n{% endraw %}\n`, /^6: invalid YAML/],
    [`${configMap("a")}${loop}---\n\nkind: ConfigMap\n`, /^10: the resource has no apiVersion/],
  ]);
});

Deno.test("no error shows a value of the context", async () => {
  const expressions = ["debug()", "X + 1", "X.nope", "X()", "X | int", "X | float", "X | b64decode", "X | nope"];
  const more = ["values[X]", "X.nope()", "range(X)", "X | round", "1 | indent(X)", "X | abs", "dict(X)", "X | items"];
  const cases = [...expressions, ...more].map((it) => [`{{ ${it.replace("X", "env.NYL_TOKEN")} }}`, /^1: /]);
  assert.doesNotMatch(await assertFaults(cases, { env: { NYL_TOKEN: "hunter2!" } }), /hunter2|example\.com/);
});

Deno.test("runaway templates are refused under a cap on memory and processor time", async (t) => {
  const doubling = "{% set ns = namespace(s='x') %}{% for i in range(99) %}{% set ns.s = ns.s ~ ns.s %}{% endfor %}";
  const cases = {
    "nested loops": ["{% for a in range(9999) %}{% for b in range(9999) %}{% endfor %}{% endfor %}", /steps/],
    "a long range": ["{{ range(1000000000) | list }}", /range has too many elements/],
    "recursion": ["{% macro m() %}{{ m() }}{% endmacro %}{{ m() }}", /recursion limit/],
    "a huge string": ["{{ 'x' * 1000000000 }}", /MiB of memory/],
    "a doubling string": [doubling, /MiB of memory/],
    "much output": ["{% for a in range(40) %}{{ 'x' * 1000000 }}{% endfor %}", /adds more than 32 MiB/],
    "deep brackets": [`{{ ${"[".repeat(100_000)} }}`, /not closed/],
    "many tags that do not close": [`${"{{ .a /* '\" ".repeat(200_000)}{{ .a }}`, /not closed/],
    "many foreign ones that do not": [`${"{{ .a ".repeat(200_000)}{{ nope | upper }}`, /nope is undefined/],
    "a long reference": [`{{ x${".a".repeat(100_000)} }}`, /too long/],
    "many attribute filters": [`{{ []${" | map(attribute='a')".repeat(90)} }}`, /too long/],
    "many costly tags": ["a: {{ 'a' | indent(20000000, true) | upper | length }}\n".repeat(3000), /million steps/],
    "a value that is printed again and again": [
      "{% set v %}{{ 'x' * 1000000 }}{% endset %}{% for a in range(9999) %}\n- {{ v }}{% endfor %}",
      /adds more than 32 MiB/,
    ],
    "much work for nyl's own filters": [
      "{% set l = range(99999) | list %}{% for a in l %}{% set y = l | toyaml %}{% endfor %}",
      /million steps/,
    ],
    "many comments that may not be any": [`${"a: x{#\n".repeat(200_000)}{# #}`, /not clear/],
    "one long filter": ["{{ ([1] * 10 ** 9) | sum }}", /^a\.yaml: the template takes more than 200 million steps/],
  };
  const wrapper = withinLimits(20, 4e9);
  await Promise.all(
    Object.entries(cases).map(([name, [text, fault]]) =>
      t.step({
        name,
        sanitizeOps: false,
        sanitizeResources: false,
        sanitizeExit: false,
        async fn() {
          const files = folder({ "nyl.toml": PROJECT, "a.yaml": text });
          failed(await files.nyl(["render", "a.yaml"], { wrapper }), /^a\.yaml/, fault);
        },
      })
    ),
  );
});
