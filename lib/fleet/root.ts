// The root file is where a walk of the fleet starts. This module says which variables a cluster renders it with.

import type { Resource } from "../manifest/resource.ts";
import type { Invocation } from "../project/invocation.ts";
import { parseEnvFile } from "../project/variables.ts";
import type { Touches, Tree } from "../source/tree.ts";
import { invocationOf, pluginSource } from "./application.ts";
import type { Unit } from "./unit.ts";

/** A cluster's variables, as `--env-file` gives them. */
export interface EnvFile {
  /** The cluster's name. */
  cluster: string;
  variables: Record<string, string>;
  /** Where the file is in the repository. Undefined for one that is elsewhere. */
  path?: string;
}

/** The root file's request, apart from the state of the repository. Its own `pluginEnv` beats the env file. */
export type Root = Omit<Invocation, "tree"> & { envFile?: EnvFile };

export function rootInvocation({ envFile, ...request }: Root, tree: Tree): Invocation {
  return { ...request, tree, pluginEnv: { ...envFile?.variables, ...request.pluginEnv } };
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
export function isRootApplicationFile({ inputs }: Unit, applications: readonly Resource[]): boolean {
  return applications.length === 1 && !inputs?.unknown;
}

/** What each Application that is written in the root file asks of the plugin, and whether that is this very file. */
export function applicationsIn({ loaded, invocation: { tree, file } }: Unit): WrittenApplication[] {
  return (loaded?.resources ?? []).filter(({ object }) => pluginSource(object)).flatMap((resource) => {
    try {
      const asked = invocationOf(resource.object, tree, tree.view());
      return [{ resource, variables: asked.pluginEnv, managesRoot: asked.file === file }];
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
