import { fail } from "../base/fault.ts";
import { isCovered } from "../source/paths.ts";
import type { ReadCheck } from "../source/tree.ts";
import { watchedPaths } from "./path_annotation.ts";
import { PLUGIN_ENV } from "./plugin.ts";

/**
 * What an Application's render may read. Argo CD neither shows the path annotation to a plugin nor makes it part of
 * its cache key, so a copy travels in `plugin.env`, which is both.
 */
export interface DeclaredInputs {
  /** The text of the path annotation. */
  annotation: string;
  /**
   * A digest of the names of the files that the annotation covers. Argo CD does not notice a file that is moved away,
   * so the parent has to. Nothing reads the digest: it only changes the cache key.
   */
  listing?: string;
}

export function declaredEnv({ annotation, listing }: DeclaredInputs): Record<string, string> {
  return { [PLUGIN_ENV.inputs]: annotation, ...listing !== undefined && { [PLUGIN_ENV.listing]: listing } };
}

/** The paths in the copy of an Application's path annotation. */
export function declaredPaths(annotation: string): string[] {
  const relative = annotation.split(";").find((entry) => /^\s*[^\s/]/.test(entry));
  if (relative === undefined) return watchedPaths(annotation, ".");
  fail(`${PLUGIN_ENV.inputs} has the relative entry "${relative.trim()}"`, {
    hint: "Start each entry with /, here and in the annotation.",
  });
}

/**
 * Refuses to read a path that Argo CD does not watch, since the result would go stale in silence. Undefined for an
 * Application that declares no inputs.
 */
export function declaredInputsCheck(pluginEnv: Record<string, string>): ReadCheck | undefined {
  const annotation = pluginEnv[PLUGIN_ENV.inputs];
  if (annotation === undefined) return undefined;
  const inputs = new Set(declaredPaths(annotation));
  return (path) => {
    if (isCovered(path, inputs)) return;
    fail(`"${path}" is needed, but is not among this Application's inputs; sync the parent Application`, {
      hint: pluginEnv[PLUGIN_ENV.releaseName]
        ? "If that changes nothing, hard-refresh the parent, or list the path under spec.inputs in the NylRelease."
        : `If no generator writes this Application, add the path to ${PLUGIN_ENV.inputs} and to the path annotation.`,
    });
  };
}
