import { cached, own } from "../base/data.ts";
import { fail } from "../base/fault.ts";
import { LIMITS, MiB } from "../base/limits.ts";
import { satisfies } from "../base/version_range.ts";
import { childOf, outermost, resolvePath, tryResolve } from "../repository/paths.ts";
import type { Files } from "../repository/tar.ts";
import type { Tree } from "../repository/tree.ts";
import { type Dependency, missingDependencies, readMetadata } from "./dependencies.ts";
import { helmIgnore } from "./helmignore.ts";

/** A chart as it stands in a repository, with its `file://` dependencies put under charts/. */
export interface ChartFolder {
  files: Files;
  /** The dependencies still to be fetched, each with the folder among `files` in which it belongs. */
  wanted: (Dependency & { into: string })[];
}

/** Reads a chart once, however many releases use it. */
export function readChartFolder(tree: Tree, dir: string): ChartFolder {
  return tree.remember(`chart folder\0${dir}`, (outer) => {
    const view = outer.view();
    try {
      return gather(view, dir);
    } finally {
      // Every release of the chart takes these over, and a folder stands for all its files.
      outer.absorb({ reads: outermost(view.reads), links: view.links });
    }
  });
}

function gather(tree: Tree, root: string): ChartFolder {
  const chart: ChartFolder = { files: new Map(), wanted: [] };
  let [entries, bytes] = [0, 0];

  /** Returns the chart's own files. */
  function addChart(dir: string, prefix: string, dependents: string[]): Files {
    const { real } = tree.locate(dir);
    if (dependents.includes(real)) fail(`charts depend on each other: ${[...dependents, real].join(" -> ")}`);
    const rules = childOf(dir, ".helmignore");
    const ignores = helmIgnore(tree.kind(rules) ? tree.text(rules) : "");
    const files: Files = new Map();

    const walk = (inner: string, above: string[]): void => {
      const folder = resolvePath(dir, inner);
      const { real } = tree.locate(folder);
      if (above.includes(real)) fail("is a symbolic link to a folder that holds it", { file: folder });
      for (const { name, kind } of tree.list(folder)) {
        const [path, file] = [childOf(inner, name), childOf(folder, name)];
        // Its rules are applied here; helm would apply them to the dependencies as well.
        if (path === ".helmignore" || ignores(path, kind === "dir")) continue;
        if (++entries > LIMITS.chartFiles || bytes > LIMITS.chartBytes) refuseLarge(root);
        if (tree.kind(file) !== "dir") bytes += files.set(path, tree.bytes(file)).get(path)!.length;
        else if (!ignores(path, true)) walk(path, [...above, real]);
      }
    };
    walk(".", []);
    for (const [path, content] of files) chart.files.set(prefix + path, content);

    const added = new Map<string, Files>();
    missingDependencies(files, dir).forEach((dependency, index) => {
      const { name, repository, file } = dependency;
      if (!repository.startsWith("file://")) return chart.wanted.push({ ...dependency, into: `${prefix}charts` });
      const path = repository.slice("file://".length);
      const target = path.startsWith("/") ? undefined : tryResolve(real, path);
      if (target === undefined) fail(`the dependency ${repository} leads outside the repository`, { file });
      if (!tree.kind(childOf(target, "Chart.yaml"))) fail(`the dependency ${name} is not at "${target}"`, { file });
      const its = cached(added, target, () => addChart(target, `${prefix}charts/nyl-${index}/`, [...dependents, real]));
      requireMatch(dependency, readMetadata(its, target, "Chart.yaml"));
    });
    return files;
  }

  addChart(root, "", []);
  return chart;
}

/** `helm dependency build` refuses a mismatch, while `helm template` would drop the dependency's alias and values. */
function requireMatch({ name, version, repository, file }: Dependency, metadata: unknown): void {
  const [foundName, foundVersion] = ["name", "version"].map((key) => String(own(metadata, key)));
  if (foundName === name && (version === "" || satisfies(foundVersion, version))) return;
  fail(
    `the dependency ${`${name} ${version}`.trim()} is not at ${repository}, which has ${foundName} ${foundVersion}`,
    {
      file,
      hint: "Change the dependency's name or version to match.",
    },
  );
}

function refuseLarge(file: string): never {
  fail(`the chart has more than ${LIMITS.chartFiles} files or ${LIMITS.chartBytes / MiB} MiB`, {
    file,
    hint: "List what is no part of it in .helmignore.",
  });
}
