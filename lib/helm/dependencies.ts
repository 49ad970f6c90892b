import { cached, isMapping, listAt, own, textAt } from "../base/data.ts";
import { fail, mapAll } from "../base/fault.ts";
import { decodeFile } from "../base/text.ts";
import { satisfies } from "../base/version_range.ts";
import { parseDocument, splitDocuments } from "../manifest/document.ts";
import { childOf } from "../repository/paths.ts";
import type { Files } from "../repository/tar.ts";

export interface Dependency {
  name: string;
  repository: string;
  /** A version or a range. */
  version: string;
  /** The versions that the lock file has for this name and repository. */
  locked: string[];
  /** The file that declares it. */
  file: string;
}

/** What the Chart.yaml or lock file at `path` holds. `dir` is where the chart's files came from. */
export function readMetadata(files: Files, dir: string, path: string): unknown {
  const [file, bytes] = [childOf(dir, path), files.get(path)];
  const [document] = bytes ? splitDocuments({ file, text: decodeFile(bytes, file) }) : [];
  return document && parseDocument(document).value;
}

/** Where a chart declares its dependencies, and what it says there. */
export interface Declaration {
  /** What Chart.yaml holds. */
  metadata: unknown;
  apiVersion: string;
  /** Chart.yaml, or the requirements.yaml of an older chart. */
  file: string;
  dependencies: unknown[];
  lock?: { file: string; value: unknown };
}

const declarations = new WeakMap<Files, Declaration>();

export function readDeclaration(files: Files, dir: string): Declaration {
  return cached(declarations, files, () => {
    const metadata = readMetadata(files, dir, "Chart.yaml");
    const requirements = readMetadata(files, dir, "requirements.yaml");
    const isOlder = own(requirements, "dependencies") !== undefined;
    const locks = ["requirements.lock", "Chart.lock"]
      .map((path) => ({ file: childOf(dir, path), value: readMetadata(files, dir, path) }));
    return {
      metadata,
      apiVersion: textAt(metadata, ["apiVersion"]) || "v1",
      file: childOf(dir, isOlder ? "requirements.yaml" : "Chart.yaml"),
      dependencies: listAt(isOlder ? requirements : metadata, ["dependencies"]),
      lock: locks.find(({ value }) => isMapping(value)),
    };
  });
}

/** For one of nyl's own kinds: the dependencies that a chart declares and does not carry in charts/. */
export function missingDependencies(files: Files, dir: string): Dependency[] {
  const declaration = readDeclaration(files, dir);
  const entriesOf = (items: unknown[]): (Omit<Dependency, "locked"> & { alias: string })[] =>
    items.map((entry) => {
      const [name, repository, version, alias] = ["name", "repository", "version", "alias"]
        .map((key) => String(own(entry, key) ?? ""));
      return { name, repository: repository.replace(/(?<!\/)\/$/, ""), version, alias, file: declaration.file };
    });

  const declared = entriesOf(declaration.dependencies);
  if (declared.length === 0) return [];
  const carried = carriedVersions(files, dir);
  mapAll(declared.filter(({ alias }) => alias !== ""), ({ name, version, alias, file }) => {
    // helm gives an alias only to a chart whose version matches, and otherwise drops it and its values in silence.
    if (version === "") fail(`the dependency ${name} has the alias ${alias}, and so needs a version`, { file });
    const found = carried.get(name);
    if (!found || found.some((it) => it === undefined || satisfies(it, version))) return;
    fail(`the dependency ${alias} needs ${name} ${version}, but charts/ has ${found.join(" and ")}`, {
      file,
      hint: "Run helm dependency update.",
    });
  });

  const lock = entriesOf(listAt(declaration.lock?.value, ["dependencies"]));
  const missing = declared.filter(({ name, repository }) => repository !== "" && !carried.has(name));
  // One chart may be declared several times, under different aliases.
  const distinct = new Map(missing.map(({ alias: _, ...it }) => [JSON.stringify(it), it]));
  return [...distinct.values()].map((dependency) => ({
    ...dependency,
    locked: lock.filter(({ name, repository }) => name === dependency.name && repository === dependency.repository)
      .map(({ version }) => version),
  }));
}

/** The versions in charts/, by the chart's name. An archive's name may not tell its version. */
function carriedVersions(files: Files, dir: string): Map<string, (string | undefined)[]> {
  const carried = new Map<string, (string | undefined)[]>();
  for (const path of files.keys()) {
    const metadata = /^charts\/[^/]+\/Chart\.yaml$/.test(path) && readMetadata(files, dir, path);
    const [name, version] = metadata
      ? [String(own(metadata, "name")), String(own(metadata, "version"))]
      : /^charts\/([^/]+?)(?:-(v?\d+\.\d+[^/]*))?\.tgz$/.exec(path)?.slice(1) ?? [];
    if (name !== undefined) cached(carried, name, () => []).push(version);
  }
  return carried;
}
