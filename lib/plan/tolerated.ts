import { applyMethodOf } from "../argocd/sync_options.ts";
import { cached, once } from "../base/data.ts";
import { assumedScopeIn } from "../check/known_scope.ts";
import type { FleetSubject } from "../check/rule.ts";
import { keyInFleet, type Owned, ownedBy } from "../fleet/objects.ts";
import { syncOptionsOf } from "../fleet/synced_by.ts";
import { identityKey } from "../manifest/identity.ts";
import type { Finding } from "../report/finding.ts";
import { reviewUpdate } from "../schema/review.ts";
import type { ServerOf } from "./applies.ts";
import type { Sync } from "./syncs.ts";

/**
 * The API server lets an update keep a value that it would refuse in a new object. So a stricter CRD does not fail the
 * sync of the custom resources that exist already.
 */
export async function withToleratedAsWarnings(
  findings: readonly Finding[],
  syncs: readonly Sync[],
  subject: FleetSubject,
  serverOf: ServerOf,
): Promise<Finding[]> {
  const objects = once(() => {
    const owned = subject.rendered.flatMap((it) => ownedBy(it, assumedScopeIn(subject)));
    return new Map(owned.map((it) => [`${it.owner.name} ${identityKey(it.identity)}`, it]));
  });
  const outcomes = once(() => new Map(syncs.flatMap((it) => it.outcomes).map((it) => [keyInFleet(it.target), it])));
  const unpredicted = once(() => new Set(syncs.filter((it) => !it.isPredicted).map(({ diff }) => diff.pair.head)));

  async function toleratedIn(target: Owned): Promise<string[]> {
    // An object that the change leaves alone is updated by the next sync.
    const { effect = "update", live } = outcomes().get(keyInFleet(target)) ?? { live: target };
    if (effect !== "update" || !live || unpredicted().has(target.owner)) return [];
    const { mode } = applyMethodOf(syncOptionsOf(target.owner) ?? [], target.object);
    const request = { ...serverOf(target), mode };
    const { tolerated } = await reviewUpdate(live.object, target.object, request);
    return tolerated.map(({ message }) => message);
  }

  const known = new Map<Owned, Promise<string[]>>();
  return await Promise.all(findings.map(async (finding): Promise<Finding> => {
    const { severity, application, object, message } = finding;
    const target = severity === "error" && object && objects().get(`${application} ${identityKey(object)}`);
    const tolerated = target ? await cached(known, target, () => toleratedIn(target)) : [];
    if (!tolerated.some((objection) => message.endsWith(objection))) return finding;
    return {
      ...finding,
      severity: "warning",
      hint: "The object that exists may keep this value. A new one is refused.",
    };
  }));
}
