import { isMapping } from "../../base/data.ts";
import { fail, messageOf } from "../../base/fault.ts";
import { LIMITS, MiB } from "../../base/limits.ts";
import { decodeOutput } from "../../base/text.ts";
import { host } from "../../host/mod.ts";
import type { Access } from "../../source/access.ts";
import { dirOf } from "../../source/paths.ts";
import { type Files, readTar } from "../../source/tar.ts";
import { oncePerRun, readAtMost } from "../../source/transfer.ts";
import { type Chart, digestOf } from "./chart.ts";

/** A private copy of a chart, so that helm sees the bytes that were hashed and nothing around them. */
export interface Staged {
  cwd: string;
  path: string;
  /** Whether checking values against the chart's schemas would make helm read a file or a URL. */
  schemaLeadsOut: boolean;
}

export async function stage(chart: Chart, access: Access): Promise<Staged> {
  const makeCopy = (): Promise<Staged> => access.cache.withRoom(() => copy(chart, access));
  const staged = await oncePerRun(access, `staged\0${digestOf(chart)}`, makeCopy);
  // A run with --watch may outlast its copy.
  return host.lstat(staged.path) ? staged : makeCopy();
}

async function copy(chart: Chart, { cache }: Access): Promise<Staged> {
  const cwd = cache.workDir();
  const path = `${cwd}/${chart instanceof Map ? "chart" : "chart.tgz"}`;
  if (chart instanceof Map) {
    for (const dir of new Set(chart.keys().map((name) => dirOf(`${path}/${name}`)))) host.makeDir(dir);
    for (const [name, content] of chart) host.writeFile(`${path}/${name}`, content);
  } else host.writeFile(path, chart);
  return { cwd, path, schemaLeadsOut: await schemaLeadsOut(chart) };
}

async function schemaLeadsOut(root: Chart): Promise<boolean> {
  const pending = [root];
  let bytes = 0;
  for (const chart of pending) {
    const tar = chart instanceof Map ? undefined : await gunzip(chart);
    if ((bytes += tar?.length ?? 0) > LIMITS.chartBytes) {
      fail(`the chart unpacks to more than ${LIMITS.chartBytes / MiB} MiB`);
    }
    for (const [path, content] of tar ? readTar(tar) : chart as Files) {
      if (path.endsWith("values.schema.json") && refersOut(content)) return true;
      if (/(^|[/\\])charts[/\\][^/\\]+\.tgz$/.test(path)) pending.push(content);
    }
  }
  return false;
}

async function gunzip(archive: Uint8Array): Promise<Uint8Array> {
  const stream = new Blob([archive as Uint8Array<ArrayBuffer>]).stream().pipeThrough(new DecompressionStream("gzip"));
  try {
    return await readAtMost(stream, LIMITS.chartBytes);
  } catch (error) {
    fail(`cannot unpack the chart's archive: ${messageOf(error)}`);
  }
}

/** The metaschemas that helm carries. */
const BUILT_IN = /^https?:\/\/json-schema\.org\/(draft-0[467]\/|draft\/20(19-09|20-12)\/)?schema#?$/;

function refersOut(schema: Uint8Array): boolean {
  const visit = (value: unknown): boolean =>
    Array.isArray(value) ? value.some(visit) : isMapping(value) && Object.entries(value).some(([key, item]) => {
      if (typeof item !== "string") return visit(item);
      return /^\$(schema|ref|dynamicRef|recursiveRef)$/.test(key) && !item.startsWith("#") && !BUILT_IN.test(item);
    });
  try {
    return visit(JSON.parse(decodeOutput(schema)));
  } catch (error) {
    // Helm has better words for a schema that is not JSON.
    return !(error instanceof SyntaxError);
  }
}
