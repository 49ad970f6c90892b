import type { SourceFields } from "../../argocd/application_fields.ts";
import { isInGit, sourceFolder } from "../../argocd/application_source.ts";
import { namesArgoCdChart } from "../../argocd/installation_chart.ts";
import { isBefore } from "../../argocd/releases.ts";
import { cached, isMapping, type Mapping, own } from "../../base/data.ts";
import { fail } from "../../base/fault.ts";
import { decodeOutput } from "../../base/text.ts";
import { pulled } from "../../helm/archives.ts";
import { type Chart, filesOfArchive } from "../../helm/chart.ts";
import { readMetadata } from "../../helm/dependencies.ts";
import { build, type BuildPlan, needsBuild, planBuild } from "../../helm/dependency_build.ts";
import { readChartFiles } from "../../helm/folder.ts";
import { chartInRepository, remoteChart } from "../../helm/remote.ts";
import { signsInFiles } from "../../helm/signs.ts";
import { helmTemplate, shortcutsIn } from "../../helm/template.ts";
import { emitJson } from "../../manifest/emit.ts";
import { readOutputOf } from "../../manifest/output.ts";
import { applicationSigns, foreseeFrom } from "../../manifest/text_heuristics.ts";
import { treeOfFiles } from "../../repository/files.ts";
import { childOf } from "../../repository/paths.ts";
import { suggestPath } from "../../repository/select.ts";
import type { Obtain, Remote } from "../../repository/vendored.ts";
import { usePlaceholders } from "./encrypted.ts";
import { flagsOf } from "./helm_arguments.ts";
import { type ChartFiles, encryptedAmong, fileArguments, readFilesFor, VALUES } from "./helm_files.ts";
import { clusterArguments, noteQuestions, recordVendorFolder } from "./project.ts";
import { usingRemotes } from "./remotes.ts";
import { fieldsOf, NotPreviewable, pathOf, type SourceKind, type SourceRequest, withoutRepeats } from "./source.ts";
import { commitOf, expanderFor, recordRevision, usesRevision } from "./variables.ts";

/** A chart in Git, in a chart repository or in a registry, as `helm template` prints it. */
export const helmSource: SourceKind = {
  path: ({ source }) => pathOf(source),

  async inputs(request) {
    const { source, tree } = request;
    const helm = helmFieldsOf(request);
    // Both are called for what they read.
    clusterArguments(request, helm);
    recordRevision(request);

    // A published chart is not at hand, so only the files that come from elsewhere can be read.
    const chart = isInGit(source) ? { tree, dir: sourceFolder(source) } : undefined;
    const files = readFilesFor(request, helm, chart, expanderFor(request));
    const plan = chart && await planFor(request, chart);
    if (!plan || plan.remote.length > 0 || files.some((it) => "url" in it)) recordVendorFolder(request);

    const values = [emitJson(helm), ...files.map((it) => "content" in it ? decodeOutput(it.content) : "")];
    const charts = plan ? [plan, ...plan.local] : [];
    const inCharts = await Promise.all(charts.map(({ files }) => signsInFiles(files)));
    const forecast = foreseeFrom([...inCharts.flat(), ...values.map(applicationSigns)]);
    return {
      ...forecast,
      ...namesArgoCdChart(fieldsOf(source)) && { mayConfigureArgoCd: true },
      ...usePlaceholders(encryptedAmong(files), request),
    };
  },

  async standIns(request) {
    const { source, tree } = request;
    const fields = fieldsOf(source);
    const chart = isInGit(source) ? { tree, dir: sourceFolder(source) } : undefined;
    const valueFiles = readFilesFor(request, fields.helm, chart, expanderFor(request))
      .flatMap((it) => "content" in it && it.flag === VALUES ? [it.content] : []);
    const { standInsForChart } = await import("./stand_ins.ts");
    return standInsForChart(fields, chart && readChartFiles(tree, chart.dir), valueFiles);
  },

  async render(request) {
    const { source, session, application, modes, notes } = request;
    const helm = helmFieldsOf(request);
    const name = helm.releaseName || (application?.name ?? "release-name");
    if (name.includes("{{")) {
      throw new NotPreviewable([{ message: "helm.releaseName is a template, and nyl runs none there" }]);
    }
    const job = await usingRemotes(request, async (obtain) => {
      const { chart, files, revision } = await (isInGit(source) ? chartInGit : publishedChart)(request, obtain);
      const expand = expanderFor(request, revision);
      const wanted = readFilesFor(request, helm, files, expand);
      usePlaceholders(encryptedAmong(wanted), request);
      return {
        chart,
        flags: [...flagsOf(helm, application?.destinationNamespace, expand), ...clusterArguments(request, helm)],
        files: await fileArguments(wanted, helm, session, obtain),
      };
    });
    const values = (helm.valuesObject ?? {}) as Mapping;
    const templateJob = { ...job, name, values, keepTests: true, ...shortcutsIn(modes) };
    if (modes.listsCharts) notes.helmJobs.push(templateJob);
    await noteQuestions(job.chart, request, helm);
    const result = await helmTemplate(templateJob, session);
    const file = isInGit(source) ? childOf(sourceFolder(source), "Chart.yaml") : pathOf(source);
    if (result.complaint !== undefined) fail(`helm cannot render ${name}:\n${result.complaint}`, { file });
    notes.mayBeRandom ||= result.mayBeRandom;
    notes.cannotVary = result.cannotVary;
    const options = { soundCrds: result.soundCrds, sharesObjects: modes.comparesSides };
    return withoutRepeats(readOutputOf({ name: `the release ${name}`, file }, result.text, options), request);
  },
};

interface FoundChart {
  chart: Chart;
  /** Where the paths of value files lead. */
  files?: ChartFiles;
  revision?: string;
}

function helmFieldsOf({ source, settings }: SourceRequest): SourceFields["helm"] {
  const { helm } = fieldsOf(source);
  if (helm.valuesObject !== null && !isMapping(helm.valuesObject)) fail("source.helm.valuesObject must be a mapping");
  const isTaken = ["", "v3"].includes(helm.version) || (helm.version === "v4" && !isBefore(settings().version, "3.5"));
  if (!isTaken) {
    fail(`Argo CD refuses helm.version: ${helm.version}`, { hint: "Remove it. Argo CD has only one Helm." });
  }
  return helm;
}

async function planFor({ settings }: SourceRequest, { tree, dir }: ChartFiles): Promise<BuildPlan> {
  const file = childOf(dir, "Chart.yaml");
  if (!tree.kind(file)) fail("does not exist", { file, hint: suggestPath(tree, file) });
  const plan = await planBuild(tree, dir, (name) => own(settings().helmRepositories, name) as string | undefined);
  if (plan.unreachable.length > 0) throw new NotPreviewable(plan.unreachable);
  return plan;
}

function buildWith(plan: BuildPlan, { session }: SourceRequest, obtain: Obtain): Promise<Chart> {
  return build(plan, (remote) => obtain(remote, (afresh) => pulled(remote, session, afresh)));
}

async function chartInGit(request: SourceRequest, obtain: Obtain): Promise<FoundChart> {
  const files = { tree: request.tree, dir: sourceFolder(request.source) };
  const plan = await planFor(request, files);
  request.notes.warnings.push(...plan.stale.map((fault) => ({ ...fault, rule: "stale-dependency" as const })));
  return { chart: await buildWith(plan, request, obtain), files, revision: await commitOf(request) };
}

const areComplete = new WeakMap<Uint8Array, Promise<boolean>>();

/** Argo CD unpacks a published chart and goes on as with one in Git, so it builds a dependency that is missing there too. */
async function publishedChart(request: SourceRequest, obtain: Obtain): Promise<FoundChart> {
  const fields = fieldsOf(request.source);
  const remote = remoteOf(fields);
  const archive = await obtain(remote, (afresh) => pulled(remote, request.session, afresh));
  const isComplete = await cached(
    areComplete,
    archive,
    async () => !await needsBuild(await filesOfArchive(archive), "."),
  );
  const namesFiles = fields.helm.valueFiles.length + fields.helm.fileParameters.length > 0;
  if (isComplete && !namesFiles && !usesRevision(request)) return { chart: archive };

  const unpacked = await filesOfArchive(archive);
  const files = { tree: treeOfFiles(unpacked, "the chart's archive"), dir: "." };
  return {
    chart: isComplete ? archive : await buildWith(await planFor(request, files), request, obtain),
    files,
    revision: String(own(readMetadata(unpacked, ".", "Chart.yaml"), "version")),
  };
}

/** With `chart`, Argo CD takes a URL that has no scheme for a registry. One with `oci://` names the chart itself. */
export function remoteOf({ repoURL, chart, targetRevision }: SourceFields): Remote {
  const version = targetRevision || "*";
  if (repoURL.startsWith("oci://")) return remoteChart(repoURL, undefined, version);
  if (/^(?!https?:)[\w+.-]+:\/\//.test(repoURL)) {
    throw new NotPreviewable([{ message: `the chart repository ${repoURL} needs a Helm plugin, and nyl runs none` }]);
  }
  return chartInRepository(repoURL.includes("://") ? repoURL : `oci://${repoURL}`, chart, version);
}
