import {
  annotationEntries,
  type DeclaredInputs,
  formatAnnotation,
  isMissedByArgoCd,
  transferRoot,
} from "../../argocd/path_annotation.ts";
import { host } from "../../host/mod.ts";
import type { Dependencies } from "../../manager/inputs.ts";
import { commonDir, dirOf, isWithin, outermost, tryResolve } from "../../repository/paths.ts";
import { filesBelow } from "../../repository/select.ts";
import type { Tree } from "../../repository/tree.ts";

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
    const links = filesBelow(view, root).filter(({ kind }) => kind === "link").map(({ path }) => path);
    return links.find((link) => escapes(link, view.store.linkTarget(link), root));
  });
}

/** Which files there are among some paths and in the folders among them. */
interface FileNames {
  /** Of their names; undefined if there are none. */
  digest?: string;
  /** Whether Argo CD would miss a change to one of those in the folders. */
  missed: boolean;
}

function listingOf(tree: Tree, paths: readonly string[]): FileNames {
  const parts = paths.filter((path) => tree.kind(path) !== undefined).map((path): FileNames =>
    tree.kind(path) !== "dir" ? { digest: path, missed: false } : tree.remember(`listing\0${path}`, (view) => {
      const files = filesBelow(view, path).map((file) => file.path);
      return { digest: host.sha256(files.join("\0")), missed: files.some(isMissedByArgoCd) };
    })
  );
  if (parts.length === 0) return { missed: false };
  const digest = `sha256:${host.sha256(parts.map((part) => part.digest).join("\0")).slice(0, 16)}`;
  return { digest, missed: parts.some((part) => part.missed) };
}

function escapes(link: string, written: string, root: string): boolean {
  const target = written.startsWith("/") ? undefined : tryResolve(dirOf(link), written);
  // A link that climbs out and comes back in by name finds other names above the unpacked folder.
  const top = tryResolve(dirOf(link), /^(\.\.?\/)*/.exec(written)![0]) ?? ".";
  return target === undefined || target === root || !isWithin(commonDir(top, [target]), root);
}
