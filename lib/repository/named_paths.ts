// Follows what a kustomization or a chart refers to, without parsing it and without running anything. It serves where a
// source cannot be rendered, so it takes every word that could be a path, and would rather find too much than too little.

import type { Mapping } from "../base/data.ts";
import { decodeOutput } from "../base/text.ts";
import { emitJson } from "../manifest/emit.ts";
import { KUSTOMIZATION_NAMES } from "../manifest/text_heuristics.ts";
import { tryResolve } from "./paths.ts";
import type { Tree } from "./tree.ts";

/** The files by which a folder is a kustomization or a chart, or in which a chart names other charts. */
export const TOOL_FILES = [...KUSTOMIZATION_NAMES, "Chart.yaml", "requirements.yaml"];

const COMMENT = /(?:^|\s)#.*/gm;
const SEPARATORS = /[\s"'=,:?[\]{}]+/;

/** Where each word of a YAML text would lead from the folder `dir`, whether or not anything is there. */
export function pathsNamedIn(text: string, dir: string): string[] {
  const words = text.replace(COMMENT, "").replace(/\w+:\/\/(?=\.)/g, "").split(SEPARATORS);
  const paths = words.filter((word) => word !== "" && !word.startsWith("/")).flatMap((word) =>
    tryResolve(dir, word) ?? []
  );
  return [...new Set(paths)].filter((path) => path !== dir);
}

/** The text of a source's options, such as its value files. */
export function optionsOfSource({ helm, kustomize, directory, plugin }: Mapping): string {
  return emitJson([helm, kustomize, directory, plugin]);
}

/** Records as read a folder, all that `text` names from there, and all that its kustomizations and charts lead to. */
export function recordNamedPaths(tree: Tree, dir: string, text: string = ""): void {
  const followed = new Set<string>();

  function followPath(path: string, from: string): void {
    const { real, kind } = tree.view().locate(path);
    // Most words are no paths. A file that a change removes is still found at the base.
    if (kind === undefined) return;
    tree.kind(path);
    if (kind === "dir") enter(real);
    // A generator's or a transformer's file names further files, from the folder of the kustomization that runs it.
    else if (/(\.ya?ml|Kustomization)$/.test(path)) followFile(real, from);
  }

  function followText(written: string, from: string): void {
    for (const path of pathsNamedIn(written, from)) {
      try {
        followPath(path, from);
      } catch {
        // What cannot be read, such as a link out of the repository, leads no further.
      }
    }
  }

  function followFile(file: string, from: string): void {
    if (followed.has(file)) return;
    followed.add(file);
    followText(decodeOutput(tree.bytes(file)), from);
  }

  function enter(folder: string): void {
    followText(TOOL_FILES.join(" "), folder);
  }

  if (tree.kind(dir) === "dir") enter(dir);
  followText(text, dir);
}
