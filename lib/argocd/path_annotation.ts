import { fail, Failure } from "../base/fault.ts";
import { commonDir, dirOf, isCovered, isWithin, outermost, tryResolve } from "../repository/paths.ts";
import type { ReadCheck } from "../repository/tree.ts";
import { PLUGIN_ENV } from "./plugin.ts";

// Argo CD reads this annotation twice: to decide whether a commit matters, and to decide which folder to send to a
// plugin. Since 3.4 only the first reader trims spaces, so an entry with a space in front is a "watch-only" entry. For
// `/apps/web/release.yaml; /charts/service`, a commit to either path renders the Application, and `apps/web` is sent.

export const PATH_ANNOTATION = "argocd.argoproj.io/manifest-generate-paths";

/**
 * Git prints such a path quoted even with `core.quotepath=false`, which deploy/ sets on the repo-server. Argo CD then
 * matches it against nothing, not even a folder above it.
 */
export function isMissedByArgoCd(path: string): boolean {
  // deno-lint-ignore no-control-regex
  return /[\x00-\x1f\x7f"\\]/.test(path);
}

/** The path itself or the nearest folder above it that can be an entry: `;` has no escape, and spaces are trimmed. */
function writable(path: string): string {
  return /;|\s$/.test(path) ? writable(dirOf(path)) : path;
}

/**
 * The entries that cover `paths`: sorted, and none covered by another, since Argo CD sends too little for some other
 * orders. Undefined if Argo CD would miss changes to them.
 */
export function annotationEntries(paths: Iterable<string>): string[] | undefined {
  const entries = outermost(Array.from(paths, writable));
  return entries.some(isMissedByArgoCd) ? undefined : shortened(entries);
}

/** The annotation is copied into a variable, which Linux limits to 128 KiB, and is stored with every sync. */
const MAX_ANNOTATION_LENGTH = 32 * 1024;

/** While the entries are too long, the deepest give way to their folders, which watches more and never less. */
function shortened(entries: string[]): string[] {
  if (entries.join("; /").length <= MAX_ANNOTATION_LENGTH) return entries;
  const depthOf = (path: string): number => path.split("/").length;
  const deepest = entries.reduce((depth, path) => Math.max(depth, depthOf(path)), 0);
  return shortened(outermost(entries.map((path) => depthOf(path) === deepest ? writable(dirOf(path)) : path)));
}

/** With `sentDir`, the entries outside that folder are watch-only. */
export function formatAnnotation(entries: readonly string[], sentDir: string = "."): string {
  const { sent = [writable(sentDir)], watched = [] } = Object.groupBy(
    entries,
    (entry) => isWithin(entry, sentDir) ? "sent" : "watched",
  );
  const absolute = (entry: string): string => entry === "." ? "/" : `/${entry}`;
  return [...sent.map(absolute), ...watched.map((entry) => ` ${absolute(entry)}`)].join(";");
}

export function hasWatchOnlyEntries(annotation: string): boolean {
  return /(^|;)\s+[^\s;]/.test(annotation);
}

/** The paths whose changes render an Application in the folder `dir`. Globs stay as written. */
export function watchedPaths(annotation: string, dir: string): string[] {
  return resolveEntries(annotation.split(";").map((entry) => entry.trim()), dir);
}

/** The folder that Argo CD sends, with narrowing on, for an Application in the folder `dir`. */
export function transferRoot(annotation: string, dir: string): string {
  const entries = annotation.split(";").filter((entry) => entry !== "");
  const inside = `/${dir}/`;
  const mayLeadOut = (entry: string): boolean =>
    entry.includes("..") || (entry[0] === "/" && !entry.startsWith(inside));
  return entries.length === 0 ? "." : commonDir(dir, resolveEntries(entries.filter(mayLeadOut), dir));
}

function resolveEntries(entries: string[], dir: string): string[] {
  return entries.filter((entry) => entry !== "").map((entry) =>
    (entry[0] === "/" ? tryResolve(".", entry.slice(1)) : tryResolve(dir, entry)) ?? "."
  );
}

/**
 * The files beside an Application's source that Argo CD may lay over it before rendering. It takes the second for an
 * Application in its own namespace, and the third for one in any other.
 */
export function sourceOverrideNames(name: string, namespace: string): string[] {
  return ["", `-${name}`, `-${namespace}_${name}`].map((suffix) => `.argocd-source${suffix}.yaml`);
}

/**
 * The paths in the copy of an Application's path annotation. Argo CD neither shows the annotation to a plugin nor makes
 * it part of its cache key, so a copy travels in `plugin.env`, which is both.
 */
export function declaredPaths(annotation: string): string[] {
  const relative = /(?:^|;)\s*([^\s/;][^;]*)/.exec(annotation)?.[1];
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
    const message = `"${path}" is needed, but is not among this Application's inputs; sync the parent Application`;
    const hint = pluginEnv[PLUGIN_ENV.releaseName]
      ? "If that changes nothing, hard-refresh the parent, or list the path under spec.inputs in the NylRelease."
      : `If no generator writes this Application, add the path to ${PLUGIN_ENV.inputs} and to the path annotation.`;
    throw new Failure([{ message, hint, isUnwatched: true }]);
  };
}
