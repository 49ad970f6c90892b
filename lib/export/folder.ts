import { dirname } from "node:path";
import * as v from "valibot";
import { fail, failIfAny, type Fault } from "../base/fault.ts";
import { decodeOutput } from "../base/text.ts";
import { host } from "../host/mod.ts";
import { dirOf, lineage, sortPaths, tryResolve } from "../repository/paths.ts";

/** Lists the files that exports wrote. It has no extension, so that Argo CD does not take it for a manifest. */
export const INDEX = ".nyl-export";
const indexSchema = v.object({
  version: v.literal(1),
  files: v.array(v.pipe(v.string(), v.check((path) => path !== "." && tryResolve(".", path) === path))),
});

export interface ExportCounts {
  files: number;
  written: number;
  removed: number;
}

/**
 * Makes the folder `out` hold `files` in place of the last export, and touches nothing else in it. The `fresh` ones are
 * moved there from `draft`, and it holds the others already. A partial export leaves the last one's other files.
 */
export function publishDraft(
  draft: string,
  out: string,
  { files, fresh, isPartial }: { files: ReadonlySet<string>; fresh: string[]; isPartial: boolean },
): ExportCounts {
  const isNew = !isFolder(out);
  const earlier = isNew ? new Set<string>() : readIndex(out);
  const stale = [...earlier].filter((path) => !isPartial && !files.has(path) && isPlainFile(out, path));
  if (!isNew) failIfAny(fresh.flatMap((path) => obstacles(out, path, earlier)));
  host.writeFile(`${draft}/${INDEX}`, indexText(isPartial ? earlier.union(files) : files));

  if (isNew) createFolder(draft, out);
  else {
    // Until the end the index claims both exports' files, so that a run killed halfway loses track of none.
    const both = `${dirname(draft)}/both`;
    host.writeFile(both, indexText(earlier.union(files)));
    host.rename(both, `${out}/${INDEX}`);
    for (const path of fresh) {
      host.makeDir(`${out}/${dirOf(path)}`);
      host.rename(`${draft}/${path}`, `${out}/${path}`);
    }
    for (const path of stale) removeWithEmptyFolders(out, path);
    host.rename(`${draft}/${INDEX}`, `${out}/${INDEX}`);
  }
  return { files: files.size, written: fresh.length, removed: stale.length };
}

/** There is no folder to lock yet, but only one of two exports can create it. */
function createFolder(draft: string, out: string): void {
  try {
    host.rename(draft, out);
  } catch (error) {
    if (!isFolder(out)) throw error;
    fail("was created by something else meanwhile, so nothing was exported", { file: out, hint: "Export again." });
  }
}

export function isFolder(path: string): boolean {
  return host.lstat(`${path}/.`) !== undefined;
}

function indexText(paths: Iterable<string>): string {
  return `${JSON.stringify({ version: 1, files: sortPaths(paths) }, undefined, 2)}\n`;
}

function readIndex(out: string): Set<string> {
  const file = `${out}/${INDEX}`;
  if (!host.lstat(file)) return new Set();
  try {
    return new Set(v.parse(indexSchema, JSON.parse(decodeOutput(host.readFile(file)))).files);
  } catch {
    fail("is not an export index that this version of nyl can read", {
      file,
      hint: "Restore it, or empty the folder.",
    });
  }
}

/** With no symbolic link on the way, through which we would reach somebody else's files. */
function isPlainFile(out: string, path: string): boolean {
  return lineage(path).slice(0, -1).every((step) =>
    host.lstat(`${out}/${step}`)?.kind === (step === path ? "file" : "dir")
  );
}

/** Whether the folder has a file with exactly this text. */
export function hasText(out: string, path: string, pieces: Iterable<string>): boolean {
  if (!isPlainFile(out, path)) return false;
  let rest = decodeOutput(host.readFile(`${out}/${path}`));
  for (const piece of pieces) {
    if (!rest.startsWith(piece)) return false;
    rest = rest.slice(piece.length);
  }
  return rest === "";
}

function obstacles(out: string, path: string, earlier: ReadonlySet<string>): Fault[] {
  return lineage(path).slice(0, -1).filter((step) => {
    const kind = host.lstat(`${out}/${step}`)?.kind;
    return kind !== undefined && (step === path ? kind !== "file" || !earlier.has(path) : kind !== "dir");
  }).map((step) => ({
    file: `${out}/${step}`,
    message: "is in the way, and no export wrote it",
    hint: "Move it away.",
  }));
}

export function removeWithEmptyFolders(out: string, path: string): void {
  for (const step of lineage(path).slice(0, -1)) {
    if (step !== path && host.readDir(`${out}/${step}`).length > 0) return;
    host.remove(`${out}/${step}`);
  }
}
