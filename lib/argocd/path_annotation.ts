import { commonDir, dirOf, outermost, resolvePath, tryResolve } from "../source/paths.ts";

export const PATH_ANNOTATION = "argocd.argoproj.io/manifest-generate-paths";

/** `;` separates entries and has no escape, and Argo CD trims spaces in one of its two readers only. */
const UNWRITABLE = /;|\s$/;

/** Git prints such a path quoted, and Argo CD then matches it against nothing, not even a folder above it. */
export function isMissedByArgoCd(path: string): boolean {
  return /[^\x20-\x7e]|["\\]/.test(path);
}

/**
 * The entries that cover `paths`: sorted, and none covered by another, since Argo CD sends too little for some other
 * orders. Undefined if Argo CD would miss changes to them.
 */
export function annotationEntries(paths: Iterable<string>): string[] | undefined {
  const entries = outermost(Array.from(paths, (path) => {
    let entry = path;
    while (UNWRITABLE.test(entry)) entry = dirOf(entry);
    return entry;
  }));
  return entries.some(isMissedByArgoCd) ? undefined : entries;
}

export function formatAnnotation(entries: readonly string[]): string {
  return entries.map((entry) => entry === "." ? "/" : `/${entry}`).join(";");
}

/** The repository paths in anyone's annotation, for an Application whose folder is `dir`. Globs stay as written. */
export function parseAnnotation(annotation: string, dir: string): string[] {
  return annotation.split(";").filter((entry) => entry !== "")
    .map((entry) => entry.startsWith("/") ? resolvePath(".", entry) : tryResolve(dir, entry) ?? ".");
}

/** The folder that Argo CD sends, with narrowing on, for an Application in `dir`. */
export function transferRoot(dir: string, entries: readonly string[]): string {
  return entries.length === 0 ? "." : commonDir(dir, entries);
}

/** Files beside an Application's source that Argo CD lays over it before rendering. */
export function sourceOverrideNames(application: string): string[] {
  return [".argocd-source.yaml", `.argocd-source-${application}.yaml`];
}
