import { type FieldPath, isMapping, listAt, type Mapping, own, textAt, valueAt, withValueAt } from "../../base/data.ts";
import { groupOf, isCrd, isKind } from "../../manifest/identity.ts";
import { type KubeObject, metadataText, type Resource, withObject } from "../../manifest/resource.ts";

const RBAC = "rbac.authorization.k8s.io";

/**
 * Moves a manifest's objects into `namespace`, and with them what refers to them by namespace: the subjects of
 * bindings, and the Services behind webhooks and APIs, with the certificates that cert-manager injects for those.
 */
export function moveInto(namespace: string, resources: readonly Resource[]): Resource[] {
  const moved = new Set(
    resources.map(({ object }) =>
      `${object.kind} ${metadataText(object, "namespace")}/${metadataText(object, "name")}`
    ),
  );
  return resources.map((resource) => {
    const object = withReferencesMoved(withNamespace(resource.object, namespace), namespace, moved);
    return object === resource.object ? resource : withObject(resource, object);
  });
}

function withNamespace(original: KubeObject, namespace: string): KubeObject {
  let object: Mapping = original;
  if (own(object.metadata, "namespace") !== undefined) {
    object = withValueAt(object, ["metadata", "namespace"], namespace);
  }
  const isBinding = isKind(original, RBAC, "RoleBinding") || isKind(original, RBAC, "ClusterRoleBinding");
  if (isBinding && Array.isArray(object.subjects)) {
    const subjects = object.subjects.map((it) =>
      isMapping(it) && (it.kind === "ServiceAccount" || it.namespace !== undefined) ? { ...it, namespace } : it
    );
    object = { ...object, subjects };
  }
  return object as KubeObject;
}

/** The annotations that name an object as `namespace/name`, and that object's kind. */
const INJECTED_FROM = {
  "cert-manager.io/inject-ca-from": "Certificate",
  "cert-manager.io/inject-ca-from-secret": "Secret",
};

/** `moved` holds `Kind namespace/name` of each object as it was. A reference to any other object stays. */
function withReferencesMoved(original: KubeObject, namespace: string, moved: Set<string>): Mapping {
  let object: Mapping = original;
  for (const path of serviceReferences(original)) {
    const service = valueAt(object, path);
    if (!moved.has(`Service ${own(service, "namespace")}/${own(service, "name")}`)) continue;
    object = withValueAt(object, [...path, "namespace"], namespace);
  }
  for (const [key, kind] of Object.entries(INJECTED_FROM)) {
    const path = ["metadata", "annotations", key];
    const from = textAt(object, path);
    if (from && moved.has(`${kind} ${from}`)) object = withValueAt(object, path, `${namespace}/${from.split("/")[1]}`);
  }
  return object;
}

function serviceReferences(object: KubeObject): FieldPath[] {
  if (isCrd(object)) return [["spec", "conversion", "webhook", "clientConfig", "service"]];
  if (isKind(object, "apiregistration.k8s.io", "APIService")) return [["spec", "service"]];
  if (groupOf(object.apiVersion) !== "admissionregistration.k8s.io") return [];
  return listAt(object, ["webhooks"]).map((_, index) => ["webhooks", index, "clientConfig", "service"]);
}
