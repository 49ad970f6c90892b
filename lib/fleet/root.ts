// The root file is where a walk of the fleet starts. This module says which variables a cluster renders it with.

import { pluginCall, withOverrides } from "../argocd/application_source.ts";
import { escapeEnvValue, PLUGIN_ENV, PLUGIN_NAME } from "../argocd/plugin.ts";
import type { Resource } from "../manifest/resource.ts";
import type { Inputs } from "../project/inputs.ts";
import { parseEnvFile } from "../project/variables.ts";
import type { RenderJob } from "../render/job.ts";
import { dirOf, nameOf } from "../source/paths.ts";
import type { Touches, Tree } from "../source/tree.ts";
import { applicationInfo, pluginSource } from "./application.ts";
import type { Preview } from "./preview.ts";

/** A cluster's variables, as `--env-file` gives them. */
export interface EnvFile {
  /** The cluster's name. */
  cluster: string;
  variables: Record<string, string>;
  /** Where the file is in the repository. Undefined for one that is elsewhere. */
  path?: string;
}

/** The root file on one cluster, in whichever state of the repository. */
export interface Root {
  file: string;
  /** Stands in for the file's contents. */
  text?: string;
  /** From the command line. These beat the env file. */
  pluginEnv: Record<string, string>;
  envFile?: EnvFile;
}

export function rootVariables({ envFile, pluginEnv }: Root): Record<string, string> {
  return { ...envFile?.variables, ...pluginEnv };
}

export function rootJob({ modes }: Preview, root: Root): RenderJob {
  const { file, text, envFile } = root;
  const env = [{ name: PLUGIN_ENV.input, value: escapeEnvValue(nameOf(file)) }];
  const source = { path: dirOf(file), plugin: { name: PLUGIN_NAME, env } };
  return { source, variables: rootVariables(root), text, modes, instance: envFile?.cluster ?? "" };
}

/** Whether a change touches the root's env file, or a symbolic link on the way to it. */
export function touchesEnvFile({ envFile }: Root, tree: Tree, touches: Touches): boolean {
  if (envFile?.path === undefined) return false;
  const view = tree.view();
  view.kind(envFile.path);
  return touches(view.reads) !== undefined;
}

/** The root with its env file as another state of the repository has it. Undefined if that has no such file. */
export function withEnvFileIn(tree: Tree, root: Root): Root | undefined {
  const [envFile, path, view] = [root.envFile!, root.envFile!.path!, tree.view()];
  if (view.kind(path) === undefined) return undefined;
  return { ...root, envFile: { ...envFile, variables: parseEnvFile(view.text(path), path) } };
}

/** A file with one Application and no generator is how a cluster's root Application is written. */
export function isRootApplicationFile({ unknown }: Inputs, applications: readonly Resource[]): boolean {
  return applications.length === 1 && !unknown;
}

/** What each Application that is written in the root file asks of the plugin, and whether that is this very file. */
export function applicationsIn({ nyl, path }: Inputs, tree: Tree): WrittenApplication[] {
  return (nyl?.resources ?? []).filter(({ object }) => pluginSource(object)).flatMap((resource) => {
    try {
      const application = applicationInfo(resource.object);
      const source = withOverrides(pluginSource(resource.object)!, application, tree.view());
      const { file, pluginEnv } = pluginCall(source, application);
      return [{ resource, variables: pluginEnv, managesRoot: file === path }];
    } catch {
      // The walk reports what is wrong with it.
      return [];
    }
  });
}

export interface WrittenApplication {
  resource: Resource;
  variables: Record<string, string>;
  managesRoot: boolean;
}
