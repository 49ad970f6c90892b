import { type Mapping, merge } from "../base/data.ts";
import { fail } from "../base/fault.ts";
import { suggest } from "../base/nearest.ts";
import { childOf, lineage } from "../repository/paths.ts";
import type { Tree } from "../repository/tree.ts";
import { parseProjectFile, type Profile, PROJECT_FILE, type ProjectFile, type Settings } from "./project_file.ts";

export const DEFAULT_PROFILE = "default";

/** A nyl.toml with one profile chosen. */
export interface Project {
  /** Undefined if the repository has none above the manifest. */
  file?: string;
  /** The `[project]` table, with the profile's `kubernetes` laid over its own. Paths are relative to `file`. */
  settings: Settings;
  values: Mapping;
}

/** The nearest of `names` in `dir` or above it. */
export function findUpwards(tree: Tree, dir: string, names: string[]): string | undefined {
  for (const folder of lineage(dir)) {
    for (const name of names) {
      const path = childOf(folder, name);
      // A link that leads nowhere is a fault to report, not an absence.
      if (tree.kind(path) !== undefined || tree.links.has(path)) return path;
    }
  }
}

export function readProjectFile(tree: Tree, file: string): ProjectFile {
  return tree.remember(`project file\0${file}`, (view) => parseProjectFile(view.text(file), file));
}

export function loadProject(tree: Tree, file: string | undefined, profile: string): Project {
  if (file === undefined) {
    if (profile !== DEFAULT_PROFILE) fail(`the profile "${profile}" is chosen, but there is no ${PROJECT_FILE}`);
    return { settings: {}, values: {} };
  }
  return tree.remember(`project\0${file}\0${profile}`, (view): Project => {
    const { settings, profiles } = readProjectFile(view, file);
    const layers = profiles.size === 0 && profile === DEFAULT_PROFILE ? [] : ancestry(profiles, [profile], file);
    const kubernetes = Object.assign({}, settings.kubernetes, ...layers.map((layer) => layer.kubernetes));
    const values = layers.reduce((below: Mapping, layer) => merge(below, layer.values ?? {}), {});
    return { file, settings: Object.keys(kubernetes).length > 0 ? { ...settings, kubernetes } : settings, values };
  });
}

/** The last profile in `chain` and those that it extends, the most basic first. */
function ancestry(profiles: Map<string, Profile>, chain: string[], file: string): Profile[] {
  const name = chain.at(-1)!;
  const profile = profiles.get(name);
  if (!profile) {
    const user = chain.length > 1 ? `, which "${chain.at(-2)}" extends` : "";
    fail(`there is no profile "${name}"${user}`, { file, hint: suggest(name, [...profiles.keys()]) });
  }
  if (profile.extends === undefined) return [profile];
  const longer = [...chain, profile.extends];
  if (chain.includes(profile.extends)) fail(`profiles extend each other: ${longer.join(" -> ")}`, { file });
  return [...ancestry(profiles, longer, file), profile];
}
