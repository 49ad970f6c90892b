// Real charts with real values: the production fleet of alphagov/govuk-helm-charts.

import { delimiter } from "node:path";
import { requireTool, runTool, toolPath } from "../../tests/support/tools.ts";
import { type Application, objectsIn } from "./case.ts";
import { type Files, REPO_URL } from "./fixtures.ts";

export const APPLICATIONS = "bootstrap/applications.yaml";
export const ROOT_CHART = "charts/app-config";

/** One use of a chart. */
export interface Install {
  name: string;
  namespace: string;
  chart: string;
  values: string;
}

/** The Applications of production whose charts are in the repository and need nothing fetched. */
export async function productionOf(root: string): Promise<Install[]> {
  const args = ["template", "app-config", ".", "--values=values-production.yaml"];
  const objects = objectsIn<Application>(await runTool("helm4", args, { cwd: `${root}/${ROOT_CHART}` }));
  return objects.flatMap(({ kind, metadata: { name }, spec }) => {
    const chart = kind === "Application" && spec.source?.path;
    if (!chart || /^dependencies:/m.test(Deno.readTextFileSync(`${root}/${chart}/Chart.yaml`))) return [];
    return { name, namespace: spec.destination.namespace, chart, values: spec.source.helm?.values ?? "" };
  });
}

export function asApplications(installs: Install[]): Files {
  const documents = installs.map(({ name, namespace, chart }) =>
    `apiVersion: argoproj.io/v1alpha1
kind: Application
metadata: {name: ${name}, namespace: argocd}
spec:
  project: default
  destination: {server: "https://kubernetes.default.svc", namespace: ${namespace}}
  source: {repoURL: "${REPO_URL}", path: ${chart}, helm: {valueFiles: [/values/${name}.yaml]}}
`
  );
  return { [APPLICATIONS]: documents.join("---\n") };
}

/** A PATH on which `helm` is one of the pinned two. nyl and its peers all call whatever has that name. */
export function helmOnPath(dir: string, program: "helm" | "helm4"): string {
  Deno.mkdirSync(dir);
  Deno.symlinkSync(requireTool(program), `${dir}/helm`);
  return [dir, toolPath].join(delimiter);
}
