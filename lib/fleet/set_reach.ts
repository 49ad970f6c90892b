// What the Applications of an ApplicationSet would read, for a set whose parameters are not all known. A path in its
// template stands for the folder that comes before the first parameter: `envs/{{name}}/web` for all of `envs`.

import { watchedPaths } from "../argocd/path_annotation.ts";
import { isMapping, listAt, type Mapping, textAt } from "../base/data.ts";
import { optionsOfSource, pathsNamedIn, recordNamedPaths, TOOL_FILES } from "../repository/named_paths.ts";
import { dirOf, nameOf, outermost, tryResolve } from "../repository/paths.ts";
import { readableFilesBelow } from "../repository/select.ts";
import type { Tree } from "../repository/tree.ts";
import { ANNOTATION_FIELD } from "./transfer.ts";

export interface Reach {
  reads: string[];
  /** Whether the Applications may read anything, because a whole path is a parameter, or because a plugin renders them. */
  isOpen: boolean;
}

/** Only the paths that the previewed repository has count, whichever repository the set names. */
export function reachOfTemplates(spec: unknown, tree: Tree): Reach {
  const mappings = mappingsIn(spec);
  const sources = mappings.filter((it) => typeof it.repoURL === "string" && !it.directories && !it.files);
  const searched = mappings.flatMap((it) => [...listAt(it, ["directories"]), ...listAt(it, ["files"])])
    .flatMap((pattern) => textAt(pattern, ["path"]) ?? []).map(fixedFolder);
  const annotation = textAt(spec, ["template", ...ANNOTATION_FIELD]);
  const named = sources.flatMap((source) => pathsOfSource(source, annotation)).map(fixedFolder);

  // A path that is one parameter comes from a git generator, if the set has one, and else from anywhere.
  const isAnywhere = named.includes(".") && (searched.length === 0 || searched.includes("."));
  const hasUndeclaredInputs = annotation === undefined && sources.some(({ plugin }) => plugin !== undefined);
  const folders = new Set([...named, ...searched].filter((path) => path !== "."));
  return { reads: [...folders].flatMap((path) => readsBelow(tree, path)), isOpen: isAnywhere || hasUndeclaredInputs };
}

function mappingsIn(value: unknown): Mapping[] {
  if (Array.isArray(value)) return value.flatMap(mappingsIn);
  return isMapping(value) ? [value, ...Object.values(value).flatMap(mappingsIn)] : [];
}

/** What a source and its path annotation name, from the top of the repository, with a star for each parameter. */
function pathsOfSource(source: Mapping, annotation: string = ""): string[] {
  const withStars = (text: string): string => text.replace(/\{\{.*?\}\}/gs, "*");
  const valueFiles = listAt(source, ["helm", "valueFiles"]).map((file) => withStars(String(file)));
  const fromTop = valueFiles.filter((file) => /^[$/]/.test(file)).map((file) => file.replace(/^[^/]*\//, ""));
  const path = textAt(source, ["path"]);
  if (path === undefined) return fromTop;
  const dir = tryResolve(".", withStars(path)) ?? ".";
  const watched = annotation === "" ? [] : watchedPaths(withStars(annotation), dir);
  return [dir, ...fromTop, ...watched, ...pathsNamedIn(withStars(optionsOfSource(source)), dir)];
}

function fixedFolder(pattern: string): string {
  return tryResolve(".", pattern.replace(/[^/]*(\{\{|[*?[]).*/s, "")) ?? ".";
}

/** A path, and all that the kustomizations and charts below it lead to. */
function readsBelow(tree: Tree, path: string): string[] {
  return tree.view().remember(`reach\0${path}`, (view) => {
    const kind = view.kind(path);
    if (kind === undefined) return [];
    const toolFiles = kind === "dir"
      ? readableFilesBelow(view, path).filter((it) => TOOL_FILES.includes(nameOf(it)))
      : [];
    for (const dir of new Set(toolFiles.map(dirOf))) recordNamedPaths(view, dir);
    return outermost(view.reads);
  });
}
