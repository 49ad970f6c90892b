// The variables that Argo CD gives to a plugin's commands.

import { expandEnvValue } from "../../../argocd/plugin.ts";
import { compareText, isMapping, listAt, own, textAt } from "../../../base/data.ts";
import { builtInApiVersions, USUAL_MINOR } from "../../../manifest/api_versions.ts";
import { emitJson } from "../../../manifest/emit.ts";
import { capabilitiesOf } from "../../../project/capabilities.ts";
import { clusterSettings } from "../project.ts";
import { fieldsOf, type SourceRequest } from "../source.ts";
import { buildVariablesOf } from "../variables.ts";

export type Environment = Record<string, string>;

/** Stands for the commit while a source's inputs are read, since it takes a program to learn the real one. */
export const ANY_COMMIT = "0".repeat(40);

export function environmentOf(request: SourceRequest, revision: string): Environment {
  const { session } = request;
  const { kubeVersion, apiVersions = session.customApis ?? [] } = capabilitiesOf(
    session,
    () => clusterSettings(request),
  );
  const build = {
    ...buildVariablesOf(request, revision, request.settings().namespace),
    KUBE_VERSION: kubeVersion ?? `1.${USUAL_MINOR}.0`,
    KUBE_API_VERSIONS: [...new Set([...apiVersions, ...builtInApiVersions(kubeVersion)])].sort().join(","),
  };
  const { env } = fieldsOf(request.source).plugin;
  return {
    ...build,
    ...Object.fromEntries(env.map(({ name, value }) => [`ARGOCD_ENV_${name}`, expandEnvValue(value, build)])),
    ...own(request.source, "plugin") ? parameterVariables(listAt(request.source, ["plugin", "parameters"])) : {},
  };
}

/** Whether a source's result can depend on its commit. `plugin` is all that is known of the plugin. */
export function mentionsRevision({ source }: SourceRequest, plugin: unknown): boolean {
  return emitJson([source, plugin]).includes("ARGOCD_APP_REVISION");
}

function parameterVariables(parameters: unknown[]): Environment {
  const nameOf = (...words: string[]): string => ["PARAM", ...words].join("_").toUpperCase().replace(/\W/gu, "_");
  const entries = parameters.flatMap((parameter) => {
    const name = textAt(parameter, ["name"]) ?? "";
    const text = textAt(parameter, ["string"]);
    const items = ["map", "array"].flatMap((key) => Object.entries(own(parameter, key) ?? {}));
    return [...text === undefined ? [] : [[nameOf(name), text]], ...items.map(([key, it]) => [nameOf(name, key), it])];
  });
  return {
    ARGOCD_APP_PARAMETERS: parameters.length === 0 ? "null" : goJson(parameters),
    ...Object.fromEntries(entries),
  };
}

/** JSON as Go writes it: with sorted keys, and safe inside HTML. */
function goJson(value: unknown): string {
  const sorted = (_key: string, it: unknown): unknown =>
    isMapping(it) ? Object.fromEntries(Object.entries(it).sort(([a], [b]) => compareText(a, b))) : it;
  return JSON.stringify(value, sorted)
    .replace(/[<>&\u2028\u2029]/g, (it) => `\\u${it.charCodeAt(0).toString(16).padStart(4, "0")}`);
}
