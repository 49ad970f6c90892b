// Every kind of source, and every field of each. `sources` must render alike in Argo CD and nyl, and `broken` in neither.

import { chart, reporting } from "../../support/charts.ts";
import { configMap, link, yaml } from "../../support/repo.ts";
import { annotating, deployment, setting } from "../../support/sources.ts";

const object = (name) => ({ apiVersion: "v1", kind: "ConfigMap", metadata: { name } });
const utf16 = (text) => new Uint8Array(Uint16Array.from(`\ufeff${text}`, (it) => it.charCodeAt(0)).buffer);
const VARIABLES = "NAME NAMESPACE PROJECT_NAME REVISION REVISION_SHORT REVISION_SHORT_8 SOURCE_PATH SOURCE_REPO_URL " +
  "SOURCE_TARGET_REVISION";

export const directories = () => ({
  files: {
    "plain/a.yaml": [configMap("a", "text: '{{ values.x }}'", "octal: '0644'"), "# nothing", configMap("a2")],
    "plain/b.yml": `\ufeff${configMap("b")}`.replaceAll("\n", "\r\n"),
    "plain/c.json": JSON.stringify(object("c")),
    "plain/list.yaml": { apiVersion: "v1", kind: "List", items: [object("item-1"), object("item-2")] },
    "plain/no-items.yaml": { apiVersion: "v1", kind: "ConfigMapList", items: null },
    "plain/wide.yaml": utf16(configMap("wide")),
    "plain/.hidden.yaml": configMap("hidden"),
    "plain/upper.YAML": configMap("upper"),
    "plain/notes.txt": configMap("notes"),
    "plain/values.yaml": "replicas: 3\n",
    "plain/not-yaml.yaml": "{{ if }}: [\n",
    "plain/empty.yaml": "",
    "plain/skipped.yaml": `# +argocd:skip-file-rendering\n${configMap("skipped")}`,
    "plain/linked.yaml": link("../elsewhere/target.yaml"),
    "plain/dangling.yaml": link("nowhere.yaml"),
    "plain/linked-folder": link("../elsewhere"),
    "plain/sub/d.yaml": configMap("d"),
    "plain/sub/.deep/e.json": JSON.stringify(object("e")),
    "elsewhere/target.yaml": configMap("target"),
    "overridden/.argocd-source.yaml": { directory: { recurse: true, exclude: "x.yaml" } },
    "overridden/x.yaml": configMap("x"),
    "overridden/sub/y.yaml": configMap("deep"),
    "data/package.json": '{"name": "tool"}',
    "half/a.yaml": [configMap("a"), "replicas: 3"],
    "lookalike/myChart.yaml": configMap("a"),
  },
  sources: {
    "directory": { path: "plain" },
    "directory-recurse": { path: "./plain/", directory: { recurse: true } },
    "directory-include": { path: "plain", directory: { recurse: true, include: "{*.json,sub/?.y[a]ml}" } },
    "directory-one-choice": { path: "plain", directory: { include: "{a.yaml}" } },
    "directory-exclude": { path: "plain", directory: { recurse: true, include: "*.y*ml", exclude: "{sub/*,[!ab]*}" } },
    "directory-overridden": { path: "overridden" },
    "directory-explicit": { path: "lookalike", directory: { include: "*" } },
  },
  broken: {
    "directory-missing": { path: "nowhere" },
    "directory-absolute": { path: "/plain" },
    "directory-other-json": { path: "data" },
    "directory-half": { path: "half" },
    "directory-lookalike": { path: "lookalike" },
    "two-tools": { path: "plain", directory: { recurse: true }, helm: { releaseName: "a" } },
  },
});

/** The files of a chart that prints all that it is told. */
export const PROBE = {
  "values.yaml": { from: "chart", kept: { a: 1, b: 2 } },
  "values-inner.yaml": { from: "inner" },
  "templates/main.yaml": reporting(
    "values: {{ toJson .Values | quote }}",
    "namespace: {{ .Release.Namespace }}",
    "kubernetes: {{ .Capabilities.KubeVersion.Version }}",
    'widgets: "{{ .Capabilities.APIVersions.Has `example.test/v1` }}"',
    "version: {{ .Chart.Version }}",
  ),
  "templates/test.yaml": { ...object("test"), metadata: { name: "test", annotations: { "helm.sh/hook": "test" } } },
  "crds/widget.yaml": {
    apiVersion: "apiextensions.k8s.io/v1",
    kind: "CustomResourceDefinition",
    metadata: { name: "widgets.example.test" },
    spec: { group: "example.test", scope: "Cluster", names: { kind: "Widget", plural: "widgets" } },
  },
  "values.schema.json": JSON.stringify({ properties: { count: { type: "integer" } } }),
};

export function charts({ chartRepository, registry, fileServer, otherRepository }) {
  const probe = (helm) => ({ path: "charts/probe", helm });
  const published = (helm, targetRevision = "1.0.0") => ({
    repoURL: chartRepository,
    chart: "probe",
    targetRevision,
    helm,
  });
  const numbered = (...paths) => paths.map((path, index) => [`layers/${path}`, { last: path, [`n${index}`]: path }]);
  return {
    files: {
      ...chart("charts/probe", { ...PROBE, "motd.txt": "Hello,\r\nworld\n" }),
      ...chart("charts/lib"),
      ...chart("charts/umbrella", {}, {
        dependencies: [
          { name: "lib", version: "1.0.0", repository: "file://../lib", alias: "near" },
          { name: "probe", version: "1.0.0", repository: chartRepository },
        ],
      }),
      ...chart("charts/overridden", {
        ".argocd-source.yaml": { helm: { releaseName: "shared", parameters: [{ name: "a", value: "1" }] }, path: "x" },
        ".argocd-source-helm-overridden.yaml": { helm: { releaseName: "own", valuesObject: { gone: null } } },
      }),
      "envs/prod.yaml": "from: prod\nbig: 12345678901234567890\nmode: 0644\nanswer: yes\nkept: {a: null}\n",
      "envs/helm-variables.yaml": { from: "the Application's name" },
      "envs/two.yaml": yaml({ first: 1 }, { second: 2 }),
      ...Object.fromEntries(numbered("a.yaml", "z.yaml", "m/a.yaml", "m/n/a.yaml", "m-n/a.yaml", "m/z.yaml")),
    },
    sources: {
      "helm": { path: "charts/probe" },
      "helm-empty-section": { path: "charts/probe", directory: { recurse: false }, helm: {} },
      "helm-names": probe({ releaseName: "other", namespace: "elsewhere", version: "v3", passCredentials: true }),
      "helm-value-files": probe({ valueFiles: ["values-inner.yaml", "../../envs/prod.yaml", "/envs/two.yaml"] }),
      "helm-repeated-file": probe({ valueFiles: ["values-inner.yaml", "/envs/prod.yaml", "./values-inner.yaml"] }),
      "helm-missing-files": probe({
        valueFiles: ["no.yaml", "no-*.yaml", "/envs/prod.yaml"],
        ignoreMissingValueFiles: true,
      }),
      "helm-no-ref": probe({ valueFiles: ["$values/envs/prod.yaml"] }),
      "helm-pattern": probe({ valueFiles: ["/layers/*.yaml"] }),
      "helm-deep-pattern": probe({ valueFiles: ["/layers/**/*.yaml"] }),
      "helm-deep-pattern-2": probe({ valueFiles: ["/layers/m/**/*.yaml"] }),
      "helm-pattern-and-name": probe({ valueFiles: ["/layers/z.yaml", "/layers/[a-z].yaml"] }),
      "helm-value-url": probe({ valueFiles: [`${fileServer}/values.yaml`] }),
      "helm-values": probe({ valueFiles: ["/envs/prod.yaml"], values: "from: text\nlist: [1, on]\n" }),
      "helm-values-object": probe({
        values: "lost: true",
        valuesObject: { from: "object", n: 1.5, on: "on", big: 1e7 },
      }),
      "helm-parameters": probe({
        values: "from: text",
        parameters: [
          { name: "from", value: "first" },
          { name: "from", value: "a,b\\,c" },
          { name: "number", value: "007" },
          { name: "count", value: "3" },
          { name: "text", value: "3", forceString: true },
          { name: "list", value: "{a,b}" },
          { name: "kept.a", value: "null" },
          { name: "dotted\\.key[1].x", value: "--set=y" },
          { name: "empty" },
        ],
      }),
      "helm-file-parameters": probe({ fileParameters: [{ name: "motd", path: "motd.txt" }] }),
      "helm-variables": probe({
        valueFiles: ["/envs/$ARGOCD_APP_NAME.yaml"],
        values: "untouched: $ARGOCD_APP_NAME",
        parameters: [
          ...VARIABLES.split(" ").map((name) => ({ name, value: `\${ARGOCD_APP_${name}}`, forceString: true })),
          { name: "others", value: "$$5 $HOME ${KUBE_VERSION} $" },
        ],
      }),
      "helm-skips": probe({ skipCrds: true, skipTests: true, skipSchemaValidation: true, values: "count: many" }),
      "helm-cluster": probe({ kubeVersion: "v1.29.3-eks", apiVersions: ["example.test/v1"] }),
      "helm-dependencies": { path: "charts/umbrella", helm: { values: "near: {a: 1}\nprobe: {b: 2}" } },
      "helm-overridden": { path: "charts/overridden", helm: { valuesObject: { gone: 1, kept: 2 } } },
      "helm-repository": published({ valueFiles: ["values-inner.yaml"] }),
      "helm-range": published({ parameters: [{ name: "revision", value: "$ARGOCD_APP_REVISION" }] }, "1.*"),
      "helm-registry": { repoURL: registry.replace("oci://", ""), chart: "probe", targetRevision: "1.0.0" },
      "helm-oci-source": { repoURL: `${registry}/probe`, path: ".", targetRevision: "1.0.0" },
      "several-values": [
        published({
          valueFiles: ["$values/envs/prod.yaml", "$other/values.yaml", "$values/layers/m/*.yaml"],
          fileParameters: [{ name: "motd", path: "$values/charts/probe/motd.txt" }],
        }),
        { ref: "values" },
        { ref: "other", repoURL: otherRepository, targetRevision: "v1" },
      ],
      "several-kinds": [
        probe({ valueFiles: ["$plain/envs/prod.yaml"] }),
        { path: "plain", ref: "plain" },
        { path: "base" },
        { path: "release", plugin: { name: "nyl-v2", env: [{ name: "NYL_CMP_TEMPLATE_INPUT", value: "web.yaml" }] } },
      ],
    },
    broken: {
      "helm-no-file": probe({ valueFiles: ["no.yaml"] }),
      "helm-no-match": probe({ valueFiles: ["no-*.yaml"] }),
      "helm-outside": probe({ valueFiles: ["../../../outside.yaml"] }),
      "helm-schema": probe({ values: "count: many" }),
      "helm-no-version": published({}, "9.0.0"),
    },
  };
}

export function kustomizations({ chartRepository, fileServer, otherRepository }) {
  const base = (kustomize) => ({ path: "base", kustomize });
  const builtIn = (kind, fields) => ({
    apiVersion: "builtin",
    kind,
    metadata: { name: kind.toLowerCase() },
    ...fields,
  });
  const target = { kind: "Deployment" };
  return {
    files: {
      "release/web.yaml": configMap("from-nyl", "sum: '{{ 1 + 1 }}'"),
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
    },
    sources: {
      "kustomize": { path: "base" },
      "kustomize-overlay": { path: "overlay" },
      "kustomize-names": base({ namePrefix: "-a-", nameSuffix: "-z", namespace: "elsewhere" }),
      "kustomize-images": base({
        images: ["nginx=registry.test/web:$ARGOCD_APP_REVISION_SHORT", "unused:2"],
        replicas: [{ name: "web", count: "3" }],
      }),
      "kustomize-labels": base({ commonLabels: { app2: "$ARGOCD_APP_NAME", team: "b" }, forceCommonLabels: true }),
      "kustomize-no-selector": base({ commonLabels: { tier: "1" }, labelWithoutSelector: true }),
      "kustomize-templates": base({
        commonLabels: { tier: "1" },
        labelWithoutSelector: true,
        labelIncludeTemplates: true,
      }),
      "kustomize-annotations": base({
        commonAnnotations: { owner: "$ARGOCD_APP_NAME", url: "https://a.test/b,c" },
        forceCommonAnnotations: true,
      }),
      "kustomize-envsubst": base({ commonAnnotations: { app: "$ARGOCD_APP_NAME" }, commonAnnotationsEnvsubst: true }),
      "kustomize-patches": base({
        patches: [
          { target: { ...target, labelSelector: "app=web" }, patch: setting("/spec/minReadySeconds", 2) },
          { target, path: "extra.json" },
          { target, patch: yaml({ ...deployment("renamed"), spec: {} }), options: { allowNameChange: true } },
        ],
      }),
      "kustomize-components": base({
        components: ["../components/one", "../components/none", "../components/two"],
        ignoreMissingComponents: true,
      }),
      "kustomize-outside": { path: "outside" },
      "kustomize-remote": { path: "remote" },
      "kustomize-charts": { path: "charted" },
      "kustomize-cluster": { path: "charted", kustomize: { kubeVersion: "1.28.1", apiVersions: ["example.test/v1"] } },
    },
    broken: {
      "kustomize-label-clash": base({ commonLabels: { team: "b" } }),
      "kustomize-no-component": base({ components: ["../components/none"] }),
      "kustomize-cycle": { path: "cycle/a" },
      "kustomize-incomplete": { path: "incomplete" },
      "kustomize-misspelt": { path: "misspelt" },
      "kustomize-none": { path: "plain", kustomize: { namePrefix: "a-" } },
    },
  };
}
