import { cached, own } from "../base/data.ts";
import { mapAllAsync } from "../base/fault.ts";
import { childOf } from "../repository/paths.ts";
import type { Files } from "../repository/tar.ts";
import { filesOfArchive } from "./chart.ts";
import { readMetadata } from "./dependencies.ts";

/** A chart that another carries in charts/. */
export interface Subchart {
  /** Of its folder or archive, such as `charts/redis-1.0.0.tgz`. */
  path: string;
  /** As its Chart.yaml has them, whatever its folder or archive is called. */
  name: string;
  version: string;
}

/** helm passes over a name that starts with a dot or an underscore. */
const SUBCHART = /^(charts\/[^/._][^/]*)(?:(?<=\.tgz)|\/Chart\.yaml)$/;

const known = new WeakMap<Files, Promise<Subchart[]>>();

/** `dir` is where the chart's files came from. */
export function subchartsOf(files: Files, dir: string): Promise<Subchart[]> {
  async function describe(path: string): Promise<Subchart> {
    const archive = files.get(path);
    const metadata = archive
      ? readMetadata(await filesOfArchive(archive), childOf(dir, path), "Chart.yaml")
      : readMetadata(files, dir, `${path}/Chart.yaml`);
    return { path, name: String(own(metadata, "name")), version: String(own(metadata, "version")) };
  }
  return cached(known, files, () => {
    const paths = [...files.keys()].flatMap((path) => SUBCHART.exec(path)?.[1] ?? []);
    return mapAllAsync(paths, describe, (path) => ({ file: childOf(dir, path) }));
  });
}
