import { dirname, relative } from "node:path";
import * as v from "valibot";
import { removeAbandoned, temporaryDir } from "../base/cleanup.ts";
import { fail, failIfAny, type Fault } from "../base/fault.ts";
import { decodeOutput } from "../base/text.ts";
import { host } from "../host/mod.ts";
import { foldersUpFrom } from "../repository/git/checkout.ts";
import { dirOf, lineage, sortPaths, tryResolve } from "../repository/paths.ts";

export interface ExportedFile {
  /** Its text in at least one piece, so that a very large one is never in memory as a whole. */
  pieces(): Iterable<string>;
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
 * The next export to a folder. Its files are written aside as they come, so that they need not stay in memory, and so
 * that a fault or a full disk changes nothing. A file that the folder holds already is not written again.
 */
export class ExportDraft {
  readonly #out: string;
  readonly #isNew: boolean;
  /** The files of the last export. */
  readonly #earlier: ReadonlySet<string>;
  /** Each file so far, and whether it was written aside. */
  readonly #files = new Map<string, { secret: boolean; isFresh: boolean }>();
  /** The folder that holds the draft, once there is one. */
  #work: string | undefined;

  constructor(out: string) {
    this.#out = out;
    this.#isNew = !isFolder(out);
    this.#earlier = this.#isNew ? new Set() : readIndex(out);
  }

  add(path: string, { pieces, secret }: ExportedFile): void {
    const isFresh = this.#isNew || !holds(this.#out, path, pieces());
    this.#files.set(path, { secret, isFresh });
    if (!isFresh) return;
    const file = `${this.#draft()}/${path}`;
    host.makeDir(dirname(file));
    let count = 0;
    for (const piece of pieces()) {
      if (count++ === 0) host.writeFile(file, piece, secret ? 0o600 : undefined);
      else host.appendFile(file, piece);
    }
  }

  has(path: string): boolean {
    return this.#files.has(path);
  }

  /** Takes out a file that was added. */
  withdraw(path: string): ExportedFile {
    const { secret, isFresh } = this.#files.get(path)!;
    const text = decodeOutput(host.readFile(`${isFresh ? this.#draft() : this.#out}/${path}`));
    this.#files.delete(path);
    if (isFresh) removeWithEmptyFolders(this.#draft(), path);
    return { pieces: () => [text], secret };
  }

  /**
   * Makes the folder hold the draft's files in place of the last export, and touches nothing else in it. A partial export
   * leaves the last one's other files.
   */
  publish(isPartial: boolean): { files: number; written: number; removed: number } {
    const [out, earlier, files, draft] = [this.#out, this.#earlier, this.#files, this.#draft()];
    const stale = [...earlier].filter((path) => !isPartial && !files.has(path) && isPlainFile(out, path));
    const fresh = [...files.keys()].filter((path) => files.get(path)!.isFresh);
    if (!this.#isNew) failIfAny(fresh.flatMap((path) => obstacles(out, path, earlier)));
    host.writeFile(`${draft}/${INDEX}`, indexText(isPartial ? earlier.union(files) : files.keys()));

    if (this.#isNew) {
      host.makeDir(dirname(out));
      host.rename(draft, out);
    } else {
      // Until the end the index claims both exports' files, so that a run killed halfway loses track of none.
      host.writeFile(`${this.#work}/both`, indexText(earlier.union(files)));
      host.rename(`${this.#work}/both`, `${out}/${INDEX}`);
      for (const path of fresh) {
        host.makeDir(`${out}/${dirOf(path)}`);
        host.rename(`${draft}/${path}`, `${out}/${path}`);
      }
      for (const path of stale) removeWithEmptyFolders(out, path);
      host.rename(`${draft}/${INDEX}`, `${out}/${INDEX}`);
    }
    return { files: files.size, written: fresh.length, removed: stale.length };
  }

  /** Removes what is left of the draft, published or not. */
  discard(): void {
    if (this.#work !== undefined) host.remove(this.#work);
  }

  #draft(): string {
    if (this.#work === undefined) {
      const out = this.#out;
      // A first export is drafted above its folder, where another export may be at work on a folder of its own.
      const above = foldersUpFrom(dirname(out)).find(isFolder)!;
      const prefix = `${INDEX}-${host.sha256(relative(above, out)).slice(0, 8)}-`;
      for (const parent of [above, out]) removeAbandoned(parent, prefix);
      this.#work = temporaryDir(this.#isNew ? above : out, prefix);
      host.makeDir(`${this.#work}/draft`);
    }
    return `${this.#work}/draft`;
  }
}

function isFolder(path: string): boolean {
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

function holds(out: string, path: string, pieces: Iterable<string>): boolean {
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

function removeWithEmptyFolders(out: string, path: string): void {
  for (const step of lineage(path).slice(0, -1)) {
    if (step !== path && host.readDir(`${out}/${step}`).length > 0) return;
    host.remove(`${out}/${step}`);
  }
}
