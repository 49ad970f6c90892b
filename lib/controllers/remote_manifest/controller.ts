import type { Controller } from "../../manager/controller.ts";
import { NYL_API } from "../../manifest/nyl_api.ts";
import { vendorFolder } from "../../project/vendor.ts";

const KIND = { apiVersion: NYL_API, kind: "RemoteManifest" };

/** Replaces a RemoteManifest by the resources at its URL. */
export const remoteManifest: Controller = {
  name: "remote-manifest",
  setup(manager) {
    manager.register({
      kind: KIND,
      schema: async () => (await import("./schema.ts")).remoteManifestSchema(),
      handles: ({ apiVersion, kind }) => kind === KIND.kind && apiVersion === KIND.apiVersion,
      dependencies: [{ field: "spec.url", references: (_, { context }) => [{ path: vendorFolder(context) }] }],
      reconcile: async (resource, work) => (await import("./reconcile.ts")).fetchManifest(resource, work),
    });
  },
};
