import { failIfAny } from "../base/fault.ts";
import type { Placed } from "../manager/controller.ts";
import type { Identity } from "../manifest/identity.ts";
import { type Api, discover, serves } from "./api.ts";
import { createBareNamespace, extentOf } from "./apply_set.ts";
import { differs } from "./diff.ts";
import { namespaceObject, serverDryRun } from "./dry_run.ts";
import { waitUntil } from "./kubectl.ts";
import { readLiveState } from "./live_state.ts";
import { byKey, keyOf, kindsDefinedBy } from "./objects.ts";
import { decidePrune, judge, type PruneOptions } from "./prune.ts";
import { remove } from "./remove.ts";
import { send } from "./send.ts";
import type { Target } from "./target.ts";
import { inWaves } from "./waves.ts";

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

/** Records the objects and applies them, a wave at a time. Calls `written` with each as the cluster has stored it. */
async function write(target: Target, written: (stored: Placed) => void): Promise<void> {
  const { kubectl, parent, objects } = target;
  await parent?.widen(extentOf(objects), async () => {
    const home = namespaceObject(parent.set.configMap.identity.namespace);
    // A policy may admit the namespace only with the labels that the release gives it.
    const declared = objects.find((it) => keyOf(it) === keyOf(home));
    if (declared) return void await send(target, [declared], false);
    await createBareNamespace(kubectl, home.identity.name);
    written(home);
  });

  try {
    for (const wave of inWaves(objects)) {
      kubectl.log.progress(`Applying ${wave.length} of ${objects.length} objects`);
      const stored = byKey(await send(target, wave, false));
      for (const it of wave) written(stored.get(keyOf(it))!);
      await waitUntilServed(target, wave);
    }
  } catch (error) {
    // Mends the record if another run has narrowed it meanwhile. The refusal is what the user has to hear of.
    await parent?.confirm().catch(() => {});
    throw error;
  }
}

async function waitUntilServed({ kubectl, api }: Target, wave: readonly Placed[]): Promise<void> {
  const kinds = wave.flatMap(kindsDefinedBy);
  const unserved = async (known: Api): Promise<string[]> => {
    const served = await Promise.all(kinds.map((kind) => serves(known, kind)));
    return kinds.filter((_, index) => !served[index]).map(({ kind, apiVersion }) => `${kind} in ${apiVersion}`);
  };
  if ((await unserved(api)).length === 0) return;
  // Discovery also renews the cache in which kubectl looks kinds up.
  await waitUntil(kubectl.log, "served", async () => unserved(await discover(kubectl)));
}
