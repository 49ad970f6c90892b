// What Argo CD does to an Application's source before any tool sees it.

import { isMapping, listAt, type Mapping, merge, own, textAt } from "../base/data.ts";
import { fail } from "../base/fault.ts";
import { parseDocument, splitDocuments } from "../manifest/document.ts";
import { childOf, resolvePath } from "../source/paths.ts";
import type { Tree } from "../source/tree.ts";
import { sourceOverrideNames } from "./path_annotation.ts";
import { expandEnvValue, PLUGIN_ENV } from "./plugin.ts";

/** What a tool is told about the Application whose source it renders. */
export interface ApplicationInfo {
  name: string;
  /** Of the Application itself. */
  namespace: string;
  project: string;
  destinationNamespace?: string;
}

export function sourceFolder(source: Mapping): string {
  return resolvePath(".", textAt(source, ["path"]) ?? ".");
}

/** A source with the `.argocd-source*.yaml` files of its folder laid over it. They cannot change where it is. */
export function withOverrides(source: Mapping, { name, namespace }: ApplicationInfo, tree: Tree): Mapping {
  const dir = sourceFolder(source);
  const [shared, plain, qualified] = sourceOverrideNames(name, namespace).map((it) => childOf(dir, it))
    .map((file) => tree.kind(file) === "file" ? file : undefined);
  const overrides = [shared, qualified ?? plain].filter((file) => file !== undefined)
    .flatMap((file) => splitDocuments({ file, text: tree.text(file) }).slice(0, 1))
    .map((document) => parseDocument(document).value).filter(isMapping);
  if (overrides.length === 0) return source;
  const { repoURL, path, targetRevision, chart } = source;
  return { ...overrides.reduce(merge, source), repoURL, path, targetRevision, chart };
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
