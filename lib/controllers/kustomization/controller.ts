import { KUSTOMIZE_GROUP, refuseKustomizeFile } from "../../load/kustomize_file.ts";
import type { Controller } from "../../manager/controller.ts";
import { groupOf } from "../../manifest/identity.ts";
import { NYL_API } from "../../manifest/nyl_api.ts";
import { placeOf } from "../../manifest/resource.ts";
import { kustomizationReferences } from "./references.ts";
import { kustomizationSchema } from "./schema.ts";

/** Replaces a Kustomization by what `kustomize build` makes of its folder. */
export const kustomization: Controller = {
  name: "kustomization",
  setup(manager) {
    manager.register({
      kind: { apiVersion: NYL_API, kind: "Kustomization" },
      schema: () => Promise.resolve(kustomizationSchema()),
      dependencies: [{ field: "spec.path", references: kustomizationReferences }],
      reconcile: async (resource, work) => (await import("./reconcile.ts")).buildKustomization(resource, work),
    });
    manager.register({
      handles: ({ apiVersion }) => groupOf(apiVersion) === KUSTOMIZE_GROUP,
      dependencies: [],
      reconcile: (resource) => refuseKustomizeFile(placeOf(resource)),
    });
  },
};
