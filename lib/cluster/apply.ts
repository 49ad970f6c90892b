import { failIfAny } from "../base/fault.ts";
import type { Placed } from "../manager/controller.ts";
import type { Identity } from "../manifest/identity.ts";
import { extentOf } from "./apply_set.ts";
import { differs } from "./compare.ts";
import { keyOf } from "./objects.ts";
import { serverDryRun } from "./dry_run.ts";
import { decidePrune, type PruneOptions } from "./prune.ts";
import { judge } from "./prune_plan.ts";
import { remove } from "./remove.ts";
import { readLiveState } from "./live_state.ts";
import type { Target } from "./target.ts";
import { write } from "./write.ts";

/** What became of one object. A `stale` one is no longer rendered, but pruning was not asked for. */
export interface ObjectResult {
  fate: "added" | "changed" | "unchanged" | "pruned" | "stale" | "kept" | "blocked";
  identity: Identity;
  reason?: string;
}

export interface ApplyOptions {
  dryRun: boolean;
  prune?: PruneOptions;
  /** Called as things happen, so that a run that fails has said what it did. */
  report(result: ObjectResult): void;
}

/**
 * The record is widened before any object is written, and narrowed only after the last one is deleted. So wherever a
 * run stops, the next finds every member.
 */
export async function applyTarget(target: Target, { dryRun, prune, report }: ApplyOptions): Promise<void> {
  failIfAny(target.hookFaults);
  const found = await readLiveState(target);
  const applied: Placed[] = [];
  const written = (it: Placed): void => {
    const before = found.live.get(keyOf(it));
    applied.push(it);
    report({ fate: !before ? "added" : differs(before, it) ? "changed" : "unchanged", identity: it.identity });
  };
  if (dryRun) (await serverDryRun(target, found)).objects.forEach(written);
  else await write(target, written);
  const { parent } = target;
  if (!parent) return;

  if (prune && !dryRun && found.orphans.length > 0) await parent.confirm();
  const verdicts = prune ? await decidePrune(target, found.orphans, applied, prune) : judge(parent.set, found.orphans);
  const going = prune ? verdicts.filter(({ fate }) => fate === "pruned") : [];
  for (const { fate, identity, reason } of verdicts) {
    if (fate !== "pruned" || !prune) report({ fate: fate === "pruned" ? "stale" : fate, identity, reason });
  }
  const pruned = ({ identity }: Placed): void => report({ fate: "pruned", identity });
  if (dryRun) return going.forEach(pruned);

  // Again, since a confirmation may have taken minutes.
  if (going.length > 0) await parent.confirm();
  await remove(target, going, pruned);
  const gone = new Set(going.map(keyOf));
  await parent.confirm(extentOf([...target.objects, ...found.members.filter((it) => !gone.has(keyOf(it)))]));
}
