// The value files and file parameters of a Helm source: where each is, and what it holds.

import type { SourceFields } from "../../argocd/application_fields.ts";
import { SETTING } from "../../argocd/setting_keys.ts";
import { compareText } from "../../base/data.ts";
import { fail, mapAll, mapAllAsync } from "../../base/fault.ts";
import type { FileArgument } from "../../helm/job.ts";
import { emitYaml } from "../../manifest/emit_yaml.ts";
import type { Access } from "../../repository/access.ts";
import { downloadOnce } from "../../repository/download.ts";
import { fileMatcher } from "../../repository/glob.ts";
import { dirOf, nameOf, resolvePath } from "../../repository/paths.ts";
import { select, suggestPath } from "../../repository/select.ts";
import type { Tree } from "../../repository/tree.ts";
import type { Obtain } from "../../repository/vendored.ts";
import { placeholdersOf } from "../../secrets/placeholders.ts";
import { readSopsFile } from "../../secrets/read_sops_file.ts";
import type { SopsFile } from "../../secrets/sops_file.ts";
import { NotPreviewable, type SourceRequest } from "./source.ts";
import type { Expand } from "./variables.ts";

type HelmFields = SourceFields["helm"];

export const VALUES = "--values=";

/** The files around a chart, and its folder among them. */
export interface ChartFiles {
  tree: Tree;
  dir: string;
}

/** A file for helm: one that was read, perhaps with placeholders, or one that is still to be downloaded. */
export type WantedFile = (FileArgument & { encrypted?: SopsFile }) | { flag: string; url: string };

/** What a path in a source leads to. */
type Located =
  | { type: "path"; tree: Tree; dir: string; path: string }
  | { type: "secrets"; tree: Tree; file: string; isOptional: boolean }
  | { type: "url"; url: string }
  /** A file of a published chart that has not been pulled. */
  | { type: "not at hand" };

/** The schemes of helm-secrets. Those that import a key name it before a question mark. */
const SECRETS_URL = /^secrets(?:\+(?:age|gpg)-import(?:-kubernetes)?:\/\/[^?]*\?|:\/\/)(\??)(?:sops!)?([^!:]*)$/;

/**
 * Reads `valueFiles` and `fileParameters`. Without `chart`, as for one that has not been pulled, it reads only the
 * files that come from other sources.
 */
export function readFilesFor(
  request: SourceRequest,
  helm: HelmFields,
  chart: ChartFiles | undefined,
  expand: Expand,
): WantedFile[] {
  const find = (written: string): Located => locate(written, request, chart, expand);
  const parameters = new Map(helm.fileParameters.map(({ name, path }) => [name, find(path)]));
  return [
    ...readValueFiles(helm.valueFiles.map(find), helm.ignoreMissingValueFiles),
    ...mapAll(parameters, ([name, located]) => readFileParameter(name, located)).flat(),
  ];
}

export function encryptedAmong(files: WantedFile[]): SopsFile[] {
  return files.flatMap((it) => "content" in it && it.encrypted ? [it.encrypted] : []);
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

/** `$values/envs/prod.yaml` starts at the root of the source whose `ref` is `values`. */
function locate(
  written: string,
  { refs, settings }: SourceRequest,
  chart: ChartFiles | undefined,
  expand: Expand,
): Located {
  const [first] = written.split("/", 1);
  const tree = first.startsWith("$") ? refs.get(first.slice(1)) : undefined;
  if (tree) return { type: "path", tree, dir: ".", path: expand(written.slice(first.length)) };

  const path = expand(written);
  const scheme = /^([a-z][a-z\d+.-]*):/i.exec(path)?.[1].toLowerCase();
  if (scheme === undefined) return chart ? { type: "path", ...chart, path } : { type: "not at hand" };
  if (settings().valueFileSchemes?.includes(scheme) === false) {
    fail(`Argo CD takes no value file that starts with ${scheme}:`, {
      hint: `Add ${scheme} to ${SETTING.valueFileSchemes} in argocd-cm.`,
    });
  }
  if (scheme === "http" || scheme === "https") return { type: "url", url: path };

  const [, optional, file] = SECRETS_URL.exec(path) ?? [];
  // helm-secrets takes an absolute path for one on the repo-server's disk.
  if (file === undefined || file.startsWith("/")) refusePlugin(path);
  if (!chart) return { type: "not at hand" };
  return { type: "secrets", tree: chart.tree, file: resolvePath(chart.dir, file), isOptional: optional === "?" };
}

function refusePlugin(file: string): never {
  throw new NotPreviewable([{ message: `the value file ${file} needs a Helm plugin, and nyl runs none` }]);
}

/** Each file counts once: at the first place that names it, or else at the first pattern that matches it. */
function readValueFiles(all: Located[], ignoresMissing: boolean): WantedFile[] {
  const keyOf = (tree: Tree, path: string): string => `${tree.store.root}\0${tree.locate(path).real}`;
  const named = new Set(
    all.flatMap((it) => it.type === "path" && !isPattern(it.path) ? keyOf(it.tree, resolvePath(it.dir, it.path)) : []),
  );
  const seen = new Set<string>();
  const isNew = (key: string): boolean => seen.size < seen.add(key).size;

  function filesAt(tree: Tree, dir: string, path: string): string[] {
    if (!isPattern(path)) return [resolvePath(dir, path)].filter((file) => !ignoresMissing || tree.kind(file));
    const matches = matchesOf(tree, dir, path);
    if (matches.length === 0 && !ignoresMissing) fail(`no value file matches "${path}"`);
    return matches.filter((file) => !named.has(keyOf(tree, file)));
  }

  return mapAll(all, (located): WantedFile[] => {
    switch (located.type) {
      case "not at hand":
        return [];
      case "url":
        return isNew(located.url) ? [{ flag: VALUES, url: located.url }] : [];
      case "secrets":
        return located.isOptional && !located.tree.kind(located.file)
          ? []
          : [readEncrypted(located.tree, located.file)];
      case "path": {
        const { tree, dir, path } = located;
        return filesAt(tree, dir, path).filter((file) => isNew(keyOf(tree, file))).map((file) =>
          readValues(tree, file)
        );
      }
    }
  }).flat();
}

function readFileParameter(name: string, located: Located): WantedFile[] {
  // helm would take what follows for the path of a file.
  if (name.includes("=")) fail(`the file parameter "${name}" has = in its name`);
  const flag = `--set-file=${name}=`;
  switch (located.type) {
    case "not at hand":
      return [];
    case "url":
      return [{ flag, url: located.url }];
    case "secrets":
      return refusePlugin(located.file);
    case "path":
      return [read(flag, located.tree, resolvePath(located.dir, located.path))];
  }
}

function read(flag: string, tree: Tree, file: string): FileArgument {
  if (!tree.kind(file)) fail(`the file "${file}" does not exist`, { hint: suggestPath(tree, file) });
  return { flag, name: file, content: tree.bytes(file) };
}

function readValues(tree: Tree, file: string): FileArgument {
  if (file.includes(",")) fail(`helm takes the comma in "${file}" for the end of a name`, { hint: "Rename the file." });
  return read(VALUES, tree, file);
}

/** helm-secrets hands on a file that is not encrypted, unless it is set up to look the references in it up elsewhere. */
function readEncrypted(tree: Tree, file: string): WantedFile {
  const plain = readValues(tree, file);
  const encrypted = readSopsFile(tree, file);
  if (!encrypted) return tree.text(file).includes("ref+") ? refusePlugin(file) : plain;
  const text = placeholdersOf(encrypted).map((document) => emitYaml(document)).join("---\n");
  return { ...plain, content: new TextEncoder().encode(text), encrypted };
}

function isPattern(path: string): boolean {
  return /[*?[]/.test(path);
}

/** A folder's own files come before those of its subfolders, and later files win. */
function matchesOf(tree: Tree, dir: string, pattern: string): string[] {
  const files = [...select(tree, dir, pattern).files];
  const matches = fileMatcher([`./${resolvePath(dir, pattern)}`]);
  if (pattern.endsWith("**") || files.some((file) => !matches(file))) {
    fail(`"${pattern}" matches a folder, which helm cannot read as values`, { hint: "End the pattern in .yaml." });
  }
  const order = (path: string): string => `${dirOf(`/${path}`).replaceAll("/", "\x01")}\0${nameOf(path)}`;
  return files.sort((a, b) => compareText(order(a), order(b)));
}
