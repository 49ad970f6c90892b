/** How Applications address the plugin: its name and version, joined. */
export const PLUGIN_NAME = "nyl-v2";

/** The plugin's own variables in an Application's `plugin.env`. */
export const PLUGIN_ENV = {
  input: "NYL_CMP_TEMPLATE_INPUT",
  releaseName: "NYL_RELEASE_NAME",
  releaseNamespace: "NYL_RELEASE_NAMESPACE",
  inputs: "NYL_CMP_INPUTS",
} as const;

/** There is no `discover`, which would have Argo CD send the whole repository once more for every render. */
export const PLUGIN_CONFIG = {
  apiVersion: "argoproj.io/v1alpha1",
  kind: "ConfigManagementPlugin",
  metadata: { name: "nyl" },
  spec: { version: "v2", generate: { command: ["nyl", "cmp"] }, provideGitCreds: true },
};

const SETTING =
  /^NYL_(CMP_.*|ARGOCD_VERSION|RELEASE_NAME(SPACE)?|APPGEN_.*|CACHE_(DIR|MAX_MB)|(GIT|FETCH)_TIMEOUT|ALLOW_FILE_URLS)$/;

/** Whether a variable steers nyl itself. Templates do not see those, and children do not inherit them. */
export function isSetting(name: string): boolean {
  return SETTING.test(name);
}

/** An Application's `plugin.env` as it reaches the plugin's process. */
export function pluginEnvIn(env: Record<string, string>): Record<string, string> {
  const prefix = "ARGOCD_ENV_";
  const names = Object.keys(env).filter((name) => name.startsWith(prefix));
  return Object.fromEntries(names.map((name) => [name.slice(prefix.length), env[name]]));
}

/** Argo CD expands variables in `plugin.env`, and turns `$$` back into `$`. */
export function escapeEnvValue(value: string): string {
  return value.includes("$") ? value.split("$").join("$$") : value;
}

/** What the plugin receives for a value in `plugin.env`, given Argo CD's build variables. */
export function expandEnvValue(value: string, build: Record<string, string>): string {
  if (!value.includes("$")) return value;
  return value.replace(/\$(?:\{([^}]*)\}|([*#$@!?\d-])|(\w+)|\{)/g, (_, braced, special, bare) => {
    const name = braced ?? special ?? bare ?? "";
    return name === "$" ? "$" : Object.hasOwn(build, name) ? build[name] : "";
  });
}
