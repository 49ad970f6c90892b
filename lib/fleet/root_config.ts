import { isToolFolder } from "../argocd/application_source.ts";
import type { Resource } from "../manifest/resource.ts";
import type { SamplesFile } from "../project/samples.ts";
import { parseEnvFile } from "../project/variables.ts";
import { dirOf } from "../repository/paths.ts";
import type { Tree } from "../repository/tree.ts";

/** Where a fleet starts, and what its Argo CD is given from outside. It holds for every state of the repository. */
export interface RootConfig {
  /** What reports call the environment. A run with only one needs no name. */
  readonly name: string | undefined;
  readonly target: RootTarget;
  /** Whether the user named it on the command line. Any other root is one of many, and does not stop the others. */
  readonly isArgument: boolean;
  /** Whether nyl found it by searching a folder, at the head or only at the base. */
  readonly isDiscovered: boolean;
  /** The repository that holds the root, if that is not the previewed one. */
  readonly elsewhere: OtherRepository | undefined;
  /** Variables from the command line. They beat those of the env file. */
  readonly pluginEnv: Record<string, string>;
  readonly envFile: EnvFile | undefined;
  /** The cluster Secrets that the user gave. */
  readonly clusterSecrets: readonly Resource[];
  /** What stands in for the servers that generators ask. */
  readonly samples?: SamplesFile;
}

export type RootTarget =
  | { readonly kind: "file"; readonly path: string }
  /** Standard input, which stands for a file at `path`. */
  | { readonly kind: "text"; readonly path: string; readonly text: string }
  /** A folder of plain manifests. */
  | { readonly kind: "folder"; readonly path: string; readonly recurse: boolean }
  | { readonly kind: "kustomization"; readonly path: string }
  /** Its value files are repository paths. */
  | { readonly kind: "chart"; readonly path: string; readonly valueFiles: readonly string[] };

/** A repository that is the same at the base and at the head. The URL of a local checkout is its folder. */
export interface OtherRepository {
  readonly url: string;
  readonly revision: string;
  readonly tree: Tree;
}

/** A cluster's variables. */
export interface EnvFile {
  readonly cluster: string;
  readonly variables: Record<string, string>;
  /** Where the file is in the repository. Undefined for one that is elsewhere. */
  readonly path: string | undefined;
}

export function rootVariables({ envFile, pluginEnv }: RootConfig): Record<string, string> {
  return { ...envFile?.variables, ...pluginEnv };
}

/** A view of the files among which the root is, given a state of the previewed repository. */
export function filesOfRoot(previewed: Tree, { elsewhere }: Pick<RootConfig, "elsewhere">): Tree {
  return (elsewhere?.tree ?? previewed).view();
}

function isFileTarget({ kind }: RootTarget): boolean {
  return kind === "file" || kind === "text";
}

/** The folder from which the root's nyl.toml is looked for. */
export function rootFolder({ target }: RootConfig): string {
  return isFileTarget(target) ? dirOf(target.path) : target.path;
}

/** Whether a state of the repository has the root. */
export function hasRoot(tree: Tree, config: RootConfig): boolean {
  const { target } = config;
  if (target.kind === "text") return true;
  const view = filesOfRoot(tree, config);
  if (target.kind === "file") return view.kind(target.path) === "file";
  if (target.kind === "folder") return view.kind(target.path) === "dir";
  // An environment of a chart comes and goes with its value file.
  const valueFiles = target.kind === "chart" ? target.valueFiles.slice(-1) : [];
  return isToolFolder(view, target.path) && valueFiles.every((file) => view.kind(file) === "file");
}

/** The root's env file and any symbolic link on the way to it, as paths of the repository. */
export function envFileReads({ envFile }: RootConfig, tree: Tree): string[] {
  const path = envFile?.path;
  return path === undefined ? [] : tree.trace((view) => view.kind(path)).reads;
}

/** The root with its env file as another state of the repository has it. Undefined if that has no such file. */
export function withEnvFileIn(tree: Tree, config: RootConfig): RootConfig | undefined {
  const { envFile } = config;
  const view = tree.view();
  if (envFile?.path === undefined || view.kind(envFile.path) === undefined) return undefined;
  return { ...config, envFile: { ...envFile, variables: parseEnvFile(view.text(envFile.path), envFile.path) } };
}
