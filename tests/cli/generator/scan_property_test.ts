import assert from "node:assert/strict";
import * as fc from "fast-check";
import { dump } from "js-yaml";
import { generate, tryGenerate } from "../../support/generate.ts";
import { samplesOf, textOf } from "../../support/property.ts";
import { configMap, generator, names, release } from "../../support/repo.ts";

const neighbour = fc.constantFrom(
  "",
  "# kind: NylRelease\n",
  "a: [unclosed\n",
  "\ta: 'unclosed\n",
  configMap("notes", "text: |", "  ---", "  kind: NylRelease"),
);
const style = fc.record({
  format: fc.constantFrom({}, { flowLevel: 0 }, { flowLevel: 1, indent: 4 }, { forceQuotes: true }, { sortKeys: true }),
  before: fc.array(neighbour, { maxLength: 2 }),
  after: fc.array(neighbour, { maxLength: 2 }),
  separator: fc.constantFrom("---\n", "---  \n", "--- # next\n", "...\n---\n", "---\n---\n"),
  start: fc.constantFrom("", "\ufeff", "---\n", "\n# Header\n"),
  newline: fc.constantFrom("\n", "\r\n"),
});
const fileIn = ({ format, before, after, separator, start, newline }, object) =>
  (start + [...before, dump(object, format), ...after].join(separator)).replaceAll("\n", newline);

const nameOf = (index) => `r${String(index).padStart(3, "0")}`;
const filesOf = (texts) => Object.fromEntries(texts.map((text, index) => [`apps/${nameOf(index)}.yaml`, text]));

Deno.test("a release is found in any style and among any neighbours", async () => {
  const texts = (await samplesOf(style, 400)).map((it, index) => fileIn(it, release(nameOf(index))));
  assert.deepEqual(names(await generate(filesOf(texts))), texts.map((_, index) => nameOf(index)));
});

Deno.test("after any one slip of the hand, a release is still found or else reported", async () => {
  const text = dump(release("web"));
  const slip = fc.tuple(fc.nat(text.length), fc.nat(2), textOf([..."x :-#\n\t'\"[{&*!|"], { maxLength: 1 }));
  const texts = (await samplesOf(slip, 999))
    .map(([at, removed, typed]) => text.slice(0, at) + typed + text.slice(at + removed));
  const root = generator({ path: "apps" }, { applicationNameTemplate: "{{ .path.stem }}" });
  const { stderr } = await tryGenerate(filesOf(texts), root);
  const unreported = Object.entries(filesOf(texts)).filter(([path]) => !stderr.includes(`${path}:`));
  assert.ok(unreported.length > 0 && unreported.length < texts.length);
  const found = names(await generate(Object.fromEntries(unreported), root));
  assert.deepEqual(unreported.filter(([path]) => !found.includes(path.slice(5, 9))), []);
});
