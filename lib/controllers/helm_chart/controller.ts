import type { Controller } from "../../manager/controller.ts";
import { NYL_API } from "../../manifest/nyl_api.ts";
import { chartReferences, valueFileReferences } from "./references.ts";
import { requestOfHelmChart } from "./schema.ts";

const KIND = { apiVersion: NYL_API, kind: "HelmChart" };

/** Replaces a HelmChart by what `helm template` makes of it. */
export const helmChart: Controller = {
  name: "helm-chart",
  setup(manager) {
    manager.register({
      kind: KIND,
      schema: async () => (await import("./schema.ts")).helmChartSchema(),
      handles: ({ apiVersion, kind }) => kind === KIND.kind && apiVersion === KIND.apiVersion,
      dependencies: [
        { field: "spec.chart", references: (it, loaded) => chartReferences(requestOfHelmChart(it), loaded) },
        { field: "spec.valueFiles", references: (it, loaded) => valueFileReferences(requestOfHelmChart(it), loaded) },
      ],
      reconcile: async (it, work) => (await import("./reconcile.ts")).renderChart(requestOfHelmChart(it), work),
    });
  },
};
