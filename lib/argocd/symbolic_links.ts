// Argo CD renders nothing at all from a repository in which any symbolic link leads out.

import type { Fault } from "../base/fault.ts";
import { childOf, dirOf, sortPaths, tryResolve } from "../repository/paths.ts";
import type { Tree } from "../repository/tree.ts";
import { SETTING } from "./setting_keys.ts";

/** A fault for each link that is absolute, or that climbs above the root on its way. The whole tree is read. */
export function outOfBoundsLinks(tree: Tree): Fault[] {
  return tree.remember("out-of-bounds links", (view) => {
    const links = sortPaths(linksBelow(view, "."));
    return outOfBoundsAmong(links, view);
  });
}

/** The same for some of a tree's links. */
export function outOfBoundsAmong(links: readonly string[], { store }: Tree): Fault[] {
  return links.filter((link) => leadsOut(link, store.linkTarget(link))).map((file) => ({
    file,
    message: "is a symbolic link that leaves the repository, so Argo CD renders no source from this repository",
    hint: `Remove the link, or turn on ${SETTING.outOfBoundsLinks} in argocd-cmd-params-cm.`,
  }));
}

function linksBelow(view: Tree, dir: string): string[] {
  return view.list(dir).flatMap(({ name, kind }) => {
    if (kind === "dir") return linksBelow(view, childOf(dir, name));
    return kind === "link" ? [childOf(dir, name)] : [];
  });
}

function leadsOut(link: string, target: string): boolean {
  return target.startsWith("/") || tryResolve(dirOf(link), target) === undefined;
}
