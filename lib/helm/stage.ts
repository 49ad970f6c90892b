import { host } from "../host/mod.ts";
import type { Access } from "../repository/access.ts";
import { writeFiles } from "../repository/files.ts";
import type { Files } from "../repository/tar.ts";
import { oncePerRun } from "../repository/transfer.ts";
import { type Chart, contentsOf, digestOf, pack, unpack, type Unpacked } from "./chart.ts";
import { selfContainedSchema } from "./values_schema.ts";

/** A private copy of a chart, so that helm sees the bytes that were hashed and nothing around them. */
export interface Staged {
  cwd: string;
  path: string;
  /** Of all its files, with its dependencies unpacked. */
  bytes: number;
}

export async function stage(chart: Chart, access: Access): Promise<Staged> {
  const makeCopy = (): Promise<Staged> => access.cache.withRoom(() => copy(chart, access));
  const staged = await oncePerRun(access, `staged\0${digestOf(chart)}`, makeCopy);
  // A run with --watch may outlast its copy.
  return host.lstat(staged.path) ? staged : makeCopy();
}

async function copy(chart: Chart, { cache }: Access): Promise<Staged> {
  const unpacked = await unpack(chart);
  const rewritten = await withSelfContainedSchemas(unpacked);
  const cwd = cache.workDir();
  const path = `${cwd}/${chart instanceof Map ? "chart" : "chart.tgz"}`;
  if (chart instanceof Map) writeFiles(path, rewritten ?? chart);
  else host.writeFile(path, rewritten ? await pack(rewritten) : chart);
  return { cwd, path, bytes: contentsOf(unpacked).reduce((sum, { length }) => sum + length, 0) };
}

/** The chart's files with schemas that make helm read no file or URL; undefined if they are so already. */
export async function withSelfContainedSchemas({ files, archives }: Unpacked): Promise<Files | undefined> {
  const changed: Files = new Map();
  for (const path of files.keys().filter((it) => /(^|[/\\])values\.schema\.json$/.test(it))) {
    const schema = selfContainedSchema(path, files);
    if (schema !== undefined) changed.set(path, new TextEncoder().encode(schema));
  }
  for (const [path, dependency] of archives) {
    const rewritten = await withSelfContainedSchemas(dependency);
    if (rewritten) changed.set(path, await pack(rewritten));
  }
  return changed.size === 0 ? undefined : new Map([...files, ...changed]);
}
