// Says which object in which cluster each resource of a fleet is. That depends on whether its kind has a namespace.

import {
  definedKind,
  groupOf,
  identify,
  type Identity,
  identityKey,
  isBuiltInGroup,
  type Scope,
  scopeAmong,
} from "../manifest/identity.ts";
import { metadataText, type Resource } from "../manifest/resource.ts";
import type { Fleet } from "./fleet.ts";
import { defaultNamespace, type Member, sourcesIn } from "./member.ts";
import type { Rendered } from "./member_result.ts";
import type { Preview } from "./preview.ts";
import { renderMembers } from "./render.ts";

/** A resource in the cluster that it goes to. */
export interface Owned extends Resource {
  identity: Identity;
  owner: Member;
}

/** A member's resources. One that has only a `generateName` goes by that, with a star. */
export function ownedBy({ member, resources }: Pick<Rendered, "member" | "resources">, scope: Scope): Owned[] {
  const namespace = defaultNamespace(member);
  return resources.map((resource) => ({
    ...resource,
    identity: identityOf(resource, scope, namespace),
    owner: member,
  }));
}

export function identityOf({ object }: Resource, scope: Scope, namespace: string | undefined): Identity {
  const named = identify(object, scope, namespace);
  if (named) return named;
  const metadata = { namespace: metadataText(object, "namespace"), name: `${metadataText(object, "generateName")}*` };
  return identify({ ...object, metadata }, scope, namespace) as Identity;
}

/** The same for two resources only if they are one object on one cluster. */
export function keyInFleet({ owner, identity }: Owned): string {
  return `${owner.cluster.id}/${identityKey(identity)}`;
}

/** The scope of kinds, from the CRDs that any of some members deploys. */
export function scopeIn(rendered: readonly Rendered[]): Scope {
  return scopeAmong(rendered.flatMap(({ resources }) => resources));
}

/** How kinds that have no namespace are usually named: ClusterIssuer, GlobalNetworkPolicy, GatewayClass. */
const SOUNDS_CLUSTER_SCOPED = /^(Cluster|Global)|Class$/;

/**
 * The scope of the kinds among some resources, from the CRDs that any Application of the fleet deploys. A CRD in a
 * chart takes rendering the whole fleet to find, which is done only for a kind whose name makes that worthwhile.
 */
export async function scopeInFleet(resources: Resource[], preview: Preview, fleet: Fleet): Promise<Scope> {
  if (kindsWithoutCrd(resources, resources).length === 0) return scopeAmong(resources);

  const atHand = [...resources, ...fleet.members.flatMap((member) => resourcesAtHand(member, fleet))];
  if (!kindsWithoutCrd(resources, atHand).some((kind) => SOUNDS_CLUSTER_SCOPED.test(kind))) return scopeAmong(atHand);
  const rendered = await renderMembers(preview, fleet.members);
  return scopeAmong([...atHand, ...rendered.flatMap((it) => it.resources)]);
}

/** The custom kinds of `resources` that no CRD among `known` defines. */
function kindsWithoutCrd(resources: readonly Resource[], known: readonly Resource[]): string[] {
  const defined = new Set(known.map(({ object }) => definedKind(object)));
  return resources.flatMap(({ object: { apiVersion, kind } }) => {
    const group = groupOf(apiVersion);
    return isBuiltInGroup(group) || group === "argoproj.io" || defined.has(`${group}/${kind}`) ? [] : [kind];
  });
}

/** What is known of a member's resources without rendering it now. */
function resourcesAtHand(member: Member, { results }: Fleet): Resource[] {
  return results.get(member.key)?.resources ?? sourcesIn(member).flatMap(({ inputs }) => inputs.nyl?.resources ?? []);
}
