import type { Mapping } from "../../base/data.ts";
import { fail } from "../../base/fault.ts";
import { remoteChart } from "../../helm/remote.ts";
import type { Resource } from "../../manifest/resource.ts";
import type { Remote } from "../../repository/vendored.ts";

/** One release of a chart, whichever kind asked for it. */
export interface ChartRequest {
  resource: Resource;
  name: string;
  namespace?: string;
  chart: Local | Remote;
  /** The field that names the chart. */
  chartField: string[];
  valueFiles: string[];
  ignoreMissingValueFiles?: boolean;
  values: Mapping;
  includeCrds: boolean;
}

/** A chart in this repository: at a path, or under a name on one of the two search paths. */
export interface Local {
  type: "path" | "search" | "component";
  name: string;
}

/** The fields of `spec.chart`. */
export interface ChartFields {
  repository?: string;
  name?: string;
  version?: string;
}

export function isRemote(chart: Local | Remote): chart is Remote {
  return "url" in chart;
}

export function chartAt({ repository, name, version }: ChartFields): Local | Remote {
  if (repository !== undefined) return remoteChart(repository.trim(), name, version?.trim());
  if (name === undefined) fail("the chart has neither a name nor a repository");
  return { type: name.includes("/") || name.startsWith(".") ? "path" : "search", name };
}
