// References that a change adds, to something that nothing in the fleet makes. The cluster may have it from elsewhere.

import { isAppliedOnSync } from "../argocd/sync_hooks.ts";
import { defaultNamespace, type Member } from "../fleet/member.ts";
import type { Owned } from "../fleet/objects.ts";
import { mayBeMadeBy } from "../fleet/operators.ts";
import { syncOptionsOf } from "../fleet/synced_by.ts";
import { type Reference, referencesOf } from "../manager/guards.ts";
import { formatIdentity, isBuiltInGroup } from "../manifest/identity.ts";
import { placeOf } from "../manifest/resource.ts";
import { manager } from "../render/controllers.ts";
import type { Finding } from "../report/finding.ts";
import { withoutHash } from "../report/pairs.ts";
import type { Neighbours } from "./neighbours.ts";
import type { Sync } from "./syncs.ts";

const POD_NEEDS = ["ConfigMap", "PersistentVolumeClaim", "Secret", "ServiceAccount"];

/** What Kubernetes makes by itself. */
const ALWAYS_THERE =
  /^(Namespace (default|kube-.*|openshift.*|)|ServiceAccount .*\/default|ConfigMap .*\/kube-root-ca\.crt)$/;

interface NewReference extends Reference {
  referrer: Owned;
}

export async function missingReferences(syncs: readonly Sync[], neighbours: Neighbours): Promise<Finding[]> {
  const findings: Finding[] = [];
  for (const [cluster, references] of Map.groupBy(newReferences(syncs), ({ referrer }) => referrer.owner.cluster.id)) {
    const touched = syncs.flatMap(({ head }) => head).filter(({ owner }) => owner.cluster.id === cluster);
    const open = unmet(references, touched, neighbours.membersOn(cluster));
    if (open.length === 0) continue;
    const everything = await neighbours.objectsOn(cluster);
    // A namespace that an untouched Application deploys to exists.
    const members = new Set(touched.map(({ owner }) => owner));
    const inUse = new Set(everything.filter(({ owner }) => !members.has(owner)).map((it) => it.identity.namespace));
    const missing = unmet(open, everything, []).filter(({ kind, key }) => kind !== "Namespace" || !inUse.has(key));
    findings.push(...missing.map(findingOf));
  }
  return findings;
}

/** One of each reference that the affected Applications have at the head, and had not at the base. */
function newReferences(syncs: readonly Sync[]): NewReference[] {
  const changed = syncs.flatMap(({ outcomes }) => outcomes).filter(({ effect }) => effect !== undefined)
    .filter(({ effect }) => effect !== "delete" && effect !== "keep");
  const inHead = referencesAmong(changed.map(({ target }) => target));
  for (const key of referencesAmong(changed.flatMap(({ live }) => live ?? [])).keys()) inHead.delete(key);
  if (inHead.size === 0) return [];
  for (const key of referencesAmong(syncs.flatMap(({ base }) => base)).keys()) inHead.delete(key);
  return [...inHead.values()].filter(({ kind, key }) => !ALWAYS_THERE.test(`${kind} ${key}`));
}

function referencesAmong(objects: readonly Owned[]): Map<string, NewReference> {
  const found = new Map<string, NewReference>();
  for (const referrer of objects.filter(({ object }) => isAppliedOnSync(object))) {
    for (const reference of referencesOf(manager, referrer)) {
      const { kind, key } = reference;
      // A kind whose CRD is not at hand may have no namespace at all.
      const counts = kind === "Namespace" ? isBuiltInGroup(referrer.identity.group) : POD_NEEDS.includes(kind);
      if (counts) found.set(`${referrer.owner.cluster.id} ${kind} ${key}`, { ...reference, referrer });
    }
  }
  return found;
}

/** The references that none of some objects meets, and none of some members by `CreateNamespace=true`. */
function unmet(references: NewReference[], objects: readonly Owned[], members: readonly Member[]): NewReference[] {
  const created = members.filter((it) => syncOptionsOf(it)?.includes("CreateNamespace=true"));
  const present = new Set([
    ...created.map((member) => `Namespace ${defaultNamespace(member)}`),
    // `check` has a better word for a reference that lacks its hash.
    ...objects.flatMap(({ identity: { kind, namespace, name } }) => {
      const prefix = namespace === "" ? `${kind} ` : `${kind} ${namespace}/`;
      return [prefix + name, prefix + withoutHash(name)];
    }),
  ]);
  const mayBeMade = mayBeMadeBy(objects);
  return references.filter(({ kind, key }) => {
    if (present.has(`${kind} ${key}`)) return false;
    const [namespace, name] = key.split("/");
    return kind === "Namespace" || !mayBeMade(namespace, name);
  });
}

function findingOf({ kind, key, path, referrer }: NewReference): Finding {
  const common = { ...placeOf(referrer, path), severity: "warning", application: referrer.owner.name } as const;
  if (kind === "Namespace") {
    return {
      ...common,
      rule: "unknown-namespace",
      message: `no Application creates the namespace ${key}, or has deployed to it before`,
      hint: "Unless the cluster has it already, add the Namespace, or the sync option CreateNamespace=true.",
    };
  }
  return {
    ...common,
    rule: "missing-reference",
    message: `${formatIdentity(referrer.identity)} needs the ${kind} ${key}, which no Application deploys`,
    hint: "Unless the cluster has it already, its pods will not start.",
    object: referrer.identity,
  };
}
