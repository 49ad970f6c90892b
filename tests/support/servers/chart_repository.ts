import { type ChartPackage, packageChart, sha256 } from "./chart_package.ts";
import { type FileServer, startFileServer } from "./file_server.ts";
import type { ServerOptions } from "./server.ts";

export interface ChartRepository extends FileServer {
  /** Adds a chart, or replaces the same version of it. */
  publish(folder: string, version?: string): Promise<ChartPackage>;
}

/** A Helm chart repository holding the given chart folders. */
export async function startChartRepository(
  folders: string[] = [],
  options: ServerOptions = {},
): Promise<ChartRepository> {
  const charts = await Promise.all(folders.map((folder) => packageChart(folder)));
  const entries = new Map<string, ChartPackage["metadata"] & { digest: string; urls: string[] }>();
  const server = await startFileServer({
    "/index.yaml": () =>
      Response.json({ apiVersion: "v1", entries: Object.groupBy(entries.values(), (entry) => entry.name) }),
  }, options);

  const add = (chart: ChartPackage) => {
    const file = `${chart.metadata.name}-${chart.metadata.version}.tgz`;
    entries.set(file, { ...chart.metadata, digest: sha256(chart.archive), urls: [file] });
    server.routes[`/${file}`] = chart.archive;
    return chart;
  };
  charts.forEach(add);
  return { ...server, publish: async (folder, version) => add(await packageChart(folder, version)) };
}
