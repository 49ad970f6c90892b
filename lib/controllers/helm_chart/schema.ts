import * as v from "valibot";
import { once } from "../../base/data.ts";
import { anyMapping, fields, filledText } from "../../base/schema.ts";
import { nylMetadata } from "../../manifest/names.ts";
import { NYL_API } from "../../manifest/nyl_api.ts";
import { atField, type Resource, validateResource } from "../../manifest/resource.ts";
import { chartAt, type ChartRequest } from "./request.ts";

export const helmChartSchema = once(() =>
  fields({
    apiVersion: v.literal(NYL_API),
    kind: v.literal("HelmChart"),
    metadata: nylMetadata(),
    spec: fields({
      chart: fields({
        repository: v.optional(filledText),
        name: v.optional(filledText),
        version: v.optional(filledText),
      }),
      values: v.nullish(anyMapping),
      valueFiles: v.nullish(v.array(filledText)),
      ignoreMissingValueFiles: v.nullish(v.boolean()),
      includeCrds: v.nullish(v.boolean()),
    }),
  })
);

export function requestOfHelmChart(resource: Resource): ChartRequest {
  const { metadata, spec } = validateResource(helmChartSchema(), resource);
  const chartField = ["spec", "chart"];
  return {
    resource,
    name: metadata.name,
    namespace: metadata.namespace ?? undefined,
    chart: atField(resource, chartField, () => chartAt(spec.chart)),
    chartField,
    valueFiles: spec.valueFiles ?? [],
    ignoreMissingValueFiles: spec.ignoreMissingValueFiles ?? false,
    values: spec.values ?? {},
    includeCrds: spec.includeCrds ?? true,
  };
}
