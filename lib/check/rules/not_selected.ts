import { once } from "../../base/data.ts";
import { decodeOutput } from "../../base/text.ts";
import type { Fleet } from "../../fleet/fleet.ts";
import { sourcesIn } from "../../fleet/member.ts";
import { childOf, dirOf, nameOf } from "../../repository/paths.ts";
import type { Tree } from "../../repository/tree.ts";
import type { Rule } from "../rule.ts";

/**
 * A generator passes over a release only for how its name is spelt, such as `release.YAML`, or `Release.yaml` where it
 * looked for `release.yaml`.
 */
export const notSelected: Rule<"repository"> = {
  name: "not-selected",
  severity: "warning",
  scope: "repository",
  find({ preview, fleets, members }) {
    const view = preview.tree.view();
    const loaded = once(() => new Set(members.flatMap(sourcesIn).flatMap((it) => it.isLocal ? it.inputs.reads : [])));
    const searched = new Set(fleets.flatMap((fleet) => readsOfGenerators(fleet, preview.tree)));
    return filesAround(view, searched).flatMap((file) => {
      const meant = meantName(file, searched);
      if (meant === undefined || loaded().has(file) || !decodeOutput(view.bytes(file)).includes("NylRelease")) {
        return [];
      }
      return [{
        file,
        message: "no generator takes this release, so it is never deployed",
        hint: `Rename it to ${meant}.`,
      }];
    });
  },
};

function readsOfGenerators({ results }: Fleet, tree: Tree): string[] {
  return [...results.values()].flatMap(({ bySource }) => bySource)
    .filter(({ events, repository }) => events.length > 0 && repository === tree.store.root)
    .flatMap(({ reads }) => reads);
}

/** The files in the folders that were searched, and beside the files that were looked for. */
function filesAround(view: Tree, searched: ReadonlySet<string>): string[] {
  const folders = new Set([...searched].map((path) => view.kind(path) === "dir" ? path : dirOf(path)));
  return [...folders].filter((dir) => view.kind(dir) === "dir")
    .flatMap((dir) => view.list(dir).filter(({ kind }) => kind === "file").map(({ name }) => childOf(dir, name)));
}

/** The name under which a generator would have taken a file, if that differs only in case or in spaces around it. */
function meantName(file: string, searched: ReadonlySet<string>): string | undefined {
  const name = nameOf(file);
  const plain = name.trim().toLowerCase();
  if (name === plain || !/^[^._].*\.ya?ml$/.test(plain)) return undefined;
  if (searched.has(childOf(dirOf(file), plain))) return plain;
  const withPlainExtension = name.trim().replace(/\.\w+$/, (it) => it.toLowerCase());
  return withPlainExtension === name ? undefined : withPlainExtension;
}
