// What cannot be changed in an object of a built-in kind once it exists. The base is taken to be what the cluster has.

import { isDeepStrictEqual } from "node:util";
import { isMapping, listAt, own, textAt } from "../../base/data.ts";
import { isBase64 } from "../../base/text.ts";
import { groupOf } from "../../manifest/identity.ts";
import type { KubeObject } from "../../manifest/resource.ts";
import { type FieldOptions, holdsPlaceholder } from "../fields.ts";
import type { Details, Objection } from "../objection.ts";
import type { Schema } from "../schema.ts";
import { type Pair, pairAt } from "./differences.ts";
import { STORAGE_UPDATES } from "./storage.ts";
import { fixed, immutable, KEEP_DATA, type UpdateRule } from "./update_rule.ts";
import { WORKLOAD_UPDATES } from "./workloads.ts";

/** By `group/Kind`. */
const UPDATES = new Map<string, UpdateRule[]>(Object.entries({
  ...STORAGE_UPDATES,
  ...WORKLOAD_UPDATES,
  "/ConfigMap": [markedImmutable("data", "binaryData")],
  "/Node": [fixed("spec.providerID spec.podCIDR spec.podCIDRs", ({ base }) => base === undefined ? undefined : {})],
  "/ResourceQuota": [quotaScopes],
  "/Secret": [fixed("type"), markedImmutable("stringData", "data")],
  "/Service": [
    fixed("spec.clusterIP", inClusterIp),
    fixed("spec.ipFamilies", inIpFamilies),
    fixed("spec.loadBalancerClass", inLoadBalancerClass),
    fixed("spec.healthCheckNodePort", ({ base, head }) => base === undefined || head === undefined ? undefined : {}),
  ],
  "apiextensions.k8s.io/CustomResourceDefinition": [
    fixed("spec.scope spec.names.kind", () => ({ hint: KEEP_DATA })),
    storedVersion,
  ],
  "apps/ControllerRevision": [revisionData],
  "discovery.k8s.io/EndpointSlice": [fixed("addressType")],
  "networking.k8s.io/IPAddress": [fixed("spec.parentRef")],
  "networking.k8s.io/IngressClass": [fixed("spec.controller")],
  // A second range can be added.
  "networking.k8s.io/ServiceCIDR": [fixed("spec.cidrs", ({ head }) => listAt(head, []).length === 2 ? undefined : {})],
  "node.k8s.io/RuntimeClass": [fixed("handler")],
  "rbac.authorization.k8s.io/ClusterRoleBinding": [fixed("roleRef")],
  "rbac.authorization.k8s.io/RoleBinding": [fixed("roleRef")],
  "resource.k8s.io/ResourceClaim": [fixed("spec")],
  "resource.k8s.io/ResourceClaimTemplate": [fixed("spec")],
  "resource.k8s.io/ResourceSlice": [fixed("spec.driver spec.nodeName spec.pool.name")],
  "scheduling.k8s.io/PriorityClass": [fixed("value preemptionPolicy")],
}));

/** Both objects have the right types for `schema`. */
export function checkUpdate(base: KubeObject, head: KubeObject, schema: Schema, options: FieldOptions): Objection[] {
  const rules = UPDATES.get(`${groupOf(head.apiVersion)}/${head.kind}`) ?? [];
  return rules.flatMap((rule) => rule({ path: [], schema, base, head }, options));
}

/** For a ConfigMap or a Secret, which has its data as text in one field and in base64 in another. */
function markedImmutable(plainField: string, encodedField: string): UpdateRule {
  /** By key, as one character for each byte. */
  const dataOf = (object: unknown): Map<string, string> =>
    new Map([
      ...textsIn(own(object, encodedField)).map(([key, text]) => [key, isBase64(text) ? atob(text) : text] as const),
      ...textsIn(own(object, plainField)).map(([key, text]) => [key, bytesAsText(text)] as const),
    ]);
  return (object, options) => {
    if (own(object.base, "immutable") !== true) return [];
    const base = dataOf(object.base);
    // What was once in a Secret's stringData stays in its data.
    const kept = plainField === "stringData" && options.mode !== "replace"
      ? dataOf({ stringData: own(object.base, plainField) })
      : [];
    const head = new Map([...kept, ...dataOf(object.head)]);
    const changed = [...base.keys(), ...head.keys()].find((key) => base.get(key) !== head.get(key));
    if (changed === undefined) return fixed("immutable")(object, options);
    const field = [object.head, object.base].some((it) => own(own(it, plainField), changed) !== undefined)
      ? plainField
      : encodedField;
    // A secret that is encrypted anew has another placeholder, and may have the same value.
    const verdict = holdsPlaceholder([base.get(changed), head.get(changed)], options) ? "doubtful" : "refused";
    return [
      immutable({ path: [field, changed] }, "cannot be changed, since the object has immutable: true", { verdict }),
    ];
  };
}

function textsIn(mapping: unknown): [string, string][] {
  return Object.entries(isMapping(mapping) ? mapping : {}).filter((entry): entry is [string, string] =>
    typeof entry[1] === "string"
  );
}

function bytesAsText(text: string): string {
  return Array.from(new TextEncoder().encode(text), (byte) => String.fromCharCode(byte)).join("");
}

function quotaScopes(quota: Pair): Objection[] {
  const scopes = pairAt(quota, "spec", "scopes");
  const difference = new Set(listAt(scopes.base, [])).symmetricDifference(new Set(listAt(scopes.head, [])));
  return difference.size > 0 ? [immutable(scopes, "cannot be changed")] : [];
}

function inClusterIp({ base, head }: Pair, service: Pair): Details | undefined {
  const type = pairAt(service, "spec", "type");
  // The server keeps the address that it has for a Service that names none.
  if (head === undefined || type.base === "ExternalName" || type.head === "ExternalName") return undefined;
  if (base !== undefined || head === "None") return {};
  return { verdict: "doubtful", hint: "The server takes it only if the Service has this address already." };
}

/** A second family can come and go, and a headless Service has no address that would tie it to the first. */
function inIpFamilies({ path }: Pair, service: Pair): Details | undefined {
  const hasAddress = pairAt(service, "spec", "clusterIP").base !== "None";
  return path.at(-1) === 0 && hasAddress ? {} : undefined;
}

function inLoadBalancerClass({ base }: Pair, service: Pair): Details | undefined {
  const type = pairAt(service, "spec", "type");
  if (type.base !== "LoadBalancer" || type.head !== "LoadBalancer") return undefined;
  // A cloud's webhook may have set it.
  return base === undefined ? { verdict: "doubtful" } : {};
}

function storedVersion(crd: Pair): Objection[] {
  const versions = pairAt(crd, "spec", "versions");
  const stored = textAt(listAt(versions.base, []).find((version) => own(version, "storage") === true), ["name"]);
  if (stored === undefined || listAt(versions.head, []).some((version) => own(version, "name") === stored)) return [];
  return [immutable(versions, `cannot lose ${stored}, in which the objects are stored`, {
    hint: `Keep ${stored} until every object is stored in another version, and status.storedVersions no longer has it.`,
  })];
}

function revisionData(revision: Pair): Objection[] {
  const data = pairAt(revision, "data");
  return isDeepStrictEqual(data.base, data.head) ? [] : [immutable(data, "cannot be changed")];
}
