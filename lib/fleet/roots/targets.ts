import { KUSTOMIZATION_NAMES } from "../../manifest/text_heuristics.ts";
import { below, childOf, dirOf, isWithin, nameOf, sortPaths, stemOf } from "../../repository/paths.ts";
import type { Tree } from "../../repository/tree.ts";
import type { RootTarget } from "../root_config.ts";

/** What a path is as a root. A Chart.yaml or a kustomization's file stands for its folder. */
export function targetAt(tree: Tree, written: string, valueFiles: readonly string[], recurse: boolean): RootTarget {
  const view = tree.view();
  const isToolFile = [...KUSTOMIZATION_NAMES, "Chart.yaml"].includes(nameOf(written));
  if (!isToolFile && view.kind(written) !== "dir") return { kind: "file", path: written };
  const path = isToolFile ? dirOf(written) : written;
  const has = (name: string): boolean => view.kind(childOf(path, name)) === "file";
  if (valueFiles.length === 0 && KUSTOMIZATION_NAMES.some(has)) return { kind: "kustomization", path };
  if (valueFiles.length > 0 || has("Chart.yaml")) return { kind: "chart", path, valueFiles };
  return { kind: "folder", path, recurse };
}

/** `values-prod.yaml`, `values.prod.yaml`, `prod-values.yaml` and `values/prod.yaml` are each for the environment `prod`. */
const VALUES_OF_ENVIRONMENT = /^(?:values[-_./](.+)|(.+)[-_.]values)\.ya?ml$/;

/** A value file for one of these is no environment, but lies below each. */
const SHARED_VALUES = ["common", "global", "shared"];

/** The environment that a value file of a chart is for. */
export function environmentOf(chart: string, file: string): string | undefined {
  const [, after, before] = VALUES_OF_ENVIRONMENT.exec(below(chart, file)) ?? [];
  return after ?? before;
}

/** A chart once for each of its environments, or once with its own values if it has none. */
export function targetsOfChart(tree: Tree, path: string): RootTarget[] {
  const view = tree.view();
  const files = [path, childOf(path, "values")].filter((dir) => view.kind(dir) === "dir")
    .flatMap((dir) => view.list(dir).map(({ name }) => childOf(dir, name)))
    .filter((file) => environmentOf(path, file) !== undefined && view.kind(file) === "file");
  const isShared = (file: string): boolean => SHARED_VALUES.includes(environmentOf(path, file) ?? "");
  const shared = sortPaths(files.filter(isShared));
  const own = sortPaths(files.filter((file) => !isShared(file)));
  if (own.length === 0) return [{ kind: "chart", path, valueFiles: shared }];
  return own.map((file) => ({ kind: "chart", path, valueFiles: [...shared, file] }));
}

/** What reports call a root that has been given no name: its path, and the environment of its values. */
export function nameOfTarget(target: RootTarget): string {
  const { path } = target;
  const file = target.kind === "chart" ? target.valueFiles.at(-1) : undefined;
  if (file === undefined) return path;
  return childOf(path, (isWithin(file, path) ? environmentOf(path, file) : undefined) ?? stemOf(file));
}
