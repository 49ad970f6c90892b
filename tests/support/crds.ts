const text = { type: "string" };
const object = (properties, more = {}) => ({ type: "object", properties, ...more });

const spec = object({
  size: { type: "integer", minimum: 1, maximum: 9 },
  ratio: { type: "number" },
  mode: { type: "string", enum: ["fast", "safe"], default: "safe" },
  owner: { type: "string", nullable: true, maxLength: 8 },
  port: { "x-kubernetes-int-or-string": true },
  parts: {
    type: "array",
    maxItems: 2,
    items: object({ name: text, spare: { type: "boolean" } }, { required: ["name"] }),
  },
  notes: { type: "object", additionalProperties: text },
  free: object({ known: object({ name: text }) }, { "x-kubernetes-preserve-unknown-fields": true }),
  inner: { "type": "object", "x-kubernetes-embedded-resource": true, "x-kubernetes-preserve-unknown-fields": true },
}, { required: ["size", "mode", "owner"] });

/** A CRD that uses each keyword that `check` reads. */
export const WIDGET_CRD = {
  apiVersion: "apiextensions.k8s.io/v1",
  kind: "CustomResourceDefinition",
  metadata: { name: "widgets.example.com" },
  spec: {
    group: "example.com",
    scope: "Namespaced",
    names: { kind: "Widget", plural: "widgets" },
    versions: ["v1", "v1beta1"].map((name) => ({
      name,
      served: name === "v1",
      storage: name === "v1",
      subresources: { status: {} },
      schema: { openAPIV3Schema: object({ spec, status: object({ ready: { type: "boolean" } }) }) },
    })),
  },
};

export const widget = (name, spec = {}) => ({
  apiVersion: "example.com/v1",
  kind: "Widget",
  metadata: { name },
  spec: { size: 1, owner: null, ...spec },
});

/** A CRD that the API server accepts, for a kind that may have any fields. */
export const openCrd = (kind, group, scope, description) => {
  const plural = `${kind.toLowerCase()}s`;
  const openAPIV3Schema = {
    "type": "object",
    "x-kubernetes-preserve-unknown-fields": true,
    ...description && { description },
  };
  return {
    ...WIDGET_CRD,
    metadata: { name: `${plural}.${group}` },
    spec: {
      group,
      names: { kind, plural },
      versions: [{ name: "v1", served: true, storage: true, schema: { openAPIV3Schema } }],
      scope,
    },
  };
};
