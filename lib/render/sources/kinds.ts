import type { Mapping } from "../../base/data.ts";
import type { SourceType } from "../../project/inputs.ts";
import type { Session } from "../../project/session.ts";
import type { Tree } from "../../repository/tree.ts";
import type { RenderJob } from "../job.ts";
import { detectType } from "./detect.ts";
import { nylSource } from "./nyl.ts";
import { otherPluginSource } from "./other_plugin.ts";
import type { SourceKind } from "./source.ts";

type RenderedType = Exclude<SourceType, "ref" | "oci">;

/** Each kind of source. Those that need much code load it when a fleet first has one. */
export const SOURCE_KINDS: Record<RenderedType, () => SourceKind | Promise<SourceKind>> = {
  nyl: () => nylSource,
  plugin: () => otherPluginSource,
  directory: async () => (await import("./directory.ts")).directorySource,
  helm: async () => (await import("./helm.ts")).helmSource,
  kustomize: async () => (await import("./kustomize.ts")).kustomizeSource,
};

export function typeOf(source: Mapping, tree: Tree, job: RenderJob, _session: Session): Promise<RenderedType> {
  return Promise.resolve(detectType(source, tree, job));
}
