import type { Placed } from "../manager/controller.ts";
import { blockedDeletions } from "../manager/guards.ts";
import { formatIdentity } from "../manifest/identity.ts";
import { manager } from "../render/controllers.ts";
import { byKey, isTerminating, keyOf } from "./objects.ts";
import { reasonToDoubt, reasonToKeep } from "./prune_rules.ts";
import { listReferrers, survivors, withoutSpentSpec } from "./referrers.ts";
import type { Target } from "./target.ts";

/** What becomes of a member that the render no longer has. */
export interface Verdict extends Placed {
  /** A kept object is meant to stay. A blocked one should go and cannot, which is a failure. */
  fate: "pruned" | "kept" | "blocked";
  reason?: string;
}

type Objection = (orphan: Placed) => string | undefined;

/** Judges each orphan on its own. `objection` gives a further reason to hold one back. */
export function judge({ parent }: Target, orphans: readonly Placed[], objection?: Objection): Verdict[] {
  return orphans.filter((it) => !isTerminating(it)).map((it) => {
    const [kept, blocked] = [reasonToKeep(parent!.set, it), reasonToDoubt(it) ?? objection?.(it)];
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
  const verdicts = byKey(judge(target, orphans, objection));
  const going = (): Verdict[] => [...verdicts.values()].filter(({ fate }) => fate === "pruned");
  if (going().length === 0) return [...verdicts.values()];

  const referrers = await listReferrers(target, going());
  const cluster = [...byKey([...orphans, ...referrers, ...applied]).values()].map(withoutSpentSpec);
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
