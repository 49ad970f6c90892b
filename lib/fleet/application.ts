import { sourceOverrideNames } from "../argocd/path_annotation.ts";
import { expandEnvValue, PLUGIN_ENV, PLUGIN_NAME } from "../argocd/plugin.ts";
import { isMapping, listAt, type Mapping, merge, own, textAt, valueAt, withValueAt } from "../base/data.ts";
import { fail } from "../base/fault.ts";
import { parseDocument, splitDocuments } from "../manifest/document.ts";
import { isKind } from "../manifest/identity.ts";
import { type KubeObject, metadataText } from "../manifest/resource.ts";
import type { Invocation } from "../project/invocation.ts";
import { childOf, resolvePath } from "../source/paths.ts";
import type { Tree } from "../source/tree.ts";

export const IN_CLUSTER = "in-cluster";

export function isApplication(object: KubeObject): boolean {
  return isKind(object, "argoproj.io", "Application");
}

/** The source of an Application that nyl alone renders; undefined for any other object. */
export function pluginSource(object: KubeObject): Mapping | undefined {
  if (!isApplication(object)) return undefined;
  const sources = listAt(object, ["spec", "sources"]);
  const source = sources.length === 0 ? valueAt(object, ["spec", "source"]) : sources.length === 1 && sources[0];
  return namesPlugin(source) ? source as Mapping : undefined;
}

/**
 * An Application with several sources, once for each source that nyl renders, as if that were its only one. Argo CD
 * calls the plugin for each of them on its own. The key is the source's position.
 */
export function splitBySource(object: KubeObject): Map<number, KubeObject> {
  const sources = isApplication(object) ? listAt(object, ["spec", "sources"]) : [];
  const ours = sources.length > 1 ? [...sources.entries()].filter(([, source]) => namesPlugin(source)) : [];
  return new Map(ours.map(([index, it]) => [index, withValueAt(object, ["spec", "sources"], [it]) as KubeObject]));
}

/** Whether nyl renders an Application, or one of its sources. */
export function usesPlugin(object: KubeObject): boolean {
  return pluginSource(object) !== undefined || splitBySource(object).size > 0;
}

function namesPlugin(source: unknown): boolean {
  return textAt(source, ["plugin", "name"]) === PLUGIN_NAME;
}

/** The cluster that an Application deploys to, given the one in which it lives. */
export function destinationOf(object: KubeObject, home: string): string {
  const [name, server] = ["name", "server"].map((key) => textAt(object, ["spec", "destination", key]));
  const cluster = name || server?.replace(/\/+$/, "");
  return !cluster || cluster === IN_CLUSTER || cluster === "https://kubernetes.default.svc" ? home : cluster;
}

/** What Argo CD would ask of the plugin for an Application. `view` records what that depends on. */
export function invocationOf(object: KubeObject, tree: Tree, view: Tree): Invocation {
  const application = metadataText(object, "name") ?? "";
  const written = pluginSource(object)!;
  const dir = resolvePath(".", textAt(written, ["path"]) ?? ".");
  const [shared, plain, qualified] = sourceOverrideNames(application, metadataText(object, "namespace") ?? "")
    .map((name) => childOf(dir, name)).map((file) => view.kind(file) === "file" ? file : undefined);
  const source = [shared, qualified ?? plain].filter((file) => file !== undefined)
    .flatMap((file) => splitDocuments({ file, text: view.text(file) }).slice(0, 1))
    .map((document) => parseDocument(document).value)
    .filter(isMapping).reduce(merge, written);

  const destinationNamespace = textAt(object, ["spec", "destination", "namespace"]) || undefined;
  const build = {
    ARGOCD_APP_NAME: application,
    ARGOCD_APP_NAMESPACE: destinationNamespace ?? "",
    ARGOCD_APP_PROJECT_NAME: textAt(object, ["spec", "project"]) || "default",
    ARGOCD_APP_SOURCE_PATH: textAt(written, ["path"]) ?? "",
    ARGOCD_APP_SOURCE_REPO_URL: textAt(written, ["repoURL"]) ?? "",
    ARGOCD_APP_SOURCE_TARGET_REVISION: textAt(written, ["targetRevision"]) ?? "",
  };
  const pluginEnv: Record<string, string> = Object.fromEntries(
    listAt(source, ["plugin", "env"]).map((
      it,
    ) => [own(it, "name"), expandEnvValue(textAt(it, ["value"]) ?? "", build)]),
  );
  const input = pluginEnv[PLUGIN_ENV.input] || fail(`the Application "${application}" sets no ${PLUGIN_ENV.input}`);
  return { tree, file: resolvePath(dir, input), pluginEnv, application, destinationNamespace };
}
