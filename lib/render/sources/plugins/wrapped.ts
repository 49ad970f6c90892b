// A plugin that amounts to one of nyl's renderers is rendered as the ordinary source that gives the same output.

import { sourceFolder } from "../../../argocd/application_source.ts";
import type { Plugin } from "../../../argocd/config_management_plugin.ts";
import { escapeEnvValue } from "../../../argocd/plugin.ts";
import type { Mapping } from "../../../base/data.ts";
import { fail, mapAll } from "../../../base/fault.ts";
import { needsBuild } from "../../../helm/dependency_build.ts";
import { readChartFiles } from "../../../helm/folder.ts";
import { readResources } from "../../../manifest/resource.ts";
import { applicationSigns, foreseeFrom } from "../../../manifest/text_heuristics.ts";
import { childOf, dirOf, nameOf } from "../../../repository/paths.ts";
import { filesBelow } from "../../../repository/select.ts";
import { Tree } from "../../../repository/tree.ts";
import { directorySource } from "../directory.ts";
import { helmSource } from "../helm.ts";
import { kustomizeSource } from "../kustomize.ts";
import { NotPreviewable, type SourceKind, type SourceRequest, withoutRepeats } from "../source.ts";
import { commitIn } from "../variables.ts";
import type { HelmTemplate } from "./options.ts";
import { substituted, withVaultPlaceholders } from "./placeholders.ts";
import { described, recognise, type Rendering } from "./recognise.ts";
import { Unrecognised } from "./shell.ts";
import { refuse } from "./unknown.ts";
import { ANY_COMMIT, type Environment, environmentOf, mentionsRevision } from "./variables.ts";

export type Renderer = Omit<SourceKind, "path">;

export function wrapping(plugin: Plugin): Renderer {
  return {
    async inputs(request) {
      if (mentionsRevision(request, plugin)) request.tree.kind(".");
      const environment = environmentOf(request, ANY_COMMIT);
      const forecast = await asOrdinary(request, plugin, environment, (renderer, it) => renderer.inputs(it));
      const runsHelm = renderingOf(request, plugin, environment).tool === "helm";
      return runsHelm ? { ...forecast, mayHaveCharts: true } : forecast;
    },

    async render(request) {
      const needsCommit = mentionsRevision(request, plugin);
      if (needsCommit) request.tree.kind(".");
      const environment = environmentOf(request, needsCommit ? await commitIn(request) : ANY_COMMIT);
      const resources = await asOrdinary(request, plugin, environment, (renderer, it) => renderer.render(it));
      if (plugin.from === "declaration" || !plugin.substitutes) return withVaultPlaceholders(resources, request);
      // A manifest that asks for the commit keeps its variable, or it would depend on files that are no inputs.
      const known = Object.entries(environment).filter(([name]) => needsCommit || !name.includes("APP_REVISION"));
      return withVaultPlaceholders(substituted(resources, Object.fromEntries(known), request), request);
    },

    standIns: (request) =>
      asOrdinary(request, plugin, environmentOf(request, ANY_COMMIT), (renderer, it) => renderer.standIns?.(it) ?? []),
  };
}

function renderingOf(request: SourceRequest, plugin: Plugin, environment: Environment): Rendering {
  const reason = `it is rendered by the plugin ${plugin.name}`;
  try {
    return plugin.from === "table" ? described(plugin, environment) : recognise(plugin, environment);
  } catch (error) {
    if (!(error instanceof Unrecognised)) throw error;
    if (plugin.from === "declaration") {
      refuse(request, `${reason}, whose command nyl does not know: ${error.message}`, plugin.name);
    }
    throw new NotPreviewable([{ message: `${reason}, whose table in nyl.toml nyl cannot follow: ${error.message}` }]);
  }
}

async function asOrdinary<T>(
  request: SourceRequest,
  plugin: Plugin,
  environment: Environment,
  work: (renderer: Renderer, ordinary: SourceRequest) => T | Promise<T>,
): Promise<T> {
  const rendering = renderingOf(request, plugin, environment);
  const { plugin: _, ...place } = request.source;
  // Argo CD's settings for its own tools do not reach into a sidecar.
  const argoCd = {
    ...request.settings(),
    kustomizeBuildOptions: rendering.tool === "kustomize" ? rendering.buildOptions : "",
    valueFileSchemes: undefined,
    directoryBytes: 0,
  };
  const wrapper = { plugin: plugin.name, flags: "flags" in rendering ? rendering.flags : [] };
  const ordinary = (sections: Mapping): SourceRequest => (
    { ...request, source: { ...place, ...sections }, argoCd, settings: () => argoCd, wrapper }
  );
  switch (rendering.tool) {
    case "kustomize":
      return await work(kustomizeSource, ordinary({}));
    case "directory":
      return await work(directorySource, ordinary({ directory: rendering }));
    case "vault":
      return await work(vaultFolder, ordinary({}));
    case "helm": {
      const tree = await treeForHelm(request, plugin.name, rendering);
      try {
        return await work(helmSource, { ...ordinary({ helm: helmSectionOf(rendering) }), tree });
      } finally {
        if (tree !== request.tree) request.tree.absorb(tree);
      }
    }
  }
}

function helmSectionOf({ releaseName, namespace, valueFiles, values, ...rest }: HelmTemplate): Mapping {
  const fileParameters = rest.fileParameters.map(({ name, path }) => ({ name, path: escapeEnvValue(path) }));
  return { releaseName, namespace, valueFiles, values, fileParameters, skipCrds: !rest.includesCrds };
}

/**
 * An ordinary source builds a chart's dependencies only if one is missing. A plugin builds them always or never, so it
 * is shown a repository without the files that its `helm dependency` command would replace.
 */
async function treeForHelm({ source, tree }: SourceRequest, plugin: string, helm: HelmTemplate): Promise<Tree> {
  const dir = tree.locate(sourceFolder(source)).real;
  const file = childOf(dir, "Chart.yaml");
  if (!tree.kind(file)) return tree;
  const files = readChartFiles(tree, dir);
  if (helm.dependencies === "none") {
    if (!await needsBuild(files, dir)) return tree;
    fail(`a dependency is missing from charts/, and the plugin ${plugin} does not build it`, {
      file,
      hint: "Add helm dependency build to the plugin's init command.",
    });
  }
  const archives = files.keys().filter((path) => dirOf(path) === "charts" && nameOf(path).endsWith(".tgz"));
  const locks = helm.dependencies === "update" ? ["Chart.lock", "requirements.lock"].filter((it) => files.has(it)) : [];
  const replaced = new Set([...archives, ...locks]);
  const rest = new Map(files.entries().filter(([path]) => !replaced.has(path)));
  const isReplacing = replaced.size > 0 && await needsBuild(rest, dir);
  return isReplacing ? without(tree, new Set(replaced.values().map((path) => childOf(dir, path)))) : tree;
}

function without({ store }: Tree, hidden: ReadonlySet<string>): Tree {
  return Tree.of({
    ...store,
    recipe: undefined,
    kind: (path) => hidden.has(path) ? undefined : store.kind(path),
    list: (dir) => store.list(dir).filter(({ name }) => !hidden.has(childOf(dir, name))),
  });
}

/** Unlike a directory source, argocd-vault-plugin passes over no YAML or JSON file. */
const vaultFolder: Renderer = {
  inputs: (request) => foreseeFrom(vaultFilesOf(request).map(({ text }) => applicationSigns(text))),
  render: (request) => Promise.resolve(withoutRepeats(mapAll(vaultFilesOf(request), readResources).flat(), request)),
};

function vaultFilesOf({ source, tree }: SourceRequest): { file: string; text: string }[] {
  const files = filesBelow(tree, sourceFolder(source)).filter(({ path }) => /\.(ya?ml|json)$/.test(path));
  if (files.length === 0) fail("has no YAML or JSON file, which argocd-vault-plugin refuses");
  return mapAll(files, ({ path }) => ({ file: path, text: tree.text(path) }));
}
