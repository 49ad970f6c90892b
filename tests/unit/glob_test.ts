import assert from "node:assert/strict";
import * as fc from "fast-check";
import picomatch from "picomatch";
import { expandBraces, fileMatcher, segmentMatcher } from "../../lib/repository/glob.ts";
import { select } from "../../lib/repository/select.ts";
import { diskStore } from "../../lib/repository/store.ts";
import { Tree } from "../../lib/repository/tree.ts";
import { forAll, textOf } from "../support/property.ts";
import { folder } from "../support/repo.ts";

Deno.test("wildcards match what picomatch matches", async () => {
  const pattern = textOf(["a", "b", "1", "-", "*", "*", "?", "[ab]", "[!a]", "[0-9]"], { minLength: 1 });
  await forAll(pattern, fc.array(textOf([..."ab1-"], { minLength: 1 }), { minLength: 30 }), (glob, names) => {
    const theirs = picomatch(glob.replace(/\*+/g, "*"), { posix: true });
    assert.deepEqual(names.filter(segmentMatcher(glob)), names.filter((name) => theirs(name)));
  });
});

Deno.test("any other character stands for itself, as does an escaped one", async () => {
  await forAll(fc.string({ unit: fc.constantFrom(...'a1.+()|^$!{}[]*?\\" \né😀') }), (name) => {
    const matches = segmentMatcher(`${name.replace(/[*?[\\]/g, "\\$&")}?`);
    assert.deepEqual([matches(`${name}😀`), matches(name), matches(`x${name}x`)], [true, false, false]);
  });
  assert.deepEqual(["]", "-", "^", "b"].filter(segmentMatcher("[]^a\\-c]")), ["]", "-", "^"]);
});

Deno.test("a class that would be misread is refused", () => {
  assert.throws(() => segmentMatcher("[z-a]"), /runs backwards/);
  assert.throws(() => segmentMatcher("[[:digit:]]"), /named class/);
});

Deno.test("braces nest, count and can be escaped", () => {
  assert.deepEqual(expandBraces("{a,b{c,d}}").sort(), ["a", "bc", "bd"]);
  assert.deepEqual(expandBraces("n{08..10}"), ["n08", "n09", "n10"]);
  assert.deepEqual(expandBraces("{a}\\{b,c}"), ["{a}\\{b,c}"]);
});

Deno.test("walking a tree finds the files that matching every path finds", async () => {
  const paths = ["", "a/", "b/", "a/a/", "a/b/", "a/b/a/"].flatMap((dir) => [`${dir}x.f`, `${dir}y.f`]);
  const tree = Tree.of(diskStore(folder(Object.fromEntries(paths.map((path) => [path, ""]))).dir));
  await forAll(textOf(["a/", "b/", "*/", "**/", "{a,b}/"]), fc.constantFrom("x.f", "*.f"), (dirs, name) => {
    const matches = fileMatcher([`./${dirs}${name}`]);
    assert.deepEqual(select(tree, ".", dirs + name).files, new Set(paths.filter((path) => matches(path))));
  });
});
