import { isMissedByArgoCd } from "../../argocd/path_annotation.ts";
import { type DirEntry, host } from "../../host/mod.ts";
import { childOf, commonDir, dirOf, isWithin, sortPaths, tryResolve } from "../../source/paths.ts";
import type { Tree } from "../../source/tree.ts";

const GITMODULES = ".gitmodules";

/** The repository's submodules. Git and Argo CD leave the folder of a `skipped` one empty. */
export function submodules(tree: Tree): { path: string; skipped: boolean }[] {
  if (tree.store.sent !== ".") return [];
  return tree.remember("submodules", (view) => {
    const text = view.kind(GITMODULES) === "file" ? view.text(GITMODULES) : "";
    return text.split(/^\s*\[/m).flatMap((section) => {
      const written = /^\s*path\s*=\s*"?(.*?)"?\s*$/m.exec(section)?.[1];
      const path = written && tryResolve(".", written);
      return path ? { path, skipped: /^\s*update\s*=\s*"?none\b/m.test(section) } : [];
    });
  });
}

/** A symbolic link below `root` that leads elsewhere. Argo CD fails to unpack a subtree with one, read or not. */
export function escapingLink(tree: Tree, root: string): string | undefined {
  if (root === ".") return undefined;
  return tree.remember(`escaping link\0${root}`, (view) => {
    const links = leavesBelow(view, root).filter(({ kind }) => kind === "link").map(({ path }) => path);
    return sortPaths(links).find((link) => escapes(link, view.store.linkTarget(link), root));
  });
}

/** Which files there are among some paths and in the folders among them. */
export interface Listing {
  /** Of their names; undefined if there are none. */
  digest?: string;
  /** Whether Argo CD would miss a change to one of those in the folders. */
  missed: boolean;
}

export function listingOf(tree: Tree, paths: readonly string[]): Listing {
  const parts = paths.filter((path) => tree.kind(path) !== undefined).map((path): Listing =>
    tree.kind(path) !== "dir" ? { digest: path, missed: false } : tree.remember(`listing\0${path}`, (view) => {
      const files = sortPaths(leavesBelow(view, path).map((leaf) => leaf.path));
      return { digest: host.sha256(files.join("\0")), missed: files.some(isMissedByArgoCd) };
    })
  );
  if (parts.length === 0) return { missed: false };
  const digest = `sha256:${host.sha256(parts.map((part) => part.digest).join("\0")).slice(0, 16)}`;
  return { digest, missed: parts.some((part) => part.missed) };
}

function leavesBelow(tree: Tree, dir: string): { path: string; kind: DirEntry["kind"] }[] {
  return tree.list(dir).flatMap(({ name, kind }) =>
    kind === "dir" ? leavesBelow(tree, childOf(dir, name)) : { path: childOf(dir, name), kind }
  );
}

function escapes(link: string, written: string, root: string): boolean {
  const target = written.startsWith("/") ? undefined : tryResolve(dirOf(link), written);
  // A link that climbs out and comes back in by name finds other names above the unpacked folder.
  const top = tryResolve(dirOf(link), /^(\.\.?\/)*/.exec(written)![0]) ?? ".";
  return target === undefined || target === root || !isWithin(commonDir(top, [target]), root);
}
