import { type Mapping, withValueAt } from "../base/data.ts";
import { formatFault } from "../base/fault.ts";
import type { Placed } from "../manager/controller.ts";
import { emitJson } from "../manifest/emit.ts";
import { formatIdentity, identityKey } from "../manifest/identity.ts";
import type { KubeObject } from "../manifest/resource.ts";
import { compareObjects } from "../report/compare.ts";
import { LAST_APPLIED } from "../report/mask.ts";
import type { Change, Report } from "../report/report.ts";
import { serverDryRun } from "./dry_run.ts";
import { withoutFormerSecrets } from "./former_secrets.ts";
import { readLiveState } from "./live_state.ts";
import { byKey } from "./objects.ts";
import { planPrune, type Verdict } from "./prune.ts";
import { riskOf } from "./prune_rules.ts";
import type { Target } from "./target.ts";

/** What `apply --prune` would do. Changes nothing. */
export async function diffTarget(target: Target): Promise<Report> {
  const { log } = target.kubectl;
  const found = await readLiveState(target);
  const { objects, unchecked } = await serverDryRun(target, found);
  const verdicts = await planPrune(target, found.orphans, objects);
  const withFate = (fate: Verdict["fate"]): Verdict[] => verdicts.filter((it) => it.fate === fate);
  // These are as they should be, so they are no difference.
  for (const { identity, reason } of withFate("kept")) log.info(`Keeping ${formatIdentity(identity)}: ${reason}`);

  const unwanted = byKey([...withFate("pruned"), ...withFate("blocked")]);
  const changes = compareLive(target, [...found.live.values(), ...unwanted.values()], objects).map((change): Change => {
    const key = identityKey(change.identity);
    const note = unchecked.has(key) ? "as rendered: the cluster cannot check it yet" : pruneNote(unwanted.get(key));
    const [namespace, name] = [change.identity.namespace, change.identity.name].map(log.redact);
    return { ...change, identity: { ...change.identity, namespace, name }, note };
  });
  const needs = target.objects.length === 0 ? "--prune --allow-empty" : "--prune";
  const notes = unwanted.size > 0 ? [`Objects are removed only by apply ${needs}.`] : [];
  const status = found.live.size + found.members.length === 0 ? "added" : "changed";
  return {
    sections: changes.length === 0 ? [] : [{ title: log.redact(target.title), status, notes, changes }],
    warnings: [
      ...target.hookFaults.map((fault) => formatFault({ ...fault, hint: undefined }) + "; apply needs --hooks"),
      ...withFate("blocked").map(({ identity, reason }) => `${formatIdentity(identity)} cannot be pruned: ${reason}`),
    ].map(log.redact),
  };
}

function pruneNote(verdict: Verdict | undefined): string | undefined {
  if (verdict?.fate === "blocked") return "blocked: see the warning";
  const risk = verdict && riskOf(verdict);
  return risk && `needs a confirmation: ${risk}`;
}

const BOOKKEEPING = [
  ["status"],
  LAST_APPLIED,
  ...["creationTimestamp", "generation", "managedFields", "resourceVersion", "selfLink", "uid"].map(
    (key) => ["metadata", key],
  ),
];

function withoutBookkeeping({ object, identity }: Placed): Placed {
  const essence = BOOKKEEPING.reduce((rest: Mapping, path) => withValueAt(rest, path, undefined), object);
  return { identity, object: essence as KubeObject };
}

/** The cluster writes keys in one order, so text is enough to compare two of its objects. */
export function differs(before: Placed, after: Placed): boolean {
  return emitJson(withoutBookkeeping(before).object) !== emitJson(withoutBookkeeping(after).object);
}

/** The differences between live objects and what they become, with secrets masked on both sides. */
function compareLive({ objects, isSecret }: Target, live: readonly Placed[], next: readonly Placed[]): Change[] {
  const [before, after, rendered] = [byKey(live), byKey(next), byKey(objects)];
  for (const [key, was] of before) {
    const is = after.get(key);
    if (is && !differs(was, is)) {
      before.delete(key);
      after.delete(key);
      continue;
    }
    const sides = { live: was.object, next: is?.object, rendered: rendered.get(key)?.object };
    const [from, to] = withoutFormerSecrets(sides, isSecret !== undefined);
    before.set(key, { ...was, object: from });
    if (to) after.set(key, { ...was, object: to });
  }
  const essence = (side: Map<string, Placed>): Placed[] => [...side.values()].map(withoutBookkeeping);
  return compareObjects(essence(before), essence(after), { isSecret });
}
