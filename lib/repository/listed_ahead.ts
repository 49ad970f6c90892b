// Nothing can be read from a checkout until git has said what it ignores, and git walks every folder for that. Most
// commands go on to list those same folders, so another core does that meanwhile.

import { cached } from "../base/data.ts";
import { type DirEntry, type EntryKind, host } from "../host/mod.ts";
import { childOf, dirOf, nameOf } from "./paths.ts";
import type { Store } from "./store.ts";

const FOLDERS_A_TURN = 50;

/** Lists a store's folders from the top down until `waiting` settles. The store that it gives has those listings at hand. */
export async function listedAhead(store: Store, waiting: Promise<unknown>): Promise<Store> {
  if (host.cores() === 1) return store;
  let isOver = false;
  Promise.allSettled([waiting]).then(() => isOver = true);

  const listings = new Map<string, DirEntry[]>();
  const folders = ["."];
  // The list grows while it is walked.
  for (const [index, dir] of folders.entries()) {
    if (index % FOLDERS_A_TURN === 0) await new Promise((resolve) => setImmediate(resolve));
    if (isOver) break;
    const entries = entriesIfReadable(store, dir);
    if (entries === undefined) continue;
    listings.set(dir, entries);
    for (const { name, kind } of entries) if (kind === "dir" && name !== ".git") folders.push(childOf(dir, name));
  }
  return withListings(store, listings);
}

function withListings(store: Store, listings: ReadonlyMap<string, DirEntry[]>): Store {
  const kindsByFolder = new Map<DirEntry[], Map<string, EntryKind>>();
  return {
    ...store,
    list: (dir) => listings.get(dir) ?? store.list(dir),
    kind(path) {
      const siblings = path === "." ? undefined : listings.get(dirOf(path));
      if (siblings === undefined) return store.kind(path);
      const kinds = cached(kindsByFolder, siblings, () => new Map(siblings.map(({ name, kind }) => [name, kind])));
      return kinds.get(nameOf(path));
    },
  };
}

function entriesIfReadable(store: Store, dir: string): DirEntry[] | undefined {
  try {
    return store.list(dir);
  } catch {
    // That is an error once an Application needs the folder.
    return undefined;
  }
}
