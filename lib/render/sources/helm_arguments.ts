import type { SourceFields } from "../../argocd/application_fields.ts";
import type { Expand } from "./variables.ts";

/** The arguments that Argo CD gives to `helm template`, apart from files and the cluster's capabilities. */
export function flagsOf(
  helm: SourceFields["helm"],
  destinationNamespace: string | undefined,
  expand: Expand,
): string[] {
  const namespace = helm.namespace || destinationNamespace;
  const parameters = (flag: string, forceString: boolean): string[] => {
    const chosen = helm.parameters.filter((it) => it.forceString === forceString);
    const lastOfEach = new Map(chosen.map(({ name, value }) => [name, value]));
    return Array.from(lastOfEach, ([name, value]) => `${flag}=${name}=${escapeCommas(expand(value))}`);
  };
  return [
    ...namespace ? [`--namespace=${namespace}`] : [],
    ...parameters("--set", false),
    ...parameters("--set-string", true),
    ...helm.skipCrds ? [] : ["--include-crds"],
    ...helm.skipTests ? ["--skip-tests"] : [],
    ...helm.skipSchemaValidation ? ["--skip-schema-validation"] : [],
  ];
}

/** A comma would start another parameter, except in a list such as `{a,b}`. */
function escapeCommas(value: string): string {
  return value.startsWith("{") && value.endsWith("}") ? value : value.replace(/(?<!\\),/g, "\\,");
}
