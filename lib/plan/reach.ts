// Says which untouched Applications a finding of the change could depend on. Only those are rendered beside the touched.

import { configuresArgoCd } from "../argocd/installation.ts";
import { applicationOptions } from "../argocd/sync_options.ts";
import { textAt, valueAt } from "../base/data.ts";
import type { Comparison } from "../change/compare.ts";
import type { ApplicationDiff } from "../change/diff.ts";
import { latest, present } from "../change/sides.ts";
import { sourcesOf } from "../argocd/application_spec.ts";
import type { Member } from "../fleet/member.ts";
import { syncedBy } from "../fleet/synced_by.ts";
import { isLeftOut } from "../fleet/uncovered.ts";
import { definedKind, type Identity, isBuiltInGroup } from "../manifest/identity.ts";
import { metadataText } from "../manifest/resource.ts";
import { isSameValue } from "../report/compare.ts";

/**
 * The members of the head that the rules for a whole fleet have to see. An edit to objects that exist already, which is
 * the commonest change, reaches none. Any other reaches the cluster that it deploys to, where an object's CRD or its
 * second owner may be. A change to Argo CD's own configuration, such as a project, reaches all of its Applications.
 */
export function reachedMembers(comparison: Comparison, applications: readonly ApplicationDiff[]): Member[] {
  const clusters = new Set<string>();
  const homes = new Set<string>();
  for (const application of applications) {
    const member = latest(application.pair);
    if (reachesOthers(application)) clusters.add(member.cluster.id);
    if (reconfiguresArgoCd(application)) homes.add(member.cluster.id);
  }
  return checkableMembers(comparison).filter((member) =>
    clusters.has(member.cluster.id) || homes.has((member.kind === "root" ? member : member.parent).cluster.id)
  );
}

export function checkableMembers({ head: { fleet, preview }, uncovered }: Comparison): Member[] {
  return fleet.members.filter((member) => preview.selection.has(member) && !isLeftOut(uncovered, member));
}

function reachesOthers({ pair, sides, changes }: ApplicationDiff): boolean {
  if (pair.head && !isSameValue(termsOf(pair.base), termsOf(pair.head))) return true;
  const ownKinds = new Set(sides.head?.resources.map(({ object }) => definedKind(object)));
  const needsOthersCrd = ({ group, kind }: Identity): boolean =>
    !isBuiltInGroup(group) && !ARGO_CD_KINDS.includes(`${group}/${kind}`) && !ownKinds.has(`${group}/${kind}`);
  return changes.some(({ action, identity }) =>
    action === "add" || identity.kind === "CustomResourceDefinition" ||
    (action === "change" && needsOthersCrd(identity))
  );
}

/** nyl carries the CRDs of these. */
const ARGO_CD_KINDS = ["argoproj.io/AppProject", "argoproj.io/Application", "argoproj.io/ApplicationSet"];

/** What an Application says of where its objects go, and of how. */
function termsOf(member: Member | undefined): unknown {
  const application = member && syncedBy(member);
  if (!application) return member?.kind;
  return [
    member.cluster.id,
    valueAt(application, ["spec", "project"]),
    valueAt(application, ["spec", "destination"]),
    sourcesOf(application).map((source) => textAt(source, ["repoURL"])),
    applicationOptions(application),
  ];
}

/** Whether a project, a cluster or a setting changes, to which every Application of that Argo CD is held. */
function reconfiguresArgoCd({ sides, changes }: ApplicationDiff): boolean {
  const changed = new Set(changes.map(({ identity: { kind, name } }) => `${kind} ${name}`));
  return present(sides).some(({ resources }) =>
    resources.some(({ object }) =>
      changed.has(`${object.kind} ${metadataText(object, "name")}`) && configuresArgoCd(object)
    )
  );
}
