import type { Controller } from "../../manager/controller.ts";
import { chartReferences } from "../helm_chart/references.ts";
import { componentOf, requestOfComponent } from "./schema.ts";

/** A component is a chart written as a kind of its own, whose `spec` is the values. */
export const component: Controller = {
  name: "component",
  setup(manager) {
    manager.register({
      schema: async () => (await import("./schema.ts")).componentSchema(),
      handles: (object, context) => componentOf(object, context) !== undefined,
      dependencies: [
        { field: "kind", references: (it, loaded) => chartReferences(requestOfComponent(it, loaded.context), loaded) },
      ],
      reconcile: async (it, work) =>
        (await import("../helm_chart/reconcile.ts")).renderChart(requestOfComponent(it, work.context), work),
    });
  },
};
