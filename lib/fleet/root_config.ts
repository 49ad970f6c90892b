import type { Resource } from "../manifest/resource.ts";
import { parseEnvFile } from "../project/variables.ts";
import { dirOf } from "../repository/paths.ts";
import type { Tree } from "../repository/tree.ts";

/** Where a fleet starts, and what its Argo CD is given from outside. It holds for every state of the repository. */
export interface RootConfig {
  /** What reports call the environment. A run with only one needs no name. */
  readonly name: string | undefined;
  readonly target: RootTarget;
  /** Variables from the command line. They beat those of the env file. */
  readonly pluginEnv: Record<string, string>;
  readonly envFile: EnvFile | undefined;
  /** The cluster Secrets that the user gave. */
  readonly clusterSecrets: readonly Resource[];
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

/** A cluster's variables. */
export interface EnvFile {
  readonly variables: Record<string, string>;
  /** Where the file is in the repository. Undefined for one that is elsewhere. */
  readonly path: string | undefined;
}

export function rootVariables({ envFile, pluginEnv }: RootConfig): Record<string, string> {
  return { ...envFile?.variables, ...pluginEnv };
}

export function isFileTarget({ kind }: RootTarget): boolean {
  return kind === "file" || kind === "text";
}

/** The folder from which the root's nyl.toml is looked for. */
export function rootFolder({ target }: RootConfig): string {
  return isFileTarget(target) ? dirOf(target.path) : target.path;
}

/** Whether a state of the repository has the root. */
export function hasRoot(tree: Tree, { target }: RootConfig): boolean {
  if (target.kind === "text") return true;
  return tree.view().kind(target.path) === (target.kind === "file" ? "file" : "dir");
}

/** The root's env file and any symbolic link on the way to it, as paths of the repository. */
export function envFileReads({ envFile }: RootConfig, tree: Tree): string[] {
  const path = envFile?.path;
  return path === undefined ? [] : tree.trace((view) => view.kind(path)).reads;
}

/** The root with its env file as another state of the repository has it. Undefined if that has no such file. */
export function withEnvFileIn(tree: Tree, config: RootConfig): RootConfig | undefined {
  const path = config.envFile?.path;
  const view = tree.view();
  if (path === undefined || view.kind(path) === undefined) return undefined;
  return { ...config, envFile: { path, variables: parseEnvFile(view.text(path), path) } };
}
