import { type DirEntry, host } from "../../host/mod.ts";
import { childOf, commonDir, dirOf, isWithin, sortPaths, tryResolve } from "../../source/paths.ts";
import type { Tree } from "../../source/tree.ts";

const GITMODULES = ".gitmodules";

/** The folders of the repository's submodules. */
export function submodules(tree: Tree): string[] {
  if (tree.store.sent !== ".") return [];
  return tree.remember("submodules", (view) => {
    const text = view.kind(GITMODULES) === "file" ? view.text(GITMODULES) : "";
    return [...text.matchAll(/^\s*path\s*=\s*"?(.*?)"?\s*$/gm)].flatMap(([, path]) => tryResolve(".", path) ?? []);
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

/** A digest of the names of all files in the folders among `paths`; undefined if there is no folder. */
export function listingDigest(tree: Tree, paths: readonly string[]): string | undefined {
  const digests = paths.filter((path) => tree.kind(path) === "dir").map((dir) =>
    tree.remember(`listing\0${dir}`, (view) => {
      return host.sha256(sortPaths(leavesBelow(view, dir).map(({ path }) => path)).join("\0"));
    })
  );
  return digests.length === 0 ? undefined : `sha256:${host.sha256(digests.join()).slice(0, 16)}`;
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
