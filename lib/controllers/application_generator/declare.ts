import { annotationEntries, formatAnnotation, isMissedByArgoCd, transferRoot } from "../../argocd/path_annotation.ts";
import type { Dependencies } from "../../manager/inputs.ts";
import { submodulesOf } from "../../repository/git/submodules.ts";
import { commonDir, dirOf, isWithin, outermost, tryResolve } from "../../repository/paths.ts";
import { filesBelow } from "../../repository/select.ts";
import type { Tree } from "../../repository/tree.ts";

/** What a child Application is told about its inputs. */
export interface Declaration {
  /** Undefined where Argo CD would get any path annotation wrong. */
  annotation?: string;
  /** Why Argo CD will watch or send more than the generator's mode asks for, if it will. */
  shortfall?: string;
}

/**
 * Works out the path annotation for the release in `file`. `overrides` are the files that Argo CD would lay over
 * its source. `tree` records what the answer depends on.
 */
export function declare(
  file: string,
  inputs: Dependencies,
  overrides: string[],
  mode: "inputs" | "inline",
  tree: Tree,
): Declaration {
  const dir = dirOf(file);
  if (tree.locate(dir).links.length > 0) return unannotated("its folder is reached through a symbolic link");
  const override = overrides.find((path) => tree.kind(path) !== undefined);
  if (override) {
    return unannotated(`${override} can replace the file that is rendered, and the variables that declare its inputs`);
  }

  const { entries = ["."], unknown } = watchList(inputs, overrides, tree);
  // Under `inline`, a release whose folder cannot be sent alone may still be sent with all its inputs.
  const sentDirs = [...mode === "inline" ? [dir] : [], ...unknown ? [] : ["."]];
  let link: string | undefined;
  for (const sentDir of sentDirs) {
    const annotation = formatAnnotation(entries, sentDir);
    const escaping = escapingLink(tree, transferRoot(annotation, dir));
    if (escaping === undefined) {
      if (link) return { annotation, shortfall: `all its inputs sent, because ${refusal(link)}` };
      return { annotation, shortfall: unknown && `every commit renders it, because ${unknown}` };
    }
    link = escaping;
  }
  return unannotated(unknown ?? refusal(link!));
}

export function unannotated(reason: string): Declaration {
  return { shortfall: `no path annotation, because ${reason}` };
}

function refusal(link: string): string {
  return `Argo CD would refuse the symbolic link ${link}, which leads out of the folder that it sends`;
}

/** The entries that cover a release's inputs; or else why no entries can. */
function watchList(inputs: Dependencies, overrides: string[], tree: Tree): { entries?: string[]; unknown?: string } {
  if (inputs.unknown) return { unknown: inputs.unknown };
  // Git names only the submodule itself when anything in it changes.
  const modules = submodulesOf(tree).map(({ path }) => path);
  const paths = [...inputs.paths, ...overrides].map((path) => modules.find((it) => isWithin(path, it)) ?? path);
  const entries = annotationEntries(paths);
  if (entries && !outermost(inputs.paths).some((path) => holdsMissedFile(tree, path))) return { entries };
  return { unknown: "Argo CD misses changes to files with a quote, a backslash or a control character in their names" };
}

function holdsMissedFile(tree: Tree, path: string): boolean {
  return tree.kind(path) === "dir" &&
    tree.remember(`missed file\0${path}`, (view) => filesBelow(view, path).some((file) => isMissedByArgoCd(file.path)));
}

/** A symbolic link below `root` that leads elsewhere. Argo CD fails to unpack a subtree with one, read or not. */
export function escapingLink(tree: Tree, root: string): string | undefined {
  if (root === ".") return undefined;
  return tree.remember(`escaping link\0${root}`, (view) => {
    const links = filesBelow(view, root).filter(({ kind }) => kind === "link").map(({ path }) => path);
    return links.find((link) => escapes(link, view.store.linkTarget(link), root));
  });
}

function escapes(link: string, written: string, root: string): boolean {
  const target = written.startsWith("/") ? undefined : tryResolve(dirOf(link), written);
  // A link that climbs out and comes back in by name finds other names above the unpacked folder.
  const top = tryResolve(dirOf(link), /^(\.\.?\/)*/.exec(written)![0]) ?? ".";
  return target === undefined || target === root || !isWithin(commonDir(top, [target]), root);
}
