import assert from "node:assert/strict";
import { type Application, type Case, objectsIn } from "./case.ts";
import {
  chartOf,
  checkout,
  type Files,
  generator,
  PROJECT,
  releaseHead,
  releases,
  REPO_URL,
  ROOT,
} from "./fixtures.ts";
import { runOnce } from "./measure.ts";
import { pluginCall } from "./plugin.ts";

/** The usual way to do a generator's job with Helm. */
const APP_OF_APPS = `{{- range $path, $_ := .Files.Glob "apps/**/release.yaml" }}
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

const MACROS = `{% macro labels(tier="backend") -%}
app.kubernetes.io/name: {{ release.name }}
app.kubernetes.io/component: {{ tier }}
{%- endmacro %}

{% macro probe(path, port) -%}
httpGet:
  path: {{ path }}
  port: {{ port }}
periodSeconds: 10
{%- endmacro %}
`;

const PLATFORM = `registry: registry.example.test
sizes:
  small: {cpu: 100m, memory: 128Mi}
  large: {cpu: "1", memory: 1Gi}
`;

const settings = (name: string): string =>
  `tag: 1.4.2
size: small
ports:
  - {name: http, port: 8080}
  - {name: metrics, port: 9090}
env:
  LOG_LEVEL: info
  QUEUE: ${name}-jobs
`;

/**
 * A Deployment and its Service, made of shared macros, a shared file of data and the release's own. The first statements
 * stand in YAML comments so that Helm can read the NylRelease below them.
 */
const workloadOfMacros = (name: string): string =>
  `# {% from "/shared/macros.j2" import labels, probe %}
# {% set platform = read_yaml("/shared/platform.yaml") %}
# {% set app = read_yaml("settings.yaml") %}
${releaseHead(name)}apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ release.name }}
  labels:
    {{ labels() | indent(4) }}
spec:
  replicas: {{ app.replicas | default(values.replicas) }}
  selector:
    matchLabels:
      {{ labels() | indent(6) }}
  template:
    metadata:
      labels:
        {{ labels() | indent(8) }}
    spec:
      containers:
        - name: main
          image: {{ platform.registry }}/${name}:{{ app.tag }}
          ports:
            {%- for port in app.ports %}
            - name: {{ port.name }}
              containerPort: {{ port.port }}
            {%- endfor %}
          env:
            - name: PUBLIC_URL
              value: https://${name}.{{ values.domain }}
            {%- for key, value in app.env | items %}
            - name: {{ key }}
              value: {{ value }}
            {%- endfor %}
          readinessProbe:
            {{ probe("/healthz/${name}", app.ports[0].port) | indent(12) }}
          resources:
            requests: {{ platform.sizes[app.size] }}
---
apiVersion: v1
kind: Service
metadata:
  name: {{ release.name }}
spec:
  selector:
    {{ labels() | indent(4) }}
  ports:
    {%- for port in app.ports if port.name != "metrics" %}
    - name: {{ port.name }}
      port: {{ port.port }}
    {%- endfor %}
`;

function releasesOfMacros(count: number): Files {
  const beside = Object.entries(releases(count, settings))
    .map(([path, text]) => [path.replace("release.yaml", "settings.yaml"), text]);
  return {
    "shared/macros.j2": MACROS,
    "shared/platform.yaml": PLATFORM,
    ...releases(count, workloadOfMacros),
    ...Object.fromEntries(beside),
  };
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

/** A committed fleet that is a Helm chart too. */
function fleetAt(dir: string, files: Files): string {
  return checkout(`${dir}/fleet`, {
    ...chartOf(".", "apps", APP_OF_APPS),
    ".helmignore": ".git\n",
    "nyl.toml": PROJECT,
    [ROOT]: generator(),
    [WITHOUT_ANNOTATIONS]: generator("none"),
    ...files,
  }, true);
}

export async function* generate(dir: string, nyl: string): AsyncIterable<Case> {
  const row = (work: string, cwd: string, root: string, target?: number): Case => ({
    work,
    nyl: { argv: [nyl, "render", root], cwd },
    peer: { name: "Helm 4 app-of-apps", argv: ["helm4", "template", "."], cwd, target },
    check: sameButForInputs,
  });

  async function* inlineRows(work: string, cwd: string, target?: number): AsyncIterable<Case> {
    yield row(work, cwd, ROOT, target);
    const asPlugin = {
      ...row("The same as the plugin", cwd, ROOT, target),
      nyl: pluginCall(nyl, cwd, ROOT_APPLICATION),
    };
    // The first render of a repository fetches it and fills the Git cache, which this row leaves out.
    await runOnce(asPlugin.nyl);
    yield asPlugin;
  }

  for (const { count, target } of [{ count: 10_000, target: 2 }, { count: 1000, target: undefined }]) {
    const cwd = fleetAt(`${dir}/${count}`, releases(count, configMaps));
    yield* inlineRows(`Generate ${count.toLocaleString("en")} Applications`, cwd, target);
    yield row("The same with `manifestGeneratePaths: none`", cwd, WITHOUT_ANNOTATIONS);
  }
  const withMacros = fleetAt(`${dir}/macros`, releasesOfMacros(10_000));
  yield* inlineRows("Generate 10,000 releases with macros, loops and `read_yaml`", withMacros, 2);
}
