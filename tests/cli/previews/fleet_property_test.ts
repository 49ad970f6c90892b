import assert from "node:assert/strict";
import { isDeepStrictEqual } from "node:util";
import * as fc from "fast-check";
import { fleet, ROOT } from "../../support/fleet.ts";
import { SEED } from "../../support/property.ts";
import { configMap, generator, release } from "../../support/repo.ts";

const digit = fc.integer({ min: 0, max: 2 });
const maybe = (arbitrary) => fc.option(arbitrary, { freq: 3, nil: undefined });

/** Each part of a fleet, as a function from a small choice to files. An edit makes a new choice for some parts. */
const releaseAt = (slot) =>
  maybe(fc.record({
    renamed: fc.boolean(),
    folder: fc.constantFrom("apps", `apps/${slot}`, "apps/dür", "team"),
    value: fc.constantFrom("a", "b"),
    include: fc.subarray(["/shared/one.yaml", "/parts/*.yaml"]),
    gated: fc.constantFrom(false, false, true),
    literal: digit,
  })).map((it) => {
    if (!it) return {};
    const name = `${slot}${it.renamed ? "-2" : ""}`;
    const data = [
      `value: v{{ values.${it.value} | default("none") }}`,
      `literal: v${it.literal}`,
      "env: v{{ env.NYL_X }}",
    ];
    const documents = [release(name, { namespace: slot, include: it.include }), configMap(slot, ...data)];
    return {
      [`${it.folder}/${slot}.yaml`]: it.gated
        ? ["{% if values.a | default(0) > 0 %}", ...documents, "{% endif %}"]
        : documents,
    };
  });
const projectAt = (path) =>
  maybe(fc.tuple(digit, digit)).map((it) =>
    it ? { [path]: `[profile.default.values]\na = ${it[0]}\nb = ${it[1]}\n` } : {}
  );
const PARTS = [
  ...["p", "q", "r", "s", "t"].map(releaseAt),
  ...["nyl.toml", "apps/nyl.toml", "apps/q/nyl.toml"].map(projectAt),
  digit.map((it) => ({ "shared/one.yaml": configMap("one", `k: v${it}`) })),
  digit.map((it) => ({
    "parts/0.yaml": configMap("part"),
    ...it > 0 && { [`parts/${it}.yaml`]: configMap(`part${it}`) },
  })),
  fc.tuple(fc.constantFrom("none", "inputs", "inline"), digit, fc.boolean()).map(
    ([manifestGeneratePaths, x, nested]) => {
      const spec = { manifestGeneratePaths, allowEmpty: true };
      return {
        [ROOT]: generator({ path: "apps/**", pluginEnv: { NYL_X: `${x}` } }, spec),
        ...nested && { "apps/nest.yaml": [release("nest"), generator({ path: "team" }, spec)] },
      };
    },
  ),
];

/** "Application action Kind name" for each object that differs between two exports. */
function difference(before, after) {
  const byName = (objects = []) => new Map(objects.map((it) => [`${it.kind} ${it.metadata.name}`, it]));
  return Object.keys({ ...before, ...after }).flatMap((application) => {
    const [was, is] = [byName(before[application]), byName(after[application])];
    return [...new Set([...was.keys(), ...is.keys()])].filter((key) => !isDeepStrictEqual(was.get(key), is.get(key)))
      .map((key) => `${application} ${!was.has(key) ? "add" : is.has(key) ? "change" : "remove"} ${key}`);
  }).sort();
}

Deno.test("affected names every Application whose export changed, and diff is the difference of two exports", async () => {
  const edits = fc.array(fc.nat(PARTS.length - 1), { minLength: 1, maxLength: 3 });
  let differing = 0;
  const property = fc.asyncProperty(fc.tuple(...PARTS), fc.tuple(...PARTS), edits, async (first, second, edited) => {
    const before = Object.assign({}, ...first);
    const after = Object.assign({}, ...first.map((part, index) => edited.includes(index) ? second[index] : part));
    const it = fleet(before);
    const old = await it.exported();
    const paths = Object.keys({ ...before, ...after }).filter((path) => !isDeepStrictEqual(before[path], after[path]));
    it.write(Object.fromEntries(paths.map((path) => [path, after[path] ?? null])));

    const [current, affected, byPaths, report] = await Promise.all(
      [it.exported(), it.affected(), it.affected("README.md", ...paths), it.diff()],
    );
    const expected = difference(old, current);
    differing += Number(expected.length > 0);
    const shown = report.sections.flatMap(({ title, changes }) =>
      changes.map((c) => `${title} ${c.action} ${c.kind} ${c.name}`)
    );
    assert.deepEqual(shown.sort(), expected);
    for (const name of expected.map((line) => line.split(" ")[0])) {
      assert.ok(affected.includes(name), `--base missed ${name}`);
      // Paths alone cannot name an Application that is no longer there.
      assert.ok(byPaths.includes(name) || !current[name], `the paths missed ${name}`);
    }
  });
  await fc.assert(property, {
    seed: SEED,
    numRuns: Number(Deno.env.get("NYL_PROPERTY_RUNS") ?? 25),
    endOnFailure: true,
  });
  assert.ok(differing >= 12, `only ${differing} edits changed anything`);
});
