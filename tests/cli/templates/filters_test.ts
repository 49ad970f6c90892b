import assert from "node:assert/strict";
import { FILTER_NAMES } from "../../../lib/template/filters.ts";
import { projectRoot } from "../../support/nyl.ts";
import { assertFaults, assertPrints } from "../../support/templates.ts";

/** Expressions, and what each prints. */
const CASES = [
  ["-2 | abs", "2"],
  ["values.db | attr('host')", "pg"],
  ["values.hosts | batch(2) | map('join') | join(' ')", "ab c"],
  ["'é' | b64encode", "w6k="],
  ["values.port | b64encode", "ODA4MA=="],
  ["'w6k=' | b64decode", "é"],
  ["['true', 'Yes', ' 1', 2, [0], true] | map('bool') | unique", "[true]"],
  ["['false', 'OFF', '0', '', 0, [], {}, none] | map('bool') | unique", "[false]"],
  ["'no' | bool", "false"],
  ["'a B' | capitalize", "A b"],
  ["[1] | chain([2]) | join", "12"],
  ["values.hosts | count", "3"],
  ["values.nope | d(1) ~ values.nope | default(2)", "12"],
  ["{'b': 1, 'a': 2} | dictsort | map('join') | join", "a2b1"],
  ["'<' | e ~ '&' | escape", "&lt;&amp;"],
  ["2000 | filesizeformat", "2.0 kB"],
  ["values.hosts | first ~ values.hosts | last", "ac"],
  ["'1.5' | float + '2' | int", "3.5"],
  ["'%s-%03d|%-3s|%5.2f|%x|%+d|%%' | format('web', 7, 'a', 3.14159, 255, 1)", "web-007|a  | 3.14|ff|+1|%"],
  ["'%(a)s:%(b)05d' | format(a='x', b=-12)", "x:-0012"],
  ["values.users | groupby('uid') | length", "2"],
  ["'a\\nb' | indent(width=1) | replace('\\n', '/')", "a/ b"],
  ["'a\\n\\nb' | indent(2, blank=true, first=true) | replace('\\n', '/')", "  a/  /  b"],
  ["'a\\nb' | indent | replace('\\n', '/')", "a/    b"],
  ["values.db.pool | items | first | join('=')", "size=5"],
  ["'a\\nb' | lines | list", '["a", "b"]'],
  ["'aB' | lower ~ 'aB' | upper ~ 'a b' | title", "abABA B"],
  ["[2, 1, 3] | min ~ [2, 1, 3] | max ~ [2, 1, 3] | sum", "136"],
  ["2 | pluralize", "s"],
  ["'a' | pprint", '"a"'],
  ["'no' | quote", '"no"'],
  ["[1, 2, 3] | reject('odd') | join ~ [1, 2, 3] | select('odd') | join", "213"],
  ["values.users | rejectattr('uid', 'eq', 1) | map(attribute='name') | join", "bob"],
  ["values.users | selectattr('uid', 'eq', 1) | map(attribute='name') | join", "ann"],
  ["[2, 3, 1] | sort | reverse | join", "321"],
  ["1.26 | round(1)", "1.3"],
  ["'a' | safe", "a"],
  ["'abc' | sha256", "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad"],
  ["[1, 2, 3] | slice(2)", "[[1, 2], [3]]"],
  ["'Fix/ABC_1 é' | slug", "fix-abc-1-e"],
  ["('a' * 70) | slug | length", "63"],
  ["('a' * 70) | slug == ('a' * 71) | slug", "false"],
  ["'a,b' | split(',')", '["a", "b"]'],
  ["1 | string is string", "true"],
  ["'<b>a</b>' | striptags", "a"],
  ["values.db.pool | tojson", '{"size":5}'],
  ["values.empty | toyaml ~ 'no' | toyaml", '[]"no"'],
  ["' a ' | trim", "a"],
  ["'one two three four five' | truncate(length=10)", "one..."],
  ["'a b/é&(c)' | urlencode", "a%20b/%C3%A9%26%28c%29"],
  ["{'a': 'x/y', 'b': 1} | urlencode", "a=x%2Fy&b=1"],
];

Deno.test("each filter gives what it does in Jinja, or what the manual says", () =>
  assertPrints(CASES.map(([expression, text]) => [`{{ ${expression} }}`, text])));

Deno.test("the manual, the tests above and nyl know the same filters", () => {
  const manual = /\n## Filters\n.*?\n## /s.exec(Deno.readTextFileSync(`${projectRoot}/docs/templates.md`))[0];
  const cells = manual.match(/^\| `.*?` \|/gm).join("") + /^MiniJinja's own filters.*/m.exec(manual)[0];
  const namesIn = (text, pattern) => new Set(Array.from(text.matchAll(pattern), ([, name]) => name));
  assert.deepEqual(namesIn(cells, /`(\w+)`/g), new Set(FILTER_NAMES));
  assert.deepEqual(namesIn(CASES.map(([expression]) => expression).join(), / \| (\w+)/g), new Set(FILTER_NAMES));
});

Deno.test("a filter that is given the wrong arguments says so", () =>
  assertFaults([
    ["a: {{ '%s %s' | format(1) }}", /^1: format has too few arguments/],
    ["a: {{ '%s' | format(1, 2) }}", /^1: format has too many arguments/],
    ["a: {{ '%d' | format('a') }}", /^1: format needs a number for %d/],
    ["a: {{ '%q' | format(1) }}", /^1: format knows only/],
    ["a: {{ 'a' | indent(wdith=2) }}", /^1: indent takes only width, first and blank/],
    ["a: {{ [1] | urlencode }}", /^1: urlencode needs text, not a list/],
  ]));
