// Kustomizations, with every field of a source's `kustomize` section.

import { chart } from "../../support/charts.ts";
import { configMap, link, yaml } from "../../support/repo.ts";
import { annotating, deployment, setting } from "../../support/sources.ts";
import { agrees, fails, givesNothing, notPreviewed } from "./case.ts";

/** A kustomization of its own, with these files beside it. */
const own = (kustomization, files = {}, kustomize = undefined) => [{ path: "own", kustomize }, {
  files: {
    "own/kustomization.yaml": kustomization,
    ...Object.fromEntries(Object.entries(files).map(([path, it]) => [`own/${path}`, it])),
  },
}];
const onBase = (fields, files) => own({ resources: ["../base"], ...fields }, files);

export function kustomizeGroups(
  { plainChartRepository: chartRepository, fileServer, otherRepository, hostedRepository },
) {
  const base = (kustomize) => ({ path: "base", kustomize });
  const builtIn = (kind, fields) => ({
    apiVersion: "builtin",
    kind,
    metadata: { name: kind.toLowerCase() },
    ...fields,
  });
  const target = { kind: "Deployment" };
  const remote = (suffix) => own({ resources: [otherRepository + suffix] });
  const files = {
    ...chart("charts/lib"),
    "base/kustomization.yaml": {
      resources: ["web.yaml"],
      commonLabels: { team: "a" },
      commonAnnotations: { owner: "a" },
      patches: [{ target, patch: setting("/spec/minReadySeconds", 1) }],
    },
    "base/web.yaml": deployment("web"),
    "base/extra.json": setting("/spec/paused", true),
    "components/one/kustomization.yaml": annotating("one"),
    "components/two/Kustomization": annotating("two"),
    "linked-base": link("base"),
    "overlay/Chart.yaml": "A kustomization beats a chart.",
    "overlay/kustomization.yml": {
      bases: ["../linked-base"],
      Components: ["../components/one"],
      configurations: ["configuration.yaml"],
      patchesStrategicMerge: ["replicas.yaml", yaml({ ...deployment("web"), spec: { revisionHistoryLimit: 2 } })],
      patchesJson6902: [{ target: { group: "apps", version: "v1", ...target, name: "web" }, path: "patch.json" }],
      replacements: [{ path: "replacement.yaml" }],
      configMapGenerator: [{ name: "files", files: ["conf/a.txt", "key=conf/b.bin"], envs: ["a.env"] }],
      secretGenerator: [{ name: "secret", env: "a.env" }],
      generators: ["generator.yaml"],
      transformers: ["../transformers", yaml(builtIn("PatchTransformer", { target, path: "inline.json" }))],
    },
    "overlay/configuration.yaml": { commonAnnotations: [{ path: "spec/notes", create: true, ...target }] },
    "overlay/replicas.yaml": { ...deployment("web"), spec: { replicas: 4 } },
    "overlay/patch.json": setting("/spec/progressDeadlineSeconds", 9),
    "overlay/inline.json": setting("/metadata/labels/inline", "x"),
    "overlay/shared.json": setting("/metadata/labels/shared", "x"),
    "overlay/replacement.yaml": {
      source: { ...target, fieldPath: "metadata.name" },
      targets: [{ select: target, fieldPaths: ["spec.template.spec.containers.0.name"] }],
    },
    "overlay/conf/a.txt": "one\r\ntwo",
    "overlay/conf/b.bin": new Uint8Array([0, 255, 1]),
    "overlay/a.env": "A=1\n",
    "overlay/generator.yaml": builtIn("ConfigMapGenerator", { files: ["conf/a.txt"] }),
    "transformers/kustomization.yaml": { resources: ["patch.yaml"] },
    "transformers/patch.yaml": builtIn("PatchTransformer", {
      metadata: { name: "shared" },
      target,
      path: "shared.json",
    }),
    "outside/kustomization.yaml": { resources: ["../base/web.yaml"] },
    "remote/kustomization.yaml": {
      resources: [`${otherRepository}/overlay?ref=v1`, `${fileServer}/manifest.yaml`],
      components: [`${otherRepository}//component`],
      configMapGenerator: [{ name: "downloaded", files: [`${fileServer}/values.yaml`] }],
    },
    "charted/kustomization.yaml": {
      namespace: "charted",
      helmGlobals: { chartHome: "../charts" },
      helmCharts: [
        { name: "lib", releaseName: "near", valuesFile: "values.yaml", valuesInline: { b: "yes" } },
        {
          name: "probe",
          repo: chartRepository,
          version: "1.0.0",
          releaseName: "far",
          additionalValuesFiles: ["values.yaml"],
        },
      ],
    },
    "charted/values.yaml": { a: 1 },
    "cycle/a/kustomization.yaml": { resources: ["../b"] },
    "cycle/b/kustomization.yaml": { resources: ["../a"] },
    "incomplete/kustomization.yaml": { resources: ["no.yaml"] },
    "misspelt/kustomization.yaml": { resource: [] },
  };
  const fields = {
    "kustomize": agrees({ path: "base" }),
    "kustomize-overlay": agrees({ path: "overlay" }),
    "kustomize-names": agrees(base({ namePrefix: "-a-", nameSuffix: "-z", namespace: "elsewhere" })),
    "kustomize-images": agrees(base({
      images: ["nginx=registry.test/web:$ARGOCD_APP_REVISION_SHORT", "unused:2"],
      replicas: [{ name: "web", count: "3" }],
    })),
    "kustomize-labels": agrees(
      base({ commonLabels: { app2: "$ARGOCD_APP_NAME", team: "b" }, forceCommonLabels: true }),
    ),
    "kustomize-no-selector": agrees(base({ commonLabels: { tier: "1" }, labelWithoutSelector: true })),
    "kustomize-templates": agrees(base({
      commonLabels: { tier: "1" },
      labelWithoutSelector: true,
      labelIncludeTemplates: true,
    })),
    "kustomize-annotations": agrees(base({
      commonAnnotations: { owner: "$ARGOCD_APP_NAME", url: "https://a.test/b,c" },
      forceCommonAnnotations: true,
    })),
    "kustomize-envsubst": agrees(
      base({ commonAnnotations: { app: "$ARGOCD_APP_NAME" }, commonAnnotationsEnvsubst: true }),
    ),
    "kustomize-patches": agrees(base({
      patches: [
        { target: { ...target, labelSelector: "app=web" }, patch: setting("/spec/minReadySeconds", 2) },
        { target, path: "extra.json" },
        { target, patch: yaml({ ...deployment("renamed"), spec: {} }), options: { allowNameChange: true } },
      ],
    })),
    "kustomize-components": agrees(base({
      components: ["../components/one", "../components/none", "../components/two"],
      ignoreMissingComponents: true,
    })),
    "kustomize-outside": agrees({ path: "outside" }),
    "kustomize-remote": agrees({ path: "remote" }),
    "kustomize-charts": agrees({ path: "charted" }),
    "kustomize-cluster": agrees({
      path: "charted",
      kustomize: { kubeVersion: "1.28.1", apiVersions: ["example.test/v1"] },
    }),
    "kustomize-label-clash": fails(/already in kustomization/, base({ commonLabels: { team: "b" } })),
    "kustomize-no-component": fails(/none/, base({ components: ["../components/none"] })),
    "kustomize-cycle": fails(/cycle detected/, { path: "cycle/a" }),
    "kustomize-incomplete": fails(/no such file/, { path: "incomplete" }),
    "kustomize-misspelt": fails(/unknown field/, { path: "misspelt" }),
    "kustomize-none": fails(/Missing kustomization/, { path: "overlay/conf", kustomize: { namePrefix: "a-" } }),

    "kustomize-only-modifiers": agrees({ path: "charts/lib", kustomize: { forceCommonLabels: true } }),
    "kustomize-image-digest": agrees(base({ images: [`nginx@sha256:${"a".repeat(64)}`] })),
    "kustomize-image-number-tag": agrees(base({ images: ["nginx:1.10"] })),
    "kustomize-image-invalid": fails(/invalid format of image/, base({ images: ["nginx"] })),
    "kustomize-replicas-zero": agrees(base({ replicas: [{ name: "web", count: 0 }] })),
    "kustomize-replicas-word": fails(/expected integer/, base({ replicas: [{ name: "web", count: "many" }] })),
    "kustomize-replicas-unknown": fails(/does not match a config/, base({ replicas: [{ name: "none", count: 1 }] })),
    "kustomize-label-empty": agrees(base({ commonLabels: { tier: "" } })),
    "kustomize-label-number": agrees(base({ commonLabels: { tier: "1.10", on: "true" } })),
    "kustomize-templates-alone": fails(
      /without-selector/,
      base({ commonLabels: { tier: "1" }, labelIncludeTemplates: true }),
    ),
    "kustomize-annotation-clash": fails(/already in kustomization/, base({ commonAnnotations: { owner: "b" } })),
    "kustomize-annotation-quotes": agrees(base({ commonAnnotations: { a: '"quoted"', b: "x: y" } })),
    "kustomize-patch-no-target": fails(
      /no matches|failed to find/,
      base({ patches: [{ patch: yaml(deployment("none")) }] }),
    ),
    "kustomize-patch-no-match": agrees(base({ patches: [{ target: { kind: "Job" }, patch: setting("/spec/a", 1) }] })),
    "kustomize-patch-missing": fails(/no such file/, base({ patches: [{ target, path: "no.json" }] })),
    "kustomize-patch-bad-path": fails(
      /missing path|missing value/,
      base({ patches: [{ target, patch: setting("/no/such/field", 1) }] }),
    ),
    "kustomize-patch-deletes": givesNothing(
      base({ patches: [{ patch: yaml({ ...deployment("web"), $patch: "delete" }) }] }),
    ),
    "kustomize-component-not-one": fails(/expected kind 'Component'/, base({ components: ["../plain-one"] }), {
      files: { "plain-one/kustomization.yaml": { namePrefix: "a-" } },
    }),
    "kustomize-component-twice": agrees(
      ...own({ resources: ["../base"], components: ["../components/one"] }, {}, { components: ["../components/one"] }),
    ),
    "kustomize-component-remote": agrees(base({ components: [`${otherRepository}//component?ref=v1`] })),
    "kustomize-component-remote-ignored": agrees(
      base({ components: [`${otherRepository}//component`], ignoreMissingComponents: true }),
    ),
    "kustomize-unregistered-version": fails(/not registered/, base({ version: "v5.0.0" })),
    "kustomize-image-updater": agrees({ path: "base" }, {
      files: { "base/.argocd-source-kustomize-image-updater.yaml": { kustomize: { images: ["nginx:2"] } } },
    }),
    "kustomize-path-is-link": givesNothing({ path: "linked-base" }),
    "kustomize-path-is-link-explicit": agrees({ path: "linked-base", kustomize: { namePrefix: "a-" } }),
  };
  const kustomizations = {
    "kustomization-empty-file": fails(/is empty/, ...own("")),
    "kustomization-no-resources": givesNothing(...own({ resources: [] })),
    "kustomization-only-kind": fails(
      /is empty/,
      ...own({ apiVersion: "kustomize.config.k8s.io/v1beta1", kind: "Kustomization" }),
    ),
    "kustomization-wrong-kind": fails(/kind should be/, ...onBase({ kind: "Kustomisation" })),
    "kustomization-two-files": fails(
      /multiple kustomization files/,
      ...onBase({}, { "kustomization.yml": { resources: [] } }),
    ),
    "kustomization-repeated-key": agrees(...own("resources: [../base]\nnamePrefix: a-\nnamePrefix: b-\n")),
    "kustomization-windows": agrees(...own("\ufeffresources:\r\n- ../base\r\nnamePrefix: a-\r\n")),
    "kustomization-anchors": agrees(...own("resources: [../base]\nnamePrefix: &a x\nnameSuffix: *a\n")),
    "kustomization-number-tag": fails(
      /cannot unmarshal number/,
      ...own("resources: [../base]\nimages: [{name: nginx, newTag: 1.10}]\n"),
    ),
    "kustomization-null-item": fails(/./, ...own("resources:\n- ../base\n-\n")),
    "kustomization-component-as-root": agrees(...own({ ...annotating("root"), resources: ["../base"] })),
    "kustomization-resource-twice": fails(/already registered/, ...own({ resources: ["../base", "../base/web.yaml"] })),
    "kustomization-folder-without-one": fails(
      /unable to find one of/,
      ...own({ resources: ["sub"] }, { "sub/a.yaml": configMap("a") }),
    ),
    "kustomization-glob": fails(/no such file/, ...own({ resources: ["*.yml"] }, { "a.yml": configMap("a") })),
    "kustomization-empty-resource": agrees(...own({ resources: ["../base", "a.yaml"] }, { "a.yaml": "# nothing\n" })),
    "kustomization-no-name": fails(
      /missing metadata.name/,
      ...own({ resources: ["a.yaml"] }, { "a.yaml": configMap("") }),
    ),
    "kustomization-null-annotation": agrees(
      ...own({ resources: ["a.yaml"] }, { "a.yaml": `${configMap("a")}  annotations:\n    note:\n` }),
    ),
    "kustomization-local-config": agrees(
      ...own({ resources: ["../base", "a.yaml"] }, {
        "a.yaml": `${configMap("a")}  annotations:\n    config.kubernetes.io/local-config: "true"\n`,
      }),
    ),
    "kustomization-linked-file": agrees(...own({ resources: ["a.yaml"] }, { "a.yaml": link("../base/web.yaml") })),
    "kustomization-literals": agrees(
      ...own({ configMapGenerator: [{ name: "a", literals: ["a=1", 'b="two"', "c=x=y"] }] }),
    ),
    "kustomization-merge-nothing": fails(
      /cannot merge or replace/,
      ...own({ configMapGenerator: [{ name: "a", behavior: "merge" }] }),
    ),
    "kustomization-origin": agrees(...onBase({ buildMetadata: ["originAnnotations"] })),
    "kustomization-sorted": agrees(
      ...onBase({ sortOptions: { order: "fifo" }, labels: [{ pairs: { a: "b" }, includeSelectors: true }] }),
    ),
    "kustomization-vars": agrees(
      ...onBase({ vars: [{ name: "A", objref: { apiVersion: "apps/v1", ...target, name: "web" } }] }),
    ),
    "kustomization-plugin": notPreviewed(
      ...own({ generators: ["a.yaml"] }, {
        "a.yaml": { apiVersion: "example.test/v1", kind: "Maker", metadata: { name: "a" } },
      }),
    ),
    "remote-tip": agrees(...remote("//base")),
    "remote-annotated-tag": agrees(...remote("//base?ref=v1.0.0")),
    "remote-branch-like-range": agrees(...remote("//base?ref=v1.x")),
    "remote-version-parameter": agrees(...remote("//base?version=v1.1.0&timeout=60")),
    "remote-range": fails(/couldn't find remote ref/, ...remote("//base?ref=1.x")),
    "remote-plain-url": agrees(...own({ resources: [`${hostedRepository}/base`] })),
    "remote-no-ref": fails(/couldn't find remote ref/, ...remote("//base?ref=none")),
    "remote-no-folder": fails(/no such file/, ...remote("//none?ref=v1")),
    "remote-no-file": fails(/accumulating resources/, ...own({ resources: [`${fileServer}/none.yaml`] })),
    "kustomize-chart-newest": agrees(
      ...own({ helmCharts: [{ name: "queue", repo: chartRepository, releaseName: "a" }] }),
    ),
    "kustomize-chart-crds": agrees(
      ...own({
        helmCharts: [{
          name: "probe",
          repo: chartRepository,
          version: "1.0.0",
          releaseName: "a",
          includeCRDs: true,
          skipTests: true,
        }],
      }),
    ),
    "kustomize-chart-no-version": fails(
      /not found/,
      ...own({ helmCharts: [{ name: "queue", repo: chartRepository, version: "9.0.0" }] }),
    ),
    "kustomize-chart-unbuilt": fails(
      /missing in charts/,
      ...own(
        { helmCharts: [{ name: "web", releaseName: "a" }] },
        chart("charts/web", { "values.yaml": "{}" }, {
          dependencies: [{ name: "lib", version: "1.0.0", repository: "file://../../../charts/lib" }],
        }),
      ),
    ),
  };
  const settings = { "kustomize.buildOptions": "--enable-helm --load-restrictor LoadRestrictionsNone" };
  return [{ files, settings, cases: { ...fields, ...kustomizations } }];
}
