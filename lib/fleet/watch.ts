import { stopping } from "../base/cleanup.ts";
import { host } from "../host/mod.ts";
import { dirOf, isWithin, nameOf, tryResolve } from "../repository/paths.ts";
import type { Store } from "../repository/store.ts";
import type { Preview } from "./preview.ts";

/** An editor's save, or a checkout, is a burst of events. */
const QUIET_MS = 60;

/**
 * Yields the preview now and after each change to the repository, for ever. Each keeps all the work that the change
 * did not touch. `ignored` is a folder on disk that the caller itself writes to.
 */
export async function* watchPreviews(
  first: Preview,
  reopen: () => Promise<Store>,
  ignored?: string,
): AsyncGenerator<Preview> {
  const { root } = first.tree.store;
  const changed = new Set<string>();
  let wake = (): void => {};
  let timer: ReturnType<typeof setTimeout> | undefined;
  stopping();
  host.watch(root, (diskPath) => {
    const path = tryResolve(".", diskPath.slice(root.length)) ?? ".";
    if (/(^|\/)\.(git(\/|$)|nyl-export)/.test(path) || (ignored !== undefined && isWithin(diskPath, ignored))) return;
    changed.add(path);
    clearTimeout(timer);
    timer = setTimeout(() => wake(), QUIET_MS);
  });

  // The first was opened before the watch began, and may have missed a change since.
  for (let preview = first.after([], await reopen());;) {
    yield preview;
    while (changed.size === 0) await new Promise<void>((resolve) => wake = resolve);
    // A new file may be an ignored one, and a .gitignore may hide or show any file in its folder.
    const paths = [...changed].map((path) => nameOf(path) === ".gitignore" ? dirOf(path) : path);
    changed.clear();
    preview = preview.after(paths, await reopen());
  }
}
