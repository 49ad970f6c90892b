// What a sync does with an object of the head: how Argo CD sends it, and what the API server then says.

import { ignoreRulesOf, isIgnored } from "../argocd/ignore_differences.ts";
import { hookOf, isAppliedOnSync, isDeletedBeforeCreation } from "../argocd/sync_hooks.ts";
import {
  alwaysReplaces,
  applicationOptions,
  type ApplyMethod,
  applyMethodOf,
  isReplacedByEverySync,
} from "../argocd/sync_options.ts";
import { valueAt, withValueAt } from "../base/data.ts";
import { handlingOf } from "../fleet/member_result.ts";
import type { Owned } from "../fleet/objects.ts";
import { syncedBy } from "../fleet/synced_by.ts";
import { differingPaths } from "../manifest/fields.ts";
import type { KubeObject } from "../manifest/resource.ts";
import { isSameValue } from "../report/compare.ts";
import type { Finding } from "../report/finding.ts";
import { faultOf, isCertain } from "../schema/fault.ts";
import type { Objection } from "../schema/objection.ts";
import type { Request } from "../schema/request.ts";
import { reviewObject, reviewUpdate } from "../schema/review.ts";
import type { Outcome } from "./outcome.ts";
import { restartsOnReplace, restartsOnUpdate } from "./restarts.ts";

/** What is known of the API server that an object is sent to. */
export type ServerOf = (target: Owned) => Omit<Request, "mode">;

/** The outcome of applying an object that the change adds or alters. `isSynced` says whether a sync starts at all. */
export async function outcomeOfApply(
  target: Owned,
  live: Owned | undefined,
  isSynced: boolean,
  serverOf: ServerOf,
): Promise<Outcome> {
  const untouched: Outcome = { target, live, effect: undefined };
  // The controller of an ApplicationSet writes its Applications itself, and knows no hooks or sync options.
  if (target.owner.kind === "set") return { target, live, effect: live ? "update" : "create" };
  if (!isAppliedOnSync(target.object)) return { ...untouched, note: "a sync does not apply it" };
  if (!live) return { target, live, effect: "create" };
  if (isDeletedBeforeCreation(target.object)) return replacement(target, live, "it is a hook");

  const application = syncedBy(target.owner);
  const options = applicationOptions(application);
  const compared = withoutIgnoredChanges(target, live);
  const isInSync = compared !== target.object && isSameValue(compared, live.object);
  if (isInSync && (!isSynced || options.includes("ApplyOutOfSyncOnly=true"))) return untouched;

  const method = applyMethodOf(options, target.object, live.object);
  if (alwaysReplaces(method)) return replacement(target, live, "it has Force=true and Replace=true");
  const respectsIgnored = options.includes("RespectIgnoreDifferences=true");
  if (isInSync && respectsIgnored) return untouched;
  const sent = respectsIgnored ? compared : target.object;
  return await outcomeOfUpdate({ ...target, object: sent }, live, method, { ...serverOf(target), mode: method.mode });
}

/** An object that stays as it is in Git is still deleted and created anew by each sync, if its options say so. */
export function outcomeOfUnchanged(target: Owned): Outcome {
  const { owner, object } = target;
  if (owner.kind === "set" || hookOf(object) || !isReplacedByEverySync(syncedBy(owner), object)) {
    return { target, live: target, effect: undefined };
  }
  return replacement(target, target, "it has Force=true and Replace=true, which act on every sync");
}

/** Whether Argo CD sees a difference between an object and the live one, which is what starts an automated sync. */
export function isOutOfSync(target: Owned, live: Owned | undefined): boolean {
  if (hookOf(target.object)) return false;
  return !live || !isSameValue(withoutIgnoredChanges(target, live), live.object);
}

export function replacement(target: Owned, live: Owned, note: string): Outcome {
  return { target, live, effect: "replace", note, restarts: restartsOnReplace(live.object, target.object) };
}

async function outcomeOfUpdate(target: Owned, live: Owned, method: ApplyMethod, request: Request): Promise<Outcome> {
  const objections = await objectionsToUpdate(live.object, target.object, request);
  const refused = objections.filter((objection) => isCertain(objection, request.capabilities()));
  if (refused.length > 0 && method.mode === "client-side" && method.force) {
    return replacement(target, live, "it cannot be updated, and has Force=true");
  }
  // Before it applies a binding, Argo CD runs `kubectl auth reconcile`, which recreates one whose role differs.
  if (method.mode !== "replace" && refused.some(({ path }) => path[0] === "roleRef")) {
    return replacement(target, live, "its role changes");
  }
  const refusals = objections.map((objection): Finding => ({
    ...faultOf(objection, target, request.capabilities()),
    application: target.owner.name,
    object: target.identity,
  }));
  const restarts = refused.length === 0 && restartsOnUpdate(live.object, target.object);
  return { target, live, effect: "update", restarts, refusals };
}

async function objectionsToUpdate(live: KubeObject, head: KubeObject, request: Request): Promise<Objection[]> {
  const { objections } = await reviewUpdate(live, head, request);
  if (objections.length === 0) return [];
  // A base that the server refuses never reached the cluster, and the change that mends it has to be able to merge.
  const ofBase = await reviewObject(live, request);
  return ofBase.objections.some(({ verdict }) => verdict === "refused") ? [] : objections;
}

/** The head's object with the live value in each field that its Application's `ignoreDifferences` covers. */
function withoutIgnoredChanges({ object, identity, owner }: Owned, live: Owned): KubeObject {
  const rules = ignoreRulesOf(syncedBy(owner), handlingOf(owner)?.ignoreRules);
  if (rules.length === 0) return object;
  let restored = object;
  for (const path of differingPaths(live.object, object)) {
    if (isIgnored(rules, object, identity, path) !== "yes") continue;
    restored = withValueAt(restored, path, valueAt(live.object, path)) as KubeObject;
  }
  return restored;
}
