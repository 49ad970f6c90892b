import type { Controller } from "../../manager/controller.ts";
import { NYL_API } from "../../manifest/nyl_api.ts";
import { vendorFolder } from "../../project/vendor.ts";

/** Replaces a RemoteManifest by the resources at its URL. */
export const remoteManifest: Controller = {
  name: "remote-manifest",
  setup(manager) {
    manager.register({
      kind: { apiVersion: NYL_API, kind: "RemoteManifest" },
      schema: async () => (await import("./schema.ts")).remoteManifestSchema(),
      dependencies: [{ field: "spec.url", references: (_, { context }) => [{ path: vendorFolder(context) }] }],
      reconcile: async (resource, work) => (await import("./reconcile.ts")).fetchManifest(resource, work),
    });
  },
};
