import { cached, compareText } from "../../base/data.ts";
import { fail, mapAllAsync } from "../../base/fault.ts";
import { host } from "../../host/mod.ts";
import { atField } from "../../manifest/resource.ts";
import type { Context } from "../../project/context.ts";
import { obtainRemote } from "../../project/vendor.ts";
import type { Files } from "../../source/tar.ts";
import type { Remote } from "../../source/vendored.ts";
import type { Dependency } from "./dependencies.ts";
import { type ChartFolder, readChartFolder } from "./folder.ts";
import { isArchive, locateChart } from "./locate.ts";
import { type ChartRequest, isExact, isRemote, remoteChart } from "./request.ts";

/** A whole chart, dependencies included: an archive, or the files of a folder. */
export type Chart = Uint8Array | Files;

export async function obtainChart({ resource, chart, chartField }: ChartRequest, context: Context): Promise<Chart> {
  if (isRemote(chart)) {
    return chart.type === "git" ? (await import("./git_chart.ts")).gitChart(chart, context) : archiveOf(chart, context);
  }
  const path = atField(resource, chartField, () => locateChart(chart, context));
  if (isArchive(path)) return context.tree.remember(`chart archive\0${path}`, (view) => view.bytes(path));
  return withDependencies(readChartFolder(context.tree, path), (remote) => archiveOf(remote, context));
}

export function archiveOf(remote: Remote, context: Context): Promise<Uint8Array> {
  return obtainRemote(context, remote, () => pulled(remote, context));
}

export async function pulled(remote: Remote, { session }: Context): Promise<Uint8Array> {
  return (await import("./pull.ts")).pullChart(remote, session, session.vendoring?.update ?? false);
}

/** Does what `helm dependency build` would, with archives from wherever `fetch` gets them. */
export async function withDependencies(
  { files, wanted }: ChartFolder,
  fetch: (remote: Remote) => Promise<Uint8Array>,
): Promise<Files> {
  if (wanted.length === 0) return files;
  const archives = await mapAllAsync(wanted, async (dependency): Promise<[string, Uint8Array]> => {
    const { name, repository, into } = dependency;
    if (repository.startsWith("git+")) fail(`Helm cannot take the dependency ${name} from Git`);
    const url = repository.startsWith("oci:") ? `${repository}/${name}` : repository;
    const archive = await fetch(remoteChart(url, name, await versionOf(dependency)));
    return [`${into}/nyl-${digestOf(archive)}.tgz`, archive];
  }, ({ file }) => ({ file }));
  return new Map([...files, ...archives]);
}

async function versionOf({ name, version, locked }: Dependency): Promise<string> {
  if (isExact(version) || locked.length === 0) return version || "*";
  // @ts-types="@types/semver"
  const { satisfies, validRange } = await import("semver");
  // Helm allows commas between conditions, and a few operators that npm's ranges lack.
  const range = validRange(version.replaceAll(",", " "));
  return locked.find((it) => range === null || satisfies(it, range, { includePrerelease: true })) ??
    fail(`the lock file has ${name} ${locked[0]}, which is not ${version}`, { hint: "Run helm dependency update." });
}

const digests = new WeakMap<Chart, string>();

export function digestOf(chart: Chart): string {
  const listing = (files: Files): string =>
    [...files].sort(([a], [b]) => compareText(a, b)).map(([path, bytes]) => `${path}\0${digestOf(bytes)}\0`).join("");
  return cached(digests, chart, () => host.sha256(chart instanceof Map ? listing(chart) : chart));
}
