import assert from "node:assert/strict";
import * as fc from "fast-check";
import { Budget } from "../../lib/applicationset/budget.ts";
import { executeTemplate } from "../../lib/applicationset/go_template/execute.ts";
import { FUNCTIONS } from "../../lib/applicationset/go_template/functions.ts";
import { parseTemplate } from "../../lib/applicationset/go_template/parse.ts";
import { Unsupported } from "../../lib/applicationset/unsupported.ts";
import { Failure } from "../../lib/base/fault.ts";
import { samplesOf, textOf } from "../support/property.ts";
import { folder } from "../support/repo.ts";
import { needs, runTool } from "../support/tools.ts";

const DATA = {
  s: "Hello, wörld",
  empty: "",
  n: 3,
  big: 123456789012,
  half: 2.5,
  yes: true,
  no: false,
  nothing: null,
  list: ["b", "a", 1, null, "a"],
  none: [],
  map: { z: 1, a: { b: "deep", l: [{ k: "v" }] }, "my-key": "<&>" },
};

/** Helm runs its templates with missingkey=zero. */
const run = (template, data = DATA, missingKey = "zero") =>
  executeTemplate(parseTemplate(template), structuredClone(data), missingKey, new Budget());

/** What Go prints for each template. Base64 keeps Helm from tidying it. */
async function inHelm(cases) {
  const include = (_, index) => `{{ include "t/templates/_${index}" (.Files.Get "${index}" | fromJson) | b64enc }}`;
  const chart = folder({
    "Chart.yaml": { apiVersion: "v2", name: "t", version: "1.0.0" },
    "templates/all.yaml": `printed: "${cases.map(include).join()}"`,
    ...Object.fromEntries(cases.flatMap(([template, data = DATA], index) => [
      [`templates/_${index}`, template],
      [index, JSON.stringify(data)],
    ])),
  });
  const printed = /printed: "(.*)"/.exec(await runTool("helm", ["template", chart.dir]))[1];
  return printed.split(",").map((it) => new TextDecoder().decode(Uint8Array.fromBase64(it)));
}

async function assertSameAsHelm(cases) {
  const printed = await inHelm(cases);
  const ours = ([template, data]) => {
    try {
      return run(template, data);
    } catch (error) {
      return error;
    }
  };
  const results = cases.map((it, index) => ({ case: it, helm: printed[index], nyl: ours(it) }));
  assert.deepEqual(results.filter(({ helm, nyl }) => helm !== nyl), []);
}

const linesOf = (text) => text.trim().split("\n").map((line) => line.trim().replaceAll("´", "`"));

const LANGUAGE = linesOf(String.raw`
  {{ .s }}|{{ .n }}|{{ .big }}|{{ .half }}|{{ .yes }}|{{ .nothing }}|{{ .missing }}|{{ .list }}|{{ .map }}|{{ .map.a.b }}
  a  {{- 1 -}}  b {{-3}} {{- /* gone */ -}} c {{/* }} */}} {{ "}}" }} { } }}
  {{ 0x1F }} {{ 017 }} {{ 0b11 }} {{ 1_000 }} {{ 1.0 }} {{ 1e6 }} {{ 1e-5 }} {{ .5 }} {{ +2 }} {{ 'a' }} {{ '\n' }}
  {{ "a\tb\"\\\x41\101\u00e9\xc3\xa9" }} {{ ´raw\n"´ }}
  {{ if .empty }}1{{ else if .none }}2{{ else if .map }}3{{ else }}4{{ end }}{{ if 0 }}5{{ end }}{{ if .missing }}6{{ end }}
  {{ with .map.a }}{{ .b }}{{ $.n }}{{ end }}{{ with .empty }}1{{ else with .s }}{{ . }}{{ else }}3{{ end }}
  {{ with $x := .no }}1{{ else }}{{ $x }}{{ .n }}{{ end }}{{ if $y := .s }}{{ $y }}{{ end }}
  {{ range .list }}<{{ . }}>{{ end }}{{ range $k, $v := .map }}{{ $k }}={{ $v }};{{ end }}{{ range $i, $v := .list }}{{ $i }}{{ end }}
  {{ range .none }}1{{ else }}2{{ end }}{{ range .missing }}3{{ else }}4{{ end }}{{ range 3 }}{{ . }}{{ end }}{{ range $i := 2 }}{{ $i }}{{ end }}
  {{ range until 6 }}{{ if eq . 1 }}{{ continue }}{{ end }}{{ with eq . 4 }}{{ break }}{{ end }}{{ . }}{{ end }}
  {{ range 2 }}{{ range 3 }}{{ . }}{{ break }}{{ end }}-{{ end }}
  {{ $a := 1 }}{{ if true }}{{ $a := 2 }}{{ $a = 3 }}{{ end }}{{ $a }}{{ range 3 }}{{ $a = add $a . }}{{ end }}{{ $a }}
  {{ $i := 0 }}{{ $v := 0 }}{{ range $i, $v = .list }}{{ end }}{{ $i }}{{ $v }}{{ $m := .map }}{{ $m.a.b }}{{ $.map.z }}
  {{ define "row" }}[{{ . }}{{ $ }}]{{ end }}{{ template "row" .n }}{{ template "row" }}{{ block "b" .map }}{{ .z }}{{ end }}
  {{ define "down" }}{{ . }}{{ if gt . 0 }}{{ template "down" sub . 1 }}{{ end }}{{ end }}{{ template "down" 3 }}
  {{ (index .map "a").b }} {{ (.map).a.b }} {{ (index .map "q").b }} {{ .s | printf "%s %s" "x" | len }} {{ (len (list 1 (list 2))) }}
  {{ and 1 0 2 }} {{ and 1 2 }} {{ or 0 "" }} {{ or .empty .s }} {{ and .missing .missing.x }} {{ 5 | and 1 }} {{ 5 | or 0 }} {{ not .s }}
  {{ eq .s "a" .s }} {{ eq .n 3.0 }} {{ eq .missing "" }} {{ eq .nothing nil }} {{ eq .map nil }} {{ ne .yes true }} {{ ne .missing "a" }}
  {{ lt 1 2 }} {{ le 2 2 }} {{ gt "b" "a" }} {{ ge .half 2.6 }} {{ len .s }} {{ len .map }} {{ len .list }}
  {{ index .list 1 }} {{ index .list 3 }} {{ index .map "a" "l" 0 "k" }} {{ index .map "q" }} {{ index .map "constructor" }}
  {{ print 1 2 "a" 3 .nothing .list }} {{ println 1 "a" }} {{ urlquery "a b/é~*'" 1 }} {{ html "<a href='x'>&\"" }}
  {{ printf "%s|%v|%d|%q|%t|%5s|%-5s|%05d|%+d|%x|%X|%o|%b|%%|%.2s" .s .n 4 .s true "a" "b" -42 1 255 "hi" 8 5 "éab" }}
  {{ printf "%f|%.0f|%.0f|%.2f|%8.3f|%v|%.3d|%03s" .half .half 3.5 0.125 -1.5 .big 7 "a" }} {{ printf "%[2]s%[1]s" "a" "b" }}
  {{ printf "%d|%s|%s|%v|%s|%q" .n 1 .missing .missing .list .map }} {{ printf "%s %s" "a" }} {{ printf "a" 1 "b" }} {{ printf "%" }}
`);

const SPRIG = linesOf(String.raw`
  {{ default "d" .empty }} {{ .missing | default 1 }} {{ default 1 .no }} {{ default 1 .s }} {{ default 2 }} {{ default 1 0.0 }}
  {{ empty .none }} {{ coalesce .empty .missing .n }} {{ coalesce }} {{ all 1 "" }} {{ any 0 1 }} {{ ternary "a" "b" .no }}
  {{ kindOf .n }} {{ kindOf .list }} {{ kindOf .missing }} {{ kindIs "map" .map }} {{ kindIs "string" 1 }} {{ kindIs "bool" .no }}
  {{ toString .big }} {{ toString .missing }} {{ toStrings .list }} {{ toStrings .s }} {{ lower "ÀB" }} {{ upper "ßé a" }} {{ title "a b-c_d é1x" }}
  [{{ trim " \ta b\n" }}] {{ trimAll "-_" "-_a-b_" }} [{{ trimAll "-" "--" }}] {{ trimPrefix "a" "aab" }} {{ trimSuffix "b" "abb" }} {{ trimSuffix "" "a" }} {{ nospace "a b\tc" }}
  {{ trunc 10 .s }}|{{ trunc -3 .s }}|{{ trunc 99 .s }}|{{ trunc -99 .s }}|{{ trunc 0 .s }}|{{ substr 1 3 .s }}|{{ substr -1 2 .s }}|{{ substr 7 -1 .s }}|{{ substr 7 99 .s }}
  {{ contains "ll" .s }} {{ hasPrefix "H" .s }} {{ hasSuffix "H" .s }} {{ replace "l" "$&" .s }} {{ replace "" "-" "aé" }} {{ repeat 3 "ab" }}
  {{ indent 2 "a\nb\n" }}{{ nindent 1 "c" }} {{ quote .s 1 .missing "\"\n\x01\u00a0" }} {{ squote .n .nothing "a" }} {{ cat "a" 1 .missing .list }}
  {{ join "," .list }} {{ join "," .s }} [{{ join "," .missing }}] {{ sortAlpha .list }} {{ sortAlpha 1 }} {{ splitList "/" "a/b//" }} {{ splitList "" "aé" }}
  {{ (split "." "a.b")._1 }} {{ split "." "a.b" }} {{ splitn "." 2 "a.b.c" }} [{{ index (split "." "a") "_3" }}{{ (split "." "a")._3 }}]
  {{ range list "" "/" "a" "/a/b.c.d" "a/b/" "../a/./../.." "/../a" "a.b/c" }}{{ base . }} {{ dir . }} {{ ext . }} {{ clean . }} {{ isAbs . }}|{{ end }}
  {{ regexMatch "(?i)^hel+o" .s }} {{ regexMatch "(" "a" }} {{ regexFind "[[:lower:]]+" .s }} [{{ regexFind "z" .s }}] {{ regexFindAll "l" .s 2 }} {{ regexFindAll "a*" "baaac" -1 }}
  {{ regexReplaceAll "(?P<first>\\w)(\\w)" "ab cd" "$2$first $1x $$ $ $9" }} {{ regexReplaceAll "(a)" "a" (print "$" "{1}x") }} {{ regexReplaceAll "a*" "baaac" "-" }}
  {{ regexReplaceAllLiteral "l+" .s "$1" }} {{ regexSplit "," "a,b,,c," -1 }} {{ regexSplit "," "a,b,c" 2 }} {{ regexSplit "" "abc" -1 }} {{ regexQuoteMeta "a.b*c-d" }} {{ mustRegexFind "\\d" "a1" }}
  {{ int .half }} {{ int "12" }} {{ int "010" }} {{ int "1.0" }} {{ int "x" }} {{ int64 .big }} {{ int true }} {{ int .missing }} {{ atoi "007" }} {{ atoi "x" }}
  {{ float64 "1.5" }} {{ float64 "x" }} {{ float64 2 }} {{ floor .half }} {{ ceil "2.1" }} {{ until 3 }} {{ until -2 }} {{ untilStep 1 8 3 }} {{ untilStep 1 8 -1 }}
  {{ add 1 .n "2" }} {{ add1 .n }} {{ sub 1 5 }} {{ mul 2 3 4 }} {{ div -7 2 }} {{ mod -7 2 }} {{ max 1 .n }} {{ min 1 .n }} {{ add 9223372036854775807 1 }}
  {{ semverCompare ">=1.28" "v1.30.2" }} {{ semverCompare "^1" "1.2.0-rc.1" }} {{ semverCompare ">=1.0-0" "1.2.0-eks.1" }}
  {{ list 1 "a" .missing }} {{ tuple }} {{ append .none 1 }} {{ push .none 2 }} {{ prepend .list 0 }} {{ concat .list (list (list 1)) }} {{ mustAppend .none 1 }}
  {{ first .list }} {{ last .list }} {{ first .none }} {{ rest .list }} {{ initial .list }} {{ reverse .list }} {{ compact .list }} {{ uniq .list }}
  {{ without .list "a" 1 }} {{ has 1 .list }} {{ has 1.0 .list }} {{ has "a" .missing }} {{ deepEqual .map (deepCopy .map) }} {{ slice .list 1 3 }} {{ slice .list 4 }} {{ slice .none }}
  {{ dict "a" 1 2 .missing "c" }} {{ get .map "z" }} [{{ get .map "q" }}] {{ hasKey .map "z" }} {{ hasKey .map "toString" }} {{ keys .map | sortAlpha }} {{ values (dict "a" 1) }}
  {{ $_ := set .map "__proto__" 1 }}{{ $_ := unset .map "a" }}{{ .map }} {{ pluck "z" .map dict .map }} {{ pick .map "z" "q" }} {{ omit .map "z" }}
  {{ dig "a" "b" "d" .map }} {{ dig "a" "q" "r" "d" .map }} {{ dig "nothing" "d" . }}
  {{ toJson . }} {{ toRawJson .map }} {{ toPrettyJson . }} {{ toJson .missing }} {{ mustToJson (list 1 1e21 dict) }}
  {{ (fromJson "{\"a\": [1000000]}").a }} {{ mustFromJson "[1]" }} {{ fromYaml "a: [yes, 010, 1.0]" }} {{ fromYamlArray "- a: 1" }} {{ fromYaml "" }}
  {{ toYaml . }} {{ toYaml .s }} {{ toYaml .missing }} {{ toYaml (list 1 1500000.5 1e21 (list (list 1 2) dict)) }}
  {{ b64enc .s }} {{ b64enc .s | b64dec }} {{ sha256sum .s }} {{ adler32sum .s }}
`);

const FAULTY = linesOf(String.raw`
  {{ .s
  {{ }}
  {{ end }}
  {{ if 1 }}
  {{ if 1 }}{{ else }}{{ else }}{{ end }}
  {{ break }}
  {{ range 1 }}{{ else if 1 }}{{ end }}
  {{ $x }}
  {{ if 1 }}{{ $x := 1 }}{{ end }}{{ $x }}
  {{ $a, $b := .list }}
  {{ .map.my-key }}
  {{ 'ab' }}
  {{ "\q" }}
  {{ 1x }}
  {{ (1 }}
  {{ "a" | "b" }}
  {{ .s 1 }}
  {{ "a".b }}
  {{ nil }}
  {{path.basename}}
  {{/* a */ 1 }}
  {{ template "none" }}
  {{ if 1 }}{{ define "a" }}{{ end }}{{ end }}
  {{ define "a" }}1{{ end }}{{ define "a" }}2{{ end }}
  {{ .nothing.a }}
  {{ .missing.a }}
  {{ .s.a }}
  {{ range .s }}{{ end }}
  {{ range .n }}{{ end }}
  {{ eq .n 3 }}
  {{ eq .map .map }}
  {{ lt .missing 1 }}
  {{ len .missing }}
  {{ index .list 9 }}
  {{ index .list .n }}
  {{ index .missing "a" }}
  {{ index .map "q" "r" }}
  {{ upper .n }}
  {{ upper .missing }}
  {{ upper }}
  {{ trunc .n .s }}
  {{ substr 5 2 .s }}
  {{ ternary 1 2 .s }}
  {{ first .missing }}
  {{ slice .s 1 }}
  {{ hasKey (split "." "a") "_0" }}
  {{ dig "s" "a" "d" . }}
  {{ div 1 0 }}
  {{ regexFind "(" "a" }}
  {{ semverCompare "^1" "latest" }}
  {{ mustFromJson "{" }}
  {{ fail "no" }}
`);

Deno.test("the language and the functions print what Go's print", needs("helm"), async () => {
  await assertSameAsHelm([...LANGUAGE, ...SPRIG, "{{ 1\n  | print\n}}\n{{-\n2 }}"].map((it) => [it]));
});

Deno.test("every function is compared with Go's, here or against Argo CD's controller", () => {
  const used = new Set([...LANGUAGE, ...SPRIG, ...FAULTY].join().match(/\w+/g));
  const untested = [...FUNCTIONS.keys()].filter((name) => !used.has(name) && !name.startsWith("must"));
  assert.deepEqual(untested, ["normalize", "slugify", "merge", "mergeOverwrite"]);
});

Deno.test("the manual lists the functions that there are", () => {
  const page = Deno.readTextFileSync(new URL("../../docs/applicationsets.md", import.meta.url));
  const listed = page.split("## Template functions")[1].match(/(?<=\| `).*(?=` \|)/g).join(" ").split(" ");
  assert.deepEqual(listed.sort(), [...FUNCTIONS.keys()].filter((name) => !name.startsWith("must")).sort());
});

Deno.test("what Go refuses is a fault", needs("helm"), async () => {
  for (const template of FAULTY) {
    await assert.rejects(inHelm([[template]]), /t\/templates\/(_0|all\.yaml)/, template);
    assert.throws(() => run(template), Failure, template);
  }
});

Deno.test("toYaml and the merges agree with Go's on generated values", needs("helm"), async () => {
  const pieces = [
    ..."ab01 \n\t:#-'\"\\é🙂.,*_",
    "  ",
    ": ",
    "yes",
    "null",
    "2024-01-02",
    "1:30",
    "lorem ipsum ".repeat(4),
  ];
  const valuesOf = (keys, scalars) =>
    fc.letrec((tie) => ({
      value: fc.oneof({ maxDepth: 3 }, scalars, fc.array(tie("value"), { maxLength: 2 }), tie("mapping")),
      mapping: fc.dictionary(keys, tie("value"), { maxKeys: 3, noNullPrototype: true }),
    })).mapping;
  const others = fc.constantFrom(null, true, false, 0, 1.5, 1e7, "");
  const written = valuesOf(textOf([..."ab019 _-A:"]), fc.oneof({ weight: 5, arbitrary: textOf(pieces) }, others));
  const merged = valuesOf(fc.constantFrom("a", "b"), others);
  await assertSameAsHelm([
    ...(await samplesOf(written, 400)).map((value) => ["{{ toYaml . }}", value]),
    ...(await samplesOf(fc.record({ a: merged, b: merged }), 300)).flatMap((pair) =>
      ["merge", "mergeOverwrite"].map((name) => [`{{ ${name} .a .b | toJson }}`, pair])
    ),
  ]);
});

Deno.test("a function that nyl lacks is named, even in a branch that does not run", () => {
  assert.throws(() => run("{{ if false }}{{ randAlpha 5 }}{{ end }}"), Unsupported);
  assert.throws(() => run("{{ uuidv4 }}"), Unsupported);
  assert.throws(() => run("{{ uper .s }}"), /"uper" is not a function/);
  assert.throws(() => run('{{ printf "%T" 1 }}'), Unsupported);
});

Deno.test("a template that would run or grow without bound is refused", () => {
  const doubled = (step) => `{{ $x := "ab" }}{{ range 80 }}{{ $x = ${step} }}{{ end }}`;
  const cases = {
    "{{ range 99999999999 }}{{ end }}": /limit of \d+ steps/,
    "{{ until 99999999999 }}": /limit/,
    '{{ repeat 99999999999 "a" }}': /limit/,
    '{{ indent 99999999999 "a" }}': /limit/,
    '{{ printf "%99999999999d" 1 }}': /limit/,
    '{{ $x := repeat 100000 "a" }}{{ replace "a" $x $x }}': /limit/,
    '{{ $x := repeat 100000 "a" }}{{ regexReplaceAll "a" $x $x }}': /limit/,
    [doubled("print $x $x")]: /limit/,
    [doubled("list $x $x") + "{{ $x }}"]: /limit/,
    '{{ $_ := set . "me" . }}{{ toJson . }}': /holds itself/,
    '{{ define "a" }}{{ template "a" }}{{ end }}{{ template "a" }}': /nest more than/,
    [`{{ ${"(".repeat(9999)} }}`]: /nests more than/,
  };
  for (const [template, fault] of Object.entries(cases)) assert.throws(() => run(template), fault, template);
  assert.equal(run(`{{ regexMatch "^(a+)+$" "${"a".repeat(200)}b" }}`), "false");
});
