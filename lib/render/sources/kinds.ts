import { isImage, isInGit, namesNyl, sourceFolder } from "../../argocd/application_source.ts";
import { distinctPlugins, hasDiscovery } from "../../argocd/config_management_plugin.ts";
import { isMapping, type Mapping } from "../../base/data.ts";
import type { SourceType } from "../../project/inputs.ts";
import type { Session } from "../../project/session.ts";
import type { Tree } from "../../repository/tree.ts";
import type { RenderJob } from "../job.ts";
import { detectType } from "./detect.ts";
import { nylSource } from "./nyl.ts";
import type { SourceKind } from "./source.ts";

type RenderedType = Exclude<SourceType, "ref">;

/** Each kind of source. Those that need much code load it when a fleet first has one. */
export const SOURCE_KINDS: Record<RenderedType, () => SourceKind | Promise<SourceKind>> = {
  nyl: () => nylSource,
  plugin: async () => (await import("./plugins/source.ts")).pluginSource,
  directory: async () => (await import("./directory.ts")).directorySource,
  helm: async () => (await import("./helm.ts")).helmSource,
  kustomize: async () => (await import("./kustomize.ts")).kustomizeSource,
  oci: async () => (await import("./oci.ts")).ociSource(kindIn),
};

export async function typeOf(source: Mapping, tree: Tree, job: RenderJob, session: Session): Promise<RenderedType> {
  if (isImage(source) && !namesNyl(source)) return "oci";
  const type = detectType(source, tree, job);
  return await mayBeDiscovered(source, tree, job, session) ? "plugin" : type;
}

async function kindIn(source: Mapping, tree: Tree, job: RenderJob, session: Session): Promise<SourceKind> {
  return await SOURCE_KINDS[await typeOf(source, tree, job, session)]();
}

/** Argo CD offers a source that names no tool to its plugins, before it looks for a chart or a kustomization. */
async function mayBeDiscovered(source: Mapping, tree: Tree, job: RenderJob, session: Session): Promise<boolean> {
  const plugins = [...job.argoCd?.plugins ?? [], ...session.plugins];
  if (!plugins.some(hasDiscovery) || !job.application) return false;
  if (["helm", "kustomize", "directory", "plugin"].some((section) => isMapping(source[section]))) return false;
  // What is in a published chart is not known yet.
  if (!isInGit(source)) return true;
  const { verdictOn } = await import("./plugins/discovery.ts");
  return distinctPlugins(plugins).some((plugin) => verdictOn(tree, sourceFolder(source), plugin) !== "passes");
}
