import assert from "node:assert/strict";
import { type Application, type Case, objectsIn } from "./case.ts";
import { chartOf, checkout, generator, PROJECT, releaseHead, releases, REPO_URL, ROOT } from "./fixtures.ts";
import { runOnce } from "./measure.ts";
import { pluginCall } from "./plugin.ts";

/** The usual way to do a generator's job with Helm. */
const APP_OF_APPS = `{{- range $path, $_ := .Files.Glob "apps/**.yaml" }}
{{- $release := $.Files.Get $path | splitList "\\n---" | first | fromYaml }}
---
apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  name: {{ $release.metadata.name }}
  namespace: argocd
  labels:
    managed-by: nyl
spec:
  project: default
  source:
    repoURL: ${REPO_URL}
    path: {{ dir $path }}
    targetRevision: HEAD
    plugin:
      name: nyl-v2
      env:
        - name: NYL_CMP_TEMPLATE_INPUT
          value: {{ base $path }}
        - name: NYL_RELEASE_NAME
          value: {{ $release.metadata.name }}
        - name: NYL_RELEASE_NAMESPACE
          value: {{ $release.metadata.namespace }}
  destination:
    server: https://kubernetes.default.svc
    namespace: {{ $release.metadata.namespace }}
  syncPolicy:
    automated:
      prune: true
      selfHeal: true
    syncOptions:
      - CreateNamespace=true
{{- end }}
`;

const WITHOUT_ANNOTATIONS = "bootstrap/none.yaml";

/** Five ConfigMaps of 30 keys, each with one value from nyl.toml. */
function configMaps(name: string): string {
  const keys = Array.from({ length: 29 }, (_, it) => `  key-${it}: value-${it}-of-${name}\n`).join("");
  const configMap = (index: number): string =>
    `apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: ${name}-${index}\ndata:\n  host: ${name}.{{ values.domain }}\n${keys}`;
  return releaseHead(name) + [0, 1, 2, 3, 4].map(configMap).join("---\n");
}

/** Helm cannot work out a release's inputs, so the annotation and the variables that go with it are nyl's alone. */
function sameButForInputs(ours: string, theirs: string): void {
  const applications = objectsIn<Application>(ours);
  assert.ok(applications.length > 0, "nothing was generated");
  for (const { metadata, spec: { source: { plugin } } } of applications) {
    Reflect.deleteProperty(metadata, "annotations");
    plugin.env = plugin.env.filter(({ name }) => name !== "NYL_CMP_INPUTS");
  }
  assert.deepEqual(applications, objectsIn(theirs));
}

/** The root Application as `nyl init` writes it: it watches the whole repository, and is sent only its own folder. */
const ROOT_APPLICATION: Application = {
  kind: "Application",
  metadata: { name: "root" },
  spec: {
    source: {
      path: "bootstrap",
      plugin: {
        env: [{ name: "NYL_CMP_TEMPLATE_INPUT", value: "apps.yaml" }, {
          name: "NYL_CMP_INPUTS",
          value: "/bootstrap; /",
        }],
      },
    },
    destination: { namespace: "argocd" },
  },
};

export async function* generate(dir: string, nyl: string): AsyncIterable<Case> {
  const sizes = [{ count: 10_000, inline: 2 }, { count: 1000, inline: undefined }];
  for (const { count, inline } of sizes) {
    const cwd = checkout(`${dir}/${count}/fleet`, {
      ...chartOf(".", "apps", APP_OF_APPS),
      ".helmignore": ".git\n",
      "nyl.toml": PROJECT,
      [ROOT]: generator(),
      [WITHOUT_ANNOTATIONS]: generator("none"),
      ...releases(count, configMaps),
    }, true);
    const row = (work: string, root: string, target?: number): Case => ({
      work,
      nyl: { argv: [nyl, "render", root], cwd },
      peer: { name: "Helm 4 app-of-apps", argv: ["helm4", "template", "."], cwd, target },
      check: sameButForInputs,
    });
    yield row(`Generate ${count.toLocaleString("en")} Applications`, ROOT, inline);
    const asPlugin = { ...row("The same as the plugin", ROOT, inline), nyl: pluginCall(nyl, cwd, ROOT_APPLICATION) };
    // The first render of a repository fetches it and fills the Git cache, which this row leaves out.
    await runOnce(asPlugin.nyl);
    yield asPlugin;
    yield row("The same with `manifestGeneratePaths: none`", WITHOUT_ANNOTATIONS);
  }
}
