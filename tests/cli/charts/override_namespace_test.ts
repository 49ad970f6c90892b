import assert from "node:assert/strict";
import { remoteManifest } from "../../support/charts.ts";
import { repo, yaml } from "../../support/repo.ts";
import { startFileServer } from "../../support/servers/file_server.ts";
import { needs } from "../../support/tools.ts";

function operator(namespace) {
  const service = { name: "hook", namespace };
  const object = (apiVersion, kind, fields) => ({ apiVersion, kind, metadata: { name: "a" }, ...fields });
  return [
    object("v1", "Service", { metadata: service }),
    object("cert-manager.io/v1", "Certificate", { metadata: { name: "serving", namespace } }),
    object("admissionregistration.k8s.io/v1", "ValidatingWebhookConfiguration", {
      metadata: { name: "a", annotations: { "cert-manager.io/inject-ca-from": `${namespace}/serving` } },
      webhooks: [service, { name: "foreign", namespace: "old" }].map((service) => ({ clientConfig: { service } })),
    }),
    object("apiregistration.k8s.io/v1", "APIService", { spec: { service } }),
    object("apiextensions.k8s.io/v1", "CustomResourceDefinition", {
      spec: { conversion: { webhook: { clientConfig: { service } } } },
    }),
  ];
}

Deno.test(
  "overrideNamespace keeps webhooks and APIs pointed at the Services that it moves",
  needs("openssl"),
  async () => {
    await using server = await startFileServer({ "/a.yaml": yaml(...operator("old")) });
    const fleet = repo({
      "r.yaml": remoteManifest(`${server.url}/a.yaml`, { namespace: "new", overrideNamespace: true }),
    });
    assert.deepEqual(await fleet.render("r.yaml", { env: server.env }), operator("new"));
  },
);
