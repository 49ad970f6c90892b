/** The folders and files that a git generator's patterns pick, read so that no more than needed becomes an input. */

import { fail } from "../../base/fault.ts";
import { fileMatcher, isWild, segmentMatcher } from "../../repository/glob.ts";
import { childOf, dirOf, resolvePath, sortPaths } from "../../repository/paths.ts";
import { filesBelow, select } from "../../repository/select.ts";
import type { Tree } from "../../repository/tree.ts";
import type { GitGenerator } from "../schema.ts";
import { unsupported } from "../unsupported.ts";

type Patterns = GitGenerator["directories"];

/** A pattern of `directories` has as many segments as the folders that it matches, so `**` means no more than `*`. */
export function matchingDirectories(tree: Tree, patterns: Patterns, includeHidden: boolean): string[] {
  return tree.remember(JSON.stringify(["directories", patterns, includeHidden]), (tree) => {
    const matching = (pattern: string): string[] =>
      pattern.split("/").reduce(
        (dirs, segment) => dirs.flatMap((dir) => subfolders(tree, dir, segment, includeHidden)),
        ["."],
      );
    return sortPaths(included(patterns, matching)).filter((dir) => holdsFile(tree, dir));
  });
}

function subfolders(tree: Tree, dir: string, segment: string, includeHidden: boolean): string[] {
  if (["", ".", ".."].includes(segment)) return [];
  // To Go, only ^ negates a class.
  const matches = segmentMatcher(segment.replaceAll("[!", "[\\!"));
  const names = isWild(segment)
    ? tree.list(dir).filter(({ name, kind }) => kind === "dir" && matches(name)).map(({ name }) => name)
    : [segment].filter((name) => isRealFolder(tree, childOf(dir, name)));
  return names.filter((name) => includeHidden || !name.startsWith(".")).map((name) => childOf(dir, name));
}

/** Argo CD follows no symbolic link to a folder. Only an absence is recorded, since a folder's reads say the rest. */
function isRealFolder(tree: Tree, path: string): boolean {
  const { kind, links } = tree.locate(path);
  return links.length === 0 && (kind === "dir" || tree.kind(path) === "dir");
}

/** Git has no empty folders, but a working tree keeps them when their files are deleted. */
function holdsFile(tree: Tree, dir: string): boolean {
  const entries = tree.list(dir);
  return entries.some(({ kind }) => kind !== "dir") || entries.some(({ name }) => holdsFile(tree, childOf(dir, name)));
}

/**
 * By default a pattern of `files` is a pathspec of Git's, in which a star crosses folders: `apps/*.json` matches
 * `apps/a/b/c.json`. With the new globbing a star stays within one segment, and `**` and braces work.
 */
export function matchingFiles(tree: Tree, patterns: Patterns, newGlobbing: boolean): string[] {
  const matching = newGlobbing ? filesByGlob : filesByPathspec;
  return tree.remember(
    JSON.stringify(["files", patterns, newGlobbing]),
    (tree) => [...included(patterns, (pattern) => matching(tree, pattern))].sort(),
  );
}

function filesByGlob(tree: Tree, pattern: string): string[] {
  const files = [...select(tree, ".", pattern).files];
  const matches = fileMatcher([`./${pattern}`]);
  const withinMatch = files.find((file) => matches(file) === undefined);
  if (withinMatch) fail(`"${pattern}" matches the folder ${dirOf(withinMatch)}, which Argo CD tries to read as a file`);
  return files;
}

function filesByPathspec(tree: Tree, written: string): string[] {
  if (written.startsWith(":")) unsupported(`nyl does not read the magic pathspec "${written}"`);
  const pattern = resolvePath(".", written);
  const segments = pattern.split("/");
  const firstWild = segments.findIndex(isWild);
  if (firstWild === -1) return filesAt(tree, pattern);
  const files = filesAt(tree, segments.slice(0, firstWild).join("/") || ".");
  return files.filter(segmentMatcher(written.endsWith("/") ? `${pattern}/` : pattern));
}

/** The file at a path, or all the files below it. */
function filesAt(tree: Tree, path: string): string[] {
  if (isRealFolder(tree, path)) return filesBelow(tree, path).map((file) => file.path);
  return tree.kind(path) === "file" && tree.locate(path).links.every((link) => link === path) ? [path] : [];
}

/** An exclusion wins, wherever it stands in the list. */
function included(patterns: Patterns, matching: (pattern: string) => string[]): Set<string> {
  const [wanted, unwanted] = [false, true].map((excludes) =>
    new Set(patterns.filter(({ exclude }) => exclude === excludes).flatMap(({ path }) => matching(path)))
  );
  return wanted.difference(unwanted);
}
