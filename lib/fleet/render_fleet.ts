import { failIfAny } from "../base/fault.ts";
import { identify, type Identity, identityKey, type Scope, scopeAmong } from "../manifest/identity.ts";
import { metadataText, type Resource } from "../manifest/resource.ts";
import { defaultNamespace, type Member, type MemberResult, renderMember } from "./member.ts";
import type { Preview } from "./preview.ts";
import { faultsOfFleet, type Fleet } from "./walk.ts";

export interface RenderedMember extends Member, MemberResult {}

/** A resource in the cluster that it goes to. */
export interface Owned extends Resource {
  identity: Identity;
  owner: Member;
}

/** Renders every selected member, or fails with the faults of them all. */
export async function renderWhole(preview: Preview, fleet: Fleet): Promise<RenderedMember[]> {
  const members = await renderMembers(preview, fleet.members.filter((it) => preview.selection.has(it)));
  failIfAny([...new Set([...faultsOfFleet(fleet, preview.selection), ...members.flatMap(({ faults }) => faults)])]);
  return members;
}

/** Concurrently, and whether or not they succeed. */
export async function renderMembers(
  { results }: Preview,
  members: readonly Member[],
): Promise<RenderedMember[]> {
  await results.renderAll(members.flatMap((it) => it.result ? [] : it.sources));
  const rendered: RenderedMember[] = [];
  for (const member of members) {
    const result = member.result ?? await renderMember(results, member);
    rendered.push({ ...member, ...result, result });
  }
  return rendered;
}

/** The scope of kinds, from the CRDs that any of some members deploys. */
export function scopeIn(members: readonly RenderedMember[]): Scope {
  return scopeAmong(members.flatMap(({ resources }) => resources));
}

/** A member's resources. One that has only a `generateName` goes by that, with a star. */
export function ownedBy(owner: RenderedMember, scope: Scope): Owned[] {
  const namespace = defaultNamespace(owner);
  return owner.resources.map((resource) => {
    const { object } = resource;
    const name = `${metadataText(object, "generateName")}*`;
    const identity = identify(object, scope, namespace) ??
      identify({ ...object, metadata: { ...object.metadata as object, name } }, scope, namespace)!;
    return { ...resource, identity, owner };
  });
}

/** The same for two resources only if they are one object on one cluster. */
export function keyInFleet({ owner, identity }: Owned): string {
  return `${owner.cluster}/${identityKey(identity)}`;
}
