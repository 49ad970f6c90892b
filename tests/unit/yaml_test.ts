import assert from "node:assert/strict";
import * as fc from "fast-check";
import { placeOfField, splitDocuments } from "../../lib/manifest/document.ts";
import { emitJson } from "../../lib/manifest/emit.ts";
import { emitYaml } from "../../lib/manifest/emit_yaml.ts";
import { parseYaml } from "../../lib/manifest/parse_yaml.ts";
import { readResources } from "../../lib/manifest/resource.ts";
import { readByKubectl } from "../support/kubectl.ts";
import { forAll, samplesOf, textOf } from "../support/property.ts";
import { needs } from "../support/tools.ts";

const NUMERIC = [..."0189_.+-eExXoObB:", "0x", "0b", "0o", "017", "ff", "9223372036854775807"];
const WORDS = ["y", "No", "ON", "null", "~", "<<", ".inf", ".NaN", "2024-01-01", "---", "...", "__proto__"];
const SYNTAX = [..." \n\t\r#&*!|>'\"%@`,?[]{}=/\\aé\0\x7f\x85\xa0\u2028\ufeff😀", ": ", "- ", " #", "\n\n", "{{"];

const text = fc.oneof(textOf(NUMERIC), textOf([...WORDS, ...SYNTAX]), textOf(["a", "\n", " ", "#", "---", "\t"]));
const { value } = fc.letrec((self) => ({
  value: fc.oneof(
    { depthSize: "small" },
    text,
    fc.constantFrom(null, true, false, 0.1, -1.5e-9, 1e21, 1.5e300, 2n ** 63n - 1n, -(2n ** 53n) - 1n),
    fc.integer(),
    fc.array(self("value"), { maxLength: 4 }),
    fc.array(fc.tuple(fc.oneof(text, fc.constant("k".repeat(1100))), self("value")), { maxLength: 4 })
      .map(Object.fromEntries),
  ),
}));

const sample = (value) => ({ apiVersion: "example.test/v1", kind: "Sample", metadata: { name: "s" }, value });
const readByNyl = (text) => readResources({ file: "f", text }).map(({ object }) => object);

Deno.test("what is written, as YAML or JSON, reads back the same", async () => {
  await forAll(value, (it) => assert.deepEqual(readByNyl(emitYaml(sample(it))), [sample(it)]));
  await forAll(value, (it) => assert.deepEqual(parseYaml(emitJson(it)).value, it));
});

Deno.test("kubectl reads what is written as the same values", needs("kubectl"), async () => {
  const objects = (await samplesOf(value, 1000)).map(sample);
  const read = await readByKubectl(objects.map(emitYaml).join("---\n"));
  objects.forEach((object, index) => assert.deepEqual(read[index], object));
});

Deno.test("unquoted scalars that look like numbers mean what they mean to kubectl", needs("kubectl"), async () => {
  const scalars = (await samplesOf(textOf(NUMERIC, { minLength: 1, maxLength: 5 }), 10_000))
    .filter((it) => it !== "-" && !it.endsWith(":"));
  const document = `${emitYaml(sample(undefined))}value:\n${scalars.map((it) => `- ${it}\n`).join("")}`;
  const [[ours], [theirs]] = [readByNyl(document), await readByKubectl(document)];
  // Kubernetes holds an integer beyond 63 bits as a float.
  const held = (it) => emitJson(typeof it === "bigint" && it >= 2n ** 63n ? Number(it) : it);
  scalars.forEach((it, index) => assert.deepEqual([it, held(ours.value[index])], [it, held(theirs.value[index])]));
});

Deno.test("a field is placed at its own line, or else at its parent's", () => {
  const text =
    "x: 1\n---\n# b: 0\na:\n  note: |\n    b: 0\n  'b':\n  - c: 1\n  - {d: 1,\n     c: [0,\n       1]}\nc: 1\n";
  const [, document] = splitDocuments({ file: "f", text });
  const lineOf = (...path) => placeOfField(document, path).line;
  assert.deepEqual(
    [lineOf(), lineOf("a", "b"), lineOf("a", "b", 0, "c"), lineOf("a", "b", 1, "c"), lineOf("a", "c"), lineOf("c")],
    [4, 7, 8, 10, 4, 12],
  );
});
