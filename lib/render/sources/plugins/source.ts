// A source that a plugin other than nyl renders. This file finds out which plugin that is, and so how to render it.

import { isInGit, sourceFolder } from "../../../argocd/application_source.ts";
import {
  type DeclaredPlugin,
  distinctPlugins,
  hasDiscovery,
  type Plugin,
  pluginsIn,
} from "../../../argocd/config_management_plugin.ts";
import { own, textAt } from "../../../base/data.ts";
import { fail } from "../../../base/fault.ts";
import { detectType } from "../detect.ts";
import { pathOf, type SourceKind, type SourceRequest } from "../source.ts";
import { verdictOn } from "./discovery.ts";
import { publishedChart } from "./published_chart.ts";
import { runDiscover, running } from "./run.ts";
import { refuse, standInsOf, TOOLS } from "./unknown.ts";
import { type Renderer, wrapping } from "./wrapped.ts";

export const pluginSource: SourceKind = {
  path: ({ source }) => pathOf(source),
  inputs: async (request) => (await rendererFor(request)).inputs(request),
  render: async (request) => (await rendererFor(request)).render(request),

  async standIns(request) {
    try {
      const { standIns = standInsOf } = await rendererFor(request);
      return await standIns(request);
    } catch {
      return await standInsOf(request);
    }
  },
};

async function rendererFor(request: SourceRequest): Promise<Renderer> {
  const { source, session, tree } = request;
  const plugins = distinctPlugins([...request.settings().plugins, ...session.plugins]);
  const name = textAt(source, ["plugin", "name"]);
  if (!name) {
    return isInGit(source) ? discoveredRenderer(request, plugins.filter(hasDiscovery)) : publishedChart(rendererFor);
  }

  // Argo CD's own Application is often rendered by a plugin that it deploys, and then nothing else can say what that is.
  const isNamed = (plugin: Plugin): boolean => plugin.name === name;
  const plugin = plugins.find(isNamed) ?? (await standInsOf(request)).flatMap(pluginsIn).findLast(isNamed);
  if (!plugin) refuse(request, `it is rendered by the plugin ${name}`, name);
  if (!isInGit(source)) return publishedChart(rendererFor);
  if (hasDiscovery(plugin) && verdictOn(tree, sourceFolder(source), plugin) === "passes") {
    fail(`Argo CD refuses the plugin ${name} for this folder, since the plugin's discover matches nothing in it`);
  }
  return rendererOf(plugin, request);
}

/** Argo CD takes the first plugin that claims the folder. */
function discoveredRenderer(request: SourceRequest, [plugin, ...others]: Plugin[]): Renderer {
  const { source, tree } = request;
  if (!plugin) {
    if (own(source, "plugin")) refuse(request, "it is rendered by a plugin that it does not name", "NAME", true);
    return TOOLS[detectType(source, tree, request)];
  }
  const verdict = verdictOn(tree, sourceFolder(source), plugin);
  if (verdict === "claims") return rendererOf(plugin, request);
  if (verdict === "passes") return discoveredRenderer(request, others);
  if (mayRun(plugin, request)) return runningIfDiscovered(plugin, () => discoveredRenderer(request, others));
  refuse(request, `the plugin ${plugin.name} may claim it, with a command that nyl does not run`, plugin.name, true);
}

function rendererOf(plugin: Plugin, request: SourceRequest): Renderer {
  return mayRun(plugin, request) ? running(plugin) : wrapping(plugin);
}

/** Only the command line can say so. A plugin that it names has replaced any other of that name. */
function mayRun(plugin: Plugin, { session }: SourceRequest): plugin is DeclaredPlugin {
  return session.plugins.some(({ name }) => name === plugin.name);
}

function runningIfDiscovered(plugin: DeclaredPlugin, otherwise: () => Renderer): Renderer {
  return {
    async inputs(request) {
      // What is wrong for the other renderer counts only once the plugin has passed.
      await Promise.allSettled([Promise.try(() => otherwise().inputs(request))]);
      return await running(plugin).inputs(request);
    },
    render: async (request) => (await runDiscover(request, plugin) ? running(plugin) : otherwise()).render(request),
  };
}
