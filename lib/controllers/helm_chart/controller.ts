import type { Controller } from "../../manager/controller.ts";
import { NYL_API } from "../../manifest/nyl_api.ts";
import { chartReferences, valueFileReferences } from "./references.ts";
import { requestOfHelmChart } from "./schema.ts";

/** Replaces a HelmChart by what `helm template` makes of it. */
export const helmChart: Controller = {
  name: "helm-chart",
  setup(manager) {
    manager.register({
      kind: { apiVersion: NYL_API, kind: "HelmChart" },
      schema: async () => (await import("./schema.ts")).helmChartSchema(),
      dependencies: [
        { field: "spec.chart", references: (it, loaded) => chartReferences(requestOfHelmChart(it), loaded) },
        { field: "spec.valueFiles", references: (it, loaded) => valueFileReferences(requestOfHelmChart(it), loaded) },
      ],
      reconcile: async (it, work) => (await import("./reconcile.ts")).renderChart(requestOfHelmChart(it), work),
    });
  },
};
