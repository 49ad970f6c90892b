import { fail, mapAllAsync } from "../base/fault.ts";
import { satisfies } from "../base/version_range.ts";
import type { Access } from "../repository/access.ts";
import type { Files } from "../repository/tar.ts";
import type { Remote } from "../repository/vendored.ts";
import { digestOf } from "./chart.ts";
import type { Dependency } from "./dependencies.ts";
import type { ChartFolder } from "./folder.ts";
import { chartInRepository, isExact } from "./remote.ts";

/** The archive of a chart in a repository or registry. `nyl vendor --update` pulls even what the cache has. */
export async function pulled(remote: Remote, access: Access, afresh: boolean): Promise<Uint8Array> {
  return (await import("./pull.ts")).pullChart(remote, access, afresh);
}

/** Does what `helm dependency build` would, with archives from wherever `fetch` gets them. */
export async function withDependencies(
  { files, wanted }: ChartFolder,
  fetch: (remote: Remote) => Promise<Uint8Array>,
): Promise<Files> {
  if (wanted.length === 0) return files;
  const archives = await mapAllAsync(wanted, async (dependency): Promise<[string, Uint8Array]> => {
    const { name, repository, into } = dependency;
    const archive = await fetch(chartInRepository(repository, name, versionOf(dependency)));
    return [`${into}/nyl-${digestOf(archive)}.tgz`, archive];
  }, ({ file }) => ({ file }));
  return new Map([...files, ...archives]);
}

function versionOf({ name, version, locked }: Dependency): string {
  if (isExact(version) || locked.length === 0) return version || "*";
  return locked.find((it) => version === "" || satisfies(it, version)) ??
    fail(`the lock file has ${name} ${locked[0]}, which is not ${version}`, { hint: "Run helm dependency update." });
}
