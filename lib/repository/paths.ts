import { fail } from "../base/fault.ts";

// A repository path is relative to the root, with no empty, "." or ".." segments. The root itself is ".".

const ODD_SEGMENT = /(?:^|\/)\.{0,2}(?:\/|$)/;
const SLASH = "/".charCodeAt(0);

/** Where `path` leads from the folder `from`, or undefined if it climbs above the root. */
export function tryResolve(from: string, path: string): string | undefined {
  if (!ODD_SEGMENT.test(path)) return childOf(from, path);
  const segments = from === "." ? [] : from.split("/");
  for (const segment of path.split("/")) {
    if (segment === "" || segment === ".") continue;
    if (segment !== "..") segments.push(segment);
    else if (segments.pop() === undefined) return undefined;
  }
  return segments.join("/") || ".";
}

/** Resolves a path that a user wrote in a file of the folder `from`. A leading slash means the repository's root. */
export function resolvePath(from: string, path: string): string {
  return tryResolve(path.startsWith("/") ? "." : from, path) ?? fail(`"${path}" leads outside the repository`);
}

export function childOf(dir: string, name: string): string {
  return dir === "." ? name : `${dir}/${name}`;
}

export function dirOf(path: string): string {
  const slash = path.lastIndexOf("/");
  return slash === -1 ? "." : path.slice(0, slash);
}

export function nameOf(path: string): string {
  return path.slice(path.lastIndexOf("/") + 1);
}

/** A file's name without its last extension. */
export function stemOf(path: string): string {
  return nameOf(path).replace(/(?<=.)\.[^.]*$/, "");
}

/** Whether `path` is `dir` or lies below it. */
export function isWithin(path: string, dir: string): boolean {
  return dir === "." || (path.startsWith(dir) && (path.length === dir.length || path[dir.length] === "/"));
}

/** `path`, which lies within `dir`, as seen from there. */
export function below(dir: string, path: string): string {
  return dir === "." ? path : path.slice(dir.length + 1) || ".";
}

/** `path` and each folder above it, ending with the root. */
export function lineage(path: string): string[] {
  const paths = [path];
  while (paths.at(-1) !== ".") paths.push(dirOf(paths.at(-1)!));
  return paths;
}

/** Whether `path` is one of `paths` or lies below one. */
export function isCovered(path: string, paths: ReadonlySet<string>): boolean {
  for (let at = path; !paths.has(at); at = dirOf(at)) if (at === ".") return false;
  return true;
}

/** The deepest folder that holds `dir` and all of `paths`. */
export function commonDir(dir: string, paths: Iterable<string>): string {
  let common = dir;
  for (const path of paths) while (!isWithin(path, common)) common = dirOf(common);
  return common;
}

/** Sorted segment by segment, so that `a/z` comes before `a-b/c`. */
export function sortPaths(paths: Iterable<string>): string[] {
  return [...paths].sort((a, b) => {
    const length = Math.min(a.length, b.length);
    for (let at = 0; at < length; at++) {
      const left = a.charCodeAt(at);
      const right = b.charCodeAt(at);
      if (left !== right) return left === SLASH ? -1 : right === SLASH ? 1 : left - right;
    }
    return a.length - b.length;
  });
}

/** Sorted, and without those that another one covers. */
export function outermost(paths: Iterable<string>): string[] {
  const kept: string[] = [];
  const sorted = sortPaths(paths);
  // In this order, all that lies below a path comes right after it.
  for (const path of sorted) if (kept.length === 0 || !isWithin(path, kept[kept.length - 1])) kept.push(path);
  return sorted.includes(".") ? ["."] : kept;
}
