import assert from "node:assert/strict";
import { readOutput, readOutputOf } from "../../lib/manifest/output.ts";
import { placeOf, readResources } from "../../lib/manifest/resource.ts";

const [parent] = readResources({ file: "r.yaml", text: "apiVersion: v1\nkind: Parent\n" });
const head = "apiVersion: apiextensions.k8s.io/v1\nkind: CustomResourceDefinition\nmetadata:\n  name: a\n";
const note = "long ".repeat(1000).trim();

Deno.test("a large CRD reads the same whether or not its versions are put off", () => {
  for (
    const spec of [
      `spec:\n  versions:\n  - name: v1\n    note: ${note}\n\n# Comment\n  - name: v2\n  scope: Cluster\nstatus: {}\n`,
      `spec:\n  scope: Cluster\n  versions:\n    - note: |\n        ${note}`,
      `spec:\n  versions:\n  - name: &v v1\n    note: ${note}\n  version: *v\n`,
      `spec:\n  versions:\n  - note: ${note}\n  versions: []\n`,
      `other:\n  versions:\n  - ${note}\nspec:\n  versions: []\n`,
      `text: |\n  versions:\n   ${note}\nspec:\n  scope: Cluster\n`,
    ]
  ) {
    const text = head + spec;
    const [{ object }] = readOutput(text, parent, { soundCrds: true });
    assert.deepEqual(structuredClone(object), readResources({ file: "a", text })[0].object);
  }
});

Deno.test("a document that two outputs share is parsed once, and has a place in each", () => {
  const configMap = (name, value) =>
    `apiVersion: v1\nkind: ConfigMap\nmetadata: {name: ${name}}\ndata: {k: ${value}}\n`;
  const outputs = {
    base: [configMap("a", "x"), configMap("b", "x")],
    head: [configMap("b", "y"), configMap("a", "x")],
  };
  const read = (side, sharesObjects) =>
    readOutputOf({ name: side, file: `${side}/Chart.yaml` }, outputs[side].join("---\n"), { sharesObjects });
  const described = (resources) => resources.map((it) => [it.object, it.origin, placeOf(it)]);

  const [base, head] = [read("base", true), read("head", true)];
  assert.equal(base[0].object, head[1].object);
  assert.deepEqual(described(base), described(read("base", false)));
  assert.deepEqual(described(head), described(read("head", false)));
});
