import { decodeOutput } from "../../base/text.ts";
import { refuseSecretsIn } from "../../load/public_text.ts";
import type { Work } from "../../manager/controller.ts";
import { readOutput } from "../../manifest/output.ts";
import type { Resource } from "../../manifest/resource.ts";
import { capabilityArguments } from "./capabilities.ts";
import { obtainChart } from "./chart.ts";
import { type ChartRequest, isRemote } from "./request.ts";
import { template } from "./template.ts";
import { fileValues } from "./values.ts";

/** Renders a chart as Argo CD would, but without its tests. */
export async function renderChart(request: ChartRequest, work: Work): Promise<Resource[]> {
  const { resource, name, chart, values } = request;
  const { context, release } = work;
  refuseSecretsIn(context, {
    name,
    "namespace": request.namespace,
    "chart's name": chart.name,
    ...isRemote(chart) && { "chart's repository": chart.url, "chart's version": chart.version },
  });
  const namespace = request.namespace ?? resource.defaultNamespace ?? release?.namespace ??
    context.invocation.destinationNamespace ?? "default";
  const flags = [
    `--namespace=${namespace}`,
    "--skip-tests",
    ...request.includeCrds ? ["--include-crds"] : [],
    ...capabilityArguments(context),
  ];
  const job = { name, flags, values, fileValues: fileValues(request, context) };
  const output = await template({ ...job, chart: await obtainChart(request, context) }, work);
  return readOutput(decodeOutput(output), resource, context.holdsSecrets)
    .map((it) => ({ ...it, defaultNamespace: namespace }));
}
