import { PLUGIN_NAME } from "../../argocd/plugin.ts";
import { once } from "../../base/data.ts";
import type { Fault } from "../../base/fault.ts";
import { decodeOutput } from "../../base/text.ts";
import { holdsPlainManifests, MANIFEST_NAME } from "../../manifest/text_heuristics.ts";
import { childOf, dirOf, sortPaths } from "../../repository/paths.ts";
import type { Tree } from "../../repository/tree.ts";
import type { Member } from "../member.ts";

/** Files that look like manifests and stand beside a release, but that none of `members` reads. */
export function strayManifests(tree: Tree, members: readonly Member[]): Fault[] {
  const local = members.flatMap(({ sources }) => sources).filter((it) => it.local);
  const rendered = new Set(local.map(({ inputs }) => inputs.path));
  const read = once(() => new Set(local.flatMap(({ inputs }) => inputs.reads)));
  // Where a release does not load, its includes are not known.
  const unsure = new Set(
    local.filter(({ inputs }) => inputs.kind === "nyl" && !inputs.nyl).map(({ inputs }) => dirOf(inputs.path)),
  );
  const folders = new Set(local.filter(({ inputs }) => inputs.nyl?.release).map(({ inputs }) => dirOf(inputs.path)));
  const view = tree.view();
  const files = [...folders.difference(unsure)].flatMap((dir) =>
    view.list(dir).filter(({ name, kind }) =>
      kind === "file" && MANIFEST_NAME.test(name.toLowerCase()) && !name.startsWith("_")
    )
      .map(({ name }) => view.locate(childOf(dir, name)).real)
  );
  return sortPaths(files.filter((file) => !rendered.has(file) && !read().has(file)))
    .filter((file) => isPlainManifest(decodeOutput(view.bytes(file))))
    .map((file) => ({
      file,
      message: "no release includes this manifest, so it is never deployed",
      hint: "List it under spec.include in a NylRelease, or start its name with _.",
    }));
}

/**
 * Releases that a generator passes over only for how their name is spelt, such as `release.YAML`, or `Release.yaml`
 * where it looked for `release.yaml`.
 */
export function misspeltReleases(tree: Tree, members: readonly Member[]): Fault[] {
  const local = members.filter((member) => member.local);
  const loaded = once(() => new Set(local.flatMap(({ inputs }) => inputs.reads)));
  const searched = new Set(
    local.flatMap(({ result }) =>
      result?.bySource.flatMap((it) => it.kind === "nyl" && it.events.length > 0 ? it.reads : []) ?? []
    ),
  );
  const view = tree.view();
  const folders = new Set([...searched].map((path) => view.kind(path) === "dir" ? path : dirOf(path)));
  return [...folders].filter((dir) => view.kind(dir) === "dir").flatMap((dir) =>
    view.list(dir).flatMap(({ name, kind }) => {
      const [file, plain] = [childOf(dir, name), name.trim().toLowerCase()];
      if (name === plain || kind !== "file" || !/^[^._].*\.ya?ml$/.test(plain) || loaded().has(file)) return [];
      const meant = searched.has(childOf(dir, plain)) ? plain : name.trim().replace(/\.\w+$/, (it) => it.toLowerCase());
      if (meant === name || !decodeOutput(view.bytes(file)).includes("NylRelease")) return [];
      return [{
        file,
        message: "no generator takes this release, so it is never deployed",
        hint: `Rename it to ${meant}.`,
      }];
    })
  );
}

/** Not a release that is switched off, a generator, a root Application, or another tool's settings. */
function isPlainManifest(text: string): boolean {
  return holdsPlainManifests(text) && !text.includes(PLUGIN_NAME);
}
