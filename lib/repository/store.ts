import { codeOf, fail } from "../base/fault.ts";
import { LIMITS, MiB } from "../base/limits.ts";
import { type DirEntry, type EntryKind, host } from "../host/mod.ts";
import { below, isWithin } from "./paths.ts";

/** What a path was in another revision; null if nothing was there. */
export type Former = { kind: "file" | "link"; bytes: Uint8Array } | { kind: "submodule" } | null;

/** The paths that differ in another revision. */
export type Changes = ReadonlyMap<string, Former>;

/** How another thread opens the same files: from a folder on disk, or as the sidecar completes what Argo CD sent. */
export type StoreRecipe = { root: string; sent: string; isCheckout?: true; changes?: Changes } | "sidecar";

/** The raw contents of a repository. Paths are repository paths in which no folder is a symbolic link. */
export interface Store {
  /** The part of the repository that is here: "." unless Argo CD sent a subtree. */
  readonly sent: string;
  /** The folder on disk that holds these files, or another revision of them. It tells two repositories apart. */
  readonly root: string;
  /** Undefined if only this thread can read the files. */
  readonly recipe?: StoreRecipe;
  kind(path: string): EntryKind | undefined;
  list(dir: string): DirEntry[];
  read(path: string): Uint8Array;
  linkTarget(path: string): string;
}

/** Most files fit, and reading them into this saves asking for their size first. */
const buffer = new Uint8Array(256 * 1024);

const REASONS: Record<string, string> = { EACCES: "permission denied", ENOENT: "it is gone, or its name is not UTF-8" };

/** The folder `root` on disk, which holds the part `sent` of a repository. */
export function diskStore(root: string, sent: string = "."): Store {
  const onDisk = <T>(use: (diskPath: string, path: string) => T) => (path: string): T => {
    try {
      return use(`${root}/${below(sent, path)}`, path);
    } catch (error) {
      const code = codeOf(error);
      if (code === undefined) throw error;
      return fail(`cannot be read: ${REASONS[code] ?? code}`, { file: path });
    }
  };
  return {
    sent,
    root,
    recipe: { root, sent },
    kind: onDisk((diskPath) => host.lstat(diskPath)?.kind),
    list: onDisk((diskPath) => host.readDir(diskPath)),
    linkTarget: onDisk((diskPath) => host.readLink(diskPath)),
    read: onDisk((diskPath, path) => {
      const count = host.readInto(diskPath, buffer);
      if (count < buffer.length) return buffer.slice(0, count);
      if ((host.lstat(diskPath)?.size ?? 0) > LIMITS.fileBytes) refuseLargeFile(path);
      return host.readFile(diskPath);
    }),
  };
}

/** A whole repository: the part that Argo CD sent comes from `part`, and everything else from `rest`. */
export function completedStore(part: Store, rest: Store): Store {
  const holder = (path: string): Store => isWithin(path, part.sent) ? part : rest;
  return {
    sent: ".",
    root: part.root,
    recipe: "sidecar",
    kind: (path) => holder(path).kind(path),
    list: (dir) => holder(dir).list(dir),
    read: (path) => holder(path).read(path),
    linkTarget: (path) => holder(path).linkTarget(path),
  };
}

export function refuseLargeFile(file: string): never {
  fail(`is larger than the limit of ${LIMITS.fileBytes / MiB} MiB`, { file, hint: "Split it into smaller files." });
}
