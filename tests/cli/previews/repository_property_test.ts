// Random repositories with several roots, every kind of source and every way to define an Application. The test builds
// each repository, so it knows the Applications and their inputs without asking nyl. No edit of an input may be missed.

import assert from "node:assert/strict";
import * as fc from "fast-check";
import { applicationSet, listOf } from "../../support/application_sets.ts";
import { helmChart } from "../../support/charts.ts";
import { pluginSource } from "../../support/fleet.ts";
import { succeeded } from "../../support/nyl.ts";
import { SEED } from "../../support/property.ts";
import { configMap, generator, release, repo, REPO_URL, yaml } from "../../support/repo.ts";
import { application } from "../../support/sources.ts";
import { needs } from "../../support/tools.ts";

/** An input is a file with this word in it, and an edit replaces the word. */
const MARK = "unedited";
const manifest = (name) => configMap(name, `k: ${MARK}`);
const chartFile = (name, rest = {}) => ({ apiVersion: "v2", name, version: "1.0.0", ...rest });
const overlay = (dir) => ({
  [`${dir}/overlay/kustomization.yaml`]: { resources: ["../base", "own.yaml"], commonAnnotations: { k: MARK } },
  [`${dir}/overlay/own.yaml`]: manifest("own"),
  [`${dir}/base/kustomization.yaml`]: { resources: ["a.yaml"], configMapGenerator: [{ name: "g", files: ["g.conf"] }] },
  [`${dir}/base/a.yaml`]: manifest("base"),
  [`${dir}/base/g.conf`]: MARK,
});
const umbrella = (dir) => ({
  [`${dir}/chart/Chart.yaml`]: chartFile("c", {
    dependencies: [{ name: "lib", version: "1.0.0", repository: "file://../lib" }],
  }),
  [`${dir}/chart/templates/a.yaml`]: configMap("a", "k: {{ .Values.k }}", `t: ${MARK}`),
  [`${dir}/lib/Chart.yaml`]: chartFile("lib"),
  [`${dir}/lib/templates/a.yaml`]: manifest("lib"),
  [`${dir}/values.yaml`]: `k: ${MARK}\n`,
});
const unknownPlugin = { name: "unknown" };

/** Each makes the source and the files of one Application in the folder `dir`. `opaque` ones cannot be previewed. */
const SOURCES = {
  directory: (dir) => ({
    source: { path: dir, directory: { recurse: true } },
    files: { [`${dir}/a.yaml`]: manifest("a"), [`${dir}/deep/b.yaml`]: manifest("b") },
  }),
  kustomize: (dir) => ({ source: { path: `${dir}/overlay` }, files: overlay(dir) }),
  helm: (dir) => ({ source: { path: `${dir}/chart`, helm: { valueFiles: ["../values.yaml"] } }, files: umbrella(dir) }),
  severalSources: (dir) => ({
    source: [{ path: `${dir}/chart`, helm: { valueFiles: [`$own/${dir}/values.yaml`] } }, { ref: "own" }, {
      path: `${dir}/extra`,
    }],
    files: { ...umbrella(dir), [`${dir}/extra/a.yaml`]: manifest("extra") },
  }),
  nyl: (dir, name) => ({
    source: pluginSource(`${dir}/r/release.yaml`),
    files: {
      [`${dir}/r/release.yaml`]: [
        release(name, { namespace: name, include: ["../part.yaml"] }),
        helmChart("c", "../lib"),
      ],
      [`${dir}/part.yaml`]: manifest("part"),
      [`${dir}/lib/Chart.yaml`]: chartFile("lib"),
      [`${dir}/lib/templates/a.yaml`]: manifest("lib"),
    },
  }),
  pluginOverKustomize: (dir) => ({
    opaque: true,
    source: { path: `${dir}/overlay`, plugin: unknownPlugin },
    files: overlay(dir),
  }),
  pluginOverChart: (dir) => ({
    opaque: true,
    source: { path: `${dir}/chart`, plugin: { ...unknownPlugin, env: [{ name: "ARGS", value: "-f ../values.yaml" }] } },
    files: umbrella(dir),
  }),
  pluginWithAnnotation: (dir) => ({
    opaque: true,
    source: { path: `${dir}/main`, plugin: unknownPlugin },
    annotations: { "argocd.argoproj.io/manifest-generate-paths": ".;../shared/*.txt" },
    files: { [`${dir}/main/main.txt`]: MARK, [`${dir}/shared/lib.txt`]: MARK },
  }),
  pluginWithUnknownInputs: (dir) => ({
    opaque: true,
    readsAnything: true,
    source: { path: `${dir}/main`, plugin: unknownPlugin },
    files: { [`${dir}/main/helmfile.yaml`]: `k: ${MARK}\n`, [`${dir}/environments/prod.yaml`]: `k: ${MARK}\n` },
  }),
  chartOutOfReach: (dir) => ({
    opaque: true,
    source: [
      {
        repoURL: "https://charts.invalid",
        chart: "c",
        targetRevision: "1.0.0",
        helm: { valueFiles: [`$own/${dir}/v.yaml`] },
      },
      { ref: "own" },
    ],
    files: { [`${dir}/v.yaml`]: `k: ${MARK}\n` },
  }),
};

const setOf = (app, generators, name = app.metadata.name) => {
  const set = applicationSet(generators, { name });
  set.metadata.name = app.metadata.name;
  set.spec.template = { metadata: { name, annotations: app.metadata.annotations ?? {} }, spec: app.spec };
  return set;
};

/** Each gives the object that a root holds for an Application, and the names that this adds to the list. */
const DEFINITIONS = {
  written: (app) => ({ object: app }),
  listSet: (app) => ({ object: setOf(app, listOf("one")) }),
  gitSet: (app, dir) => ({
    object: setOf(app, { git: { repoURL: REPO_URL, revision: "HEAD", files: [{ path: `${dir}/*.json` }] } }),
    files: { [`${dir}/one.json`]: "{}" },
  }),
  belowDirectory: (app, dir) => ({
    object: application(`${app.metadata.name}-parent`, { path: dir }, { namespace: "argocd" }),
    files: { [`${dir}/app.yaml`]: app },
    parents: [`${app.metadata.name}-parent`],
  }),
  setBelowKustomization: (app, dir) => ({
    object: application(`${app.metadata.name}-parent`, { path: dir }, { namespace: "argocd" }),
    files: {
      [`${dir}/kustomization.yaml`]: { resources: ["set.yaml"] },
      [`${dir}/set.yaml`]: setOf(app, listOf("one")),
    },
    parents: [`${app.metadata.name}-parent`],
  }),
  setWithoutClusters: (app) => ({
    object: setOf(app, { clusters: { selector: { matchLabels: { env: "prod" } } } }),
    isUnknown: true,
  }),
};

const numbered = (dir, objects) => Object.fromEntries(objects.map((it, at) => [`${dir}/${at}.yaml`, it]));
const plain = (name) => application(name, { path: "placeholder" }, { namespace: name });

/** Each makes the files of a root in `dir` that holds some objects, and gives the names of its environments. */
const ROOTS = {
  folder: (dir, objects) => ({ environments: [dir], files: numbered(dir, [...objects, plain(`${dir}-x`)]) }),
  kustomization: (dir, objects) => ({
    environments: [`${dir}/overlay`],
    files: {
      ...numbered(`${dir}/base`, [...objects, plain(`${dir}-x`)]),
      [`${dir}/base/kustomization.yaml`]: { resources: [...objects, 0].map((_, at) => `${at}.yaml`) },
      [`${dir}/overlay/kustomization.yaml`]: { resources: ["../base"] },
    },
  }),
  chart: (dir, objects) => ({
    environments: [`${dir}/prod`, `${dir}/test`],
    files: {
      [`${dir}/Chart.yaml`]: chartFile("root"),
      [`${dir}/templates/all.yaml`]: [...objects, plain(`${dir}-x`)],
      [`${dir}/values-prod.yaml`]: "",
      [`${dir}/values/test.yaml`]: "",
    },
  }),
  appOfApps: (dir, objects) => ({
    environments: [`${dir}/root.yaml`],
    files: {
      [`${dir}/root.yaml`]: application(`${dir}-x`, { path: `${dir}/apps` }, { namespace: "argocd" }),
      ...numbered(`${dir}/apps`, objects),
    },
  }),
  generator: (dir, objects) => ({
    environments: [`${dir}/generator.yaml`],
    files: {
      [`${dir}/generator.yaml`]: generator({ path: `${dir}/releases` }),
      [`${dir}/releases/x.yaml`]: [release(`${dir}-x`, { namespace: "argocd" }), ...objects],
    },
  }),
};

const oneOf = (table) => fc.constantFrom(...Object.keys(table));
const leaves = fc.array(
  fc.record({ source: oneOf(SOURCES), definition: oneOf(DEFINITIONS), edit: fc.option(fc.nat(), { freq: 6 }) }),
  { minLength: 4, maxLength: 7 },
);
const repositories = fc.array(fc.record({ kind: oneOf(ROOTS), leaves }), { minLength: 2, maxLength: 4 });

const textOf = (content) => typeof content === "string" ? content : yaml(...[content].flat());

/** The files of a repository, and what the test knows of each Application. At most one input of each is edited. */
function build(roots) {
  const files = { "placeholder/a.yaml": configMap("a"), "unused/a.yaml": manifest("unused"), "README.md": MARK };
  const known = [];
  const listed = [];
  for (const [at, { kind, leaves }] of roots.entries()) {
    const made = leaves.map(({ source, definition, edit }, index) => {
      const name = `r${at}-app${index}`;
      const leaf = SOURCES[source](`sources/${name}`, name);
      const app = application(name, leaf.source, { namespace: name });
      if (leaf.annotations) app.metadata.annotations = leaf.annotations;
      const defined = DEFINITIONS[definition](app, `definitions/${name}`);
      Object.assign(files, leaf.files, defined.files);
      const inputs = Object.keys(leaf.files).filter((path) => textOf(leaf.files[path]).includes(MARK));
      return {
        ...leaf,
        ...defined,
        name,
        kinds: [source, definition],
        edited: edit === null ? undefined : inputs[edit % inputs.length],
      };
    });
    const { environments, files: ofRoot } = ROOTS[kind](`r${at}`, made.map(({ object }) => object));
    Object.assign(files, ofRoot);
    known.push(...made.map((it) => ({ ...it, environments, kinds: [...it.kinds, kind] })));
    const names = [`r${at}-x`, ...made.flatMap(({ name, parents = [] }) => [name, ...parents])];
    listed.push(...environments.flatMap(() => names));
  }
  return { files, known, listed };
}

/** Of a plugin in a set that is not expanded, only a path annotation tells what it reads. */
const mayReadAnything = ({ readsAnything, isUnknown, source, annotations }) =>
  readsAnything || (isUnknown && source.plugin !== undefined && !annotations);

function assertNotMissed({ name, edited, environments, opaque, isUnknown }, { clusters, files }, affected) {
  const file = files.find(({ path }) => path === edited);
  const reader = isUnknown ? `ApplicationSet/${name}` : name;
  assert.ok(affected.includes(reader), `affected missed ${reader} for ${edited}`);
  if (opaque || isUnknown) {
    assert.equal(file.status, "not compared", edited);
    return assert.ok(file.readers.some((it) => it.name === reader), `${reader} is no reader of ${edited}`);
  }
  assert.deepEqual([file.status, file.applications], ["compared", [name]], edited);
  const reached = clusters.filter(({ sections }) => sections.some((it) => it.title === name && it.changes.length > 0));
  assert.deepEqual(reached.map(({ cluster }) => cluster).sort(), environments);
}

Deno.test(
  "with no root given, every Application is found and no edit is missed",
  needs("helm", "kustomize"),
  async () => {
    const edited = new Set();
    const property = fc.asyncProperty(repositories, async (roots) => {
      const { files, known, listed } = build(roots);
      const it = repo(files);
      it.commit();
      const paths = [...known.flatMap((app) => app.edited ?? []), "unused/a.yaml", "README.md"];
      it.write(Object.fromEntries(paths.map((path) => [path, it.read(path).replace(MARK, "edited")])));
      const json = async (...args) => JSON.parse(succeeded(await it.nyl([...args, "--offline", "-o", "json"])));
      const [list, diff, affected] = await Promise.all([
        json("list"),
        json("diff", "--base", "HEAD"),
        json("affected", "--base", "HEAD"),
      ]);

      assert.deepEqual(list.items.map(({ metadata }) => metadata.name).sort(), listed.sort());
      for (const app of known.filter((app) => app.edited)) {
        assertNotMissed(app, diff, affected.map(({ name }) => name));
        for (const kind of app.kinds) edited.add(kind);
      }
      const changed = diff.clusters.flatMap(({ sections }) => sections.map(({ title }) => title));
      assert.deepEqual(known.filter((app) => !app.edited && changed.includes(app.name)), []);
      const statusOf = (path) => diff.files.find((file) => file.path === path).status;
      assert.equal(statusOf("README.md"), "not deployed");
      assert.equal(statusOf("unused/a.yaml"), known.some(mayReadAnything) ? "not compared" : "not deployed");
    });
    const numRuns = Number(Deno.env.get("NYL_PROPERTY_RUNS") ?? 6);
    await fc.assert(property, { seed: SEED, numRuns, endOnFailure: true, unbiased: true });
    assert.deepEqual(Object.keys({ ...SOURCES, ...DEFINITIONS, ...ROOTS }).filter((kind) => !edited.has(kind)), []);
  },
);
