import type { Controller } from "../../manager/controller.ts";
import { ARGOCD_API } from "../../manifest/nyl_api.ts";

const KIND = { apiVersion: ARGOCD_API, kind: "ApplicationGenerator" };

/** Replaces an ApplicationGenerator by one Argo CD Application for each NylRelease file that it selects. */
export const applicationGenerator: Controller = {
  name: "application-generator",
  setup(manager) {
    manager.register({
      kind: KIND,
      schema: async () => (await import("./schema.ts")).generatorSchema,
      handles: ({ apiVersion, kind }) => kind === KIND.kind && apiVersion === KIND.apiVersion,
      dependencies: [{ field: "spec.source", references: () => [{ unknown: "it holds an ApplicationGenerator" }] }],
      reconcile: async (resource, work) => (await import("./reconcile.ts")).generateApplications(resource, work),
    });
  },
};
