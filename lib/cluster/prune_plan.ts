import type { Placed } from "../manager/controller.ts";
import { blockedDeletions } from "../manager/guards.ts";
import { formatIdentity } from "../manifest/identity.ts";
import { manager } from "../render/controllers.ts";
import { byKey, isTerminating, keyOf } from "./objects.ts";
import { reasonToKeep } from "./prune_rules.ts";
import { listReferrers, survivors, withoutSpentSpec } from "./referrers.ts";
import type { Target } from "./target.ts";

/** What becomes of a member that the render no longer has. */
export interface Verdict extends Placed {
  /** A kept object is meant to stay. A blocked one should go and cannot, which is a failure. */
  fate: "pruned" | "kept" | "blocked";
  reason?: string;
}

/**
 * Judges `orphans` by the cluster as it is with `applied` in it. `objection` gives a further reason to hold one back.
 */
export async function planPrune(
  target: Target,
  orphans: readonly Placed[],
  applied: readonly Placed[],
  objection: (orphan: Placed) => string | undefined = () => undefined,
): Promise<Verdict[]> {
  const verdicts = byKey(
    orphans.filter((it) => !isTerminating(it)).map((it): Verdict => {
      const [kept, blocked] = [reasonToKeep(target.ledger!.set, it), objection(it)];
      return { ...it, fate: kept ? "kept" : blocked ? "blocked" : "pruned", reason: kept ?? blocked };
    }),
  );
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
