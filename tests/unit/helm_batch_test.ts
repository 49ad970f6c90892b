import assert from "node:assert/strict";
import * as fc from "fast-check";
import { pack } from "../../lib/helm/chart.ts";
import { accessWith, compareWithAlone } from "../support/batches.ts";
import { samplesOf } from "../support/property.ts";
import { needs } from "../support/tools.ts";

const encode = (text) => new TextEncoder().encode(text);
const filesOf = (texts) => new Map(Object.entries(texts).map(([path, text]) => [path, encode(text)]));
const object = (kind, name, ...lines) =>
  `apiVersion: v1\nkind: ${kind}\nmetadata:\n  name: ${name}\n${lines.map((line) => `${line}\n`).join("")}`;
const printing = (name, ...actions) =>
  object("ConfigMap", name, "data:", ...actions.map((action, index) => `  k${index}: {{ ${action} | quote }}`));

/** It prints all that a template can see, and leans on everything that a batch rearranges. */
const CHART = {
  "Chart.yaml": "apiVersion: v2\nname: web\nversion: 1.2.3\nannotations: {a: b}\n",
  "values.yaml": "a: {a: 1, b: null, c: {a: x}}\nb: null\nc: [1]\n",
  ".helmignore": ".*\n",
  "files/motd": "hello {{ .Release.Name }}",
  "crds/thing.yaml": object("CustomResourceDefinition", "things") + "\n\n",
  "templates/NOTES.txt": '{{ if .Values.breakNotes }}{{ fail "notes" }}{{ end }}kind: no object',
  "templates/_helpers.tpl": '{{ define "twice" }}helpers{{ end }}',
  "templates/Upper.yaml": '{{ define "twice" }}upper{{ end }}{{ define "late" }}upper{{ end }}',
  "templates/deep/er/first.yaml": '{{ define "late" }}deep{{ end }}{{ $_ := set . "order" (list .Template.Name) }}',
  "templates/z.yaml": '{{ $_ := set . "order" (append .order "z") }}{{ $_ := set .Release "Mark" .Release.Name }}' +
    "# only a comment\n---\n---\n" + object("Widget", "w") + "--- # remark\n" + object("Namespace", "n"),
  "templates/values.yaml":
    printing("values", 'printf "%#v" .Values', "tpl (toJson .Values.text) .", ".Values.missing") +
    "{{ if .Values.breakYaml }} : [{{ end }}",
  "templates/context.yaml": printing(
    "context",
    'omit . "Capabilities" | toJson',
    'printf "%T %T %T %T %T %#v" . .Values .Template .Chart .Files .Release',
    ".Capabilities.KubeVersion",
    '.Capabilities.APIVersions.Has "example.com/v1"',
    'tpl (.Files.Get "files/motd") .',
    'list (include "twice" .) (include "late" .)',
    'include (print .Template.BasePath "/values.yaml") . | sha256sum',
  ),
  "templates/last.yaml": object("Zebra", "z", "text: |+", "  kept", "", ""),
  "templates/tests/hooks.yaml": ["test", "pre-install", "unknown"]
    .map((hook) => object("Job", hook, `  annotations: {helm.sh/hook: ${hook}}`, "text: |", "  last")).join("---\n"),
};

const SHARED = ["--include-crds", "--kube-version=1.33.0", "--api-versions=example.com/v1"];
const valueFile = (text) => ({ flag: "--values=", name: "values", content: encode(text) });

function jobsOf(chart, releases, shared = SHARED) {
  return releases.map(({ flags = [], files = [], values = {}, name }, index) => ({
    name: name ?? `release-${index}`,
    chart,
    flags: [...index % 3 === 0 ? [] : [`--namespace=team-${index}`], ...shared, ...flags],
    files: files.map((it) => typeof it === "string" ? valueFile(it) : it),
    values,
  }));
}

async function outcomesOf(jobs, access) {
  const compared = await compareWithAlone(jobs, access);
  for (const it of compared.filter(({ outcome }) => outcome === "differs")) assert.equal(it.batched, it.alone.text);
  return compared.map(({ outcome }) => outcome);
}

function withEachHelm(name, test) {
  for (const program of ["helm", "helm4"]) {
    const options = { ...needs(program), sanitizeOps: false, sanitizeResources: false };
    Deno.test(`${name}, with ${program}`, options, () => test(accessWith(program)));
  }
}

const scalar = fc.constantFrom(null, null, true, 0, 1.5, 12345678, 2 ** 64, "", "yes", "{{ .Release.Name }}", [
  null,
  {},
]);
const mappingOf = (value) => fc.dictionary(fc.constantFrom("a", "b", "c", "global", "text"), value, { maxKeys: 3 });
const values = mappingOf(fc.oneof(scalar, mappingOf(fc.oneof(scalar, mappingOf(scalar)))));
const parameter = fc.tuple(
  fc.constantFrom("--set", "--set-string"),
  fc.constantFrom("a", "a.a", "a.b", "a.c.a", "c[1]", "d.e\\.f", "global.x"),
  fc.constantFrom("null", "1", "12345678901", "true", "", "{x,2}", "x\\,y"),
).map(([flag, key, value]) => `${flag}=${key}=${value}`);

withEachHelm("a batch prints for each release exactly what helm prints for it alone", async (access) => {
  const release = fc.record({
    values,
    files: fc.array(values.map(JSON.stringify), { maxLength: 2 }),
    flags: fc.array(parameter, { maxLength: 2 }),
  });
  const outcomes = await outcomesOf(jobsOf(filesOf(CHART), await samplesOf(release, 80)), access);
  assert.deepEqual(new Set(outcomes), new Set(["equal", "fails in both"]));
  assert.ok(outcomes.filter((it) => it === "equal").length > 50);
});

withEachHelm("a value file means the same in a batch, or else its release is not taken", async (access) => {
  const cases = [
    ["", "equal"],
    ["# only a comment", "equal"],
    ["# comment\n---\n\na: 1\n", "equal"],
    ["a: &x {b: 010, c: yes, d: 1e3, e: 2001-01-01}\r\nb: {<<: *x}\r\n", "equal"],
    ["a: |\n  no line end", "equal"],
    ["a: |+2\n   x\n\n \n\nb: >\n\n  folded\n\n  text\n", "equal"],
    ['{"a":\n{"b": 123456789012345678901234567890}}', "equal"],
    ["a: 1\na: 2\n", "equal"],
    ["a: *missing\n", "fails in both"],
    ["breakNotes: true\n", "fails in both"],
    ["breakYaml: true\n", "fails in both"],
    ["a: 1\n---\na: 2\n", "not taken"],
    ["  a: 1\nb: 2\n", "not taken"],
    ["- a: 1\n", "not taken"],
    ["null\n", "not taken"],
    ["a: 1\rb: 2\n", "not taken"],
    ["a: x\u2028b: 2\n", "not taken"],
    ["# \x01\n", "not taken"],
  ];
  const jobs = jobsOf(filesOf(CHART), cases.map(([text]) => ({ files: ["b: {earlier: 1}\n", text] })));
  const outcomes = await outcomesOf(jobs, access);
  assert.deepEqual(cases.map(([text], index) => [text, outcomes[index]]), cases);
});

withEachHelm("a release with a name or a flag that a batch could get wrong is not taken", async (access) => {
  const fileParameter = (flag) => ({ files: [{ flag, name: "motd", content: encode("a\nb") }] });
  const cases = [
    [fileParameter("--set-file=a.b="), "equal"],
    [fileParameter("--set-file=a,b="), "not taken"],
    [{ name: "Upper" }, "not taken"],
    [{ name: "x".repeat(54) }, "not taken"],
    [{ flags: ["--set=a=1,b=2"] }, "not taken"],
    [{ flags: ["--set=a={1},b={2}"] }, "not taken"],
    [{ flags: ["--is-upgrade"] }, "not taken"],
  ];
  const outcomes = await outcomesOf(jobsOf(filesOf(CHART), cases.map(([release]) => release)), access);
  assert.deepEqual(outcomes, cases.map(([, outcome]) => outcome));
});

withEachHelm("each release of a batch is held to the chart's schema", async (access) => {
  const schema = { properties: { a: { $ref: "a.json" }, b: {}, c: {} }, additionalProperties: false };
  const chart = filesOf({ ...CHART, "values.schema.json": JSON.stringify(schema), "a.json": '{"required": ["a"]}' });
  const releases = [{}, { values: { a: { a: null } } }, { values: { global: {} } }];
  assert.deepEqual(await outcomesOf(jobsOf(chart, releases), access), ["equal", "fails in both", "fails in both"]);
  const unchecked = jobsOf(chart, releases, ["--skip-schema-validation", "--skip-tests"]);
  assert.deepEqual(await outcomesOf(unchecked, access), ["equal", "equal", "equal"]);
});

withEachHelm("a batch takes an archive and a chart that prints nothing, but no dependencies", async (access) => {
  const outcomeOf = async (chart) => (await outcomesOf(jobsOf(chart, [{}]), access))[0];
  const inFolder = Object.fromEntries(Object.entries(CHART).map(([path, text]) => [`web/${path}`, text]));
  assert.equal(await outcomeOf(await pack(filesOf(inFolder))), "equal");
  assert.equal(await outcomeOf(filesOf({ "Chart.yaml": CHART["Chart.yaml"] })), "equal");
  for (
    const more of [
      { "charts/db/Chart.yaml": "apiVersion: v2\nname: db\nversion: 1.0.0\n" },
      { "templates/_x.tpl": '{{ define "web/templates/z.yaml" }}other{{ end }}' },
    ]
  ) assert.equal(await outcomeOf(filesOf({ ...CHART, ...more })), "not taken");
});
