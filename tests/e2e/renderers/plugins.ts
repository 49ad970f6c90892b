import { chart, reporting } from "../../support/charts.ts";
import { plugin, renderedBy, shell } from "../../support/plugins.ts";
import { configMap } from "../../support/repo.ts";
import { agrees, fails, object } from "../sources/case.ts";
import { PROBE } from "../sources/servers.ts";

const VAULT = "argocd-vault-plugin generate -";

/** nyl recognises these from the ConfigMap that the fleet deploys. */
export const DECLARED = [
  plugin("kustomize", `set -e; kustomize build --enable-helm . | ${VAULT}`, { version: "v1" }),
  plugin("bare", { command: ["kustomize", "build"] }, { discover: { fileName: "./claim-*.txt" } }),
  plugin(
    "helm",
    shell(
      `set -o pipefail; helm template $ARGOCD_APP_NAME -n $ARGOCD_APP_NAMESPACE \${ARGOCD_ENV_ARGS} \\
        -f <(echo "$ARGOCD_ENV_VALUES") . |
        ${VAULT}`,
      "bash",
    ),
    { discover: { find: shell("find . -name 'values-inner.yaml' && find . -maxdepth 1 -name claim.helm") } },
  ),
  plugin(
    "updating",
    'helm template . --name-template "$ARGOCD_APP_NAME-x" --namespace=${ARGOCD_ENV_NAMESPACE:-other} --include-crds ' +
      "--kube-version $KUBE_VERSION --api-versions $KUBE_API_VERSIONS",
    { init: shell("helm dependency update") },
  ),
  plugin("vault", { command: ["argocd-vault-plugin", "generate", "./"] }, {
    discover: { find: { glob: "**/claim.vault" } },
  }),
];

/** nyl.toml has to say what these are. */
export const TABLED = [
  plugin("substituting", "kustomize build . | envsubst '$ARGOCD_ENV_COUNT $ARGOCD_APP_NAME'"),
  plugin(
    "staged",
    'cd . && helm template "$ARGOCD_ENV_RELEASE" . -n "$ARGOCD_APP_NAMESPACE" -f "stage-$ARGOCD_ENV_STAGE.yaml"',
  ),
];

const REPORT = `printf '{"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "told"}, "data": {'
env | grep -E '^(ARGOCD_(APP|ENV)_|PARAM_|KUBE_VERSION)' | sort | while IFS='=' read -r name value; do
  printf '"%s": "%s", ' "$name" "$(printf %s "$value" | base64 -w0)"
done
printf '"made": "%s"}}' "$(cat made ../shared/word)"`;

/** `--plugin` has nyl run these. */
export const GIVEN = [
  plugin("reporting", REPORT, { init: shell("printf init- > made") }),
  plugin("scripted", { command: ["./render.sh"] }, {
    preserveFileMode: true,
    discover: { find: shell("test -f render.sh && echo yes") },
  }),
  plugin("helmfile", "helmfile template --quiet"),
];

const TABLES = `
[preview.plugins.substituting]
renderer = "kustomize"
envsubst = true

[preview.plugins.staged]
renderer = "helm"
release_name = "$ARGOCD_ENV_RELEASE"
options = '-f "stage-$ARGOCD_ENV_STAGE.yaml"'
`;

const kustomization = {
  "k/kustomization.yaml": { namePrefix: "k-", resources: ["a.yaml"] },
  "k/a.yaml": configMap("a", "k: v"),
};
const inflating = {
  ...chart("k/charts/probe", PROBE),
  "k/kustomization.yaml": { helmCharts: [{ name: "probe", releaseName: "r", namespace: "n", valuesInline: { a: 1 } }] },
};
const probe = { ...chart("probe", PROBE), "probe/stage-prod.yaml": { from: "prod", kept: { b: null } } };
const executable = (path) => (fleet) => {
  Deno.chmodSync(`${fleet.dir}/${path}`, 0o755);
  fleet.commit();
};

export function pluginCases(chartRepository) {
  const dependencies = [{ name: "queue", version: "1.x", repository: chartRepository }];
  const umbrella = chart("probe", PROBE, { dependencies });
  const staleLock = { dependencies: [{ ...dependencies[0], version: "1.0.0" }], digest: "sha256:0" };
  const published = (chart) => ({ repoURL: chartRepository, chart, targetRevision: "1.0.0" });
  return {
    "plugin-kustomize": agrees(renderedBy("kustomize-v1", "k"), { files: kustomization }),
    "plugin-kustomize-chart": agrees(renderedBy("kustomize-v1", "k"), { files: inflating }),
    "plugin-discovered-by-file": agrees({ path: "k" }, { files: { ...kustomization, "k/claim-1.txt": "" } }),
    "plugin-without-helm": fails(/enable-helm/, { path: "k" }, {
      files: {
        "k/kustomization.yaml": inflating["k/kustomization.yaml"],
        ...chart("k/charts/probe"),
        "k/claim-1.txt": "",
      },
    }),
    "plugin-named-but-not-matching": fails(/could not find/, renderedBy("bare", "k"), { files: kustomization }),
    "plugin-discovered-by-find": agrees({ path: "probe" }, { files: probe }),
    "plugin-not-asked": agrees({ path: "probe", helm: { releaseName: "own" } }, { files: probe }),
    "plugin-helm": agrees(
      renderedBy("helm", "probe", {
        ARGS: "-f values-inner.yaml,stage-prod.yaml --set a=1,b={2,3} --set-string c=4 --set-file d=stage-prod.yaml",
        VALUES: "from: $ARGOCD_APP_NAME\nprice: $$5",
      }),
      { files: probe },
    ),
    "plugin-helm-unbuilt": fails(/missing in charts/, renderedBy("helm", "probe"), { files: umbrella }),
    "plugin-helm-updating": agrees(renderedBy("updating", "probe"), {
      files: { ...umbrella, "probe/Chart.lock": staleLock },
    }),
    "plugin-published-chart": agrees({ ...published("queue"), plugin: renderedBy("updating", ".").plugin }),
    "plugin-published-chart-discovered": agrees(published("probe")),
    "plugin-published-chart-passed-over": agrees(published("queue")),
    "plugin-vault-folder": agrees({ path: "v", plugin: {} }, {
      files: { "v/a.yaml": configMap("a", "k: <k>"), "v/deep/er/b.yaml": configMap("b"), "v/deep/er/claim.vault": "" },
    }),
    "table-envsubst": agrees(renderedBy("substituting", "k", { COUNT: "3" }), {
      files: {
        ...kustomization,
        "k/a.yaml": object("a", {}, {
          data: { name: "${ARGOCD_APP_NAME}", count: "x$ARGOCD_ENV_COUNT" },
        }),
        "nyl.toml": TABLES,
      },
    }),
    "table-helm": agrees(renderedBy("staged", "probe", { RELEASE: "blue", STAGE: "prod" }), {
      files: { ...probe, "nyl.toml": TABLES },
    }),
    "run-variables": agrees({
      path: "app",
      plugin: {
        ...renderedBy("reporting", "app", { AT: "$ARGOCD_APP_REVISION_SHORT on $KUBE_VERSION" }).plugin,
        parameters: [{ name: "a-b", string: "<x>" }, { name: "l", array: ["p", "q"] }, {
          name: "m",
          map: { "z.y": "1", b: "2" },
        }],
      },
    }, { files: { "app/empty": "", "shared/word": "shared" } }),
    "run-discovered": agrees({ path: "app" }, {
      files: { "app/render.sh": "#!/bin/sh\nsed s/plain/scripted/ a.yaml\n", "app/a.yaml": configMap("plain") },
      prepare: executable("app/render.sh"),
    }),
    "run-failing": fails(/exit status/, renderedBy("helmfile", "app"), { files: { "app/empty": "" } }),
    "run-helmfile": agrees(renderedBy("helmfile", "app"), {
      files: {
        ...chart("web", { "templates/main.yaml": reporting("values: {{ toJson .Values | quote }}") }),
        "app/helmfile.yaml": { releases: [{ name: "web", namespace: "shop", chart: "../web", values: [{ a: 1 }] }] },
      },
    }),
  };
}
