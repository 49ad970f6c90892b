import type { Placed } from "../manager/controller.ts";
import { uidOf } from "./objects.ts";
import { judge, planPrune, type Verdict } from "./prune_plan.ts";
import { riskOf } from "./prune_rules.ts";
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
