import { isMapping, type Mapping, own, withValueAt } from "../../base/data.ts";
import { isKind } from "../../manifest/identity.ts";
import { type Resource, withObject } from "../../manifest/resource.ts";

const RBAC = "rbac.authorization.k8s.io";

/** Moves an object that names a namespace, and the subjects of a binding, into `namespace`. */
export function moveInto(namespace: string, resource: Resource): Resource {
  const { object: original } = resource;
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
  return object === original ? resource : withObject(resource, object);
}
