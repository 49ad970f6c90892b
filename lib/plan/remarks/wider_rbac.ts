import { listAt, textAt } from "../../base/data.ts";
import type { KubeObject } from "../../manifest/resource.ts";
import { groupOf } from "../../manifest/identity.ts";

const MOST_NAMED = 5;
const POWERFUL_ROLES = ["admin", "cluster-admin", "edit"];

/**
 * What a role or a binding permits that it did not. Nearly every new workload brings roles of its own, so a new role
 * counts only with a wildcard, and a new binding only if it hands out one of Kubernetes' powerful roles.
 */
export function widerRbac(base: KubeObject | undefined, head: KubeObject): string | undefined {
  if (groupOf(head.apiVersion) !== "rbac.authorization.k8s.io") return undefined;
  return head.kind.endsWith("Binding") ? widerBinding(base, head) : widerRole(base, head);
}

function widerBinding(base: KubeObject | undefined, head: KubeObject): string | undefined {
  const role = textAt(head, ["roleRef", "name"]) ?? "";
  if (!base && !POWERFUL_ROLES.includes(role)) return undefined;
  const hadRole = new Set(textAt(base, ["roleRef", "name"]) === role ? subjectsOf(base) : []);
  const gaining = subjectsOf(head).filter((subject) => !hadRole.has(subject));
  return gaining.length > 0 ? `gives the role ${role} to ${listed(gaining)}` : undefined;
}

function subjectsOf(binding: KubeObject | undefined): string[] {
  return listAt(binding, ["subjects"]).map((subject) => {
    const name = [textAt(subject, ["namespace"]), textAt(subject, ["name"])].filter(Boolean).join("/");
    return `${textAt(subject, ["kind"])} ${name}`;
  });
}

/** The verbs of one rule on one resource. */
interface Grant {
  verbs: string[];
  group: string;
  /** Or a URL that is no resource, such as /metrics. */
  resource: string;
  /** Empty stands for every name. */
  names: string[];
}

function widerRole(base: KubeObject | undefined, head: KubeObject): string | undefined {
  const held = Map.groupBy(grantsOf(base), ({ resource }) => resource);
  const gained = grantsOf(head).flatMap((grant) => {
    if (!base && grant.resource !== "*" && !grant.verbs.includes("*")) return [];
    const covering = [...held.get(grant.resource) ?? [], ...held.get("*") ?? []].filter((it) => covers(it, grant));
    const verbs = grant.verbs.filter((verb) =>
      !covering.some((it) => it.verbs.includes(verb) || it.verbs.includes("*"))
    );
    const resource = grant.group === "" ? grant.resource : `${grant.resource}.${grant.group}`;
    return verbs.length > 0 ? [`${verbs.join("/")} on ${resource}`] : [];
  });
  return gained.length > 0 ? `newly permits ${listed([...new Set(gained)])}` : undefined;
}

function grantsOf(role: KubeObject | undefined): Grant[] {
  return listAt(role, ["rules"]).flatMap((rule) => {
    const texts = (field: string): string[] => listAt(rule, [field]).map(String);
    const grant = (group: string, resource: string): Grant => (
      { group, resource, verbs: texts("verbs"), names: texts("resourceNames") }
    );
    return [
      ...texts("apiGroups").flatMap((group) => texts("resources").map((resource) => grant(group, resource))),
      ...texts("nonResourceURLs").map((url) => grant("", url)),
    ];
  });
}

function covers(held: Grant, wanted: Grant): boolean {
  if (held.group !== "*" && held.group !== wanted.group) return false;
  if (held.names.length === 0) return true;
  return wanted.names.length > 0 && wanted.names.every((name) => held.names.includes(name));
}

function listed(items: string[]): string {
  const rest = items.length - MOST_NAMED;
  return items.slice(0, MOST_NAMED).join(", ") + (rest > 0 ? ` and ${rest} more` : "");
}
