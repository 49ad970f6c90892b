import { fail, Failure } from "../base/fault.ts";
import { type DirEntry, type EntryKind, host } from "../host/mod.ts";
import { childOf, dirOf, isWithin, nameOf } from "./paths.ts";
import type { Store } from "./store.ts";

/** Where a path really is. */
export interface Resolved {
  real: string;
  /** Undefined if nothing is there, or if its links go round in a circle. */
  kind: Exclude<EntryKind, "link"> | undefined;
  /** The symbolic links on the way. */
  links: readonly string[];
}

/** A path that Argo CD left out of what it sent. Unlike a missing one, it may well exist. */
export class NotSent extends Failure {
  constructor(path: string, sent: string) {
    super([{
      message: `"${path}" is needed, but Argo CD sent only "${sent}"`,
      hint: "Add the path to this Application's argocd.argoproj.io/manifest-generate-paths annotation, or remove the " +
        "annotation. An entry with a space in front also needs a copy of the annotation in NYL_CMP_INPUTS.",
      isUnwatched: true,
    }]);
  }
}

const MAX_LINKS = 40;
const NO_LINKS: readonly string[] = [];

/**
 * Git's folder holds credentials and is no part of any commit. `.nyl` is where the original Nyl kept its cache, and an
 * export is drafted in `.nyl-export-*` while the fleet is still being read.
 */
function isOffLimits(name: string): boolean {
  return name === ".git" || name === ".nyl" || /^\.nyl-export-[\da-f]{8}-/.test(name);
}

/** Follows symbolic links one segment at a time, so that nothing outside the store is ever touched. */
export class Resolver {
  readonly store: Store;
  readonly #kinds = new Map<string, EntryKind | undefined>([[".", "dir"]]);
  readonly #listings = new Map<string, DirEntry[]>();

  constructor(store: Store) {
    this.store = store;
  }

  /** For another state of the same repository. It keeps the listings of the folders that are the same in both. */
  carriedTo(store: Store, isSame: (dir: string) => boolean): Resolver {
    const next = new Resolver(store);
    for (const [dir, entries] of this.#listings) if (isSame(dir)) next.learn(dir, entries);
    return next;
  }

  resolve(path: string): Resolved {
    // Only real paths are known, so below a known folder one step is all that is left.
    const direct = this.#kinds.get(path) ?? this.#kindInFolder(path, dirOf(path));
    return direct === "link" ? this.#follow(path) : { real: path, kind: direct, links: NO_LINKS };
  }

  /** Gives "link" too where the folder is not known to be a real one, so that the path is followed from the root. */
  #kindInFolder(path: string, dir: string): EntryKind | undefined {
    if (this.#listings.has(dir)) return undefined;
    return this.#kinds.get(dir) === "dir" ? this.#kindOf(path) : "link";
  }

  #follow(path: string): Resolved {
    const pending = path.split("/").reverse();
    const links: string[] = [];
    let real = ".";
    let kind: Resolved["kind"] = "dir";
    for (let name; (name = pending.pop()) !== undefined;) {
      if (name === "" || name === ".") continue;
      if (name === ".." && real === ".") refuseLink(links);
      const next: string = name === ".." ? dirOf(real) : childOf(real, name);
      const found: EntryKind | undefined = kind === "dir" ? this.#kindOf(next) : undefined;
      if (found !== "link") [real, kind] = [next, found];
      else if (links.push(next) > MAX_LINKS) return { real: next, kind: undefined, links };
      else {
        const target = this.store.linkTarget(next);
        if (target.startsWith("/")) refuseLink(links);
        pending.push(...target.split("/").reverse());
      }
    }
    return { real, kind, links };
  }

  /** The entries of a folder, given its real path. */
  list(dir: string): DirEntry[] {
    const known = this.#listings.get(dir);
    if (known) return known;
    if (!isWithin(dir, this.store.sent)) throw new NotSent(dir, this.store.sent);
    return this.learn(dir, this.store.list(dir).filter(({ name }) => !isOffLimits(name)));
  }

  /** The entries of a folder, if `dir` is its real path and it has been listed. */
  knownListing(dir: string): DirEntry[] | undefined {
    return this.#listings.get(dir);
  }

  /** Takes note of a folder's entries, given its real path. */
  learn(dir: string, entries: DirEntry[]): DirEntry[] {
    this.#listings.set(dir, entries);
    this.#kinds.set(dir, "dir");
    for (const { name, kind } of entries) this.#kinds.set(childOf(dir, name), kind);
    return entries;
  }

  #kindOf(path: string): EntryKind | undefined {
    if (this.#kinds.has(path) || this.#listings.has(dirOf(path))) return this.#kinds.get(path);
    if (isWithin(this.store.sent, path)) return "dir";
    if (!isWithin(path, this.store.sent)) throw new NotSent(path, this.store.sent);
    if (isOffLimits(nameOf(path))) return undefined;
    // A Mac's disk answers to "Values.yaml" with values.yaml, and Argo CD's does not. Only a listing has the real names.
    const kind = host.isMacOs()
      ? this.list(dirOf(path)).find(({ name }) => name === nameOf(path))?.kind
      : this.store.kind(path);
    this.#kinds.set(path, kind);
    return kind;
  }
}

function refuseLink(links: string[]): never {
  fail("is a symbolic link that leads outside the repository", {
    file: links.at(-1),
    hint: "Link to a file in the repository, by a relative path.",
  });
}
