// The `[preview.plugins.NAME]` tables of nyl.toml.

import * as v from "valibot";
import type { DescribedPlugin, DescribedRenderer, Discovery } from "../argocd/config_management_plugin.ts";
import { fields, filledText, mapOf } from "../base/schema.ts";

type Tool = DescribedRenderer["tool"];

/** The keys that only some renderers have. */
const KEYS = {
  options: ["kustomize", "helm"],
  release_name: ["helm"],
  recurse: ["directory"],
  include: ["directory"],
  exclude: ["directory"],
} satisfies Record<string, Tool[]>;

interface PluginTable {
  renderer: Tool;
  options?: string;
  release_name?: string;
  recurse?: boolean;
  include?: string;
  exclude?: string;
  envsubst?: boolean;
  discover?: string | false;
}

export function pluginTablesSchema(): v.GenericSchema<unknown, Record<string, PluginTable>> {
  const table = fields({
    renderer: v.picklist(["kustomize", "helm", "directory"]),
    options: v.optional(v.string()),
    release_name: v.optional(filledText),
    recurse: v.optional(v.boolean()),
    include: v.optional(v.string()),
    exclude: v.optional(v.string()),
    envsubst: v.optional(v.boolean()),
    discover: v.optional(v.union([filledText, v.literal(false)])),
  });
  return mapOf(v.pipe(
    table,
    v.check(
      (it) => strayKeyIn(it) === undefined,
      ({ input }) => `has ${strayKeyIn(input)}, which is not for the renderer ${input.renderer}\nRemove it.`,
    ),
  ));
}

export function describedPlugins(tables: Record<string, PluginTable> = {}): DescribedPlugin[] {
  return Object.entries(tables).map(([name, table]) => ({
    from: "table",
    name,
    discover: discoveryOf(table),
    renderer: rendererOf(table),
    substitutes: table.envsubst ?? false,
  }));
}

function strayKeyIn(table: PluginTable): string | undefined {
  return Object.entries<Tool[]>(KEYS).find(([key, tools]) => key in table && !tools.includes(table.renderer))?.[0];
}

function discoveryOf({ discover }: PluginTable): Discovery | undefined {
  if (discover === undefined) return undefined;
  return discover === false ? { by: "nothing" } : { by: "glob", pattern: discover };
}

function rendererOf(table: PluginTable): DescribedRenderer {
  const { renderer: tool, options = "", recurse = false, include = "", exclude = "" } = table;
  switch (tool) {
    case "kustomize":
      return { tool, options };
    case "helm":
      return { tool, options, releaseName: table.release_name ?? "$ARGOCD_APP_NAME" };
    case "directory":
      return { tool, recurse, include, exclude };
  }
}
