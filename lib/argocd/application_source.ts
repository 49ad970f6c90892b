// What Argo CD does to an Application's source before any tool sees it.

import { listAt, type Mapping, own, textAt } from "../base/data.ts";
import { fail } from "../base/fault.ts";
import { KUSTOMIZATION_NAMES } from "../manifest/text_heuristics.ts";
import { childOf, resolvePath } from "../repository/paths.ts";
import type { Tree } from "../repository/tree.ts";
import { expandEnvValue, PLUGIN_ENV, PLUGIN_NAME } from "./plugin.ts";

/** How an Application's destination names the cluster that Argo CD runs in. */
export const LOCAL_CLUSTER = { name: "in-cluster", server: "https://kubernetes.default.svc" };

/** In a directory source, Argo CD passes over a whole file that holds this text anywhere. */
export const SKIP_MARKER = "+argocd:skip-file-rendering";

/** What a tool is told about the Application whose source it renders. */
export interface ApplicationInfo {
  name: string;
  /** Of the Application itself. */
  namespace: string;
  project: string;
  destinationNamespace?: string;
  /** Its manifest-generate-paths annotation, unless nyl renders it. That is all that says what another plugin reads. */
  pathAnnotation?: string;
}

/** What Argo CD calls an Application. It puts the namespace in front for one that is not in its own. */
export function instanceName(
  { name, namespace }: Pick<ApplicationInfo, "name" | "namespace">,
  argoCdNamespace: string = namespace,
): string {
  return namespace === "" || namespace === argoCdNamespace ? name : `${namespace}_${name}`;
}

export function sourceFolder(source: Mapping): string {
  return resolvePath(".", textAt(source, ["path"]) ?? ".");
}

/** The repository and the revision that a source in Git names. */
export function repositoryQueryOf(source: Mapping): { url: string; revision: string } {
  return { url: textAt(source, ["repoURL"]) ?? "", revision: textAt(source, ["targetRevision"]) || "HEAD" };
}

/** Whether a source is in Git, rather than in a chart repository or a registry. */
export function isInGit(source: Mapping): boolean {
  return !textAt(source, ["chart"]) && !isImage(source);
}

/** Whether a source is an OCI image, which may hold a chart or anything that a Git repository can. */
export function isImage(source: Mapping): boolean {
  return textAt(source, ["repoURL"])?.startsWith("oci://") ?? false;
}

/** Whether a source is there only for others to name with `$`. */
export function isOnlyRef(source: Mapping): boolean {
  return Boolean(textAt(source, ["ref"])) && !textAt(source, ["path"]) && !textAt(source, ["chart"]);
}

/** Whether Argo CD gives a folder to Kustomize or Helm. */
export function isToolFolder(tree: Tree, dir: string): boolean {
  return [...KUSTOMIZATION_NAMES, "Chart.yaml"].some((name) => tree.kind(childOf(dir, name)) === "file");
}

export function namesNyl(source: unknown): boolean {
  return textAt(source, ["plugin", "name"]) === PLUGIN_NAME;
}

/** Argo CD's build variables, as far as they are known without a commit and a cluster. */
export function buildVariables(source: Mapping, application: ApplicationInfo | undefined): Record<string, string> {
  return {
    ARGOCD_APP_NAME: application?.name ?? "",
    ARGOCD_APP_NAMESPACE: application?.destinationNamespace ?? "",
    ARGOCD_APP_PROJECT_NAME: application?.project ?? "",
    ARGOCD_APP_SOURCE_PATH: textAt(source, ["path"]) ?? "",
    ARGOCD_APP_SOURCE_REPO_URL: textAt(source, ["repoURL"]) ?? "",
    ARGOCD_APP_SOURCE_TARGET_REVISION: textAt(source, ["targetRevision"]) ?? "",
  };
}

/** The file that a source asks nyl to render, and its `plugin.env` as the plugin receives it. */
export function pluginCall(
  source: Mapping,
  application: ApplicationInfo | undefined,
): { file: string; pluginEnv: Record<string, string> } {
  const build = buildVariables(source, application);
  const entries = listAt(source, ["plugin", "env"])
    .map((it) => [own(it, "name"), expandEnvValue(textAt(it, ["value"]) ?? "", build)]);
  const pluginEnv: Record<string, string> = Object.fromEntries(entries);
  const input = pluginEnv[PLUGIN_ENV.input] ||
    fail(`the Application "${application?.name}" sets no ${PLUGIN_ENV.input}`);
  return { file: resolvePath(sourceFolder(source), input), pluginEnv };
}
