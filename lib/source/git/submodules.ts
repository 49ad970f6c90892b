import { fail } from "../../base/fault.ts";
import { decodeOutput } from "../../base/text.ts";
import { tryResolve } from "../paths.ts";
import { type GitRun, runGit } from "./run.ts";

/** What .gitmodules says about one submodule. */
export interface Submodule {
  path: string;
  url?: string;
  /** With `update = none`, Git and Argo CD leave the submodule's folder empty. */
  skipped: boolean;
}

/** The submodules of a commit in the bare repository `run.cwd`. */
export async function readSubmodules(commit: string, run: GitRun): Promise<Submodule[]> {
  // This fails if there is no .gitmodules.
  const { stdout } = await runGit(["--git-dir=.", "config", "-z", "--list", "--blob", `${commit}:.gitmodules`], run);
  const settings = [...decodeOutput(stdout).matchAll(/submodule\.([^\n\0]*)\.(\w+)\n([^\0]*)\0/g)];
  return [...Map.groupBy(settings, ([, name]) => name).values()].flatMap((group) => {
    const { path, url, update } = Object.fromEntries(group.map(([, , key, value]) => [key, value]));
    return path === undefined ? [] : { path, url, skipped: update === "none" };
  });
}

/** A submodule's URL may be relative to that of its parent: `../lib.git`. */
export function submoduleUrl(parent: string, { path, url }: Submodule): string {
  if (!url) fail(`the submodule "${path}" of ${parent} has no URL in .gitmodules`);
  if (!/^\.\.?\//.test(url)) return url;
  const [, origin, parentPath] = /^(\w+:\/\/[^/]*\/|[^/]*:|\/?)(.*?)\/*$/.exec(parent)!;
  return origin + (tryResolve(parentPath, url) ?? fail(`the submodule URL "${url}" leads outside ${parent}`));
}
