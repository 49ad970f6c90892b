import { basename, dirname } from "node:path";
import * as v from "valibot";
import { removeAbandoned, temporaryDir } from "../base/cleanup.ts";
import { fail, failIfAny, type Fault } from "../base/fault.ts";
import { decodeOutput } from "../base/text.ts";
import { host } from "../host/mod.ts";
import { dirOf, lineage, sortPaths, tryResolve } from "../repository/paths.ts";

export interface ExportedFile {
  text: string;
  /** Whether only its owner may read it. */
  secret: boolean;
}

/** Lists the files that exports wrote. It has no extension, so that Argo CD does not take it for a manifest. */
const INDEX = ".nyl-export";
const indexSchema = v.object({
  version: v.literal(1),
  files: v.array(v.pipe(v.string(), v.check((path) => path !== "." && tryResolve(".", path) === path))),
});

/**
 * Makes the folder `out` hold `files` in place of the last export, and touches nothing else in it. Everything is
 * written aside first, so that a full disk changes nothing. A partial export leaves the last one's other files.
 */
export function writeExport(
  out: string,
  files: ReadonlyMap<string, ExportedFile>,
  isPartial: boolean,
): { written: number; removed: number } {
  const isNew = host.lstat(`${out}/.`) === undefined;
  const earlier = isNew ? new Set<string>() : readIndex(out);
  const stale = [...earlier].filter((path) => !isPartial && !files.has(path) && isPlainFile(out, path));
  const fresh = [...files].filter(([path, { text }]) => isNew || !holds(out, path, text));
  if (!isNew) failIfAny(fresh.flatMap(([path]) => obstacles(out, path, earlier)));

  // A first export is drafted beside its folder, where another export may be at work on a folder of its own.
  const draftPrefix = `${INDEX}-${host.sha256(basename(out)).slice(0, 8)}-`;
  host.makeDir(dirname(out));
  for (const parent of [dirname(out), out]) removeAbandoned(parent, draftPrefix);
  const work = temporaryDir(isNew ? dirname(out) : out, draftPrefix);
  const draft = `${work}/draft`;
  host.makeDir(draft);
  for (const [path, { text, secret }] of fresh) {
    host.makeDir(`${draft}/${dirOf(path)}`);
    host.writeFile(`${draft}/${path}`, text, secret ? 0o600 : undefined);
  }
  host.writeFile(`${draft}/${INDEX}`, indexText(isPartial ? earlier.union(files) : files.keys()));

  if (isNew) host.rename(draft, out);
  else {
    // Until the end the index claims both exports' files, so that a run killed halfway loses track of none.
    host.writeFile(`${work}/both`, indexText(earlier.union(files)));
    host.rename(`${work}/both`, `${out}/${INDEX}`);
    for (const [path] of fresh) {
      host.makeDir(`${out}/${dirOf(path)}`);
      host.rename(`${draft}/${path}`, `${out}/${path}`);
    }
    for (const path of stale) removeWithEmptyFolders(out, path);
    host.rename(`${draft}/${INDEX}`, `${out}/${INDEX}`);
  }
  host.remove(work);
  return { written: fresh.length, removed: stale.length };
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

function holds(out: string, path: string, text: string): boolean {
  return isPlainFile(out, path) && decodeOutput(host.readFile(`${out}/${path}`)) === text;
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

function removeWithEmptyFolders(out: string, path: string): void {
  for (const step of lineage(path).slice(0, -1)) {
    if (step !== path && host.readDir(`${out}/${step}`).length > 0) return;
    host.remove(`${out}/${step}`);
  }
}
