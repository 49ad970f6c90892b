import { merge } from "../../base/data.ts";
import { fail, Failure } from "../../base/fault.ts";
import { decodeOutput } from "../../base/text.ts";
import { type Chart, contentsOf, unpack } from "../../helm/chart.ts";
import type { TemplateJob } from "../../helm/job.ts";
import { helmTemplate, NO_SHORTCUTS, shortcutsIn } from "../../helm/template.ts";
import type { Work } from "../../manager/controller.ts";
import { readOutput } from "../../manifest/output.ts";
import type { Resource } from "../../manifest/resource.ts";
import { capabilityArguments } from "../../project/capabilities.ts";
import { noteAskedApis } from "../../project/custom_apis.ts";
import { blamingPlaceholders, refuseSecretsIn } from "../../secrets/faults.ts";
import { obtainChart } from "./chart.ts";
import { type ChartRequest, isRemote } from "./request.ts";
import { mergedValues, readValueFiles, type ValueFile } from "./values.ts";

/** Renders a chart as Argo CD would, but without its tests. */
export async function renderChart(request: ChartRequest, work: Work): Promise<Resource[]> {
  const { resource, name } = request;
  const { context, release } = work;
  const { session, modes, secretTracker } = context;
  const namespace = request.namespace ?? resource.defaultNamespace ?? release?.namespace ??
    context.invocation.destinationNamespace ?? "default";
  refuseSecretsIn({
    name,
    namespace,
    "chart's name": request.chart.name,
    ...isRemote(request.chart) && { "chart's repository": request.chart.url, "chart's version": request.chart.version },
  }, secretTracker);

  const flags = [
    `--namespace=${namespace}`,
    ...request.includeCrds ? ["--include-crds"] : [],
    ...capabilityArguments(session, () => context.project().settings),
  ];
  const files = readValueFiles(request, context);
  const values = merge(mergedValues(files, context), request.values);
  const secret = resource.document.source.secret || (!modes.placeholders && files.some((file) => file.encrypted));
  const chart = await obtainChart(request, context);
  await noteAskedApis(chart, context, () => context.project().settings);
  const job: TemplateJob = { name, chart, flags, values, ...secret ? NO_SHORTCUTS : shortcutsIn(modes) };
  if (modes.listsCharts && !secret) context.notes.helmJobs.push(job);
  const { text, complaint, soundCrds, mayBeRandom } = await helmTemplate(job, session);

  if (secret && !await work.compareWithPlaceholders()) await recordAsPublic(chart, files, work);
  if (complaint !== undefined) refuseChart(name, complaint, secret, work);
  context.notes.mayBeRandom ||= mayBeRandom;
  secretTracker.record({ text, secret });
  return readOutput(text, resource, { secret, soundCrds }).map((it) => ({ ...it, defaultNamespace: namespace }));
}

/** Without a render to compare with, all that a chart prints counts as secret, unless its files spell it out. */
async function recordAsPublic(chart: Chart, files: ValueFile[], { context }: Work): Promise<void> {
  for (const content of contentsOf(await unpack(chart))) context.secretTracker.record({ text: decodeOutput(content) });
  for (const { text } of files) context.secretTracker.record({ text });
}

function refuseChart(name: string, complaint: string, secret: boolean, { context: { secretTracker } }: Work): never {
  // A chart can put a value into its message in any form. A message that it gives for placeholders too has none.
  if (secret && !secretTracker.isPublic(complaint)) {
    const place = /[\w.-]+\/(charts\/[\w.-]+\/)*templates\/[\w./-]*\w(:\d+)?/.exec(complaint)?.[0];
    fail(`helm cannot render ${name}${place ? `, at ${place}` : ""}; its message is withheld`, {
      hint: "The message depends on a secret's value. Check the secrets that this chart is given.",
    });
  }
  if (!secret) secretTracker.record({ text: complaint });
  throw blamingPlaceholders(new Failure([{ message: `helm cannot render ${name}:\n${complaint}` }]), secretTracker);
}
