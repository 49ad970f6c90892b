import { childOf, commonDir, dirOf, isWithin, tryResolve } from "../../source/paths.ts";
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
    const pending = [root];
    for (let dir; (dir = pending.pop()) !== undefined;) {
      for (const { name, kind } of view.list(dir)) {
        const path = childOf(dir, name);
        if (kind === "dir") pending.push(path);
        else if (kind === "link" && escapes(path, view.store.linkTarget(path), root)) return path;
      }
    }
  });
}

function escapes(link: string, written: string, root: string): boolean {
  const target = written.startsWith("/") ? undefined : tryResolve(dirOf(link), written);
  // A link that climbs out and comes back in by name finds other names above the unpacked folder.
  const top = tryResolve(dirOf(link), /^(\.\.?\/)*/.exec(written)![0]) ?? ".";
  return target === undefined || target === root || !isWithin(commonDir(top, [target]), root);
}
