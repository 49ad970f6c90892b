// The root is where a walk of the fleet starts. This module says how it is rendered, and with which variables.

import { isToolFolder, namesNyl, pluginCall, withOverrides } from "../argocd/application_source.ts";
import { escapeEnvValue, PLUGIN_ENV, PLUGIN_NAME } from "../argocd/plugin.ts";
import type { Mapping } from "../base/data.ts";
import { decodeOutput } from "../base/text.ts";
import type { Resource } from "../manifest/resource.ts";
import { mentionsNyl } from "../manifest/text_heuristics.ts";
import type { Inputs } from "../project/inputs.ts";
import { DEFAULT_PROFILE, findUpwards } from "../project/project.ts";
import { PROJECT_FILE } from "../project/project_file.ts";
import { parseEnvFile, variablesOf } from "../project/variables.ts";
import type { RenderJob } from "../render/job.ts";
import { dirOf, nameOf } from "../repository/paths.ts";
import type { Touches, Tree } from "../repository/tree.ts";
import { applicationInfo, pluginSource, sourcesOf } from "./application.ts";
import type { Preview } from "./preview.ts";

/** A cluster's variables, as `--env-file` gives them. */
export interface EnvFile {
  /** The cluster's name. */
  cluster: string;
  variables: Record<string, string>;
  /** Where the file is in the repository. Undefined for one that is elsewhere. */
  path?: string;
}

/** The root on one cluster, in whichever state of the repository. */
export interface Root {
  /** A file, a folder of manifests, a kustomization or a chart. */
  path: string;
  isFolder?: boolean;
  /** For a chart, as repository paths. */
  valueFiles?: string[];
  /** Stands in for the file's contents. */
  text?: string;
  /** From the command line. These beat the env file. */
  pluginEnv: Record<string, string>;
  envFile?: EnvFile;
  /** The cluster Secrets of `--clusters`. */
  clusterSecrets?: Resource[];
}

export function rootVariables({ envFile, pluginEnv }: Root): Record<string, string> {
  return { ...envFile?.variables, ...pluginEnv };
}

/** The folder from which the root's nyl.toml is looked for. */
export function rootFolder({ path, isFolder }: Root): string {
  return isFolder ? path : dirOf(path);
}

export function rootJob({ modes, session, tree }: Preview, root: Root): RenderJob {
  const { text, envFile } = root;
  const variables = rootVariables(root);
  const settings = { dir: rootFolder(root), profile: variablesOf(session, variables).profile ?? DEFAULT_PROFILE };
  return {
    source: rootSource(root, tree.view()),
    root: settings,
    variables,
    text,
    modes,
    instance: envFile?.cluster ?? "",
  };
}

/** The source that an Application would have to deploy the root. */
function rootSource({ path, isFolder, valueFiles, text }: Root, tree: Tree): Mapping {
  if (valueFiles?.length) return { path, helm: { valueFiles: valueFiles.map((file) => escapeEnvValue(`/${file}`)) } };
  if (isFolder) return isToolFolder(tree, path) ? { path } : { path, directory: { recurse: true } };
  const [dir, name] = [dirOf(path), nameOf(path)];
  // An ApplicationSet's own `{{values.x}}` would be taken for one of nyl's tags.
  const written = text === undefined && tree.kind(path) === "file" ? decodeOutput(tree.bytes(path)) : "";
  if (/^kind: ApplicationSet\b/m.test(written) && !mentionsNyl(written) && !written.includes("{%")) {
    if (!findUpwards(tree, dir, [PROJECT_FILE])) {
      return { path: dir, directory: { include: name.replace(/\W/g, "\\$&") } };
    }
  }
  return { path: dir, plugin: { name: PLUGIN_NAME, env: [{ name: PLUGIN_ENV.input, value: escapeEnvValue(name) }] } };
}

/** Whether a state of the repository has the root. */
export function hasRoot(tree: Tree, { path, isFolder, text }: Root): boolean {
  return text !== undefined || tree.view().kind(path) === (isFolder ? "dir" : "file");
}

/** Whether a root file holds nothing but comments and separators, as after a failed save or merge. */
export function isBlankRoot(tree: Tree, { path, isFolder, text }: Root): boolean {
  if (isFolder) return false;
  return (text ?? decodeOutput(tree.view().bytes(path))).split("\n").every((line) =>
    /^(---|\.\.\.)?\s*(#.*)?$/s.test(line)
  );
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

/** A file with no generator and one Application, or one for nyl, is how a cluster's root Application is written. */
export function isRootApplicationFile({ kind, unknown }: Inputs, applications: readonly Resource[]): boolean {
  const ours = applications.filter(({ object }) => sourcesOf(object).some(namesNyl));
  return kind === "nyl" && !unknown && (applications.length === 1 || ours.length === 1);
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
