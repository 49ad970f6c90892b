import { isInGit, sourceFolder } from "../../argocd/application_source.ts";
import { own } from "../../base/data.ts";
import { fail } from "../../base/fault.ts";
import { decodeOutput } from "../../base/text.ts";
import { pulled, withDependencies } from "../../helm/archives.ts";
import { type Chart, filesOfArchive } from "../../helm/chart.ts";
import { readMetadata } from "../../helm/dependencies.ts";
import { type ChartFolder, readChartFolder } from "../../helm/folder.ts";
import { chartInRepository, remoteChart } from "../../helm/remote.ts";
import { helmTemplate } from "../../helm/template.ts";
import { emitJson } from "../../manifest/emit.ts";
import { readOutputOf } from "../../manifest/output.ts";
import { type ApplicationSigns, applicationSigns, foreseeFrom } from "../../manifest/text_heuristics.ts";
import { treeOfFiles } from "../../repository/files.ts";
import { childOf } from "../../repository/paths.ts";
import { suggestPath } from "../../repository/select.ts";
import type { Tree } from "../../repository/tree.ts";
import type { Obtain, Remote } from "../../repository/vendored.ts";
import { type ChartFiles, fileArguments, flagsOf, readFilesFor } from "./helm_arguments.ts";
import { clusterArguments, recordVendorFolder } from "./project.ts";
import { usingRemotes } from "./remotes.ts";
import { fieldsOf, type SourceFields } from "./schema.ts";
import { NotPreviewable, pathOf, type SourceKind, type SourceRequest, withoutRepeats } from "./source.ts";
import { commitOf, expanderFor, recordRevision, usesRevision } from "./variables.ts";

/** A chart in Git, in a chart repository or in a registry, as `helm template` prints it. */
export const helmSource: SourceKind = {
  path: ({ source }) => pathOf(source),

  inputs(request) {
    const { source, tree } = request;
    const { helm } = fieldsOf(source);
    // Both are called for what they read.
    clusterArguments(request, helm);
    recordRevision(request);

    // A published chart is not at hand, so only the files that come from elsewhere can be read.
    const chart = isInGit(source) ? { tree, dir: sourceFolder(source) } : undefined;
    const files = readFilesFor(request, helm, chart, expanderFor(request));
    const hasRemotes = !chart || folderOf(tree, chart.dir).wanted.length > 0 || files.some((it) => "url" in it);
    if (hasRemotes) recordVendorFolder(request);
    const values = [emitJson(helm), ...files.map((it) => "content" in it ? decodeOutput(it.content) : "")];
    const signs = [...chart ? signsInChart(chart) : [], ...values.map(applicationSigns)];
    return foreseeFrom(signs);
  },

  async render(request) {
    const { source, session, application, modes, notes } = request;
    const fields = fieldsOf(source);
    const { helm } = fields;
    const name = helm.releaseName || (application?.name ?? "release-name");
    if (name.includes("{{")) {
      throw new NotPreviewable([{ message: "helm.releaseName is a template, and nyl runs none there" }]);
    }
    const job = await usingRemotes(request, async (obtain) => {
      const { chart, files, revision } = await (isInGit(source) ? chartInGit : publishedChart)(request, obtain);
      const expand = expanderFor(request, revision);
      return {
        chart,
        flags: [...flagsOf(helm, application?.destinationNamespace, expand), ...clusterArguments(request, helm)],
        files: await fileArguments(readFilesFor(request, helm, files, expand), helm, session, obtain),
      };
    });
    const values = helm.valuesObject ?? {};
    const result = await helmTemplate({ ...job, name, values, keepTests: true, cacheable: !modes.check }, session);
    const file = isInGit(source) ? childOf(sourceFolder(source), "Chart.yaml") : pathOf(source);
    if (result.complaint !== undefined) fail(`helm cannot render ${name}:\n${result.complaint}`, { file });
    notes.mayBeRandom ||= result.mayBeRandom;
    return withoutRepeats(readOutputOf({ name: `the release ${name}`, file }, result.text, result), request);
  },
};

interface FoundChart {
  chart: Chart;
  /** Where the paths of value files lead. */
  files?: ChartFiles;
  revision?: string;
}

function folderOf(tree: Tree, dir: string): ChartFolder {
  const file = childOf(dir, "Chart.yaml");
  if (!tree.kind(file)) fail("does not exist", { file, hint: suggestPath(tree, file) });
  return readChartFolder(tree, dir);
}

function signsInChart({ tree, dir }: ChartFiles): ApplicationSigns[] {
  return tree.remember(
    `application signs\0${dir}`,
    (view) => Array.from(folderOf(view, dir).files.values(), (it) => applicationSigns(decodeOutput(it))),
  );
}

async function chartInGit(request: SourceRequest, obtain: Obtain): Promise<FoundChart> {
  const { source, tree, session } = request;
  const dir = sourceFolder(source);
  const chart = await withDependencies(
    folderOf(tree, dir),
    (it) => obtain(it, (afresh) => pulled(it, session, afresh)),
  );
  return { chart, files: { tree, dir }, revision: await commitOf(request) };
}

async function publishedChart(request: SourceRequest, obtain: Obtain): Promise<FoundChart> {
  const fields = fieldsOf(request.source);
  const remote = remoteOf(fields);
  const chart = await obtain(remote, (afresh) => pulled(remote, request.session, afresh));
  const { valueFiles, fileParameters } = fields.helm;
  if (valueFiles.length + fileParameters.length === 0 && !usesRevision(request)) return { chart };
  const files = await filesOfArchive(chart);
  const revision = String(own(readMetadata(files, ".", "Chart.yaml"), "version"));
  return { chart, files: { tree: treeOfFiles(files, "the chart's archive"), dir: "." }, revision };
}

/** With `chart`, Argo CD takes a URL that has no scheme for a registry. One with `oci://` names the chart itself. */
function remoteOf({ repoURL, chart, path, targetRevision }: SourceFields): Remote {
  const version = targetRevision || "*";
  if (!repoURL.startsWith("oci://")) {
    return chartInRepository(repoURL.includes("://") ? repoURL : `oci://${repoURL}`, chart, version);
  }
  if (/^\.?\/?$/.test(path)) return remoteChart(repoURL, undefined, version);
  throw new NotPreviewable([{ message: "it is a folder of an OCI image, and nyl takes only charts from a registry" }]);
}
