// Each Application of one fleet gets a random edit. Two whole exports say which Applications really change, and
// `affected` has to name those.

import assert from "node:assert/strict";
import * as fc from "fast-check";
import { applicationSet } from "../../support/application_sets.ts";
import { chart } from "../../support/charts.ts";
import { fleet, lines, readExport, ROOT } from "../../support/fleet.ts";
import { succeeded, tempDir } from "../../support/nyl.ts";
import { layerOf, pushImage } from "../../support/oci_images.ts";
import { declaring, plugin, renderedBy, shell } from "../../support/plugins.ts";
import { SEED } from "../../support/property.ts";
import { configMap, folder, REPO_URL } from "../../support/repo.ts";
import { startOciRegistry } from "../../support/servers/oci_registry.ts";
import { application } from "../../support/sources.ts";
import { needs } from "../../support/tools.ts";

const EDITED = configMap("a", "k: edited");
const HELM = "helm template r . -n a $ARGOCD_ENV_ARGS | argocd-vault-plugin generate -";
const DECLARED = [
  plugin("kustomize", "kustomize build --load-restrictor LoadRestrictionsNone"),
  plugin("helm", HELM, { init: shell("helm dependency build") }),
  plugin("vault", "argocd-vault-plugin generate ."),
  plugin("found", "helm template found . -n a", { discover: { find: { glob: "**/claim" } } }),
];
const RUN = plugin("run", "cat *.yaml ../shared/*.yaml");
const MAP = "function(k) { apiVersion: 'v1', kind: 'ConfigMap', metadata: { name: 'a' }, data: { k: k } }";

/** Each Application has the folder of its name to itself. An edit is the files that it writes or removes there. */
const kindsWith = (image) => ({
  kustomize: {
    source: renderedBy("kustomize", "kustomize/app"),
    files: {
      "app/kustomization.yaml": { resources: ["../base"], configMapGenerator: [{ name: "g", files: ["../g.conf"] }] },
      "base/kustomization.yaml": { resources: ["a.yaml"] },
      "base/a.yaml": configMap("a"),
      "g.conf": "",
    },
    edits: [{ "base/a.yaml": EDITED }, { "g.conf": "edited" }, {
      "base/kustomization.yaml": { resources: ["a.yaml"], namePrefix: "x-" },
    }],
  },
  helm: {
    source: renderedBy("helm", "helm/app", { ARGS: "-f ../values.yaml --set-file f=../file.txt" }),
    files: {
      ...chart("app", {}, { dependencies: [{ name: "lib", version: "1.0.0", repository: "file://../lib" }] }),
      ...chart("lib"),
      "values.yaml": "k: v",
      "file.txt": "",
    },
    edits: [
      { "values.yaml": "k: edited" },
      { "file.txt": "edited" },
      { "lib/templates/new.yaml": EDITED },
      { "app/.argocd-source.yaml": { plugin: { env: [{ name: "ARGS", value: "--set k=overridden" }] } } },
    ],
  },
  vault: {
    source: renderedBy("vault", "vault"),
    files: { "a.yaml": configMap("a"), "b.yaml": configMap("b") },
    edits: [{ "a.yaml": EDITED }, { "deep/new.yml": configMap("new") }, { "b.yaml": null }],
  },
  discovered: {
    source: { path: "discovered/app" },
    files: chart("app", { ".helmignore": "ignored/" }),
    edits: [{ "app/ignored/claim": "" }, { "app/values.yaml": "k: edited" }],
  },
  table: {
    source: renderedBy("table", "table/app", { STAGE: "prod" }),
    files: { ...chart("app"), "prod.yaml": "k: v" },
    edits: [{ "prod.yaml": "k: edited" }, { "app/templates/new.yaml": EDITED }],
  },
  run: {
    source: renderedBy("run", "run/app"),
    annotations: { "argocd.argoproj.io/manifest-generate-paths": "../shared" },
    files: { "app/a.yaml": `${configMap("a")}---\n`, "shared/b.yaml": `${configMap("b")}---\n` },
    edits: [{ "app/a.yaml": `${EDITED}---\n` }, { "shared/new.yaml": configMap("new") }],
  },
  jsonnet: {
    source: { path: "jsonnet/app", directory: { jsonnet: { libs: ["jsonnet/first", "jsonnet/last"] } } },
    files: {
      "app/main.jsonnet": "(import '../lib/map.libsonnet')(import 'word.libsonnet')",
      "lib/map.libsonnet": MAP,
      "first/word.libsonnet": "importstr '../word.txt'",
      "word.txt": "",
    },
    edits: [
      { "word.txt": "edited" },
      { "last/word.libsonnet": "'found earlier'" },
      { "lib/map.libsonnet": MAP.replace("k: k", "edited: k") },
      { "app/new.jsonnet": `(${MAP})('new') + { metadata: { name: 'new' } }` },
    ],
  },
  image: {
    source: [{ ...image, path: "app", helm: { valueFiles: ["$own/image/values.yaml"] } }, { ref: "own" }],
    files: { "values.yaml": "k: v" },
    edits: [{ "values.yaml": "k: edited" }],
  },
  sampled: {
    files: { "a.yaml": configMap("a") },
    edits: [{ "a.yaml": EDITED }],
  },
});

const within = (dir, files) => Object.fromEntries(Object.entries(files).map(([path, it]) => [`${dir}/${path}`, it]));

function fleetOfKinds(kinds) {
  const written = Object.entries(kinds).filter(([, { source }]) => source).map(
    ([name, { source, annotations = {} }]) => {
      const it = application(name, source, { namespace: name });
      return { ...it, metadata: { ...it.metadata, annotations } };
    },
  );
  const set = applicationSet({ pullRequest: { github: { owner: "acme", repo: "fleet" } } }, {
    name: "{{branch}}",
    template: {
      source: { repoURL: REPO_URL, targetRevision: "{{head_sha}}", path: "{{branch}}" },
      destination: { name: "in-cluster", namespace: "sampled" },
    },
  });
  return fleet({
    [ROOT]: [...written, declaring(...DECLARED), application("sets", { path: "sets" })],
    "sets/set.yaml": set,
    "nyl.toml": '[preview.plugins.table]\nrenderer = "helm"\noptions = "-f ../$ARGOCD_ENV_STAGE.yaml"\n',
    ...Object.assign({}, ...Object.entries(kinds).map(([name, { files }]) => within(name, files))),
  });
}

Deno.test(
  "affected misses no input of a plugin, Jsonnet or an image",
  needs("helm", "kustomize", "jsonnet"),
  async () => {
    await using registry = await startOciRegistry();
    const { repoURL, digest } = pushImage(registry, "shop", "1.0.0", layerOf(chart("app")));
    const kinds = kindsWith({ repoURL, targetRevision: digest });
    const it = fleetOfKinds(kinds);
    const { dir } = folder({
      "run.yaml": RUN,
      "samples.yaml": { all: { pullRequest: [{ number: 1, branch: "sampled" }] } },
    });
    const flags = ["--plugin", `${dir}/run.yaml`, "--samples", `${dir}/samples.yaml`];
    const run = async (command, ...args) =>
      succeeded(await it.nyl([command, ROOT, ...args, ...flags], { env: registry.env }));
    async function exported() {
      const out = `${tempDir()}/out`;
      await run("export", "--out", out, "--no-cache");
      return readExport(out);
    }
    const base = await exported();

    const names = Object.keys(kinds);
    const choices = fc.array(fc.option(fc.nat(), { freq: 3 }), { minLength: names.length, maxLength: names.length });
    const property = fc.asyncProperty(choices, async (chosen) => {
      it.git("reset", "--quiet", "--hard");
      it.git("clean", "--quiet", "-d", "--force");
      const edited = names.filter((_, index) => chosen[index] !== null);
      for (const name of edited) {
        const { edits } = kinds[name];
        it.write(within(name, edits[chosen[names.indexOf(name)] % edits.length]));
      }
      const [head, affected] = await Promise.all([exported(), run("affected", "--base", "HEAD")]);
      assert.deepEqual(names.filter((name) => JSON.stringify(base[name]) !== JSON.stringify(head[name])), edited);
      assert.deepEqual(lines(affected).sort(), edited.toSorted());
    });
    // The examples make every edit once.
    const examples = [0, 1, 2, 3].map((index) => [names.map(() => index)]);
    await fc.assert(property, { seed: SEED, examples, numRuns: 7, endOnFailure: true });
  },
);
