import type { SourceType } from "../../project/inputs.ts";
import { nylSource } from "./nyl.ts";
import { otherPluginSource } from "./other_plugin.ts";
import type { SourceKind } from "./source.ts";

/** Each kind of source. Those that need much code load it when a fleet first has one. */
export const SOURCE_KINDS: Record<Exclude<SourceType, "ref">, () => SourceKind | Promise<SourceKind>> = {
  nyl: () => nylSource,
  plugin: () => otherPluginSource,
  directory: async () => (await import("./directory.ts")).directorySource,
  helm: async () => (await import("./helm.ts")).helmSource,
  kustomize: async () => (await import("./kustomize.ts")).kustomizeSource,
};
