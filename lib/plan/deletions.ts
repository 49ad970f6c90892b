// The findings about what a sync deletes, or refuses to: data, objects that are still needed, and whole Applications.

import { hookOf } from "../argocd/sync_hooks.ts";
import { refusesToEmpty } from "../argocd/sync_removal.ts";
import type { BrokenReference } from "../change/broken_references.ts";
import type { Comparison } from "../change/compare.ts";
import { ownerOf } from "../change/removal.ts";
import { defaultNamespace } from "../fleet/member.ts";
import { identityOf } from "../fleet/objects.ts";
import { syncedBy } from "../fleet/synced_by.ts";
import { cascades, formatIdentity, type Identity, identityKey, isCrd } from "../manifest/identity.ts";
import { placeOf } from "../manifest/resource.ts";
import { objectPatternOf } from "../project/object_pattern.ts";
import type { Finding } from "../report/finding.ts";
import { TRAILER } from "./allowances.ts";
import { dataAtStake, deletesClaimsByScaling } from "./data_kinds.ts";
import type { Outcome } from "./outcome.ts";
import type { Sync } from "./syncs.ts";

export interface DataPolicy {
  /** The kinds that nyl.toml adds to those that hold data. */
  dataKinds: readonly string[];
  isAllowed(identity: Identity): boolean;
}

/** An error for each object whose deletion loses data, unless somebody asked for that or will be asked. */
export function dataLosses(syncs: readonly Sync[], comparison: Comparison, policy: DataPolicy): Finding[] {
  const losses = syncs.flatMap((sync) => [
    ...sync.outcomes.flatMap((outcome) => lossOf(outcome, policy.dataKinds) ?? []),
    ...unknownLoss(sync, comparison),
  ]);
  return losses.filter(({ object }) => !policy.isAllowed(object)).map((loss) => {
    const pattern = objectPatternOf(loss.object);
    const allow = `If that is meant, add the trailer "${TRAILER}: ${pattern}" to a commit, or pass --allow-delete.`;
    return { ...loss, rule: "deletes-data", severity: "error", hint: `${allow}\n${loss.hint}` };
  });
}

type Loss = Omit<Finding, "rule" | "severity"> & { object: Identity; hint: string };

function lossOf(outcome: Outcome, dataKinds: readonly string[]): Loss | undefined {
  const { target, live, effect, needsConfirmation } = outcome;
  if (!live || needsConfirmation) return undefined;
  const name = formatIdentity(target.identity);
  const about = { ...placeOf(target), application: target.owner.name, object: target.identity };
  if (effect === "update" && deletesClaimsByScaling(live.object, target.object)) {
    const message = `${name} is scaled down, and the volume claims of the pods that go are deleted`;
    return { ...about, message, hint: "To keep them, set persistentVolumeClaimRetentionPolicy.whenScaled to Retain." };
  }
  const stake = dataAtStake(live, dataKinds);
  if (stake === undefined) return undefined;
  if (effect === "replace") {
    return { ...about, message: `${name} is deleted and created anew, and ${stake}`, hint: howToKeep(outcome) };
  }
  if (effect !== "delete") return undefined;
  // Its line is the base's, and would point at something else.
  return { ...about, line: undefined, message: `${name} is deleted, and ${stake}`, hint: howToKeep(outcome) };
}

function howToKeep({ target, effect, isCascade, note }: Outcome): string {
  if (effect === "replace" && !isCascade) return `It is replaced because ${note}.`;
  const advice = `To keep it, first merge a change that gives it the sync option ${
    isCascade ? "Delete" : "Prune"
  }=false.`;
  const isAssumed = target.owner.kind === "root" && !syncedBy(target.owner);
  return isAssumed
    ? `${advice}\nThe root's own Application is not in the repository, so it is taken to prune.`
    : advice;
}

/** An Application that is deleted with its workloads, and of which nyl cannot tell what those are. */
function unknownLoss({ diff: { sides } }: Sync, comparison: Comparison): Loss[] {
  const { base } = sides;
  if (base?.member.kind !== "application" || (!base.notPreviewed && base.faults.length === 0)) return [];
  const { member } = base;
  const { removal } = ownerOf(member, comparison);
  if (removal?.effect !== "delete" || removal.needsConfirmation || !cascades(member.resource.object)) return [];
  return [{
    file: placeOf(member.resource).file,
    message: `${member.name} is deleted with all its objects, and nyl cannot tell whether they hold data`,
    hint: base.notPreviewed ? `It is not previewed: ${base.notPreviewed}` : "It does not render at the base.",
    application: member.name,
    object: identityOf(member.resource, () => "namespace", defaultNamespace(member.parent)),
  }];
}

/** A reference breaks for certain only if its target is really deleted. */
export function stillReferenced(broken: readonly BrokenReference[], syncs: readonly Sync[]): Finding[] {
  const outcomes = syncs.flatMap((sync) => sync.outcomes);
  const deleted = outcomes.filter(({ effect }) => effect === "delete");
  const gone = new Set(deleted.map(({ target }) => identityKey(target.identity)));
  return broken.map((fault): Finding => {
    if (gone.has(identityKey(fault.object))) return { ...fault, rule: "still-referenced", severity: "error" };
    const hint = "It stays in this cluster, but a new cluster would lack it.";
    return { ...fault, rule: "still-referenced", severity: "warning", hint };
  });
}

export function emptiedApplications(syncs: readonly Sync[]): Finding[] {
  return syncs.flatMap(({ diff: { sides: { head } }, outcomes }): Finding[] => {
    const application = head && syncedBy(head.member);
    if (!application || head.notPreviewed || !refusesToEmpty(application, head.resources)) return [];
    const left = outcomes.find(({ live, effect }) =>
      effect === "keep" && live && !hookOf(live.object) && !isCrd(live.object)
    );
    if (!left) return [];
    return [{
      file: placeOf(left.target).file,
      rule: "empty-application",
      severity: "error",
      message: `${head.member.name} renders nothing, and automated sync refuses to prune all that an Application has`,
      hint: "Remove the Application too, or set syncPolicy.automated.allowEmpty in it.",
      application: head.member.name,
    }];
  });
}
