import { listAt, own } from "../../base/data.ts";
import { decodeFile } from "../../base/text.ts";
import { parseDocument, splitDocuments } from "../../manifest/document.ts";
import { childOf } from "../../source/paths.ts";
import type { Files } from "../../source/tar.ts";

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

/** The dependencies that a chart declares and does not carry in charts/. `dir` is where its files came from. */
export function missingDependencies(files: Files, dir: string): Dependency[] {
  const read = (path: string): unknown => {
    const [file, bytes] = [childOf(dir, path), files.get(path)];
    const [document] = bytes ? splitDocuments({ file, text: decodeFile(bytes, file) }) : [];
    return document && parseDocument(document).value;
  };
  const entriesOf = (path: string): Omit<Dependency, "locked">[] =>
    listAt(read(path), ["dependencies"]).map((entry) => {
      const [name, repository, version] = ["name", "repository", "version"].map((key) => String(own(entry, key) ?? ""));
      return { name, repository: repository.replace(/(?<!\/)\/$/, ""), version, file: childOf(dir, path) };
    });

  const stem = files.has("requirements.yaml") ? "requirements" : "Chart";
  const declared = entriesOf(`${stem}.yaml`).filter(({ repository }) => repository !== "");
  if (declared.length === 0) return [];
  const lock = entriesOf(`${stem}.lock`);
  const carried = new Set(
    [...files.keys()].map((path) =>
      /^charts\/[^/]+\/Chart\.yaml$/.test(path)
        ? own(read(path), "name")
        : /^charts\/([^/]+?)(-v?\d+\.\d+[^/]*)?\.tgz$/.exec(path)?.[1]
    ),
  );
  // One chart may be declared several times, under different aliases.
  const distinct = new Map(declared.map((it) => [JSON.stringify(it), it]));
  return [...distinct.values()].filter(({ name }) => !carried.has(name)).map((dependency) => ({
    ...dependency,
    locked: lock.filter(({ name, repository }) => name === dependency.name && repository === dependency.repository)
      .map(({ version }) => version),
  }));
}
