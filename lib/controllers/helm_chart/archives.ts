import { fail, mapAllAsync } from "../../base/fault.ts";
import { satisfies } from "../../base/version_range.ts";
import { digestOf } from "../../helm/chart.ts";
import type { Dependency } from "../../helm/dependencies.ts";
import type { ChartFolder } from "../../helm/folder.ts";
import type { Context } from "../../project/context.ts";
import { obtainRemote } from "../../project/vendor.ts";
import type { Files } from "../../source/tar.ts";
import type { Remote } from "../../source/vendored.ts";
import { isExact, remoteChart } from "./request.ts";

/** The archive of a remote chart: its vendored copy, or else what a pull brings. */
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
