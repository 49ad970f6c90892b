// The plugins that Argo CD has beside nyl: as a ConfigManagementPlugin declares one, or as nyl.toml describes it.

import { compareText, isMapping, listAt, type Mapping, own, textAt, valueAt } from "../base/data.ts";
import { parseDocument, splitDocuments } from "../manifest/document.ts";
import { emitYaml } from "../manifest/emit_yaml.ts";
import { isKind } from "../manifest/identity.ts";
import type { KubeObject } from "../manifest/resource.ts";
import { PLUGIN_NAME } from "./plugin.ts";

export const PLUGIN_KIND = "ConfigManagementPlugin";

export type Plugin = DeclaredPlugin | DescribedPlugin;

/** A ConfigManagementPlugin. Each command is a program with its arguments. */
export interface DeclaredPlugin {
  from: "declaration";
  /** What an Application calls it: its name and its version, joined. */
  name: string;
  discover: Discovery;
  init: string[];
  generate: string[];
  preservesFileMode: boolean;
}

/** A `[preview.plugins.NAME]` table. */
export interface DescribedPlugin {
  from: "table";
  name: string;
  /** Undefined if the table leaves that to the declaration. */
  discover: Discovery | undefined;
  renderer: DescribedRenderer;
  /** Whether the plugin replaces `$NAME` in what the renderer prints. */
  substitutes: boolean;
}

/** `options` and `releaseName` are written as in a shell, and may use the plugin's variables. */
export type DescribedRenderer =
  | { tool: "kustomize"; options: string }
  | { tool: "helm"; options: string; releaseName: string }
  | { tool: "directory"; recurse: boolean; include: string; exclude: string };

/** How a plugin claims a source that names no tool. In `fileName`, `**` is no more than `*`. */
export type Discovery =
  | { by: "nothing" }
  | { by: "fileName" | "glob"; pattern: string }
  | { by: "command"; command: string[] };

/** Undefined for a value that Argo CD would not start a plugin with. */
export function readPlugin(value: unknown): DeclaredPlugin | undefined {
  const name = textAt(value, ["metadata", "name"]);
  const spec = own(value, "spec");
  const generate = commandOf(own(spec, "generate"));
  if (own(value, "kind") !== PLUGIN_KIND || !name || generate.length === 0) return undefined;
  const version = own(spec, "version");
  return {
    from: "declaration",
    name: version ? `${name}-${version}` : name,
    discover: discoveryOf(own(spec, "discover")),
    init: commandOf(own(spec, "init")),
    generate,
    preservesFileMode: own(spec, "preserveFileMode") === true,
  };
}

/** The plugins in a ConfigMap, from which their sidecars mount them. nyl's own is left out. */
export function pluginsIn(object: KubeObject): DeclaredPlugin[] {
  if (!isKind(object, "", "ConfigMap") || !isMapping(object.data)) return [];
  return Object.values(object.data)
    .flatMap((text) =>
      typeof text === "string" && text.includes(PLUGIN_KIND) ? readPlugin(firstValueIn(text)) ?? [] : []
    )
    .filter(({ name }) => name !== PLUGIN_NAME);
}

/** The ConfigMaps with plugins that Argo CD's own chart makes of its values. */
export function pluginConfigMaps(values: unknown): KubeObject[] {
  const extra = listAt(values, ["extraObjects"]).map((it) => typeof it === "string" ? firstValueIn(it) : it)
    .filter((it): it is KubeObject => textAt(it, ["apiVersion"]) === "v1" && pluginsIn(it as KubeObject).length > 0);
  const plugins = valueAt(values, ["configs", "cmp", "plugins"]);
  if (valueAt(values, ["configs", "cmp", "create"]) !== true || !isMapping(plugins)) return extra;
  const data = Object.fromEntries(
    Object.entries(plugins).map(([name, spec]) => [name, emitYaml({ kind: PLUGIN_KIND, metadata: { name }, spec })]),
  );
  return [{ apiVersion: "v1", kind: "ConfigMap", metadata: { name: "argocd-cmp-cm" }, data }, ...extra];
}

/** One plugin for each name, in the order in which Argo CD asks them. A later one beats an earlier one of its name. */
export function distinctPlugins(plugins: readonly Plugin[]): Plugin[] {
  const byName = new Map<string, Plugin>();
  for (const plugin of plugins) {
    const discover = plugin.discover ?? byName.get(plugin.name)?.discover ?? { by: "nothing" };
    byName.set(plugin.name, { ...plugin, discover });
  }
  // Argo CD goes through the plugins' sockets by their file names.
  return [...byName.values()].sort((a, b) => compareText(`${a.name}.sock`, `${b.name}.sock`));
}

export function hasDiscovery({ discover }: Plugin): boolean {
  return discover !== undefined && discover.by !== "nothing";
}

function commandOf(section: unknown): string[] {
  const command = listAt(section, ["command"]);
  return command.length === 0 ? [] : [...command, ...listAt(section, ["args"])].map(String);
}

function discoveryOf(discover: unknown): Discovery {
  const fileName = textAt(discover, ["fileName"]);
  if (fileName) return { by: "fileName", pattern: fileName };
  const glob = textAt(discover, ["find", "glob"]);
  if (glob) return { by: "glob", pattern: glob };
  const command = commandOf(own(discover, "find"));
  return command.length > 0 ? { by: "command", command } : { by: "nothing" };
}

function firstValueIn(text: string): Mapping | undefined {
  try {
    return splitDocuments({ file: "plugin.yaml", text }).map((it) => parseDocument(it).value).find(isMapping);
  } catch {
    // A ConfigMap may hold any text, such as a README that speaks of plugins.
    return undefined;
  }
}
