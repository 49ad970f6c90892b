// Config management plugins, as fleets declare them.

import { yaml } from "./repo.ts";

export const shell = (script, program = "sh") => ({ command: [program, "-c"], args: [script] });

/** `generate` is a script for sh, or a command as plugin.yaml has it. */
export const plugin = (name, generate, spec = {}) => ({
  apiVersion: "argoproj.io/v1alpha1",
  kind: "ConfigManagementPlugin",
  metadata: { name },
  spec: { generate: typeof generate === "string" ? shell(generate) : generate, ...spec },
});

/** The ConfigMap from which sidecars mount these plugins. */
export const declaring = (...plugins) => ({
  apiVersion: "v1",
  kind: "ConfigMap",
  metadata: { name: "plugins", namespace: "argocd" },
  data: Object.fromEntries(plugins.map((it) => [`${it.metadata.name}.yaml`, yaml(it)])),
});

/** A source that a plugin renders, with these variables in `plugin.env`. */
export const renderedBy = (name, path, env = {}) => ({
  path,
  plugin: { name, env: Object.entries(env).map(([name, value]) => ({ name, value })) },
});
