import { cached, compareText } from "../base/data.ts";
import { fail, messageOf } from "../base/fault.ts";
import { LIMITS, MiB } from "../base/limits.ts";
import { host } from "../host/mod.ts";
import { type Files, readTar, writeTar } from "../repository/tar.ts";
import { gunzip } from "../repository/transfer.ts";

/** A whole chart, dependencies included: an archive, or the files of a folder. */
export type Chart = Uint8Array | Files;

const digests = new WeakMap<Chart, string>();

export function digestOf(chart: Chart): string {
  const listing = (files: Files): string =>
    [...files].sort(([a], [b]) => compareText(a, b)).map(([path, bytes]) => `${path}\0${digestOf(bytes)}\0`).join("");
  return cached(digests, chart, () => host.sha256(chart instanceof Map ? listing(chart) : chart));
}

/** A chart's files, and the same for each archive under a `charts/` folder among them. */
export interface Unpacked {
  files: Files;
  archives: Map<string, Unpacked>;
}

/** helm passes over a name that starts with a dot or an underscore. */
export function isSubchartArchive(path: string): boolean {
  return /(^|[/\\])charts[/\\][^/\\._][^/\\]*\.tgz$/.test(path);
}

export function unpack(root: Chart): Promise<Unpacked> {
  let bytes = 0;
  async function filesOf(archive: Uint8Array): Promise<Files> {
    const tar = await gunzip(archive, LIMITS.chartBytes)
      .catch((error) => fail(`cannot unpack the chart's archive: ${messageOf(error)}`));
    if ((bytes += tar.length) > LIMITS.chartBytes) {
      fail(`the chart unpacks to more than ${LIMITS.chartBytes / MiB} MiB`);
    }
    return readTar(tar);
  }
  async function visit(chart: Chart): Promise<Unpacked> {
    const files = chart instanceof Map ? chart : await filesOf(chart);
    const archives = new Map<string, Unpacked>();
    for (const [path, content] of files) {
      if (isSubchartArchive(path)) archives.set(path, await visit(content));
    }
    return { files, archives };
  }
  return visit(root);
}

/** The files of a chart's archive, without the folder that holds them all. */
export async function filesOfArchive(archive: Uint8Array): Promise<Files> {
  const { files } = await unpack(archive);
  return new Map([...files].map(([path, content]) => [path.replaceAll("\\", "/").replace(/^[^/]*\//, ""), content]));
}

export function pack(files: Files): Promise<Uint8Array> {
  const tar = new Blob([writeTar(files) as Uint8Array<ArrayBuffer>]).stream();
  return new Response(tar.pipeThrough(new CompressionStream("gzip"))).bytes();
}

/** The content of every file of a chart and of its dependencies. */
export function* contentsOf({ files, archives }: Unpacked): Generator<Uint8Array> {
  for (const [path, content] of files) yield* archives.has(path) ? contentsOf(archives.get(path)!) : [content];
}
