import type { Fault } from "../base/fault.ts";
import { blockedDeletions } from "../manager/guards.ts";
import { formatIdentity } from "../manifest/identity.ts";
import { placeOf } from "../manifest/resource.ts";
import { manager } from "../render/controllers.ts";
import type { Comparison } from "./compare.ts";
import { keyInFleet, type Owned, ownedBy, renderMembers, scopeIn } from "./render_fleet.ts";

/** One fault for each reference to something that the earlier fleet had and the present one lacks. */
export async function brokenReferences({ affected, base, head, fleet }: Comparison): Promise<Fault[]> {
  const earlier = await renderMembers(base, affected.flatMap((pair) => pair.before ?? []));
  const current = await renderMembers(head, affected.flatMap((pair) => pair.after ?? []));
  // What an Application that fails or is not previewed would have held is not known, and that is reported anyway.
  const failing = new Set(current.filter((it) => it.faults.length > 0 || it.notPreviewed).map(({ key }) => key));
  const nearby = scopeIn([...earlier, ...current]);
  const staying = new Set(current.flatMap((member) => ownedBy(member, nearby)).map(keyInFleet));
  const removed = earlier.filter(({ key }) => !failing.has(key)).flatMap((member) => ownedBy(member, nearby))
    .filter((owned) => isProtected(owned) && !staying.has(keyInFleet(owned)));
  if (removed.length === 0) return [];

  // Only now is it worth rendering the Applications that did not change.
  const members = await renderMembers(head, fleet.members);
  const scope = scopeIn([...earlier, ...members]);
  return [...Map.groupBy(removed, ({ owner }) => owner.cluster)].flatMap(([cluster, targets]) => {
    const remaining = members.filter((member) => member.cluster === cluster).flatMap((it) => ownedBy(it, scope));
    return blockedDeletions(manager, targets, remaining).map(({ target, referrer, field }): Fault => ({
      ...placeOf(referrer, field.replace(/\[\d+\]/g, "").split(".")),
      message: `${formatIdentity(target.identity)} is removed from ${target.owner.name}, but ` +
        `${formatIdentity(referrer.identity)} of ${referrer.owner.name} still refers to it in ${field}`,
      hint: "Keep it, move it to another Application, or remove the reference too.",
    }));
  });
}

function isProtected({ identity: { group, kind } }: Owned): boolean {
  return manager.guards.some(({ protects }) => protects.group === group && protects.kind === kind);
}
