import { cached, compareText } from "../base/data.ts";
import { fail, failIfAny, type Fault, faultsOf } from "../base/fault.ts";
import { LIMITS } from "../base/limits.ts";
import { didYouMean } from "../base/nearest.ts";
import type { DirEntry, EntryKind } from "../host/mod.ts";
import { expandBraces, isWild, segmentMatcher } from "./glob.ts";
import { childOf, dirOf, isWithin, lineage, nameOf, resolvePath } from "./paths.ts";
import type { Tree } from "./tree.ts";

export interface SelectedFiles {
  /** Whether the selector matched any path, even an empty folder. */
  matched: boolean;
  /** Everything matched that is no folder, and the same in the folders matched. Reading one may still fail. */
  files: Set<string>;
}

/**
 * Expands a path or glob, written in the folder `from`. A wildcard does not lead into a folder that `skips` refuses,
 * though naming that folder does.
 */
export function select(
  tree: Tree,
  from: string,
  selector: string,
  skips: (folder: string) => boolean = () => false,
): SelectedFiles {
  const selection: SelectedFiles = { matched: false, files: new Set() };
  const faults: Fault[] = [];
  const walked = new Set<string>();
  const realPaths = new Map<string, string>();
  let linksFollowed = 0;

  const isFolder = (path: string, { kind }: DirEntry): boolean =>
    kind === "dir" || (kind === "link" && tree.kind(path) === "dir");

  /** Calls `visit` for each entry that `accepts`, and goes on past those that cannot be read. */
  function each(dir: string, accepts: (name: string) => boolean, visit: (path: string, entry: DirEntry) => void): void {
    for (const entry of tree.list(dir)) {
      try {
        if (accepts(entry.name)) visit(childOf(dir, entry.name), entry);
      } catch (error) {
        if (linksFollowed > LIMITS.globLinks) throw error;
        faults.push(...faultsOf(error));
      }
    }
  }

  /** A link back to a folder that the path has already been through would never end. */
  function loops(link: string): boolean {
    if (++linksFollowed > LIMITS.globLinks) fail(`"${selector}" follows more than ${LIMITS.globLinks} symbolic links`);
    const { real } = tree.locate(link);
    return lineage(dirOf(link)).some((dir) => isWithin(cached(realPaths, dir, () => tree.locate(dir).real), real));
  }

  function take(path: string, folder: boolean): void {
    selection.matched = true;
    if (!folder) selection.files.add(path);
    else each(path, any, (child, entry) => isSubfolder(child, entry) || selection.files.add(child));
  }

  /** A link that cannot be followed passes for a file, so that it is a fault only to a caller who reads it. */
  function isSubfolder(path: string, entry: DirEntry): boolean {
    try {
      return isFolder(path, entry);
    } catch {
      return false;
    }
  }

  function walk(dir: string, steps: Step[], at: number): void {
    const step = steps[at];
    if (step === undefined) return take(dir, true);
    const enter = (path: string, entry: DirEntry, next: number): unknown =>
      skips(path) || (entry.kind === "link" && loops(path)) || walk(path, steps, next);
    if (step === "**") {
      // Several ** reach one folder in very many ways.
      if (walked.has(`${at}/${dir}`)) return;
      walked.add(`${at}/${dir}`);
      walk(dir, steps, at + 1);
      each(dir, any, (path, entry) => isFolder(path, entry) && enter(path, entry, at));
    } else if (typeof step === "function") {
      each(dir, step, (path, entry) => {
        if (isFolder(path, entry)) enter(path, entry, at + 1);
        else if (at === steps.length - 1) take(path, false);
      });
    } else {
      const path = step === "." ? dir : childOf(dir, step);
      const kind = tree.kind(path);
      if (kind === "dir") walk(path, steps, at + 1);
      else if (at === steps.length - 1 && (kind || tree.locate(path).links.includes(path))) take(path, false);
    }
  }

  for (const pattern of expandBraces(selector)) {
    walked.clear();
    walk(".", stepsOf(from, pattern), 0);
  }
  failIfAny(faults);
  return selection;
}

/** A run of plain segments, a test of one name, or `**`. */
type Step = string | ((name: string) => boolean);

const any = (): boolean => true;

function stepsOf(from: string, pattern: string): Step[] {
  const segments = pattern.split("/");
  const firstWild = segments.findIndex(isWild);
  if (firstWild === -1) return [resolvePath(from, pattern)];
  const rest = segments.slice(firstWild).filter((it) => it !== "" && it !== ".");
  if (rest.includes("..")) fail(`"${pattern}" has .. after a wildcard`);
  return [
    resolvePath(from, segments.slice(0, firstWild).map((it) => `${it}/`).join("")),
    ...rest.map((it) => it === "**" || !isWild(it) ? it : segmentMatcher(it)),
  ];
}

/** Every file and symbolic link below a folder, in order, but for the folders that `enters` refuses. No link is followed. */
export function filesBelow(
  tree: Tree,
  dir: string,
  enters: (dir: string) => boolean = () => true,
): { path: string; kind: EntryKind }[] {
  return tree.list(dir).toSorted((a, b) => compareText(a.name, b.name)).flatMap(({ name, kind }) => {
    const path = childOf(dir, name);
    if (kind !== "dir") return { path, kind };
    return enters(path) ? filesBelow(tree, path, enters) : [];
  });
}

/** The paths below a folder, in no order, without those in a folder that cannot be read. */
export function readableFilesBelow(view: Tree, dir: string): string[] {
  try {
    return view.list(dir).flatMap(({ name, kind }) =>
      kind === "dir" ? readableFilesBelow(view, childOf(dir, name)) : childOf(dir, name)
    );
  } catch {
    // It is a submodule that is not checked out. That is an error once an Application needs it.
    return [];
  }
}

/** For a path that does not exist: a hint from the names in the deepest folder of it that does. */
export function suggestPath(tree: Tree, path: string): string | undefined {
  try {
    const view = tree.view();
    const missing = lineage(path).findLast((it) => view.kind(it) === undefined);
    if (missing === undefined || isWild(nameOf(missing))) return undefined;
    return didYouMean(nameOf(missing), view.list(dirOf(missing)).map(({ name }) => name));
  } catch {
    // The hint is a courtesy, and the folder may lie outside what can be read.
    return undefined;
  }
}

/** Whether there is nothing at a path. A symbolic link that leads nowhere is something: a file that cannot be read. */
export function isAbsent(tree: Tree, path: string): boolean {
  return tree.kind(path) === undefined && !tree.locate(path).links.includes(path);
}
