import { basename, dirname } from "node:path";
import { draftDir, removeAbandoned } from "../base/cleanup.ts";
import { codeOf, fail, messageOf } from "../base/fault.ts";
import { decodeOutput } from "../base/text.ts";
import { host } from "../host/mod.ts";
import { foldersUpFrom } from "../repository/git/checkout.ts";
import { type ExportCounts, hasText, INDEX, isFolder, publishDraft, removeWithEmptyFolders } from "./folder.ts";
import { whileLocked } from "./lock.ts";

export interface ExportedFile {
  /** Its text in at least one piece, so that a very large one is never in memory as a whole. */
  pieces(): Iterable<string>;
  /** Whether only its owner may read it. */
  secret: boolean;
}

/** Where a file's text is: in the draft, still in memory, or in the export already, with that size and time. */
type Kept = { in: "draft" } | { in: "memory"; file: ExportedFile } | { in: "export"; stamp: string };

/**
 * The next export to a folder. Its files are written aside as they come, so that they need not stay in memory, and so
 * that a fault or a full disk changes nothing. A file that the folder holds already is not written again, and one with
 * secrets reaches the disk only when the export is published.
 */
export class ExportDraft {
  readonly #out: string;
  readonly #files = new Map<string, Kept>();
  /** The private folder that holds the draft, once there is one. */
  #work: string | undefined;
  /** The folders above the export that had to be made for the draft, the deepest first. */
  #madeFolders: string[] = [];
  /** The first write that failed. The fleet's own faults come first, so it is reported only at the end. */
  #failure: unknown;

  constructor(out: string) {
    this.#out = out;
  }

  add(path: string, file: ExportedFile): void {
    this.#files.set(path, { in: "memory", file });
    if (!file.secret) this.#write(path, file);
  }

  has(path: string): boolean {
    return this.#files.has(path);
  }

  /** Takes out a file that was added. */
  withdraw(path: string): ExportedFile {
    this.#requireIntact([path]);
    const kept = this.#files.get(path)!;
    this.#files.delete(path);
    if (kept.in === "memory") return kept.file;
    const text = decodeOutput(host.readFile(`${kept.in === "draft" ? this.#draft() : this.#out}/${path}`));
    if (kept.in === "draft") removeWithEmptyFolders(this.#draft(), path);
    return { pieces: () => [text], secret: false };
  }

  /** Makes the folder hold these files in place of the last export. A partial export leaves the last one's others. */
  async publish(isPartial: boolean): Promise<ExportCounts> {
    const files = this.#files;
    for (const [path, kept] of files) if (kept.in === "memory") this.#write(path, kept.file);
    const fresh = [...files].filter(([, kept]) => kept.in === "draft").map(([path]) => path);
    this.#requireIntact(fresh);
    return await whileLocked(this.#out, dirname(this.#draft()), () => {
      this.#requireIntact(files.keys());
      return publishDraft(this.#draft(), this.#out, { files: new Set(files.keys()), fresh, isPartial });
    });
  }

  /** Removes what is left of the draft, published or not. */
  discard(): void {
    if (this.#work !== undefined) host.remove(this.#work);
    for (const dir of this.#madeFolders) if (isFolder(dir) && host.readDir(dir).length === 0) host.remove(dir);
  }

  #write(path: string, { pieces, secret }: ExportedFile): void {
    if (this.#failure !== undefined) return;
    try {
      // Taken first, so that a change while the file is compared does not pass unnoticed.
      const stamp = stampOf(`${this.#out}/${path}`);
      if (stamp && hasText(this.#out, path, pieces())) return void this.#files.set(path, { in: "export", stamp });
      const file = `${this.#draft()}/${path}`;
      host.makeDir(dirname(file));
      let count = 0;
      for (const piece of pieces()) {
        if (count++ === 0) host.writeFile(file, piece, secret ? 0o600 : undefined);
        else host.appendFile(file, piece);
      }
      this.#files.set(path, { in: "draft" });
    } catch (error) {
      if (codeOf(error) === undefined) throw error;
      this.#failure = error;
    }
  }

  /** A render can take minutes, in which something else may clean up or export. Argo CD would prune what is missing. */
  #requireIntact(paths: Iterable<string>): void {
    const out = this.#out;
    if (this.#failure !== undefined) fail(`cannot be written: ${messageOf(this.#failure)}`, { file: out });
    const isIntact = (path: string): boolean => {
      const kept = this.#files.get(path)!;
      if (kept.in === "export") return stampOf(`${out}/${path}`) === kept.stamp;
      return kept.in === "memory" || host.lstat(`${this.#draft()}/${path}`) !== undefined;
    };
    // A folder that was removed and made again has lost this file.
    const isSameFolder = this.#work === undefined || host.lstat(`${this.#work}/.gitignore`) !== undefined;
    if (isSameFolder && Iterator.from(paths).every(isIntact)) return;
    fail("something else changed this folder or the export's draft meanwhile, so nothing was exported", {
      file: out,
      hint: "Export again.",
    });
  }

  #draft(): string {
    if (this.#work === undefined) {
      const [out, parent] = [this.#out, dirname(this.#out)];
      this.#madeFolders = foldersUpFrom(parent).filter((dir) => !isFolder(dir));
      host.makeDir(parent);
      // A first export is drafted beside its folder, where another export may be at work on a folder of its own.
      const prefix = `${INDEX}-${host.sha256(basename(out)).slice(0, 8)}-`;
      for (const dir of [parent, out]) removeAbandoned(dir, prefix);
      this.#work = draftDir(isFolder(out) ? out : parent, prefix);
      host.writeFile(`${this.#work}/.gitignore`, "*\n");
      host.makeDir(`${this.#work}/draft`);
    }
    return `${this.#work}/draft`;
  }
}

/** Text that changes when a file does; undefined if there is none. */
function stampOf(file: string): string | undefined {
  const info = host.lstat(file);
  return info && `${info.size} ${info.modifiedMs}`;
}
