import type { DeclaredInputs } from "../../argocd/declared_inputs.ts";
import { annotationEntries, formatAnnotation, transferRoot } from "../../argocd/path_annotation.ts";
import type { Dependencies } from "../../manager/inputs.ts";
import { dirOf, isWithin, outermost } from "../../source/paths.ts";
import type { Tree } from "../../source/tree.ts";
import { escapingLink, listingOf, submodules } from "./transfer.ts";

/** What a child Application is told about its inputs. */
export interface Declaration {
  /** Undefined where Argo CD would get any path annotation wrong. */
  declared?: DeclaredInputs;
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

  const { entries = ["."], listing, unknown } = watchList(file, inputs, overrides, tree);
  // Under `inline`, a release whose folder cannot be sent alone may still be sent with all its inputs.
  const sentDirs = [...mode === "inline" ? [dir] : [], ...unknown ? [] : ["."]];
  let link: string | undefined;
  for (const sentDir of sentDirs) {
    const annotation = formatAnnotation(entries, sentDir);
    const escaping = escapingLink(tree, transferRoot(annotation, dir));
    if (escaping === undefined) {
      const shortfall = link ? `all its inputs sent, because ${refusal(link)}` : unknown && watchesAll(unknown);
      return { declared: { annotation, listing }, shortfall };
    }
    link = escaping;
  }
  return unannotated(unknown ?? refusal(link!));
}

export function unannotated(reason: string): Declaration {
  return { shortfall: `no path annotation, because ${reason}` };
}

function watchesAll(reason: string): string {
  return `every commit renders it, because ${reason}`;
}

function refusal(link: string): string {
  return `Argo CD would refuse the symbolic link ${link}, which leads out of the folder that it sends`;
}

/** The entries that cover a release's inputs and the digest of their names; or else why no entries can. */
function watchList(
  file: string,
  inputs: Dependencies,
  overrides: string[],
  tree: Tree,
): { entries?: string[]; listing?: string; unknown?: string } {
  if (inputs.unknown) return { unknown: inputs.unknown };
  // Git names only the submodule itself when anything in it changes.
  const modules = submodules(tree).map(({ path }) => path);
  const paths = [...inputs.paths, ...overrides].map((path) => modules.find((it) => isWithin(path, it)) ?? path);
  const entries = annotationEntries(paths);
  // Without the release's own file there would be no Application.
  const { digest, missed } = listingOf(tree, outermost(inputs.paths).filter((path) => path !== file));
  if (!entries || missed) return { unknown: "Argo CD misses changes to files whose names are not plain ASCII" };
  return { entries, listing: digest };
}
