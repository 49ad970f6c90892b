import type { SourceFields } from "../../argocd/application_fields.ts";
import { SETTING } from "../../argocd/setting_keys.ts";
import { compareText } from "../../base/data.ts";
import { fail, mapAll, mapAllAsync } from "../../base/fault.ts";
import type { FileArgument } from "../../helm/job.ts";
import type { Access } from "../../repository/access.ts";
import { downloadOnce } from "../../repository/download.ts";
import { fileMatcher } from "../../repository/glob.ts";
import { dirOf, nameOf, resolvePath } from "../../repository/paths.ts";
import { select, suggestPath } from "../../repository/select.ts";
import type { Tree } from "../../repository/tree.ts";
import type { Obtain } from "../../repository/vendored.ts";
import { NotPreviewable, type SourceRequest } from "./source.ts";
import type { Expand } from "./variables.ts";

type HelmFields = SourceFields["helm"];

export const VALUES = "--values=";

/** The files around a chart, and its folder among them. */
export interface ChartFiles {
  tree: Tree;
  dir: string;
}

/** A file for helm: one that was read, or one that is still to be downloaded. */
type WantedFile = FileArgument | { flag: string; url: string };

/** The arguments that Argo CD gives to `helm template`, apart from files and the cluster's capabilities. */
export function flagsOf(helm: HelmFields, destinationNamespace: string | undefined, expand: Expand): string[] {
  const namespace = helm.namespace || destinationNamespace;
  const parameters = (flag: string, forceString: boolean): string[] => {
    const chosen = helm.parameters.filter((it) => it.forceString === forceString);
    const lastOfEach = new Map(chosen.map(({ name, value }) => [name, value]));
    return Array.from(lastOfEach, ([name, value]) => `${flag}=${name}=${escapeCommas(expand(value))}`);
  };
  return [
    ...namespace ? [`--namespace=${namespace}`] : [],
    ...parameters("--set", false),
    ...parameters("--set-string", true),
    ...helm.skipCrds ? [] : ["--include-crds"],
    ...helm.skipTests ? ["--skip-tests"] : [],
    ...helm.skipSchemaValidation ? ["--skip-schema-validation"] : [],
  ];
}

/** A comma would start another parameter, except in a list such as `{a,b}`. */
function escapeCommas(value: string): string {
  return value.startsWith("{") && value.endsWith("}") ? value : value.replace(/(?<!\\),/g, "\\,");
}

/**
 * Reads `valueFiles` and `fileParameters`. Without `chart`, as for one that has not been pulled, it reads only the
 * files that come from other sources.
 */
export function readFilesFor(
  { refs, settings }: SourceRequest,
  helm: HelmFields,
  chart: ChartFiles | undefined,
  expand: Expand,
): WantedFile[] {
  /** `$values/envs/prod.yaml` starts at the root of the source whose `ref` is `values`. */
  function locate(written: string): (ChartFiles & { path: string }) | { url: string } | undefined {
    const [first] = written.split("/", 1);
    const tree = first.startsWith("$") ? refs.get(first.slice(1)) : undefined;
    if (tree) return { tree, dir: ".", path: expand(written.slice(first.length)) };
    const path = expand(written);
    const scheme = /^([a-z][a-z\d+.-]*):/i.exec(path)?.[1];
    if (scheme === undefined) return chart && { ...chart, path };
    if (settings().valueFileSchemes?.includes(scheme.toLowerCase()) === false) {
      fail(`Argo CD takes no value file that starts with ${scheme}:`, {
        hint: `Add ${scheme} to ${SETTING.valueFileSchemes} in argocd-cm.`,
      });
    }
    if (/^https?$/i.test(scheme)) return { url: path };
    throw new NotPreviewable([{ message: `the value file ${path} needs a Helm plugin, and nyl runs none` }]);
  }

  function read(flag: string, tree: Tree, path: string): FileArgument {
    if (!tree.kind(path)) fail(`the file "${path}" does not exist`, { hint: suggestPath(tree, path) });
    if (flag === VALUES && path.includes(",")) {
      fail(`helm takes the comma in "${path}" for the end of the file's name`, { hint: "Rename the file." });
    }
    return { flag, name: path, content: tree.bytes(path) };
  }

  const located = helm.valueFiles.map(locate).filter((it) => it !== undefined);
  const keyOf = (tree: Tree, path: string): string => `${tree.store.root}\0${tree.locate(path).real}`;
  // Each file counts once: at the first place that names it, or else at the first pattern that matches it.
  const named = new Set(
    located.flatMap((it) => "url" in it || isPattern(it.path) ? [] : keyOf(it.tree, resolvePath(it.dir, it.path))),
  );
  const seen = new Set<string>();
  const isNew = (key: string): boolean => seen.size < seen.add(key).size;

  const valueFiles = mapAll(located, (it): WantedFile[] => {
    const flag = VALUES;
    if ("url" in it) return isNew(it.url) ? [{ flag, url: it.url }] : [];
    const { tree, dir, path } = it;
    const paths = isPattern(path) ? matchesOf(tree, dir, path) : [resolvePath(dir, path)];
    if (paths.length === 0 && !helm.ignoreMissingValueFiles) fail(`no value file matches "${path}"`);
    return paths.filter((file) => !(helm.ignoreMissingValueFiles && !tree.kind(file)))
      .filter((file) => !(isPattern(path) && named.has(keyOf(tree, file))) && isNew(keyOf(tree, file)))
      .map((file) => read(flag, tree, file));
  });

  const lastOfEach = new Map(helm.fileParameters.map(({ name, path }) => [name, locate(path)]));
  const parameters = mapAll(lastOfEach, ([name, it]): WantedFile[] => {
    // helm would take what follows for the path of a file.
    if (name.includes("=")) fail(`the file parameter "${name}" has = in its name`);
    const flag = `--set-file=${name}=`;
    return !it ? [] : "url" in it ? [{ flag, url: it.url }] : [read(flag, it.tree, resolvePath(it.dir, it.path))];
  });
  return [...valueFiles, ...parameters].flat();
}

function isPattern(path: string): boolean {
  return /[*?[]/.test(path);
}

/** A folder's own files come before those of its subfolders, and later files win. */
function matchesOf(tree: Tree, dir: string, pattern: string): string[] {
  const order = (path: string): string => `${dirOf(`/${path}`).replaceAll("/", "\x01")}\0${nameOf(path)}`;
  const files = [...select(tree, dir, pattern).files];
  const matches = fileMatcher([`./${resolvePath(dir, pattern)}`]);
  if (pattern.endsWith("**") || files.some((file) => !matches(file))) {
    fail(`"${pattern}" matches a folder, which helm cannot read as values`, { hint: "End the pattern in .yaml." });
  }
  return files.sort((a, b) => compareText(order(a), order(b)));
}

/** The files with their contents, and then `helm.values`, unless `valuesObject` takes its place. */
export async function fileArguments(
  files: WantedFile[],
  { values, valuesObject }: HelmFields,
  access: Access,
  obtain: Obtain,
): Promise<FileArgument[]> {
  const whole = await mapAllAsync(files, async (file) => {
    if (!("url" in file)) return file;
    const { flag, url } = file;
    return { flag, name: url, content: await obtain({ type: "manifest", url }, () => downloadOnce(url, access)) };
  });
  const inline = { flag: VALUES, name: "helm.values", content: new TextEncoder().encode(values) };
  return valuesObject || values === "" ? whole : [...whole, inline];
}
