import { withDependencies } from "../../helm/archives.ts";
import type { Chart } from "../../helm/chart.ts";
import { readChartFolder } from "../../helm/folder.ts";
import { atField } from "../../manifest/resource.ts";
import type { Context } from "../../project/context.ts";
import { archiveOf, vendorOf } from "../../project/vendor.ts";
import { isArchive, locateChart } from "./locate.ts";
import { type ChartRequest, isRemote } from "./request.ts";

/** The chart that a request names, with its dependencies, from wherever it is kept. */
export async function obtainChart({ resource, chart, chartField }: ChartRequest, context: Context): Promise<Chart> {
  if (isRemote(chart)) {
    return chart.type === "git"
      ? (await import("./git_chart.ts")).gitChart(chart, context)
      : archiveOf(chart, vendorOf(context));
  }
  const path = atField(resource, chartField, () => locateChart(chart, context));
  if (isArchive(path)) return context.tree.remember(`chart archive\0${path}`, (view) => view.bytes(path));
  return withDependencies(readChartFolder(context.tree, path), (remote) => archiveOf(remote, vendorOf(context)));
}
