import { refuseSecretsIn, setPublicTwin } from "../../load/public_text.ts";
import type { Work } from "../../manager/controller.ts";
import { readOutput } from "../../manifest/output.ts";
import type { Resource } from "../../manifest/resource.ts";
import { capabilityArguments } from "./capabilities.ts";
import { obtainChart } from "./chart.ts";
import { type ChartRequest, isRemote } from "./request.ts";
import { runWithoutSecrets, template } from "./template.ts";
import { fileValues } from "./values.ts";

/** Renders a chart as Argo CD would, but without its tests. */
export async function renderChart(request: ChartRequest, work: Work): Promise<Resource[]> {
  const { resource, name, chart, values } = request;
  const { context, release } = work;
  await refuseSecretsIn(resource, context, {
    name,
    "namespace": request.namespace,
    "chart's name": chart.name,
    ...isRemote(chart) && { "chart's repository": chart.url, "chart's version": chart.version },
  });
  const namespace = request.namespace ?? resource.defaultNamespace ?? release?.namespace ??
    context.invocation.destinationNamespace ?? "default";
  const flags = [
    `--namespace=${namespace}`,
    ...request.includeCrds ? ["--include-crds"] : [],
    ...capabilityArguments(context),
  ];
  const given = { resource, name, flags, values, fileValues: fileValues(request, context) };
  const job = { ...given, chart: await obtainChart(request, context) };
  const { text, soundCrds, mayBeRandom } = await template(job, work);
  context.mayBeRandom ||= mayBeRandom;
  const output = readOutput(text, resource, { secret: resource.document.source.secret, soundCrds });
  const twin = async (): Promise<string> => (await runWithoutSecrets(job, work)).text;
  if (output.length > 0) setPublicTwin(output[0].document.source, context, twin);
  return output.map((it) => ({ ...it, defaultNamespace: namespace }));
}
