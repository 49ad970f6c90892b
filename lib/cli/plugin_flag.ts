// `--plugin FILE`, the only way to have nyl run a plugin's commands.

import { resolve } from "node:path";
import { type DeclaredPlugin, PLUGIN_KIND, pluginsIn, readPlugin } from "../argocd/config_management_plugin.ts";
import { fail } from "../base/fault.ts";
import { host } from "../host/mod.ts";
import { readResources } from "../manifest/resource.ts";
import type { Call, Flags } from "./command.ts";
import { readText } from "./root_flags.ts";

export const PLUGIN_FLAG: Flags = {
  plugin: { value: "FILE", repeatable: true, help: "Run this ConfigManagementPlugin, and so the repository's code" },
};

export function pluginsToRun(call: Call): DeclaredPlugin[] {
  return call.list("plugin").flatMap((file) => {
    const objects = readResources({ file, text: readText(resolve(host.cwd(), file), file) }).map(({ object }) =>
      object
    );
    const plugins = objects.flatMap((object) => readPlugin(object) ?? pluginsIn(object));
    if (plugins.length > 0) return plugins;
    fail(`holds no ${PLUGIN_KIND} with a name and a generate command`, {
      file,
      hint: "Give the plugin.yaml that the sidecar has, or the ConfigMap that holds it.",
    });
  });
}
