import { application, type ApplicationOptions } from "../../tests/e2e/support/applications.ts";
import type { KubeObject } from "../../tests/e2e/support/cluster.ts";
import type { Fleet, Repository } from "./argocd_repository.ts";

/** One row of the table. */
export interface Case {
  label: string;
  /** Whether Argo CD sends the whole repository for each Application, which is slow. */
  sendsAll: boolean;
  applications: KubeObject[];
}

export const ENVSUBST_PLUGIN = JSON.stringify({
  apiVersion: "argoproj.io/v1alpha1",
  kind: "ConfigManagementPlugin",
  metadata: { name: "envsubst" },
  spec: { generate: { command: ["sh", "-c", "cat *.yaml | envsubst"] } },
});

/** The first is the one that the others are compared with. */
export function casesFor(repository: Repository, apps: number, nyl: string): Case[] {
  const repoURL = repository.url;
  const byHand = (fleet: Fleet, options: Partial<ApplicationOptions>): KubeObject[] =>
    Array.from({ length: apps }, (_, index) => `app-${index}`)
      .map((name) => application({ name, repoURL, path: `${fleet}/${name}`, namespace: name, ...options }));
  const envsubst = { plugin: "envsubst", env: { DOMAIN: "example.com" } };
  const annotations = { "argocd.argoproj.io/manifest-generate-paths": "." };
  const env = { NYL_CMP_TEMPLATE_INPUT: "nyl.yaml" };
  const root = application({ name: "root", repoURL, path: "bootstrap", plugin: "nyl-v2", env, namespace: "argocd" });
  const generated = (fleet: Fleet): KubeObject[] => generate(repository, fleet, nyl);
  return [
    { label: "Plain directory, no variables", sendsAll: false, applications: byHand("plain", {}) },
    { label: "envsubst, whole repository", sendsAll: true, applications: byHand("envsubst", envsubst) },
    { label: "envsubst, own folder", sendsAll: false, applications: byHand("envsubst", { ...envsubst, annotations }) },
    { label: "nyl `inline`", sendsAll: false, applications: generated("nyl") },
    { label: "nyl `inline`, shared top-level folder", sendsAll: true, applications: generated("nyl-shared") },
    { label: `nyl root of ${apps} releases`, sendsAll: true, applications: [root] },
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
