import { listAt, own, textAt, valueAt } from "../base/data.ts";
import type { Placed } from "../manager/controller.ts";
import { manager } from "../render/controllers.ts";
import { groupKind, storedKinds } from "./api.ts";
import { byKey, finalizersOf, isTerminating, uidOf } from "./objects.ts";
import { listObjects } from "./read.ts";
import type { Target } from "./target.ts";

/** The live objects that may refer to any of `orphans`, whoever made them. Each guard says where to look. */
export async function listReferrers({ kubectl, api }: Target, orphans: readonly Placed[]): Promise<Placed[]> {
  const lists = manager.guards.map(async ({ protects, search }) => {
    const searches = orphans.filter(({ identity }) => groupKind(identity) === groupKind(protects)).map(search);
    if (searches.length === 0) return [];
    const isLocal = searches.every(({ namespace }) => namespace !== undefined);
    const kinds = (await Promise.all(searches.map((it) => storedKinds(api, it.kinds)))).flat()
      .filter(({ kind, namespaced }) => kind !== "Event" && (namespaced || !isLocal));
    return listObjects(kubectl, kinds, isLocal ? [...new Set(searches.map((it) => it.namespace!))] : "all");
  });
  return [...byKey((await Promise.all(lists)).flat()).values()];
}

/** `objects` without those that nobody would miss once `removed` are gone. */
export function survivors(objects: readonly Placed[], removed: readonly Placed[]): Placed[] {
  const gone = new Set<unknown>(removed.map(uidOf));
  const follows = (it: Placed): boolean => {
    const owners = listAt(it.object, ["metadata", "ownerReferences"]);
    return owners.length > 0 && owners.every((owner) => gone.has(own(owner, "uid")));
  };
  let left = objects.filter((it) => !gone.has(uidOf(it)));
  for (let dependents; (dependents = left.filter(follows)).length > 0;) {
    for (const it of dependents) gone.add(uidOf(it) ?? it);
    left = left.filter((it) => !gone.has(uidOf(it) ?? it));
  }
  const services = new Set(removed.filter((it) => groupKind(it.identity) === "Service").map(address));
  return left.filter((it) => !isIncidental(it) && !(it.identity.kind === "Endpoints" && services.has(address(it))));
}

function address({ identity }: Placed): string {
  return `${identity.namespace}/${identity.name}`;
}

/** What Kubernetes puts in every namespace, and what is on its way out and has nothing left to do. */
function isIncidental(it: Placed): boolean {
  const name = `${groupKind(it.identity)}/${it.identity.name}`;
  return name === "ServiceAccount/default" || name === "ConfigMap/kube-root-ca.crt" ||
    (isTerminating(it) && finalizersOf(it).length === 0);
}

/** A workload that will start no more containers needs nothing, though it still lives in its namespace. */
export function withoutSpentSpec(it: Placed): Placed {
  const { object, identity } = it;
  const isTrue = (condition: unknown): boolean =>
    ["Complete", "Failed"].includes(String(own(condition, "type"))) && own(condition, "status") === "True";
  const spent: Record<string, () => boolean> = {
    "Pod": () => ["Succeeded", "Failed"].includes(textAt(object, ["status", "phase"]) ?? ""),
    "Job.batch": () => listAt(object, ["status", "conditions"]).some(isTrue),
    // A Deployment's history.
    "ReplicaSet.apps": () =>
      valueAt(object, ["spec", "replicas"]) === 0 && listAt(object, ["metadata", "ownerReferences"]).length > 0,
  };
  return spent[groupKind(identity)]?.() ? { identity, object: { ...object, spec: undefined } } : it;
}
