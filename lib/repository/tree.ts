import { fail } from "../base/fault.ts";
import { decodeFile, decodeOutput } from "../base/text.ts";
import { type DirEntry, refusalCount } from "../host/mod.ts";
import { lineage } from "./paths.ts";
import { type Resolved, Resolver } from "./resolver.ts";
import type { Store } from "./store.ts";

/** What a view has been asked for. */
interface Reads {
  reads: Iterable<string>;
  links: Iterable<string>;
}

/** A value, with the paths that it depends on. */
export interface Traced<T> extends Reads {
  value: T;
  reads: string[];
}

/** What all views of one state of a repository have in common. */
interface Shared {
  resolver: Resolver;
  memory: Map<string, Traced<unknown>>;
}

/** Throws if a path may not be read. */
export type ReadCheck = (path: string) => void;

/**
 * A view of a repository that cannot reach outside it and that records what is asked of it. Absences and listings
 * are recorded too, since a new file changes a result as surely as an edited one.
 */
export class Tree {
  /** Each of these stands for itself and for everything below it. */
  readonly reads: Set<string> = new Set();
  /** The symbolic links among `reads`. */
  readonly links: Set<string> = new Set();
  readonly #shared: Shared;
  readonly #check: ReadCheck | undefined;

  private constructor(shared: Shared, check?: ReadCheck) {
    this.#shared = shared;
    this.#check = check;
  }

  static of(store: Store): Tree {
    return new Tree({ resolver: new Resolver(store), memory: new Map() });
  }

  get store(): Store {
    return this.#shared.resolver.store;
  }

  /** A view of the same files with a record of its own. */
  view(check?: ReadCheck): Tree {
    return new Tree(this.#shared, check);
  }

  /** Where a path really is. Only the links on the way are recorded. */
  locate(path: string): Resolved {
    const resolved = this.#shared.resolver.resolve(path);
    for (const link of resolved.links) this.#record(link).links.add(link);
    return resolved;
  }

  kind(path: string): Resolved["kind"] {
    return this.#open(path).kind;
  }

  /** A folder's entries, in no order. Ask `kind` what a link leads to. */
  list(dir: string): readonly DirEntry[] {
    const { real, kind } = this.#open(dir);
    if (kind !== "dir") fail(kind ? "is not a folder" : "does not exist", { file: dir });
    return this.#shared.resolver.list(real);
  }

  bytes(path: string): Uint8Array {
    const { real, kind, links } = this.#open(path);
    if (kind === "file") return refuseLfsPointer(this.store.read(real), path);
    const absence = links.includes(path) ? "is a symbolic link that leads nowhere" : "does not exist";
    fail(kind === "dir" ? "is a folder, not a file" : kind ? "is not a regular file" : absence, { file: path });
  }

  text(path: string): string {
    return decodeFile(this.bytes(path), path);
  }

  /** Records what another view has read. */
  absorb(other: Reads): void {
    for (const path of other.reads) this.#record(path);
    for (const link of other.links) this.links.add(link);
  }

  /** Computes a value once for all views of these files. `key` must name everything else that it depends on. */
  remember<T>(key: string, compute: (tree: Tree) => T): T {
    const known = this.recall<T>(key);
    if (known) {
      this.absorb(known);
      return known.value;
    }
    const [view, refusals] = [this.view(this.#check), refusalCount()];
    try {
      const traced = view.#traced(compute(view));
      // On a worker, what was made of a refusal is no answer for the next request either.
      if (refusalCount() === refusals) this.keep(key, traced);
      return traced.value;
    } finally {
      this.absorb(view);
    }
  }

  /** Computes a value with a view of its own. Nothing is recorded here until the result is absorbed. */
  trace<T>(compute: (tree: Tree) => T): Traced<T> {
    const view = this.view(this.#check);
    return view.#traced(compute(view));
  }

  /** Remembers a value that was traced in these files, on any thread. */
  keep(key: string, traced: Traced<unknown>): void {
    this.#shared.memory.set(key, traced);
  }

  recall<T>(key: string): Traced<T> | undefined {
    return this.#shared.memory.get(key) as Traced<T> | undefined;
  }

  /** A folder's entries if they are known already, for another thread to `learn`. Nothing is recorded. */
  knownListing(dir: string): DirEntry[] | undefined {
    return this.#shared.resolver.knownListing(dir);
  }

  learn(dir: string, entries: DirEntry[]): void {
    this.#shared.resolver.learn(dir, entries);
  }

  /** The repository after `changed` paths changed. It remembers all that did not depend on them. */
  after(changed: readonly string[], store: Store): Tree {
    const isTouched = touchTest(changed);
    const memory = new Map([...this.#shared.memory].filter(([, { reads }]) => !reads.some(isTouched)));
    const resolver = this.#shared.resolver.carriedTo(store, (dir) => !isTouched(dir));
    return new Tree({ resolver, memory });
  }

  #traced<T>(value: T): Traced<T> {
    return { value, reads: [...this.reads], links: [...this.links] };
  }

  #open(path: string): Resolved {
    let resolved: Resolved;
    try {
      resolved = this.locate(path);
    } catch (error) {
      this.#record(path);
      throw error;
    }
    this.#record(resolved.real);
    return resolved;
  }

  #record(path: string): this {
    this.#check?.(path);
    this.reads.add(path);
    return this;
  }
}

const LFS_POINTER = /^version https:\/\/git-lfs\.github\.com\/spec\/v1\r?\n/;

/** Git holds only a pointer to a file that is under Git LFS, and a pointer must not be deployed as the content. */
function refuseLfsPointer(bytes: Uint8Array, file: string): Uint8Array {
  const startsWithV = bytes[0] === 0x76;
  if (!startsWithV || !LFS_POINTER.test(decodeOutput(bytes.subarray(0, 64)))) return bytes;
  fail("is a Git LFS pointer, not the file's content", {
    file,
    hint:
      "Take the file out of LFS, or list it in the chart's .helmignore. nyl fetches nothing from LFS: the content " +
      "has to be in the checkout, or in the folder that Argo CD sends.",
  });
}

/** Gives the first of some paths whose content a change can have altered. */
export type Touches = (reads: Iterable<string>) => string | undefined;

export function touchedBy(changed: readonly string[]): Touches {
  const isTouched = touchTest(changed);
  return (reads) => {
    for (const path of reads) if (isTouched(path)) return path;
  };
}

/** Makes a test of whether a path is at, above or below one that has changed. */
export function touchTest(changed: readonly string[]): (path: string) => boolean {
  const exact = new Set(changed);
  if (exact.has(".")) return () => true;
  const above = new Set(changed.flatMap(lineage));
  // This runs for every read of a fleet, so a folder is cut out of a path only if some changed path has its length.
  const lengths = [...new Set(changed.map((path) => path.length))];
  return (path) => {
    for (const length of lengths) {
      if (path.length > length && path[length] === "/" && exact.has(path.slice(0, length))) return true;
    }
    return above.has(path);
  };
}
