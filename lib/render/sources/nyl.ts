import { pluginCall } from "../../argocd/application_source.ts";
import { describeInputs, findDependencies } from "../../manager/inputs.ts";
import { Context } from "../../project/context.ts";
import { manager } from "../controllers.ts";
import { lintsOf } from "../lints.ts";
import { loadRelease, renderLoaded } from "../render.ts";
import type { SourceKind, SourceRequest } from "./source.ts";

/** A source that names the plugin: the same code as `nyl cmp`, with the call that Argo CD would make. */
export const nylSource: SourceKind = {
  path: ({ source, application }) => pluginCall(source, application).file,

  inputs(request) {
    const context = contextFor(request);
    try {
      const loaded = loadRelease(context, "inputs");
      return describeInputs(loaded, findDependencies(manager, loaded));
    } finally {
      context.recordIn(request.tree);
    }
  },

  async render(request) {
    const context = contextFor(request);
    try {
      const loaded = loadRelease(context, "all");
      const { resources } = await renderLoaded(loaded);
      if (request.modes.check) request.notes.warnings.push(...lintsOf(loaded, resources));
      return resources;
    } finally {
      context.recordIn(request.tree);
      request.notes.secretFiles = context.secretTracker.openedFiles;
    }
  },
};

function contextFor({ session, source, application, variables, tree, text, modes, notes }: SourceRequest): Context {
  const { file, pluginEnv } = pluginCall(source, application);
  const { name, destinationNamespace } = application ?? {};
  const invocation = { tree, file, text, pluginEnv: { ...pluginEnv, ...variables }, modes };
  return new Context(session, { ...invocation, application: name, destinationNamespace }, notes);
}
