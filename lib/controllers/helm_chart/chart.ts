import { fail, mapAllAsync } from "../../base/fault.ts";
import { satisfies } from "../../base/version_range.ts";
import { type Chart, digestOf } from "../../helm/chart.ts";
import type { Dependency } from "../../helm/dependencies.ts";
import { type ChartFolder, readChartFolder } from "../../helm/folder.ts";
import { atField } from "../../manifest/resource.ts";
import type { Context } from "../../project/context.ts";
import { obtainRemote } from "../../project/vendor.ts";
import type { Files } from "../../source/tar.ts";
import type { Remote } from "../../source/vendored.ts";
import { isArchive, locateChart } from "./locate.ts";
import { type ChartRequest, isExact, isRemote, remoteChart } from "./request.ts";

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
    const archive = await fetch(remoteChart(url, name, versionOf(dependency)));
    return [`${into}/nyl-${digestOf(archive)}.tgz`, archive];
  }, ({ file }) => ({ file }));
  return new Map([...files, ...archives]);
}

function versionOf({ name, version, locked }: Dependency): string {
  if (isExact(version) || locked.length === 0) return version || "*";
  return locked.find((it) => version === "" || satisfies(it, version)) ??
    fail(`the lock file has ${name} ${locked[0]}, which is not ${version}`, { hint: "Run helm dependency update." });
}
