// The root is where a walk of the fleet starts. This module says how it is rendered, and with which variables.

import { namesNyl, pluginCall } from "../argocd/application_source.ts";
import { sourcesOf } from "../argocd/application_spec.ts";
import { destinationOf, HOME_CLUSTER } from "../argocd/clusters.ts";
import { escapeEnvValue, isSetting, PLUGIN_ENV, PLUGIN_NAME } from "../argocd/plugin.ts";
import { withOverrides } from "../argocd/source_normalizing.ts";
import type { Mapping } from "../base/data.ts";
import { decodeOutput } from "../base/text.ts";
import type { Resource } from "../manifest/resource.ts";
import { mentionsNyl } from "../manifest/text_heuristics.ts";
import type { Inputs } from "../project/inputs.ts";
import { DEFAULT_PROFILE, findUpwards } from "../project/project.ts";
import { PROJECT_FILE } from "../project/project_file.ts";
import { variablesOf } from "../project/variables.ts";
import type { RenderJob } from "../render/job.ts";
import { dirOf, nameOf } from "../repository/paths.ts";
import type { Tree } from "../repository/tree.ts";
import { applicationInfo, pluginSource } from "./application.ts";
import { type Member, type Root, type Source, sourcesIn } from "./member.ts";
import type { Preview } from "./preview.ts";
import { filesOfRoot, type RootConfig, rootFolder, type RootTarget, rootVariables } from "./root_config.ts";
import { filesOfFolder, ownManifests } from "./root_folder.ts";
import { rootSettings } from "./root_settings.ts";

/** The root as it is known before the walk, which may yet find the Application that deploys it. */
export async function rootMember(preview: Preview, config: RootConfig): Promise<Root> {
  const source = await sourceFor(preview, await withOwnVariables(preview, config));
  const name = source.inputs.nyl?.release?.name ?? "root";
  const cluster = HOME_CLUSTER;
  return {
    kind: "root",
    name,
    key: "",
    cluster,
    sources: [source],
    installation: undefined,
    deployedBy: undefined,
    holdsRootApplication: false,
  };
}

export function rootJob(preview: Preview, config: RootConfig): RenderJob {
  const { modes, session, tree } = preview;
  const variables = rootVariables(config);
  const profile = variablesOf(session, variables).profile ?? DEFAULT_PROFILE;
  const { source, ...content } = whatToRender(config.target, filesOfRoot(tree, config));
  const { elsewhere } = config;
  return {
    source: elsewhere ? { ...source, repoURL: elsewhere.url, targetRevision: elsewhere.revision } : source,
    ...content,
    root: rootSettings(preview, rootFolder(config), profile),
    variables,
    modes,
    instance: config.envFile?.cluster ?? "",
  };
}

/** The source that an Application would have to deploy the root. */
function whatToRender(target: RootTarget, tree: Tree): Pick<RenderJob, "source" | "text" | "files"> {
  const { path } = target;
  switch (target.kind) {
    case "kustomization":
      return { source: { path } };
    case "chart": {
      const valueFiles = target.valueFiles.map((file) => escapeEnvValue(`/${file}`));
      return { source: valueFiles.length > 0 ? { path, helm: { valueFiles } } : { path } };
    }
    case "folder":
      return plainFiles(path, filesOfFolder(tree, path, target.recurse).forArgoCd);
    case "text":
      return { source: nylSource(path), text: target.text };
    case "file":
      return isPlainSetFile(tree, path) ? plainFiles(dirOf(path), [path]) : { source: nylSource(path) };
  }
}

function plainFiles(dir: string, files: string[]): Pick<RenderJob, "source" | "files"> {
  return { source: { path: dir, directory: { recurse: true } }, files };
}

function nylSource(file: string): Mapping {
  const env = [{ name: PLUGIN_ENV.input, value: escapeEnvValue(nameOf(file)) }];
  return { path: dirOf(file), plugin: { name: PLUGIN_NAME, env } };
}

/** Such a file is not templated, since an ApplicationSet's own `{{values.x}}` would be taken for one of nyl's tags. */
function isPlainSetFile(tree: Tree, file: string): boolean {
  const text = tree.kind(file) === "file" ? decodeOutput(tree.bytes(file)) : "";
  if (!/^kind: ApplicationSet\b/m.test(text) || mentionsNyl(text) || text.includes("{%")) return false;
  return findUpwards(tree, dirOf(file), [PROJECT_FILE]) === undefined;
}

export async function sourceFor({ results, tree }: Preview, job: RenderJob): Promise<Source> {
  const inputs = await results.inputsOf(job);
  return { job, inputs, isLocal: inputs.repository === tree.store.root };
}

/** A root file that holds the Application that manages it is rendered with that Application's variables. */
async function withOwnVariables(preview: Preview, config: RootConfig): Promise<RenderJob> {
  const job = rootJob(preview, config);
  const written = applicationsIn(await preview.results.inputsOf(job), filesOfRoot(preview.tree, config));
  const own = written.find(({ managesRoot }) => managesRoot);
  if (!own) return job;
  const inherited = Object.entries(own.variables).filter(([name]) => !isSetting(name));
  return { ...job, variables: { ...Object.fromEntries(inherited), ...job.variables } };
}

/** A root folder's second source: the manifests in it that none of the fleet's Applications reads. It may have none. */
export async function otherManifestsOf(
  preview: Preview,
  config: RootConfig,
  children: readonly Member[],
): Promise<Source[]> {
  const { target } = config;
  if (target.kind !== "folder") return [];
  const tree = filesOfRoot(preview.tree, config);
  const inFolder = filesOfFolder(tree, target.path, target.recurse);
  if (inFolder.others.length === 0) return [];
  const inputs = children.flatMap(sourcesIn).map((it) => it.inputs).filter((it) => it.repository === tree.store.root);
  const files = ownManifests(tree, inFolder, new Set(inputs.flatMap(({ reads }) => reads)));
  return files.length > 0 ? [await sourceFor(preview, { ...rootJob(preview, config), files })] : [];
}

/** Whether a root file holds nothing but comments and separators, as after a failed save or merge. */
export function isBlankRoot(tree: Tree, config: RootConfig): boolean {
  const { target } = config;
  if (target.kind !== "file" && target.kind !== "text") return false;
  const text = target.kind === "text" ? target.text : decodeOutput(filesOfRoot(tree, config).bytes(target.path));
  return text.split("\n").every((line) => /^(---|\.\.\.)?\s*(#.*)?$/s.test(line));
}

/**
 * A cluster's root Application is written in a file with no generator, alone or as the only one that nyl renders. If
 * the root is such a file, this gives that Application, which is handed the cluster's variables.
 */
export function rootApplicationIn({ kind, unknown }: Inputs, applications: readonly Resource[]): Resource | undefined {
  if (kind !== "nyl" || unknown) return undefined;
  if (applications.length === 1) return applications[0];
  const ours = applications.filter(({ object }) => sourcesOf(object).some(namesNyl));
  return ours.length === 1 ? ours[0] : undefined;
}

/** An Application that is written in the root file, and that nyl renders. */
export interface WrittenApplication {
  resource: Resource;
  /** Its `plugin.env`. */
  variables: Record<string, string>;
  /** Whether it deploys the root file itself, to the cluster of the root. */
  managesRoot: boolean;
}

export function applicationsIn({ nyl, path }: Inputs, tree: Tree): WrittenApplication[] {
  return (nyl?.resources ?? []).flatMap((resource) => {
    const { object } = resource;
    const source = pluginSource(object);
    if (!source) return [];
    try {
      const application = applicationInfo(object);
      const { file, pluginEnv } = pluginCall(withOverrides(source, application, tree.view()), application);
      const staysHome = destinationOf(object, HOME_CLUSTER, []) === HOME_CLUSTER;
      return [{ resource, variables: pluginEnv, managesRoot: file === path && staysHome }];
    } catch {
      // The walk reports what is wrong with it.
      return [];
    }
  });
}
