import type { FieldPath } from "../base/data.ts";
import { fail } from "../base/fault.ts";
import { chartInRepository } from "../helm/remote.ts";
import { tryResolve } from "../repository/paths.ts";
import type { Remote } from "../repository/vendored.ts";
import { findField, findText } from "./fields.ts";

/** A chart that Kustomize will give to helm, in the words of `helmCharts`. */
export interface ChartUse {
  /** Where it is written. */
  path: FieldPath;
  name: string;
  version: string;
  repo: string;
  chartHome: string;
  releaseName: string;
  nameTemplate: string;
  devel: boolean;
  /** Whether Kustomize reads the chart's own values.yaml, which the load restrictor then applies to. */
  readsOwnValues: boolean;
}

/** The charts of a kustomization, under `helmCharts` or the older `helmChartInflationGenerator`. */
export function chartsOfKustomization(kustomization: unknown): ChartUse[] {
  const older = findField(kustomization, "helmChartInflationGenerator.*");
  const chartHome = findText(kustomization, "helmGlobals.chartHome") ||
    (older.map(({ value }) => findText(value, "chartHome")).findLast((it) => it !== "") ?? "");
  return [
    ...findField(kustomization, "helmCharts.*").map(({ path, value }) => ({ ...chartOf(value), path, chartHome })),
    ...older.map(({ path, value }) => ({
      ...chartOf(value),
      path,
      chartHome,
      name: findText(value, "chartName"),
      version: findText(value, "chartVersion"),
      repo: findText(value, "chartRepoUrl"),
    })),
  ];
}

/** The chart of an item of `helmCharts`, or of the configuration of a HelmChartInflationGenerator. */
export function chartOf(fields: unknown): ChartUse {
  const [name, version, repo, chartHome, releaseName, nameTemplate, devel] = [
    "name",
    "version",
    "repo",
    "chartHome",
    "releaseName",
    "nameTemplate",
    "devel",
  ].map((it) => findText(fields, it));
  const readsOwnValues = !findText(fields, "valuesFile") && !findText(fields, "values") &&
    findText(fields, "valuesMerge") !== "replace";
  return {
    path: [],
    name,
    version,
    repo,
    chartHome,
    releaseName,
    nameTemplate,
    devel: devel === "true",
    readsOwnValues,
  };
}

/** The folder in which the kustomization in `dir` looks for a chart, and into which it would pull it. */
export function chartFolderOf({ name, version, repo, chartHome, releaseName }: ChartUse, dir: string): string {
  if (!/^\w[\w.+-]*$/.test(name)) fail(`"${name}" is not the name of a chart`);
  // Kustomize passes the name on as it is, and helm would take it for an option.
  if (releaseName.startsWith("-")) fail(`"${releaseName}" is not the name of a release`);
  const path = [chartHome || "charts", ...version && repo ? [`${name}-${version}`] : [], name].join("/");
  return (path.startsWith("/") ? undefined : tryResolve(dir, path)) ?? fail(`"${path}" leads outside the repository`);
}

export function remoteChartOf({ name, version, repo, devel }: ChartUse): Remote {
  return chartInRepository(repo, name, version || (devel ? ">0.0.0-0" : "*"));
}
