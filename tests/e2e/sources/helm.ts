// Charts in Git, in chart repositories and in registries, with every field of a source's `helm` section.

import { chart, reporting } from "../../support/charts.ts";
import { configMap, link, yaml } from "../../support/repo.ts";
import { agrees, fails, givesNothing, notPreviewed, object, stricter } from "./case.ts";
import { PROBE } from "./servers.ts";

const VARIABLES = "NAME NAMESPACE PROJECT_NAME REVISION REVISION_SHORT REVISION_SHORT_8 SOURCE_PATH SOURCE_REPO_URL " +
  "SOURCE_TARGET_REVISION";

/** A chart of its own, with these files and these fields in Chart.yaml. */
const own = (files, metadata, helm) => [{ path: "own", helm }, { files: chart("own", files, metadata) }];
const printing = (...lines) => own({ "templates/main.yaml": reporting(...lines) });
const overridden = (text, helm, name = ".argocd-source.yaml") => own({ [name]: text }, {}, helm);
const has = (name) => `{{ .Capabilities.APIVersions.Has "${name}" | quote }}`;

const charts = {
  "chart-every-kind": agrees(...printing(
    "{{- range .Capabilities.APIVersions | toStrings | uniq }}{{ if not (hasPrefix `argoproj.io` .) }}",
    '{{ replace "/" "_" . }}: served',
    "{{- end }}{{ end }}",
  )),
  "chart-removed-kind": agrees(
    ...printing(`a: ${has("policy/v1beta1/PodSecurityPolicy")}`, `b: ${has("batch/v1beta1")}`),
  ),
  "chart-release": agrees(...printing("a: {{ toJson .Release | quote }}")),
  "chart-lookup": agrees(...printing('a: {{ lookup "v1" "Namespace" "" "default" | toJson | quote }}')),
  "chart-files": agrees(...own({
    ".helmignore": "*.bak\n/docs/\n",
    "a.bak": "a",
    "docs/b.txt": "b",
    "conf/docs/c.txt": "c",
    "templates/main.yaml": reporting('files: "{{ range $name, $_ := .Files }}{{ $name }} {{ end }}"'),
  })),
  "chart-ignored-template": agrees(...own({ ".helmignore": "templates/b*\n", "templates/b.yaml": "{{ fail `no` }}" })),
  "chart-ignore-negated": fails(/Chart.yaml file is missing/, ...own({ ".helmignore": "!keep.txt\n" })),
  "chart-ignore-two-stars": fails(/double-star/, ...own({ ".helmignore": "**/*.md\n" })),
  "chart-ignore-bad-pattern": fails(/syntax error in pattern/, ...own({ ".helmignore": "[a\n" })),
  "chart-ignored-values": agrees(
    ...own({ ".helmignore": "values*\n", "values.yaml": "a: 1", "values-b.yaml": "b: 1" }, {}, {
      valueFiles: ["values-b.yaml"],
    }),
  ),
  "chart-hidden-template": agrees(...own({ "templates/.b.yaml": configMap("b"), "templates/_c.yaml": configMap("c") })),
  "chart-linked-template": agrees({ path: "own" }, {
    files: { ...chart("own", { "templates/b.yaml": link("../../b.yaml") }), "b.yaml": configMap("b") },
  }),
  "chart-dangling-link": fails(/no such file/, ...own({ "notes.txt": link("nowhere") })),
  "chart-path-is-link": givesNothing({ path: "alias" }, { files: { alias: link("charts/lib") } }),
  "chart-path-is-link-explicit": agrees({ path: "alias", helm: { releaseName: "a" } }, {
    files: { alias: link("charts/lib") },
  }),
  "chart-null-default": agrees(...own({ "values.yaml": "a: null\nb: {c: null}\n" })),
  "chart-kept-newlines": agrees(...printing("text: |+", "  one", "", "")),
  "chart-prints-nothing": givesNothing(...own({ "templates/main.yaml": "# nothing" })),
  "chart-prints-list": agrees(...own({ "templates/b.yaml": { apiVersion: "v1", kind: "List", items: [object("b")] } })),
  "chart-prints-twice": agrees(
    ...own({ "templates/b.yaml": configMap("b", "n: '1'"), "templates/c.yaml": configMap("b", "n: '2'") }),
  ),
  "chart-prints-no-kind": fails(/Kind/, ...own({ "templates/b.yaml": "replicas: 3" })),
  "chart-prints-bad-yaml": fails(/YAML parse error/, ...own({ "templates/b.yaml": "a: [" })),
  "chart-null-annotation": fails(
    /tracking info/,
    ...own({ "templates/b.yaml": `${configMap("b")}  annotations:\n    a: {{ .Values.none }}\n` }),
  ),
  "chart-hooks": agrees(
    ...own({ "templates/b.yaml": `${configMap("b")}  annotations:\n    helm.sh/hook: pre-install,test\n` }),
  ),
  "chart-required": fails(/needs a host/, ...printing('a: {{ required "needs a host" .Values.host }}')),
  "chart-notes-fail": fails(/in notes/, ...own({ "templates/NOTES.txt": '{{ fail "in notes" }}' })),
  "chart-reads-environment": fails(/"env" not defined/, ...printing('a: {{ env "HOME" }}')),
  "chart-library": fails(/library charts/, ...own({}, { type: "library" })),
  "chart-no-version": fails(/version is required/, ...own({}, { version: "" })),
  "chart-odd-version": fails(/is invalid/, ...own({}, { version: "latest" })),
  "chart-no-name": fails(/name is required/, ...own({}, { name: "" })),
  "chart-too-old-cluster": fails(/requires kubeVersion/, ...own({}, { kubeVersion: ">=1.99" })),
  "chart-bad-values": fails(/values.yaml/, ...own({ "values.yaml": "a: [" })),
  "chart-bad-schema": fails(/schema/, ...own({ "values.schema.json": "{" })),
  "chart-missing": fails(/Chart.yaml/, { path: "envs", helm: { releaseName: "a" } }),
  "chart-with-a-name-too-long-for-a-helm-release-to-have-it": fails(/release name/, { path: "charts/lib" }),
};

const parameter = (name, value, more) => ({ name, value, ...more });

const overrides = {
  "override-lower-case": agrees(
    ...overridden(
      "helm:\n  parameters:\n  - {name: tag, value: '1', forcestring: true}\n",
      undefined,
      ".argocd-source-override-lower-case.yaml",
    ),
  ),
  "override-upper-case": agrees(...overridden({ Helm: { ReleaseName: "upper" } })),
  "override-case-loses": agrees(...overridden({ helm: { ReleaseName: "upper" } }, { releaseName: "own" })),
  "override-case-wins": agrees(...overridden({ helm: { releasename: "lower" } }, { releaseName: "own" })),
  "override-replaces-list": agrees(
    ...overridden({ helm: { parameters: [parameter("b", "2")] } }, {
      parameters: [parameter("a", "1", { forceString: true }), parameter("c", "3")],
    }),
  ),
  "override-empties-list": agrees(...overridden({ helm: { parameters: [] } }, { parameters: [parameter("a", "1")] })),
  "override-null-field": agrees(...overridden({ helm: { releaseName: null } }, { releaseName: "own" })),
  "override-null-section": agrees(...overridden({ helm: null }, { releaseName: "own" })),
  "override-false": agrees(
    ...overridden({ helm: { ignoreMissingValueFiles: false, releaseName: "" } }, { releaseName: "own" }),
  ),
  "override-merges-values": agrees(
    ...overridden({ helm: { valuesObject: { a: { c: 2 } } } }, { valuesObject: { a: { b: 1 } } }),
  ),
  "override-unknown-field": agrees(...overridden({ helm: { force: true }, note: "a" })),
  "override-empty-section": givesNothing(...overridden({ directory: {} })),
  "override-for-another": agrees(
    ...overridden({ helm: { releaseName: "no" } }, undefined, ".argocd-source-other.yaml"),
  ),
  "override-qualified": agrees(
    ...overridden({ helm: { releaseName: "no" } }, undefined, ".argocd-source-team_override-qualified.yaml"),
  ),
  "override-two-documents": agrees(
    ...overridden([{ helm: { releaseName: "first" } }, { helm: { releaseName: "last" } }]),
  ),
  "override-empty-file": fails(/Invalid JSON Patch/, ...overridden("", { releaseName: "own" })),
  "override-number": fails(/cannot unmarshal number/, ...overridden({ helm: { parameters: [parameter("tag", 1)] } })),
  "override-list": fails(/source parameters/, ...overridden("- a\n")),
  "override-bad-yaml": fails(/source parameters/, ...overridden("helm: [")),
  "override-second-tool": fails(
    /multiple application sources/,
    ...overridden({ kustomize: { images: ["a:1"] } }, { releaseName: "a" }),
  ),
};

export function helmGroups(servers) {
  const { chartRepository, registry, fileServer } = servers;
  const probe = (helm) => ({ path: "charts/probe", helm });
  const published = (helm, targetRevision = "1.0.0") => ({
    repoURL: chartRepository,
    chart: "probe",
    targetRevision,
    helm,
  });
  const numbered = (...paths) => paths.map((path, index) => [`layers/${path}`, { last: path, [`n${index}`]: path }]);
  const inRegistry = (targetRevision) => ({ repoURL: registry.replace("oci://", ""), chart: "probe", targetRevision });
  const files = {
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
  };
  const fields = {
    "helm": agrees({ path: "charts/probe" }),
    "helm-empty-section": agrees({ path: "charts/probe", directory: { recurse: false }, helm: {} }),
    "helm-names": agrees(probe({ releaseName: "other", namespace: "elsewhere", version: "v3", passCredentials: true })),
    "helm-value-files": agrees(probe({ valueFiles: ["values-inner.yaml", "../../envs/prod.yaml", "/envs/two.yaml"] })),
    "helm-repeated-file": agrees(
      probe({ valueFiles: ["values-inner.yaml", "/envs/prod.yaml", "./values-inner.yaml"] }),
    ),
    "helm-missing-files": agrees(probe({
      valueFiles: ["no.yaml", "no-*.yaml", "/envs/prod.yaml"],
      ignoreMissingValueFiles: true,
    })),
    "helm-no-ref": agrees(probe({ valueFiles: ["$values/envs/prod.yaml"] })),
    "helm-pattern": agrees(probe({ valueFiles: ["/layers/*.yaml"] })),
    "helm-deep-pattern": agrees(probe({ valueFiles: ["/layers/**/*.yaml"] })),
    "helm-deep-pattern-2": agrees(probe({ valueFiles: ["/layers/m/**/*.yaml"] })),
    "helm-pattern-and-name": agrees(probe({ valueFiles: ["/layers/z.yaml", "/layers/[a-z].yaml"] })),
    "helm-value-url": agrees(probe({ valueFiles: [`${fileServer}/values.yaml`] })),
    "helm-values": agrees(probe({ valueFiles: ["/envs/prod.yaml"], values: "from: text\nlist: [1, on]\n" })),
    "helm-values-object": agrees(probe({
      values: "lost: true",
      valuesObject: { from: "object", n: 1.5, on: "on", big: 1e7 },
    })),
    "helm-parameters": agrees(probe({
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
    })),
    "helm-file-parameters": agrees(probe({ fileParameters: [{ name: "motd", path: "motd.txt" }] })),
    "helm-variables": agrees(probe({
      valueFiles: ["/envs/$ARGOCD_APP_NAME.yaml"],
      values: "untouched: $ARGOCD_APP_NAME",
      parameters: [
        ...VARIABLES.split(" ").map((name) => ({ name, value: `\${ARGOCD_APP_${name}}`, forceString: true })),
        { name: "others", value: "$$5 $HOME ${KUBE_VERSION} $" },
      ],
    })),
    "helm-skips": agrees(probe({ skipCrds: true, skipTests: true, skipSchemaValidation: true, values: "count: many" })),
    "helm-cluster": agrees(probe({ kubeVersion: "v1.29.3-eks", apiVersions: ["example.test/v1"] })),
    "helm-dependencies": agrees({ path: "charts/umbrella", helm: { values: "near: {a: 1}\nprobe: {b: 2}" } }),
    "helm-overridden": agrees({ path: "charts/overridden", helm: { valuesObject: { gone: 1, kept: 2 } } }),
    "helm-repository": agrees(published({ valueFiles: ["values-inner.yaml"] })),
    "helm-range": agrees(published({ parameters: [{ name: "revision", value: "$ARGOCD_APP_REVISION" }] }, "1.*")),
    "helm-registry": agrees({ repoURL: registry.replace("oci://", ""), chart: "probe", targetRevision: "1.0.0" }),
    "helm-oci-source": agrees({ repoURL: `${registry}/probe`, path: ".", targetRevision: "1.0.0" }),
    "helm-no-file": fails(/no such file/, probe({ valueFiles: ["no.yaml"] })),
    "helm-no-match": fails(/matched no files/, probe({ valueFiles: ["no-*.yaml"] })),
    "helm-outside": fails(/outside repository root/, probe({ valueFiles: ["../../../outside.yaml"] })),
    "helm-schema": fails(/schema/, probe({ values: "count: many" })),
    "helm-no-version": fails(/not found/, published({}, "9.0.0")),

    "helm-version-2": fails(/not supported/, probe({ version: "v2" })),
    "helm-version-3": fails(/not supported/, probe({ version: "3" })),
    "helm-bad-release-name": fails(/release name/, probe({ releaseName: "Not_Valid" })),
    "helm-release-template": notPreviewed(probe({ releaseName: "{{ lower `A` }}" })),
    "helm-no-namespace": agrees({ path: "own" }, {
      files: chart("own", { "templates/main.yaml": `${configMap("a")}  namespace: {{ .Release.Namespace }}\n` }),
      spec: { destination: { name: "in-cluster" } },
    }),
    "helm-own-api-versions": agrees(probe({ apiVersions: ["example.test/v1"] })),
    "helm-old-cluster": agrees(probe({ kubeVersion: "1.20" })),
    "helm-bad-cluster": fails(/kubernetes version/, probe({ kubeVersion: "new" })),
    "helm-values-list": fails(/cannot unmarshal array/, probe({ values: "- a" })),
    "helm-values-bad": fails(/failed to parse/, probe({ values: "a: [" })),
    "helm-values-comment": agrees(probe({ values: "# nothing" })),
    "helm-values-object-empty": agrees(probe({ values: "lost: true", valuesObject: {} })),
    "helm-values-object-null": agrees(probe({ valuesObject: { kept: { a: null } } })),
    "helm-values-object-text": fails(/valuesObject/, probe({ valuesObject: "a: 1" })),
    "helm-values-object-quoting": agrees(
      probe({ valuesObject: { a: "0644", b: "1e3", c: "null", d: "x\n\n", 1: "~" } }),
    ),
    "helm-values-mapping": fails(/must be of type string/, probe({ values: { a: 1 } })),
    "helm-file-is-folder": fails(/is a directory/, probe({ valueFiles: ["templates"], ignoreMissingValueFiles: true })),
    "helm-file-empty-name": fails(/is a directory/, probe({ valueFiles: [""] })),
    "helm-file-empty": agrees(probe({ valueFiles: ["/empty.yaml"] }), { files: { "empty.yaml": "" } }),
    "helm-file-windows": agrees(probe({ valueFiles: ["/crlf.yaml"] }), {
      files: { "crlf.yaml": "\ufeffa: |\r\n  one\r\n  two\r\n" },
    }),
    "helm-file-linked": agrees(probe({ valueFiles: ["/alias.yaml", "/envs/prod.yaml"] }), {
      files: { "alias.yaml": link("envs/prod.yaml") },
    }),
    "helm-file-comma": fails(/no such file/, probe({ valueFiles: ["/a,b.yaml"] }), { files: { "a,b.yaml": "a: 1" } }),
    "helm-file-missing-outside": fails(
      /outside repository root/,
      probe({ valueFiles: ["../../../a.yaml"], ignoreMissingValueFiles: true }),
    ),
    "helm-file-missing-url": fails(
      /404/,
      probe({ valueFiles: [`${fileServer}/none.yaml`], ignoreMissingValueFiles: true }),
    ),
    "helm-pattern-braces": agrees(probe({ valueFiles: ["/layers/{z,a}*.yaml"] })),
    "helm-pattern-hidden": agrees(probe({ valueFiles: ["/hidden/*.yaml"] }), {
      files: { "hidden/.a.yaml": "a: 1", "hidden/b.yaml": "b: 1" },
    }),
    "helm-pattern-folder": fails(/is a directory/, probe({ valueFiles: ["/layers/*"] })),
    "helm-parameter-number": fails(/must be of type string/, probe({ parameters: [parameter("count", 3)] })),
    "helm-parameter-both-ways": agrees(
      probe({ parameters: [parameter("a", "1", { forceString: true }), parameter("a", "2")] }),
    ),
    "helm-parameter-bad-index": fails(/parsing --set/, probe({ parameters: [parameter("a[x]", "1")] })),
    "helm-parameter-json": agrees(probe({ parameters: [parameter("a", '{"b":1}')] })),
    "helm-file-parameter-missing": fails(
      /no such file/,
      probe({ fileParameters: [{ name: "a", path: "no.txt" }], ignoreMissingValueFiles: true }),
    ),
    "helm-file-parameter-equals": stricter(
      "helm would read the file that the name goes on to give, wherever that is",
      probe({ fileParameters: [{ name: "a=motd.txt,b", path: "motd.txt" }] }),
    ),
  };
  const publishing = {
    "published-plain-http": agrees({ ...published(), repoURL: servers.plainChartRepository }),
    "published-trailing-slash": agrees({ ...published(), repoURL: `${chartRepository}/` }),
    "published-any": agrees(published({}, "*")),
    "published-caret": agrees(published({}, "^1.0.0")),
    "published-with-v": agrees(published({}, "v1.2.0")),
    "published-two-parts": agrees(published({}, "1.2")),
    "published-no-prerelease": agrees({ ...published({}, ">=2"), chart: "queue" }),
    "published-prerelease": agrees({ ...published({}, ">=2.0.0-0"), chart: "queue" }),
    "published-with-path": agrees({ ...published(), path: "ignored" }),
    "published-head": fails(/invalid revision|improper constraint/, published({}, "HEAD")),
    "published-latest": fails(/invalid revision|improper constraint/, published({}, "latest")),
    "published-empty-range": fails(/not found/, published({}, "9.x")),
    "published-no-chart": fails(/not found/, { ...published(), chart: "none" }),
    "published-no-file": fails(/no such file/, published({ valueFiles: ["no.yaml"] })),
    "published-file-outside": fails(/outside repository root/, published({ valueFiles: ["../values.yaml"] })),
    "published-no-credentials": notPreviewed({
      ...published(),
      repoURL: servers.privateChartRepository,
      chart: "queue",
    }),
    "published-server-down": notPreviewed({ ...published(), repoURL: servers.busyChartRepository }),
    "published-by-plugin": notPreviewed({ ...published(), repoURL: "gs://bucket/charts" }),
    "registry-range": agrees({ ...inRegistry("1.x"), chart: "queue" }),
    "registry-no-tag": fails(/not found/, inRegistry("9.0.0")),
    "oci-latest": agrees({ repoURL: `${registry}/probe`, path: ".", targetRevision: "latest" }),
    "oci-no-tag": fails(/not found|cannot get digest/, {
      repoURL: `${registry}/probe`,
      path: ".",
      targetRevision: "9.0.0",
    }),
    "oci-with-chart": agrees({ repoURL: `${registry}/probe`, chart: "probe", targetRevision: "1.0.0" }),
    "oci-folder": agrees({ repoURL: `${registry}/probe`, path: "crds", targetRevision: "1.0.0" }),
  };
  return [{ files, cases: { ...fields, ...publishing, ...charts, ...overrides } }];
}
