import assert from "node:assert/strict";
import type { Case } from "./case.ts";
import { chartOf, checkout, type Files, REPO_URL, workload, write } from "./fixtures.ts";
import { helmOnPath } from "./govuk.ts";

const ENVIRONMENTS = Array.from({ length: 24 }, (_, at) => `site-${at}`);
const SERVICES = Array.from({ length: 60 }, (_, at) => `service-${at}`);
const ROOT_CHART = "environments";

const APPLICATIONS = `{{- range $name, $isEnabled := .Values.applications }}
{{- if $isEnabled }}
---
apiVersion: argoproj.io/v1alpha1
kind: Application
metadata: {name: {{ $name }}, namespace: argocd}
spec:
  project: default
  destination: {server: "https://kubernetes.default.svc", namespace: {{ $name }}}
  source:
    repoURL: "${REPO_URL}"
    path: applications/{{ $name }}
    helm:
      parameters: [{name: domain, value: {{ $.Values.domain }}}]
      valueFiles: [values.yaml, values-{{ $.Values.name }}.yaml]
{{- end }}
{{- end }}
`;

/** An environment runs two thirds of the services, and has a value file in the root chart and in each of theirs. */
function environment(name: string, position: number): Files {
  const services = SERVICES.filter((_, at) => (at + position) % 3 > 0);
  const enabled = services.map((service) => `  ${service}: true\n`).join("");
  return {
    [`${ROOT_CHART}/values-${name}.yaml`]: `name: ${name}\ndomain: ${name}.example.test\napplications:\n${enabled}`,
    ...Object.fromEntries(services.map((it) => [`applications/${it}/values-${name}.yaml`, "replicas: 2\n"])),
  };
}

function service(name: string): Files {
  const template = workload(name, "{{ .Values.domain }}", "{{ .Values.replicas }}");
  return chartOf(`applications/${name}`, name, template, "replicas: 1\n");
}

/** A root chart with a value file for each environment, each of which is an Argo CD of its own. */
export function environments(dir: string, nyl: string): Case[] {
  const root = chartOf(ROOT_CHART, "environment", APPLICATIONS, "applications: {}\n");
  const cwd = checkout(
    `${dir}/fleet`,
    Object.assign(root, ...ENVIRONMENTS.map(environment), ...SERVICES.map(service)),
    true,
  );
  const [edited] = ENVIRONMENTS;
  write(cwd, { [`applications/${SERVICES[1]}/values-${edited}.yaml`]: "replicas: 3\n" });

  const env = { PATH: helmOnPath(`${dir}/bin`, "helm4"), NYL_CACHE_DIR: `${dir}/cache` };
  const alone = [nyl, "plan", ROOT_CHART, "--values", `${ROOT_CHART}/values-${edited}.yaml`];
  return [{
    work: `\`plan\` with no argument, of one value in one of ${ENVIRONMENTS.length} environments, warm cache`,
    nyl: { argv: [nyl, "plan"], cwd, env },
    peer: { name: "that environment alone", argv: alone, cwd, env, target: 1 / 3 },
    check(ours, theirs) {
      for (const output of [ours, theirs]) {
        assert.match(output, /^The plan passes[^]*0 to add, 1 to change, 0 to remove/);
      }
    },
  }];
}
