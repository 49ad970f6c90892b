// The first step of finding roots: which files spell out an Application, and which kustomizations and charts lead to them.

import { cached } from "../../base/data.ts";
import { isApplication, isApplicationSet } from "../../manifest/identity.ts";
import { applicationSigns, foreseeFrom, KUSTOMIZATION_NAMES } from "../../manifest/text_heuristics.ts";
import type { Session } from "../../project/session.ts";
import { filesThatMayHold, trackedFiles } from "../../repository/git/search.ts";
import { pathsNamedIn, TOOL_FILES } from "../../repository/named_paths.ts";
import { childOf, dirOf, isCovered, isWithin, lineage, nameOf, sortPaths, tryResolve } from "../../repository/paths.ts";
import { readableFilesBelow } from "../../repository/select.ts";
import type { Tree } from "../../repository/tree.ts";
import { isMeantAsManifest, legibleText, MANIFEST_EXTENSION, parsedObjects } from "../root_folder.ts";

/** What may be a root, before it is known which of these deploy each other. */
export interface Scanned {
  /** Manifests that hold Applications or ApplicationSets. */
  readonly plainFiles: string[];
  /** More of those, which a kustomization has commented out. */
  readonly disabledFiles: string[];
  /** Files that hold a generator, or Applications in a release or a template. */
  readonly nylFiles: string[];
  /** The folders of the kustomizations and charts that may give Applications. */
  readonly toolFolders: string[];
}

const EXTENSIONS = ["yaml", "yml", "json", "tpl"];
const WORDS = ["Application", "repoURL"];
const GENERATOR = /^[^#\n]*\bkind["']?\s*:\s*["']?ApplicationGenerator\b/m;
const APPLICATION = /^[^#\n]*\bkind["']?\s*:\s*["']?Application(Set)?\b/m;
const NEEDS_NYL = /\bNylRelease\b|\{%|\{\{[^}]*\benv\.NYL_/;
/** An item of a list that is commented out: `# - monitoring.yaml`. */
const DISABLED_ITEM = /^\s*#+\s*-\s+([\w./-]+)/gm;

/** The files below `dir` that are worth a look. In a checkout, git finds them without reading each one here. */
export async function findLeads({ env }: Session, tree: Tree, dir: string): Promise<string[]> {
  const { root, recipe } = tree.store;
  if (dir !== "." || typeof recipe !== "object" || !recipe.isCheckout) return readableFilesBelow(tree.view(), dir);
  const run = { env, cwd: root };
  const found = await Promise.all([
    filesThatMayHold(WORDS, [...EXTENSIONS.map((it) => `*.${it}`), "*Kustomization"], run),
    trackedFiles(TOOL_FILES.map((name) => `*${name}`), run),
  ]);
  return found.flat();
}

/** Sorts out some leads, in one state of the repository. Those that it does not have are passed over. */
export function scan(tree: Tree, dir: string, leads: readonly string[]): Scanned {
  const texts = textsOf(
    tree.view(),
    sortPaths(new Set(leads.filter((path) => isWithin(path, dir) && isOfInterest(path)))),
  );
  const toolFiles = [...texts].filter(([path]) => TOOL_FILES.includes(nameOf(path)));
  const charts = new Set(toolFiles.filter(([path]) => nameOf(path) === "Chart.yaml").map(([path]) => dirOf(path)));
  const chartTemplates = new Set(Array.from(charts, (chart) => childOf(chart, "templates")));
  const disabled = disabledPaths(toolFiles);

  const spelling = [...texts].filter(([, text]) => spellsApplications(text));
  const files = spelling.filter(([path]) =>
    MANIFEST_EXTENSION.test(path) && !isCovered(path, chartTemplates) &&
    !KUSTOMIZATION_NAMES.includes(nameOf(path))
  );
  const nylFiles = files.filter(([, text]) => isForNyl(text)).map(([path]) => path);
  const manifests = files.filter(([path, text]) => !isForNyl(text) && isApplicationManifest(path, text)).map(([path]) =>
    path
  );
  const toolFolders = foldersLeadingTo(spelling.map(([path]) => path), toolFiles, charts);
  return {
    plainFiles: manifests.filter((path) => !isCovered(path, disabled)),
    disabledFiles: manifests.filter((path) => isCovered(path, disabled)),
    nylFiles,
    toolFolders: sortPaths(toolFolders).filter((folder) => !isCovered(folder, disabled)),
  };
}

/** Whether a file's text may hold Applications, or the values from which a chart makes some. */
export function spellsApplications(text: string): boolean {
  if (!WORDS.some((word) => text.includes(word))) return false;
  return foreseeFrom([applicationSigns(text)]).mayHoldApplications || GENERATOR.test(text);
}

function isOfInterest(path: string): boolean {
  return TOOL_FILES.includes(nameOf(path)) || EXTENSIONS.some((extension) => path.endsWith(`.${extension}`));
}

function textsOf(view: Tree, paths: readonly string[]): Map<string, string> {
  const texts = new Map<string, string>();
  for (const path of paths) {
    try {
      // A symbolic link is passed over, since the file that it leads to is found by itself.
      if (view.locate(path).real === path && view.kind(path) === "file") texts.set(path, legibleText(view, path));
    } catch {
      // A file that cannot be read is an error once an Application needs it.
    }
  }
  return texts;
}

function isForNyl(text: string): boolean {
  if (!/^["']?kind["']?\s*:/m.test(text) && !text.trimStart().startsWith("{")) return false;
  return GENERATOR.test(text) || (APPLICATION.test(text) && NEEDS_NYL.test(text) && /nyl/i.test(text));
}

/** A patch of an Application has its kind too, but seldom a repository. */
function isApplicationManifest(path: string, text: string): boolean {
  const isAtTop = /^["']?kind["']?\s*:\s*["']?Application(Set)?\b/m.test(text);
  if (!text.includes("repoURL") || !APPLICATION.test(text) || !isMeantAsManifest(path, text)) return false;
  return isAtTop || parsedObjects(path, text).some((it) => isApplication(it) || isApplicationSet(it));
}

/** What a kustomization has commented out is switched off, and not something that is applied by hand. */
function disabledPaths(toolFiles: readonly [string, string][]): Set<string> {
  const named = toolFiles.flatMap(([file, text]) =>
    Array.from(text.matchAll(DISABLED_ITEM), ([, item]) => tryResolve(dirOf(file), item))
      .filter((path): path is string => path !== undefined && !isWithin(file, path))
  );
  return new Set(named);
}

/** The kustomizations and charts that hold one of some files or name it, and those that name these in turn. */
function foldersLeadingTo(
  files: readonly string[],
  toolFiles: readonly [string, string][],
  charts: ReadonlySet<string>,
): Set<string> {
  const namedBy = new Map<string, string[]>();
  for (const [file, text] of toolFiles) {
    const dir = dirOf(file);
    // Kustomize looks for a chart in charts/ unless it is told otherwise.
    for (const path of [file, childOf(dir, "charts"), ...pathsNamedIn(text, dir)]) {
      cached(namedBy, path, () => []).push(dir);
    }
  }
  const folders = new Set(files.flatMap((file) => [
    ...namedBy.get(file) ?? [],
    ...lineage(dirOf(file)).filter((dir) => charts.has(dir)),
  ]));
  // The set grows while it is walked.
  for (const folder of folders) {
    const names = charts.has(folder) ? [folder, dirOf(folder)] : [folder];
    for (const user of names.flatMap((name) => namedBy.get(name) ?? [])) folders.add(user);
  }
  return folders;
}
