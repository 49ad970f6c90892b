// The second step of finding roots: what could be one, in the order in which to try it.

import { isToolFolder } from "../../argocd/application_source.ts";
import type { Inputs } from "../../project/inputs.ts";
import { TOOL_FILES } from "../../repository/named_paths.ts";
import { dirOf, lineage, nameOf } from "../../repository/paths.ts";
import type { Tree } from "../../repository/tree.ts";
import type { Preview } from "../preview.ts";
import { rootJob } from "../root.ts";
import { filesOfRoot, type RootConfig, type RootTarget } from "../root_config.ts";
import { filesOfFolder } from "../root_folder.ts";
import type { Scanned } from "./scan.ts";
import { targetAt, targetsOfChart } from "./targets.ts";

/** All of a root's settings but where it is. */
export type RootSettings = Omit<RootConfig, "target">;

/** Something that is a root unless another root deploys it. A chart is several, one for each environment. */
export interface Candidate {
  /** The files or the folder that another root would have to deploy. */
  readonly paths: readonly string[];
  readonly targets: readonly RootTarget[];
}

/** `dir` is the folder that was scanned. */
export async function candidatesAmong(
  preview: Preview,
  settings: RootSettings,
  dir: string,
  { plainFiles, disabledFiles, nylFiles, toolFolders }: Scanned,
): Promise<Candidate[]> {
  const tree = filesOfRoot(preview.tree, settings);
  const tools = await toolsHoldingApplications(preview, settings, toolFolders);
  const readByKustomize = new Set(
    tools.flatMap(({ inputs }) => inputs.filter((it) => it.kind === "kustomize").flatMap((it) => it.reads)),
  );
  const loose = new Set(plainFiles).difference(readByKustomize);
  const inNamedFolder = loose.intersection(new Set(dir === "." ? [] : filesOfFolder(tree, dir, true).forArgoCd));
  const others = [
    ...groupByFolder(tree, [...loose.difference(inNamedFolder)], [...plainFiles, ...disabledFiles]),
    ...nylFiles.map(fileCandidate),
    ...withoutBases(tools),
  ];
  // What is nearer to the top of the repository is likelier to deploy the rest, which then need not be tried.
  const depthOf = ({ targets: [{ kind, path }] }: Candidate): number =>
    lineage(kind === "file" ? dirOf(path) : path).length;
  const named: Candidate = { paths: [dir], targets: [{ kind: "folder", path: dir, recurse: true }] };
  return [...inNamedFolder.size > 0 ? [named] : [], ...others.sort((a, b) => depthOf(a) - depthOf(b))];
}

export function fileCandidate(path: string): Candidate {
  return { paths: [path], targets: [{ kind: "file", path }] };
}

/** The files of one folder are applied together, with the projects and settings beside them, unless a tool takes some. */
function groupByFolder(tree: Tree, loose: readonly string[], all: readonly string[]): Candidate[] {
  const counts = Map.groupBy(all, dirOf);
  return [...Map.groupBy(loose, dirOf)].flatMap(([path, files]): Candidate[] => {
    if (isToolFolder(tree, path) || files.length < (counts.get(path)?.length ?? 0)) return files.map(fileCandidate);
    const { forArgoCd, others } = filesOfFolder(tree, path, false);
    if (forArgoCd.length + others.length === 1) return files.map(fileCandidate);
    return [{ paths: files, targets: [{ kind: "folder", path, recurse: false }] }];
  });
}

interface Tool extends Candidate {
  /** For each of its targets. */
  readonly inputs: Inputs[];
}

async function toolsHoldingApplications(
  preview: Preview,
  settings: RootSettings,
  folders: readonly string[],
): Promise<Tool[]> {
  const tree = filesOfRoot(preview.tree, settings);
  const tools = await Promise.all(folders.map(async (path): Promise<Tool> => {
    const plain = targetAt(tree, path, [], false);
    const targets = plain.kind === "chart" ? targetsOfChart(tree, path) : [plain];
    const jobs = targets.map((target) => rootJob(preview, { ...settings, target }));
    return { paths: [path], targets, inputs: await Promise.all(jobs.map((job) => preview.results.inputsOf(job))) };
  }));
  // One that cannot be read leads to an Application by its text, and is kept so that its fault is reported.
  const mayHold = ({ mayHoldApplications, faults, notPreviewed }: Inputs): boolean =>
    mayHoldApplications || faults.length > 0 || notPreviewed !== undefined;
  return tools.filter(({ targets, inputs }) => targets[0].kind !== "folder" && inputs.some(mayHold));
}

/** Leaves out each kustomization that another uses as a base, and each chart that another depends on. */
function withoutBases(tools: readonly Tool[]): Candidate[] {
  const used = new Set(tools.flatMap(({ inputs }) => inputs.flatMap(basesOf)));
  return tools.filter(({ paths: [path], targets: [{ kind }] }) =>
    !used.has(path) && !(kind === "chart" && nameOf(dirOf(path)) === "charts" && isChart(tools, dirOf(dirOf(path))))
  );
}

function isChart(tools: readonly Tool[], path: string): boolean {
  return tools.some(({ targets: [target] }) => target.kind === "chart" && target.path === path);
}

/** The folders that a source takes a kustomization or a chart from, beside its own. */
export function basesOf({ reads, path }: Inputs): string[] {
  // A chart is read as a whole folder, and a kustomization file by file.
  return reads.map((read) => TOOL_FILES.includes(nameOf(read)) ? dirOf(read) : read).filter((dir) => dir !== path);
}
