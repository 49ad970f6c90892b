import type { Controller } from "../../manager/controller.ts";
import { ARGOCD_API } from "../../manifest/nyl_api.ts";

/** Replaces an ApplicationGenerator by one Argo CD Application for each NylRelease file that it selects. */
export const applicationGenerator: Controller = {
  name: "application-generator",
  setup(manager) {
    manager.register({
      kind: { apiVersion: ARGOCD_API, kind: "ApplicationGenerator" },
      schema: async () => (await import("./schema.ts")).generatorSchema,
      dependencies: [{ field: "spec.source", references: () => [{ unknown: "it holds an ApplicationGenerator" }] }],
      reconcile: async (resource, work) => (await import("./reconcile.ts")).generateApplications(resource, work),
    });
  },
};
