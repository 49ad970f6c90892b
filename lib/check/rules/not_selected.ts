import { once } from "../../base/data.ts";
import { decodeOutput } from "../../base/text.ts";
import type { Fleet } from "../../fleet/fleet.ts";
import { sourcesIn } from "../../fleet/member.ts";
import type { DirEntry } from "../../host/mod.ts";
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
    return oddlyNamedFiles(view, searched).flatMap((file) => {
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

/** The files whose names have capitals or spaces around them, in the folders that were searched or looked into. */
function oddlyNamedFiles(view: Tree, searched: ReadonlySet<string>): string[] {
  const folders = new Set([...searched].map((path) => view.kind(path) === "dir" ? path : dirOf(path)));
  const isOdd = ({ name, kind }: DirEntry): boolean => kind === "file" && name !== plainName(name);
  return [...folders].filter((dir) => view.kind(dir) === "dir")
    .flatMap((dir) => view.list(dir).filter(isOdd).map(({ name }) => childOf(dir, name)));
}

function plainName(name: string): string {
  return name.trim().toLowerCase();
}

/** The name under which a generator would have taken a file, if that differs only in case or in spaces around it. */
function meantName(file: string, searched: ReadonlySet<string>): string | undefined {
  const name = nameOf(file);
  const plain = plainName(name);
  if (!/^[^._].*\.ya?ml$/.test(plain)) return undefined;
  if (searched.has(childOf(dirOf(file), plain))) return plain;
  const withPlainExtension = name.trim().replace(/\.\w+$/, (it) => it.toLowerCase());
  return withPlainExtension === name ? undefined : withPlainExtension;
}
