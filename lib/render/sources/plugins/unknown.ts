// What can be said of a plugin's source without knowing what the plugin does.

import { isInGit, sourceFolder } from "../../../argocd/application_source.ts";
import { watchedPaths } from "../../../argocd/path_annotation.ts";
import { cached } from "../../../base/data.ts";
import type { KubeObject } from "../../../manifest/resource.ts";
import { KUSTOMIZATION_NAMES } from "../../../manifest/text_heuristics.ts";
import { isWild } from "../../../repository/glob.ts";
import { childOf, lineage } from "../../../repository/paths.ts";
import { directorySource } from "../directory.ts";
import { helmSource } from "../helm.ts";
import { kustomizeSource } from "../kustomize.ts";
import { NotPreviewable, type SourceKind, type SourceRequest } from "../source.ts";

export const TOOLS: Record<string, SourceKind> = {
  helm: helmSource,
  kustomize: kustomizeSource,
  directory: directorySource,
};

/** The paths of an Application's path annotation. A glob stands for the folder in which it starts. */
export function annotatedPaths({ source, application }: SourceRequest): string[] | undefined {
  if (!isInGit(source)) return undefined;
  const paths = watchedPaths(application?.pathAnnotation ?? "", sourceFolder(source));
  return paths.length === 0 ? undefined : paths.map((path) => lineage(path).find((it) => !isWild(it)) ?? ".");
}

const standIns = new WeakMap<SourceRequest, Promise<KubeObject[]>>();

/** What the source's kustomization or chart says of Argo CD's settings, whatever the plugin makes of it. */
export function standInsOf(request: SourceRequest): Promise<KubeObject[]> {
  return cached(standIns, request, () => readStandIns(request));
}

async function readStandIns(request: SourceRequest): Promise<KubeObject[]> {
  try {
    return await TOOLS[likelyTool(request).name].standIns?.(request) ?? [];
  } catch {
    // The plugin may make the files that are missing, so a fault here is none of the source's.
    return [];
  }
}

/** Says why the source is not previewed, and which table for the plugin `key` would change that. */
export function refuse(request: SourceRequest, reason: string, key: string, needsDiscover: boolean = false): never {
  const { name, file } = likelyTool(request);
  // The annotation says what the plugin may read.
  for (const path of annotatedPaths(request) ?? []) request.tree.kind(path);
  const table = `[preview.plugins.${/^[\w-]+$/.test(key) ? key : JSON.stringify(key)}]`;
  const keys = `renderer = "${name}"${needsDiscover ? ` and discover = "${file}"` : ""}`;
  const remedy = `If the plugin only wraps a renderer, add ${table} with ${keys} to nyl.toml; or pass --plugin FILE`;
  throw new NotPreviewable([{ message: `${reason}. ${remedy}` }]);
}

/** The renderer that the folder's files suggest, and a glob for the file that does so. */
function likelyTool({ source, tree }: SourceRequest): { name: string; file: string } {
  if (!isInGit(source)) return { name: "helm", file: "Chart.yaml" };
  const has = (name: string): boolean => tree.kind(childOf(sourceFolder(source), name)) === "file";
  const kustomization = KUSTOMIZATION_NAMES.find(has);
  if (kustomization) return { name: "kustomize", file: kustomization };
  return has("Chart.yaml") ? { name: "helm", file: "Chart.yaml" } : { name: "directory", file: "*.yaml" };
}
