import { cached } from "../base/data.ts";
import { fail } from "../base/fault.ts";
import { decodeOutput } from "../base/text.ts";
import type { DirEntry, EntryKind } from "../host/mod.ts";
import { childOf, dirOf, isCovered, lineage, nameOf } from "./paths.ts";
import type { Changes, Store } from "./store.ts";

/** Another revision of a store, told by the paths that differ, so that the rest need not be checked out again. */
export function overlayStore(store: Store, formers: Changes): Store {
  const changed = new Set(formers.keys());
  /** For each folder with a change below it, the names that lead to one. */
  const leads = new Map<string, Set<string>>();
  for (const path of changed) {
    for (const step of lineage(path).slice(0, -1)) cached(leads, dirOf(step), () => new Set()).add(nameOf(step));
  }
  const listings = new Map<string, DirEntry[]>();

  function kind(path: string): EntryKind | undefined {
    const former = formers.get(path);
    if (former) return former.kind === "submodule" ? "dir" : former.kind;
    // Git has no empty folders: one whose files are all new was not there.
    if (leads.has(path)) return list(path).length > 0 ? "dir" : undefined;
    refuseSubmodule(dirOf(path));
    return isCovered(path, changed) ? undefined : store.kind(path);
  }

  function list(dir: string): DirEntry[] {
    refuseSubmodule(dir);
    const names = leads.get(dir);
    if (!names) return store.list(dir);
    return cached(listings, dir, () => {
      const present = !isCovered(dir, changed) && store.kind(dir) === "dir" ? store.list(dir) : [];
      const former = [...names].map((name) => ({ name, kind: kind(childOf(dir, name)) }));
      return [...present.filter(({ name }) => !names.has(name)), ...former.filter((it): it is DirEntry => !!it.kind)];
    });
  }

  function refuseSubmodule(path: string): void {
    if (formers.get(path)?.kind !== "submodule") return;
    fail("is a submodule whose files are not here", {
      file: path,
      hint: "Run git submodule update --init --recursive.",
    });
  }

  const bytesAt = (path: string): Uint8Array | undefined => {
    const former = formers.get(path);
    return former && former.kind !== "submodule" ? former.bytes : undefined;
  };
  const { recipe } = store;
  return {
    ...store,
    recipe: typeof recipe === "object"
      ? { ...recipe, changes: new Map([...recipe.changes ?? [], ...formers]) }
      : undefined,
    kind,
    list,
    read: (path) => bytesAt(path) ?? store.read(path),
    linkTarget: (path) => changed.has(path) ? decodeOutput(bytesAt(path)!) : store.linkTarget(path),
  };
}
