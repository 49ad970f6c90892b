import { listAt, own, textAt, valueAt } from "../base/data.ts";
import type { Placed } from "../manager/controller.ts";
import { blockedDeletions } from "../manager/guards.ts";
import { formatIdentity } from "../manifest/identity.ts";
import { manager } from "../render/controllers.ts";
import { groupKind, storedKinds } from "./api.ts";
import type { ApplySet } from "./apply_set.ts";
import { byKey, finalizersOf, isTerminating, keyOf, uidOf } from "./objects.ts";
import { reasonToDoubt, reasonToKeep, riskOf } from "./prune_rules.ts";
import { listObjects } from "./read.ts";
import { stillOurs } from "./remove.ts";
import type { Target } from "./target.ts";

export interface PruneOptions {
  allowEmpty: boolean;
  /** Whether objects whose deletion takes more with it may go. */
  confirm(risks: { object: Placed; risk: string }[]): Promise<boolean>;
}

/** Decides what goes. Nobody is asked about an object that would stay anyway. */
export async function decidePrune(
  target: Target,
  orphans: readonly Placed[],
  applied: readonly Placed[],
  { allowEmpty, confirm }: PruneOptions,
): Promise<Verdict[]> {
  if (target.objects.length === 0 && !allowEmpty) {
    return judge(target.parent!.set, orphans, () => "the render is empty, and --allow-empty is not given");
  }
  const verdicts = await planPrune(target, await stillOurs(target, orphans), applied);
  const risks = verdicts.filter(({ fate }) => fate === "pruned").flatMap((object) => {
    const risk = riskOf(object);
    return risk ? [{ object, risk }] : [];
  });
  if (risks.length === 0) return verdicts;

  // The answer may take minutes, in which the cluster moves on.
  const confirmed = new Set(await confirm(risks) ? risks.map(({ object }) => uidOf(object)) : []);
  const wasFree = new Set(verdicts.filter(({ fate }) => fate === "pruned").map(uidOf));
  const earlier = new Map(verdicts.map((it) => [uidOf(it), it.reason]));
  return await planPrune(target, await stillOurs(target, orphans), applied, (it) => {
    if (!wasFree.has(uidOf(it))) return earlier.get(uidOf(it));
    return riskOf(it) && !confirmed.has(uidOf(it)) ? `${riskOf(it)}, which needs --yes` : undefined;
  });
}

/** What becomes of a member that the render no longer has. */
export interface Verdict extends Placed {
  /** A kept object is meant to stay. A blocked one should go and cannot, which is a failure. */
  fate: "pruned" | "kept" | "blocked";
  reason?: string;
}

type Objection = (orphan: Placed) => string | undefined;

/** Judges each orphan on its own. `objection` gives a further reason to hold one back. */
export function judge(set: ApplySet, orphans: readonly Placed[], objection?: Objection): Verdict[] {
  return orphans.filter((it) => !isTerminating(it)).map((it) => {
    const [kept, blocked] = [reasonToKeep(set, it), reasonToDoubt(it) ?? objection?.(it)];
    return { ...it, fate: kept ? "kept" : blocked ? "blocked" : "pruned", reason: kept ?? blocked };
  });
}

/** As `judge`, and blocks what is still referred to in the cluster, once `applied` are in it. */
export async function planPrune(
  target: Target,
  orphans: readonly Placed[],
  applied: readonly Placed[],
  objection?: Objection,
): Promise<Verdict[]> {
  if (orphans.length === 0) return [];
  const verdicts = judge(target.parent!.set, orphans, objection);
  const referrers = await listReferrers(target, verdicts.filter(({ fate }) => fate === "pruned"));
  return blockReferenced(verdicts, [...byKey([...orphans, ...referrers, ...applied]).values()]);
}

/** Blocks the pruning of each object that something in the cluster, which holds `objects`, would still refer to. */
export function blockReferenced(judged: readonly Verdict[], objects: readonly Placed[]): Verdict[] {
  const verdicts = byKey(judged);
  const going = (): Verdict[] => [...verdicts.values()].filter(({ fate }) => fate === "pruned");
  const cluster = objects.map(withoutSpentSpec);
  // An object that has to stay holds on to what it needs in turn.
  for (let blocked; (blocked = blockedDeletions(manager, going(), survivors(cluster, going()))).length > 0;) {
    for (const [key, uses] of Map.groupBy(blocked, (it) => keyOf(it.target))) {
      const [{ target: held, referrer, field }] = uses;
      const others = new Set(uses.map((it) => it.referrer)).size - 1;
      const reason = `${formatIdentity(referrer.identity)} refers to it in ${field}`;
      verdicts.set(key, { ...held, fate: "blocked", reason: others > 0 ? `${reason}, and ${others} more` : reason });
    }
  }
  return [...verdicts.values()];
}

/** The live objects that may refer to any of `orphans`, whoever made them. Each guard says where to look. */
async function listReferrers({ kubectl, api }: Target, orphans: readonly Placed[]): Promise<Placed[]> {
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
function survivors(objects: readonly Placed[], removed: readonly Placed[]): Placed[] {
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
function withoutSpentSpec(it: Placed): Placed {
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
