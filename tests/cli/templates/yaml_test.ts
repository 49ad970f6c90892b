import assert from "node:assert/strict";
import { parseExactly, readByKubectl } from "../../support/kubectl.ts";
import { failed, succeeded } from "../../support/nyl.ts";
import { configMap, folder, names, yaml } from "../../support/repo.ts";
import { needs } from "../../support/tools.ts";

const render = (stdin, ...args) => folder().nyl(["render", "-", ...args], { stdin });
const objectsOf = async (stdin) => parseExactly(succeeded(await render(stdin, "-o", "json"))).items;

/** What is written after `value:`, and what Kubernetes makes of it. */
const MEANINGS = [
  ['["off", "yes", {"y": "n"}, "4512e07", "0o17", "~", "<<"]', [
    "off",
    "yes",
    { y: "n" },
    "4512e07",
    "0o17",
    "~",
    "<<",
  ]],
  ["[y, Yes, ON, n, no, OFF, yEs, ~, Null]", [true, true, true, false, false, false, "yEs", null, null]],
  ["[0640, 0o755, 089, 0x1F, 0b101, 1_000, +1]", [416, 493, 89, 31, 5, 1000, 1]],
  ["[1e3, 1.10, 1., .5]", [1000, 1.1, 1, 0.5]],
  ['[=, "!=", 22:22, 2024-01-01, 2024-01-02T03:04:05Z]', ["=", "!=", "22:22", "2024-01-01", "2024-01-02T03:04:05Z"]],
  ["[9007199254740993, -9223372036854775808]", [9007199254740993n, -9223372036854775808n]],
  ["{on: a, 0755: b, 1.0: c}", { true: "a", 493: "b", 1: "c" }],
  ["{a: 1, a: 2}", { a: 2 }],
  ["[&b {a: 1, b: 1}, {<<: *b, a: 2}, {a: 2, <<: *b}]", [{ a: 1, b: 1 }, { a: 2, b: 1 }, { a: 1, b: 1 }]],
  ['[{<<: [{a: 1}, {a: 2, b: 2}]}, {"<<": 1}]', [{ a: 1, b: 2 }, { "<<": 1 }]],
  ["[!!binary aGk=, !Ref name, !!str 1, !!int '2']", ["hi", "name", "1", 2]],
  ["[\n  a,\n]", ["a"]],
  ['"one\ntwo"', "one two"],
  ["|+\n  --- kept\n\n", "--- kept\n\n"],
  ["{__proto__: {a: 1}, constructor: b}", JSON.parse('{"__proto__": {"a": 1}, "constructor": "b"}')],
];
const sample = ([text], index) =>
  `apiVersion: example.test/v1\nkind: Sample\nmetadata: {name: s${index}}\nvalue: ${text}`;
const samples = yaml(...MEANINGS.map(sample));
const values = (objects) => objects.map(({ value }) => value);
const expected = MEANINGS.map(([, meaning]) => meaning);

Deno.test("values mean what they mean to Kubernetes", async () => {
  assert.deepEqual(values(await objectsOf(samples)), expected);
});

Deno.test("kubectl reads the input, and the output in every form, alike", needs("kubectl"), async () => {
  const json = succeeded(await render(samples, "-o", "json"));
  const rewritten = succeeded(await render(json));
  for (const text of [samples, json, rewritten]) assert.deepEqual(values(await readByKubectl(text)), expected);
});

Deno.test("a document that nothing changes is printed as it was written", async () => {
  assert.equal(succeeded(await render(`# Header\n${samples}`)), `# Header\n${samples}`);
});

Deno.test("separators, empty documents, lists and JSON are read as Kubernetes reads them", async () => {
  const json = (name) => JSON.stringify({ apiVersion: "v1", kind: "ConfigMap", metadata: { name } }, null, "\t");
  const text = [
    `\ufeff%YAML 1.1\n--- # note\n${configMap("a")}...\n---  \n# nothing\n---\nnull\n---\n`,
    `${json("b")}${json("c")}\n--- ${json("d").replaceAll("\n", "")}\n---\n`,
    `\ufeff${json("e").replaceAll("\n", "")}\n---\n`,
    "apiVersion: v1\nkind: ConfigMapList\nitems: [{metadata: {name: f}}]\n---\n",
    "apiVersion: v1\nkind: List\nitems:\n---\n",
    configMap("g").trimEnd(),
  ].join("").replaceAll("\n", "\r\n");
  const output = succeeded(await render(text));
  assert.doesNotMatch(output, /[\r\ufeff]/);
  assert.deepEqual(names(await objectsOf(output)), [..."abcdefg"]);
});

Deno.test("objects with a generateName are never the same object", async () => {
  const job = { apiVersion: "batch/v1", kind: "Job", metadata: { generateName: "hook-" } };
  assert.deepEqual(await objectsOf(yaml(job, job)), [job, job]);
});

Deno.test("every broken document is reported, with its line and cause", async () => {
  const cases = [
    ["a:\n\tb: 1", 2, /invalid YAML.*\n.*not tabs/],
    ["a: 1\n<<<<<<< HEAD\nb: 2", 2, /invalid YAML.*\n.*merge conflict/],
    ["```yaml\na: 1\nb: 2", 1, /invalid YAML: a Markdown fence/],
    ["a:\u00a01\nb: 2\nc: 3", 1, /invalid YAML: a no-break space/],
    ['// Note\n{\n"a": 1}', 1, /invalid YAML: a \/\/ comment/],
    ["a: *nowhere", 1, /invalid YAML: unidentified alias/],
    ["a: .inf", 1, /Kubernetes cannot hold \.inf/],
    ["~: a", 1, /a key is null/],
    ["- a", 1, /the document is a list/],
    ["# Note\njust text", 2, /the document is plain text/],
    ["apiversion: v1\nkind: Secret", 1, /the resource has no apiVersion\n.*"apiversion"/],
    ["apiVersion: v1\nkind: List\nitems:\n  - {apiVersion: v1, kind: A}\n  - 7", 5, /the item is plain text/],
  ];
  const stderr = failed(await render(yaml(...cases.map(([text]) => text))));
  let start = 0;
  for (const [text, line, pattern] of cases) {
    assert.match(stderr, new RegExp(`^<stdin>:${start + line}: ${pattern.source}`, "m"));
    start += text.split("\n").length + 1;
  }
});

Deno.test("a name has to be text", async () => {
  const stdin = yaml(configMap("1.10"), "apiVersion: v1\nkind: Secret");
  failed(
    await render(stdin),
    ":4: metadata.name must be text, but is read as 1.1",
    ":6: the Secret has no metadata.name",
  );
});
