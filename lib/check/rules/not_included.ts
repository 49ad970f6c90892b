import { PLUGIN_NAME } from "../../argocd/plugin.ts";
import { once } from "../../base/data.ts";
import { decodeOutput } from "../../base/text.ts";
import { sourcesIn } from "../../fleet/member.ts";
import { holdsPlainManifests, MANIFEST_NAME } from "../../manifest/text_heuristics.ts";
import type { Inputs } from "../../project/inputs.ts";
import { childOf, dirOf, sortPaths } from "../../repository/paths.ts";
import type { Tree } from "../../repository/tree.ts";
import type { Rule } from "../rule.ts";

/** A manifest stands beside a release, and no release includes it on any cluster. */
export const notIncluded: Rule<"repository"> = {
  name: "not-included",
  severity: "warning",
  scope: "repository",
  find({ preview, members }) {
    const view = preview.tree.view();
    const local = members.flatMap(sourcesIn).filter(({ isLocal }) => isLocal).map(({ inputs }) => inputs);
    const rendered = new Set(local.map(({ path }) => path));
    const read = once(() => new Set(local.flatMap(({ reads }) => reads)));
    const unread = [...foldersOfReleases(local)].flatMap((dir) => manifestsIn(view, dir))
      .filter((file) => !rendered.has(file) && !read().has(file));
    return sortPaths(unread).filter((file) => isPlainManifest(decodeOutput(view.bytes(file)))).map((file) => ({
      file,
      message: "no release includes this manifest, so it is never deployed",
      hint: "List it under spec.include in a NylRelease, or start its name with _.",
    }));
  },
};

/** A folder with a release that does not load is left out, since that one's includes are not known. */
function foldersOfReleases(all: readonly Inputs[]): Set<string> {
  const foldersOf = (some: Inputs[]): Set<string> => new Set(some.map(({ path }) => dirOf(path)));
  const unsure = foldersOf(all.filter(({ kind, nyl }) => kind === "nyl" && !nyl));
  return foldersOf(all.filter(({ nyl }) => nyl?.release)).difference(unsure);
}

function manifestsIn(view: Tree, dir: string): string[] {
  return view.list(dir)
    .filter(({ name, kind }) => kind === "file" && MANIFEST_NAME.test(name.toLowerCase()) && !name.startsWith("_"))
    .map(({ name }) => view.locate(childOf(dir, name)).real);
}

/** Not a release that is switched off, a generator, a root Application, or another tool's settings. */
function isPlainManifest(text: string): boolean {
  return holdsPlainManifests(text) && !text.includes(PLUGIN_NAME);
}
