import { pluginCall } from "../../argocd/application_source.ts";
import { faultsOf } from "../../base/fault.ts";
import { describeInputs, findDependencies, signsInArchives } from "../../manager/inputs.ts";
import { Context } from "../../project/context.ts";
import { isUnavailable } from "../../repository/fetch_failure.ts";
import { manager } from "../controllers.ts";
import { lintsOf } from "../lints.ts";
import { loadRelease, renderLoaded } from "../render.ts";
import { NotPreviewable, type SourceKind, type SourceRequest } from "./source.ts";

/** A source that names the plugin: the same code as `nyl cmp`, with the call that Argo CD would make. */
export const nylSource: SourceKind = {
  path: ({ source, application }) => pluginCall(source, application).file,

  async inputs(request) {
    const context = contextFor(request);
    try {
      const loaded = loadRelease(context, "inputs");
      const dependencies = findDependencies(manager, loaded);
      return describeInputs(loaded, dependencies, await signsInArchives(dependencies));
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
    } catch (error) {
      // The sidecar may have the network or the credentials that are lacking here. But `--offline` asks what is missing.
      const couldNotAsk = faultsOf(error).every((fault) => isUnavailable(fault) && fault.fetch?.cause !== "offline");
      throw couldNotAsk && request.application ? new NotPreviewable(faultsOf(error)) : error;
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
