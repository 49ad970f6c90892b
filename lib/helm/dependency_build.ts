// `helm dependency build` as Argo CD runs it. helm cannot do that here, since it would pass by nyl's cache and vendored
// charts, and read `file://` paths outside the repository. So this file works out which archives would end up in
// charts/, and leaves every other decision to `helm template`.

import { cached, listAt, type Mapping, own, textAt } from "../base/data.ts";
import { fail, type Fault, mapAll, mapAllAsync } from "../base/fault.ts";
import { isRange, satisfies } from "../base/version_range.ts";
import { childOf } from "../repository/paths.ts";
import type { Files } from "../repository/tar.ts";
import type { Tree } from "../repository/tree.ts";
import type { Remote } from "../repository/vendored.ts";
import { digestOf, pack } from "./chart.ts";
import { type Declaration, readDeclaration, readMetadata } from "./dependencies.ts";
import { localDependencyFolder, readChartFiles, requireMatch } from "./folder.ts";
import { isInSync } from "./lock.ts";
import { chartInRepository } from "./remote.ts";
import { type Subchart, subchartsOf } from "./subcharts.ts";

/** What a chart is made of once its dependencies are built. */
export interface BuildPlan {
  /** The chart's own files, without the archives that the build removes from charts/. */
  files: Files;
  /** The charts in other folders of the repository, whose own dependencies are not built. */
  local: { name: string; files: Files }[];
  remote: { name: string; remote: Remote; file: string }[];
  /** The dependencies that only Argo CD can fetch, since that takes its settings or a plugin of Helm's. */
  unreachable: Fault[];
  /** The dependencies of which charts/ has another version than the chart asks for. Helm uses that one. */
  stale: Fault[];
}

/** The URL of the chart repository that Argo CD knows by a name. */
export type RepositoryByName = (name: string) => string | undefined;

interface Dependency {
  name: string;
  version: string;
  repository: string;
}

/** Argo CD builds only if a dependency is missing from charts/, and then it builds them all. */
export async function needsBuild(files: Files, dir: string): Promise<boolean> {
  const declared = readDeclaration(files, dir).dependencies.map(dependencyOf);
  if (declared.length === 0) return false;
  const subcharts = await subchartsOf(files, dir);
  return declared.some(({ name }) => !subcharts.some((it) => it.name === name));
}

export async function planBuild(tree: Tree, dir: string, repositoryByName: RepositoryByName): Promise<BuildPlan> {
  const files = readChartFiles(tree, dir);
  const plan: BuildPlan = { files, local: [], remote: [], unreachable: [], stale: [] };
  const declaration = readDeclaration(files, dir);
  const { file } = declaration;
  const declared = declaration.dependencies.map(dependencyOf);
  if (declared.length === 0) return plan;

  const subcharts = await subchartsOf(files, dir);
  if (!await needsBuild(files, dir)) return { ...plan, stale: staleDependencies(declared, subcharts, file) };
  const unreachable = declared.flatMap((it) => whyUnreachable(it, repositoryByName) ?? []);
  if (unreachable.length > 0) return { ...plan, unreachable: unreachable.map((message) => ({ file, message })) };

  const chosen = chooseVersions(declaration, repositoryByName);
  mapAll(chosen, (dependency) => {
    const { name, version, repository } = dependency;
    if (repository === "") return requireFolderInCharts(dependency, subcharts);
    if (!repository.startsWith("file://")) {
      return plan.remote.push({ name, file, remote: chartInRepository(repository, name, version) });
    }
    const folder = localDependencyFolder(tree, dir, { ...dependency, file });
    const its = readChartFiles(tree, folder);
    requireMatch({ ...dependency, file }, readMetadata(its, folder, "Chart.yaml"));
    plan.local.push({ name, files: its });
  }, () => ({ file }));
  return { ...plan, files: withoutOutdatedArchives(files, subcharts, chosen) };
}

/** The chart with an archive in charts/ for each dependency. Its .helmignore applies to those too. */
export async function build(plan: BuildPlan, fetch: (remote: Remote) => Promise<Uint8Array>): Promise<Files> {
  const { files, local, remote } = plan;
  if (local.length + remote.length === 0) return files;
  const entry = (
    name: string,
    archive: Uint8Array,
  ): [string, Uint8Array] => [`charts/${name}-${digestOf(archive).slice(0, 12)}.tgz`, archive];
  const packed = await Promise.all(local.map(async ({ name, files }) => entry(name, await archiveOf(files))));
  const fetched = await mapAllAsync(
    remote,
    async (it) => entry(it.name, await fetch(it.remote)),
    ({ file }) => ({ file }),
  );
  return new Map([...files, ...packed, ...fetched]);
}

const archives = new WeakMap<Files, Promise<Uint8Array>>();

function archiveOf(files: Files): Promise<Uint8Array> {
  return cached(archives, files, () => pack(new Map(files.entries().map(([path, it]) => [`chart/${path}`, it]))));
}

function dependencyOf(item: unknown): Dependency {
  const [name, version, repository] = ["name", "version", "repository"].map((key) => String(own(item, key) ?? ""));
  return { name, version, repository };
}

/** The name after `@` or `alias:`. */
function repositoryName(repository: string): string | undefined {
  return /^(?:@|alias:)(.*)/.exec(repository)?.[1];
}

function whyUnreachable({ name, repository }: Dependency, repositoryByName: RepositoryByName): string | undefined {
  const known = repositoryName(repository);
  if (known !== undefined && repositoryByName(known) === undefined) {
    return `the dependency ${name} is in the repository that Argo CD calls "${known}", whose URL is not known. ` +
      "Name it under [argocd.helm_repositories] in nyl.toml";
  }
  if (/^(?!(https?|oci|file):)[\w+.-]+:\/\//.test(repository)) {
    return `the dependency ${name} is at ${repository}, which needs a Helm plugin, and nyl runs none`;
  }
}

/** The dependencies with their repositories' URLs, at the versions of the lock file if there is one. */
function chooseVersions(declaration: Declaration, repositoryByName: RepositoryByName): Dependency[] {
  const { file, apiVersion, lock } = declaration;
  const withUrl = (item: unknown): Mapping => {
    const { repository } = dependencyOf(item);
    const name = repositoryName(repository);
    return { ...item as Mapping, repository: name === undefined ? repository : repositoryByName(name) };
  };
  const declared = declaration.dependencies.map(withUrl);
  if (!lock) return mapAll(declared.map(dependencyOf), requireRange, () => ({ file }));

  if (!isInSync(lock.value, declared, apiVersion)) {
    fail(`is out of sync with the dependencies in ${file}`, {
      file: lock.file,
      hint: "Run helm dependency update, and commit the lock file.",
    });
  }
  const locked = listAt(lock.value, ["dependencies"]).map(dependencyOf);
  requireAddedRepositories(locked, declaration, repositoryByName);
  return locked;
}

function requireRange(dependency: Dependency): Dependency {
  const { name, version } = dependency;
  if (version === "") fail(`the dependency ${name} has no version`, { hint: 'For any version, write "*".' });
  if (!isRange(version)) fail(`the dependency ${name} has the version "${version}", which is no version and no range`);
  return dependency;
}

/**
 * From a lock file, helm builds only with repositories that were added to it. Argo CD adds those that Chart.yaml itself
 * gives by name or with https://.
 */
function requireAddedRepositories(locked: Dependency[], declaration: Declaration, byName: RepositoryByName): void {
  const trimmed = (url: string | undefined): string | undefined => url?.replace(/\/+$/, "");
  const added = listAt(declaration.metadata, ["dependencies"]).map((item) => {
    const repository = textAt(item, ["repository"]) ?? "";
    const name = repositoryName(repository);
    if (name !== undefined) return trimmed(byName(name));
    return repository.startsWith("https://") ? trimmed(repository) : undefined;
  });
  const missing = locked.find(({ repository }) => /^https?:/.test(repository) && !added.includes(trimmed(repository)));
  if (!missing) return;
  fail(
    `Argo CD cannot build the locked dependency ${missing.name}, since it does not add ${missing.repository} to helm`,
    {
      file: declaration.file,
      hint: "Declare the dependency in Chart.yaml with an https:// URL, or remove the lock file.",
    },
  );
}

function requireFolderInCharts({ name, version }: Dependency, subcharts: Subchart[]): void {
  const found = subcharts.find(({ path }) => path === childOf("charts", name));
  if (!found) fail(`the dependency ${name} has no repository, and there is no folder charts/${name}`);
  if (!satisfies(found.version, version)) {
    fail(`the dependency ${name} needs ${version}, but charts/ has ${found.version}`);
  }
}

/** The build deletes every archive but those of the dependencies that have no repository. */
function withoutOutdatedArchives(files: Files, subcharts: Subchart[], dependencies: Dependency[]): Files {
  const kept = dependencies.filter(({ repository }) => repository === "").map(({ name }) => name);
  const outdated = subcharts.filter(({ name, path }) => files.has(path) && !kept.includes(name)).map(({ path }) =>
    path
  );
  return outdated.length === 0 ? files : new Map(files.entries().filter(([path]) => !outdated.includes(path)));
}

function staleDependencies(declared: Dependency[], subcharts: Subchart[], file: string): Fault[] {
  return declared.flatMap(({ name, version }) => {
    const found = subcharts.filter((it) => it.name === name).map((it) => it.version);
    if (!isRange(version) || found.some((it) => satisfies(it, version))) return [];
    const message = `asks for ${name} ${version}, but Argo CD deploys the ${found.join(" and ")} that charts/ has`;
    return [{ file, message, hint: "Run helm dependency update, and commit charts/." }];
  });
}
