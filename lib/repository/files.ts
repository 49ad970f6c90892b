import { cached } from "../base/data.ts";
import { fail } from "../base/fault.ts";
import { type EntryKind, host } from "../host/mod.ts";
import { dirOf, lineage, nameOf, tryResolve } from "./paths.ts";
import type { Files } from "./tar.ts";
import { Tree } from "./tree.ts";

/** Refuses files from an archive whose names could lead out of the folder that they are put in. */
export function requirePlainPaths(files: Files, archive: string): Files {
  const stray = files.keys().find((path) => path === "." || tryResolve(".", path) !== path);
  if (stray !== undefined) fail(`${archive} holds "${stray}", which is no path inside it`);
  return files;
}

export function writeFiles(dir: string, files: Files): void {
  if (host.isMacOs()) refuseCaseTwins(files);
  for (const folder of new Set(files.keys().map((path) => dirOf(`${dir}/${path}`)))) host.makeDir(folder);
  for (const [path, content] of files) host.writeFile(`${dir}/${path}`, content);
}

/** On a Mac's disk, the second of a.yaml and A.yaml would take the place of the first. */
function refuseCaseTwins(files: Files): void {
  const paths = new Set(files.keys().flatMap(lineage));
  const twins = Map.groupBy(paths, (path) => path.toLowerCase()).values().find((group) => group.length > 1);
  if (twins) fail(`macOS cannot tell "${twins[0]}" from "${twins[1]}"`, { hint: "Rename one, or render on Linux." });
}

/** Lets the files of an archive be read as those of a repository are. `name` says what they are. */
export function treeOfFiles(files: Files, name: string): Tree {
  const folders = new Map<string, Set<string>>([[".", new Set()]]);
  for (const file of requirePlainPaths(files, name).keys()) {
    for (const path of lineage(file).slice(0, -1)) cached(folders, dirOf(path), () => new Set()).add(path);
  }
  const kind = (path: string): EntryKind | undefined =>
    folders.has(path) ? "dir" : files.has(path) ? "file" : undefined;
  return Tree.of({
    sent: ".",
    root: name,
    kind,
    list: (dir) => Array.from(folders.get(dir)!, (path) => ({ name: nameOf(path), kind: kind(path)! })),
    read: (path) => files.get(path)!,
    linkTarget: (file) => fail("is not a symbolic link", { file }),
  });
}
