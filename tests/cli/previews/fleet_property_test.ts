// Random edits to random fleets, with two full exports as the judge of what changed. Starting nyl costs more than
// rendering, so each case is one repository with several teams, which are edited independently of each other.

import assert from "node:assert/strict";
import { isDeepStrictEqual } from "node:util";
import * as fc from "fast-check";
import { fleet, readExport, ROOT } from "../../support/fleet.ts";
import { succeeded, tempDir } from "../../support/nyl.ts";
import { SEED } from "../../support/property.ts";
import { configMap, folder, generator, release } from "../../support/repo.ts";

const PROFILES = ["default", "production"];
const TEAMS = ["t0", "t1", "t2", "t3", "t4", "t5", "t6", "t7"];
const digit = fc.integer({ min: 0, max: 2 });
const maybe = (arbitrary) => fc.option(arbitrary, { freq: 3, nil: undefined });

// Each part of a fleet is an arbitrary that gives files. An edit draws some parts anew.

const releaseAt = (team, slot) =>
  maybe(fc.record({
    renamed: fc.boolean(),
    folder: fc.constantFrom("apps", `apps/${slot}`, "apps/dür", "nested"),
    value: fc.constantFrom("a", "b"),
    include: fc.subarray([`/${team}/shared/one.yaml`, `/${team}/parts/*.yaml`]),
    gate: fc.constantFrom("", "", "", "values.a | default(0) > 0", 'profile == "production"', "env.NYL_Y is defined"),
    literal: digit,
  })).map((it) => {
    if (!it) return {};
    const data = [
      `value: v{{ values.${it.value} | default("none") }}`,
      `literal: v${it.literal}`,
      'env: v{{ env.NYL_X }}{{ env.NYL_Y | default("") }}',
    ];
    const name = `${team}-${slot}${it.renamed ? "-2" : ""}`;
    const documents = [release(name, { namespace: `${team}-${slot}`, include: it.include }), configMap(slot, ...data)];
    return {
      [`${team}/${it.folder}/${slot}.yaml`]: it.gate ? [`{% if ${it.gate} %}`, ...documents, "{% endif %}"] : documents,
    };
  });

const project = fc.tuple(digit, digit, digit).map(([a, b, production]) =>
  `[profile.default.values]\na = ${a}\nb = ${b}\n` +
  `[profile.production]\nextends = "default"\n[profile.production.values]\na = ${production}\n`
);

const partsOf = (team) => [
  ...["p", "q", "r", "s"].map((slot) => releaseAt(team, slot)),
  ...["nyl.toml", "apps/nyl.toml", "apps/q/nyl.toml"].map((path) =>
    maybe(project).map((it) => it ? { [`${team}/${path}`]: it } : {})
  ),
  digit.map((it) => ({ [`${team}/shared/one.yaml`]: configMap("one", `k: v${it}`) })),
  digit.map((it) => ({
    [`${team}/parts/0.yaml`]: configMap("part"),
    ...it > 0 && { [`${team}/parts/${it}.yaml`]: configMap(`part${it}`) },
  })),
  fc.tuple(fc.constantFrom("none", "inputs", "inline"), digit, fc.boolean()).map(
    ([manifestGeneratePaths, x, nested]) => {
      const spec = { manifestGeneratePaths, allowEmpty: true };
      const own = generator({ path: `${team}/apps/**`, pluginEnv: { NYL_X: `${x}` } }, spec);
      return {
        // The first team's generator stands in the root file, beside the one that finds the other teams'.
        ...team === TEAMS[0]
          ? { [ROOT]: [generator({ path: "teams" }), own] }
          : { [`teams/${team}.yaml`]: [release(team), own] },
        ...nested &&
          { [`${team}/apps/nest.yaml`]: [release(`${team}-nest`), generator({ path: `${team}/nested` }, spec)] },
      };
    },
  ),
];

/** The files of some parts before and after an edit of `least` to `most` of them. */
const edited = (parts, least, most) =>
  fc.tuple(
    fc.tuple(...parts),
    fc.tuple(...parts),
    fc.subarray([...parts.keys()], { minLength: least, maxLength: most }),
  )
    .map((
      [first, second, chosen],
    ) => [first, first.map((part, index) => chosen.includes(index) ? second[index] : part)]);

const SHARED = [
  project.map((it) => ({ "nyl.toml": it })),
  fc.tuple(fc.constantFrom(...PROFILES), fc.constantFrom("", "NYL_Y=0\n", "NYL_Y=1\n"))
    .map(([profile, rest]) => ({ "tracked.env": `NYL_PROFILE=${profile}\n${rest}` })),
];
const edits = fc.tuple(edited(SHARED, 0, 2), ...TEAMS.map((team) => edited(partsOf(team), 1, 3)))
  .map((groups) => [0, 1].map((side) => Object.assign({}, ...groups.flatMap((group) => group[side]))));

/** Env files outside the repository, which stand for a cluster of each profile. One that chooses nothing gets the default. */
const { dir: outside } = folder({ "default.env": "", "production.env": "NYL_PROFILE=production\n" });

/** The objects of each Application, by profile and for the cluster `tracked`. */
async function exportAll(it) {
  const out = `${tempDir()}/out`;
  const envFiles = [...PROFILES.map((name) => `${outside}/${name}.env`), "tracked.env"];
  succeeded(await it.run("export", "--out", out, ...envFiles.flatMap((file) => ["--env-file", file])));
  return Object.fromEntries([...PROFILES, "tracked"].map((name) => [name, readExport(`${out}/${name}`)]));
}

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
  const seen = { changes: 0, inOneProfile: 0, envFileEdits: 0, projectEdits: 0 };
  const property = fc.asyncProperty(edits, async ([before, after]) => {
    const it = fleet(before);
    const old = await exportAll(it);
    const paths = Object.keys({ ...before, ...after }).filter((path) => !isDeepStrictEqual(before[path], after[path]));
    const current = await exportAll(it.write(Object.fromEntries(paths.map((path) => [path, after[path] ?? null]))));

    await Promise.all([[PROFILES], [["tracked"], "--env-file", "tracked.env"]].map(async ([clusters, ...flags]) => {
      const [affected, byPaths, { sections }] = await Promise.all([
        it.affected("--base", "HEAD", ...flags),
        it.affected("README.md", ...paths, ...flags),
        it.diff(...flags),
      ]);
      for (const cluster of clusters) {
        const expected = difference(old[cluster], current[cluster]);
        const shown = sections.filter(({ profiles }) => profiles?.includes(cluster) ?? true)
          .flatMap(({ title, changes }) => changes.map((c) => `${title} ${c.action} ${c.kind} ${c.name}`));
        assert.deepEqual(shown.sort(), expected);
        for (const name of expected.map((line) => line.split(" ")[0])) {
          assert.ok(affected.includes(name), `--base missed ${name} in ${cluster}`);
          // Paths alone cannot name an Application that is no longer there.
          assert.ok(byPaths.includes(name) || !current[cluster][name], `the paths missed ${name} in ${cluster}`);
        }
        seen.changes += expected.length;
      }
      seen.inOneProfile += sections.filter(({ profiles }) => profiles).length;
    }));
    seen.envFileEdits += Number(paths.includes("tracked.env"));
    seen.projectEdits += Number(paths.includes("nyl.toml"));
  });
  const numRuns = Number(Deno.env.get("NYL_PROPERTY_RUNS") ?? 4);
  await fc.assert(property, { seed: SEED, numRuns, endOnFailure: true, unbiased: true });
  const { changes, inOneProfile, envFileEdits, projectEdits } = seen;
  const isVaried = changes >= 100 && inOneProfile > 0 && envFileEdits > 0 && envFileEdits < numRuns && projectEdits > 0;
  assert.ok(isVaried, `the edits were too few or too alike: ${JSON.stringify(seen)}`);
});
