import type { Fault } from "../base/fault.ts";
import { didYouMean } from "../base/nearest.ts";
import type { Context } from "../project/context.ts";
import { GLOBALS } from "./ownership.ts";
import type { Step } from "./strict.ts";

/** What to do about an undefined name. It may list names, and never shows a value. */
export function hintForUndefined(step: Step, siblings: string[], bound: ReadonlySet<string>, context: Context): string {
  const { parent, key, written, inItem } = step;
  const fallback = inItem
    ? `Give each item one, or first keep those that have it with selectattr("${key ?? "NAME"}", "defined").`
    : `Give it a value, or write ${written} | default(...).`;
  if (key === undefined) return fallback;
  if (written === "release" && !bound.has(key)) {
    return "Only a file with a NylRelease has it, and the files that it includes. The NylRelease itself has not.";
  }
  if (parent === undefined) {
    return didYouMean(key, [...GLOBALS, ...bound]) ?? `A template sees ${GLOBALS.join(", ")}.`;
  }
  if (parent === "env" && !bound.has(parent)) {
    if (Object.hasOwn(context.invocation.pluginEnv, `ARGOCD_ENV_${key}`)) {
      return `ARGOCD_ENV_ARGOCD_ENV_${key} is set, with the prefix doubled. Argo CD adds ARGOCD_ENV_ itself, ` +
        `so name the plugin variable ${key}.`;
    }
    if (!key.startsWith("NYL_")) return `Templates see only variables named NYL_*, such as NYL_${key}.`;
  }
  if (parent === "secrets" && !context.usedSecrets) return "Name a SOPS file in a nyl-secrets.yaml.";
  const names = parent === "values" && !bound.has(parent) ? Object.keys(context.values(key)) : siblings;
  const hint = didYouMean(key, names.map(String));
  if (hint) return hint;
  return parent === "values" && !context.project().file
    ? `There is no nyl.toml above this file. ${fallback}`
    : fallback;
}

/** Where an undefined name would have to be set, if that is among a cluster's variables or a profile's values. */
export function undefinedIn({ written }: Step): Fault["undefinedIn"] {
  if (/^env\W+NYL_/.test(written)) return "env";
  return /^values\b/.test(written) ? "values" : undefined;
}
