/** The folders and files that a git generator's patterns pick, read so that no more than needed becomes an input. */

import { cached } from "../../base/data.ts";
import type { DirEntry } from "../../host/mod.ts";
import { expandBraces, isWild, matchSegments } from "../../source/glob.ts";
import { childOf, isWithin, resolvePath, sortPaths } from "../../source/paths.ts";
import type { Tree } from "../../source/tree.ts";
import { segmentMatcher } from "../../source/wildcard.ts";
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
    ? entriesOf(tree, dir).filter(({ name, kind }) => kind === "dir" && matches(name)).map(({ name }) => name)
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
  const entries = entriesOf(tree, dir);
  return entries.some(({ kind }) => kind !== "dir") || entries.some(({ name }) => holdsFile(tree, childOf(dir, name)));
}

/**
 * By default a pattern of `files` is a pathspec of Git's, in which a star crosses folders: `apps/*.json` matches
 * `apps/a/b/c.json`. With the new globbing a star stays within one segment, and `**` and braces work.
 */
export function matchingFiles(tree: Tree, patterns: Patterns, newGlobbing: boolean): string[] {
  return tree.remember(JSON.stringify(["files", patterns, newGlobbing]), (tree) => {
    const listings = new Map<string, string[]>();
    const matching = (written: string): string[] => {
      if (written.startsWith(":") && !newGlobbing) unsupported(`nyl does not read the magic pathspec "${written}"`);
      const pattern = resolvePath(".", written);
      const segments = pattern.split("/");
      const firstWild = segments.findIndex(isWild);
      const start = firstWild === -1 ? pattern : segments.slice(0, firstWild).join("/") || ".";
      const files = cached(listings, start, () => filesAt(tree, start));
      if (newGlobbing) {
        const tests = segments.map((segment) => segment === "**" ? segment : segmentMatcher(segment));
        return files.filter((file) => matchSegments(tests, file.split("/")) === "match");
      }
      const matches = segmentMatcher(written.endsWith("/") ? `${pattern}/` : pattern);
      return files.filter((file) => isWithin(file, pattern) || matches(file));
    };
    const picked = included(patterns, (it) => newGlobbing ? expandBraces(it).flatMap(matching) : matching(it));
    return [...picked].sort();
  });
}

/** The file at a path, or all the files below it. */
function filesAt(tree: Tree, path: string): string[] {
  const below = (dir: string): string[] =>
    entriesOf(tree, dir).flatMap(({ name, kind }) => kind === "dir" ? below(childOf(dir, name)) : childOf(dir, name));
  if (isRealFolder(tree, path)) return below(path);
  return tree.kind(path) === "file" && tree.locate(path).links.every((link) => link === path) ? [path] : [];
}

function entriesOf(tree: Tree, dir: string): DirEntry[] {
  return tree.list(dir).filter(({ name }) => name !== ".git");
}

/** An exclusion wins, wherever it stands in the list. */
function included(patterns: Patterns, matching: (pattern: string) => string[]): Set<string> {
  const [wanted, unwanted] = [false, true].map((excludes) =>
    new Set(patterns.filter(({ exclude }) => exclude === excludes).flatMap(({ path }) => matching(path)))
  );
  return wanted.difference(unwanted);
}
