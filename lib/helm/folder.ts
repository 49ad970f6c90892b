import { cached, own } from "../base/data.ts";
import { fail } from "../base/fault.ts";
import { LIMITS, MiB } from "../base/limits.ts";
import { satisfies } from "../base/version_range.ts";
import { childOf, outermost, resolvePath, tryResolve } from "../repository/paths.ts";
import type { Files } from "../repository/tar.ts";
import type { Tree } from "../repository/tree.ts";
import { type Dependency, missingDependencies, readMetadata } from "./dependencies.ts";
import { helmIgnore } from "./helmignore.ts";

const HELMIGNORE = ".helmignore";

/** A chart for one of nyl's own kinds, with its `file://` dependencies put under charts/, to any depth. */
export interface ChartFolder {
  files: Files;
  /** The dependencies still to be fetched, each with the folder among `files` in which it belongs. */
  wanted: (Dependency & { into: string })[];
}

type LocalDependency = Omit<Dependency, "locked">;

/** The files in a chart's folder that helm loads, and its .helmignore. They are read once, however many use them. */
export function readChartFiles(tree: Tree, dir: string): Files {
  return rememberByFolder(tree, `chart files\0${dir}`, (view) => filesOfChart(view, dir));
}

export function readChartFolder(tree: Tree, dir: string): ChartFolder {
  return rememberByFolder(tree, `chart folder\0${dir}`, (view) => gather(view, dir));
}

/** The folder that a `file://` dependency of the chart in `dir` names. */
export function localDependencyFolder(tree: Tree, dir: string, { name, repository, file }: LocalDependency): string {
  const path = repository.slice("file://".length);
  const folder = path.startsWith("/") ? undefined : tryResolve(tree.locate(dir).real, path);
  if (folder === undefined) fail(`the dependency ${repository} leads outside the repository`, { file });
  if (!tree.kind(childOf(folder, "Chart.yaml"))) fail(`the dependency ${name} is not at "${folder}"`, { file });
  return folder;
}

/** `helm dependency build` refuses a mismatch, while `helm template` would drop the dependency's alias and values. */
export function requireMatch({ name, version, repository, file }: LocalDependency, metadata: unknown): void {
  const [foundName, foundVersion] = ["name", "version"].map((key) => String(own(metadata, key)));
  if (foundName === name && (version === "" || satisfies(foundVersion, version))) return;
  const wanted = `${name} ${version}`.trim();
  fail(`the dependency ${wanted} is not at ${repository}, which has ${foundName} ${foundVersion}`, {
    file,
    hint: "Change the dependency's name or version to match.",
  });
}

/** Every release of a chart takes over what was read of it, so a folder is recorded in place of all its files. */
function rememberByFolder<T>(tree: Tree, key: string, read: (view: Tree) => T): T {
  return tree.remember(key, (outer) => {
    const view = outer.view();
    try {
      return read(view);
    } finally {
      outer.absorb({ reads: outermost(view.reads), links: view.links });
    }
  });
}

function filesOfChart(tree: Tree, dir: string): Files {
  const rules = childOf(dir, HELMIGNORE);
  const ignores = helmIgnore(tree.kind(rules) ? tree.text(rules) : "");
  const files: Files = new Map();
  const count = sizeCounter(dir);

  function walk(inner: string, above: string[]): void {
    const folder = resolvePath(dir, inner);
    const { real } = tree.locate(folder);
    if (above.includes(real)) fail("is a symbolic link to a folder that holds it", { file: folder });
    for (const { name, kind } of tree.list(folder)) {
      const path = childOf(inner, name);
      const file = childOf(folder, name);
      if (path !== HELMIGNORE && ignores(path, kind === "dir")) continue;
      const content = tree.kind(file) === "dir" ? undefined : tree.bytes(file);
      count(content?.length ?? 0);
      if (content) files.set(path, content);
      else if (!ignores(path, true)) walk(path, [...above, real]);
    }
  }
  walk(".", []);
  return files;
}

function gather(tree: Tree, root: string): ChartFolder {
  const chart: ChartFolder = { files: new Map(), wanted: [] };
  const count = sizeCounter(root);

  /** Returns the chart's own files. */
  function addChart(dir: string, prefix: string, dependents: string[]): Files {
    const { real } = tree.locate(dir);
    if (dependents.includes(real)) fail(`charts depend on each other: ${[...dependents, real].join(" -> ")}`);
    const files = readChartFiles(tree, dir);
    for (const [path, content] of files) {
      count(content.length);
      // Its rules have been applied, and helm would apply them to the dependencies as well.
      if (path !== HELMIGNORE) chart.files.set(prefix + path, content);
    }

    const added = new Map<string, Files>();
    for (const [index, dependency] of missingDependencies(files, dir).entries()) {
      if (!dependency.repository.startsWith("file://")) {
        chart.wanted.push({ ...dependency, into: `${prefix}charts` });
        continue;
      }
      const folder = localDependencyFolder(tree, dir, dependency);
      const its = cached(added, folder, () => addChart(folder, `${prefix}charts/nyl-${index}/`, [...dependents, real]));
      requireMatch(dependency, readMetadata(its, folder, "Chart.yaml"));
    }
    return files;
  }

  addChart(root, "", []);
  return chart;
}

/** Makes a function that is told the size of each entry of a chart, and fails once they pass the limits. */
function sizeCounter(dir: string): (bytes: number) => void {
  const total = { entries: 0, bytes: 0 };
  return (bytes) => {
    total.entries += 1;
    total.bytes += bytes;
    if (total.entries <= LIMITS.chartFiles && total.bytes <= LIMITS.chartBytes) return;
    fail(`the chart has more than ${LIMITS.chartFiles} files or ${LIMITS.chartBytes / MiB} MiB`, {
      file: dir,
      hint: "List what is no part of it in .helmignore.",
    });
  };
}
