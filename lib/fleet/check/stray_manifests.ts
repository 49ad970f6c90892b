import { PLUGIN_NAME } from "../../argocd/plugin.ts";
import type { Fault } from "../../base/fault.ts";
import { decodeOutput } from "../../base/text.ts";
import { MANIFEST_NAME } from "../../load/load.ts";
import { holdsPlainManifests } from "../../manifest/text_heuristics.ts";
import { childOf, dirOf, sortPaths } from "../../source/paths.ts";
import type { Tree } from "../../source/tree.ts";
import type { Member } from "../walk.ts";

/** Files that look like manifests and stand beside a release, but that none of `members` reads. */
export function strayManifests(tree: Tree, members: readonly Member[]): Fault[] {
  const local = members.map(({ unit }) => unit).filter((unit) => unit.local);
  const read = new Set(local.flatMap((unit) => unit.ownReads));
  // Where a release does not load, its includes are not known.
  const unsure = new Set(local.filter((unit) => !unit.loaded).map((unit) => dirOf(unit.invocation.file)));
  const folders = new Set(local.filter((unit) => unit.loaded?.release).map((unit) => dirOf(unit.invocation.file)));
  const view = tree.view();
  const files = [...folders.difference(unsure)].flatMap((dir) =>
    view.list(dir).filter(({ name, kind }) => kind === "file" && MANIFEST_NAME.test(name) && !name.startsWith("_"))
      .map(({ name }) => view.locate(childOf(dir, name)).real)
  );
  return sortPaths(files).filter((file) => !read.has(file) && isPlainManifest(decodeOutput(view.bytes(file))))
    .map((file) => ({
      file,
      message: "no release includes this manifest, so it is never deployed",
      hint: "List it under spec.include in a NylRelease, or start its name with _.",
    }));
}

/** Not a release that is switched off, a generator, a root Application, or another tool's settings. */
function isPlainManifest(text: string): boolean {
  return holdsPlainManifests(text) && !text.includes(PLUGIN_NAME);
}
