import { fail } from "../../base/fault.ts";
import type { Context } from "../../project/context.ts";
import { childOf, dirOf, resolvePath, tryResolve } from "../../repository/paths.ts";
import { suggestPath } from "../../repository/select.ts";
import type { Local } from "./request.ts";

const SEARCHES = {
  search: { setting: "helm_chart_search_paths", usual: ".", noun: "chart" },
  component: { setting: "components_search_paths", usual: "components", noun: "component" },
} as const;

/** The folder or archive of a chart in this repository. */
export function locateChart({ type, name }: Local, context: Context): string {
  const { tree, dir } = context;
  const isChart = (path: string): boolean => tree.kind(isArchive(path) ? path : childOf(path, "Chart.yaml")) === "file";
  if (type === "path") {
    const path = resolvePath(dir, name);
    if (isChart(path)) return path;
    fail(`there is no chart at "${path}"`, {
      hint: suggestPath(tree, childOf(path, "Chart.yaml")) ??
        "A path starts at the manifest's folder, or with / at the repository's root.",
    });
  }

  const { setting, usual, noun } = SEARCHES[type];
  const { file, settings } = context.project();
  const roots = (file === undefined ? [dir, "."] : [dirOf(file)])
    .flatMap((base) => (settings[setting] ?? [usual]).map((path) => resolvePath(base, path)));
  const inside = tryResolve(".", name) ?? fail(`"${name}" leads outside the folders in which ${noun}s are sought`);
  const candidates = [...new Set(roots.map((root) => resolvePath(root, inside)))];
  return candidates.find(isChart) ?? fail(`there is no ${noun} "${name}"; looked in: ${candidates.join(", ")}`, {
    hint: candidates.map((path) => suggestPath(tree, childOf(path, "Chart.yaml"))).find((hint) => hint) ??
      `project.${setting} in nyl.toml says where to look.`,
  });
}

export function isArchive(path: string): boolean {
  return path.endsWith(".tgz");
}
