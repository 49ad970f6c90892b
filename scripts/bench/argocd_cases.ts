import { PATH_ANNOTATION } from "../../lib/argocd/path_annotation.ts";
import { application, type ApplicationOptions } from "../../tests/e2e/support/applications.ts";
import type { KubeObject } from "../../tests/e2e/support/cluster.ts";
import type { Fleet, Repository } from "./argocd_repository.ts";

/** One row of the table. */
export interface Case {
  label: string;
  /** Whether Argo CD sends the whole repository for each Application, which is slow. */
  sendsAll: boolean;
  applications: KubeObject[];
  /** The label of the row that this one is compared with, and how many times as long as that it may take. */
  peer?: string;
  target?: number;
}

export const ENVSUBST_PLUGIN = JSON.stringify({
  apiVersion: "argoproj.io/v1alpha1",
  kind: "ConfigManagementPlugin",
  metadata: { name: "envsubst" },
  spec: { generate: { command: ["sh", "-c", "cat *.yaml | envsubst"] } },
});

export function casesFor(repository: Repository, apps: number, nyl: string): Case[] {
  const repoURL = repository.url;
  const byHand = (fleet: Fleet, options: Partial<ApplicationOptions>): KubeObject[] =>
    Array.from({ length: apps }, (_, index) => `app-${index}`)
      .map((name) => application({ name, repoURL, path: `${fleet}/${name}`, namespace: name, ...options }));
  const envsubst = { plugin: "envsubst", env: { DOMAIN: "example.com" } };
  const annotations = { [PATH_ANNOTATION]: "." };
  const generated = (fleet: Fleet): KubeObject[] => generate(repository, fleet, nyl);
  const withChart = byHand("helm", {}).map(({ spec, ...rest }) => {
    const source = { repoURL, path: "charts/service", helm: { valueFiles: [`/${spec.source.path}/values.yaml`] } };
    return { ...rest, spec: { ...spec, source } };
  });
  const root = (annotation?: string): KubeObject[] => {
    const env = { NYL_CMP_TEMPLATE_INPUT: "nyl.yaml", ...annotation && { NYL_CMP_INPUTS: annotation } };
    const annotations = annotation ? { [PATH_ANNOTATION]: annotation } : undefined;
    return [application({ name: "root", repoURL, path: "bootstrap", plugin: "nyl-v2", env, annotations })];
  };
  const [plain, helm] = ["Plain directory, no variables", "Argo CD's Helm source, shared chart"];
  const wholeRoot = `nyl root of ${apps} releases, no annotation`;
  const little = { sendsAll: false, peer: plain };
  return [
    { label: plain, sendsAll: false, applications: byHand("plain", {}) },
    { label: "envsubst, whole repository", sendsAll: true, peer: plain, applications: byHand("envsubst", envsubst) },
    { label: "envsubst, own folder", ...little, applications: byHand("envsubst", { ...envsubst, annotations }) },
    { label: "nyl `inline`", ...little, target: 1.25, applications: generated("nyl") },
    { label: "nyl `inline`, shared top-level folder", ...little, target: 1.25, applications: generated("nyl-shared") },
    { label: helm, sendsAll: false, applications: withChart },
    { label: "nyl `inline`, shared chart", ...little, peer: helm, target: 1.25, applications: generated("nyl-chart") },
    { label: wholeRoot, sendsAll: true, applications: root() },
    {
      label: "The same as `nyl init` writes it",
      ...little,
      peer: wholeRoot,
      target: repository.files >= 30_000 ? 0.25 : undefined,
      applications: root("/bootstrap; /"),
    },
  ];
}

function generate({ dir }: Repository, fleet: Fleet, nyl: string): KubeObject[] {
  const { success, stdout } = new Deno.Command(nyl, {
    args: ["render", `bootstrap/${fleet}.yaml`, "--output=json"],
    cwd: dir,
    env: { NYL_APPGEN_REPO_PATH_OVERRIDE: dir },
    stderr: "inherit",
  }).outputSync();
  if (!success) throw new Error(`Cannot generate the fleet "${fleet}"`);
  return JSON.parse(new TextDecoder().decode(stdout)).items;
}
