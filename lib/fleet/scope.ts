import { definedKind, groupOf, isBuiltInGroup, type Scope, scopeAmong } from "../manifest/identity.ts";
import type { Resource } from "../manifest/resource.ts";
import type { Preview } from "./preview.ts";
import { renderMembers } from "./render_fleet.ts";
import type { Fleet } from "./walk.ts";

/** How kinds that have no namespace are usually named: ClusterIssuer, GlobalNetworkPolicy, GatewayClass. */
const SOUNDS_CLUSTER_SCOPED = /^(Cluster|Global)|Class$/;

/**
 * The scope of the kinds among some resources, from the CRDs that any Application of the fleet deploys. A CRD in a
 * chart takes rendering the whole fleet to find, which is done only for a kind whose name makes that worthwhile.
 */
export async function scopeInFleet(resources: Resource[], preview: Preview, { members }: Fleet): Promise<Scope> {
  const custom = resources.map(({ object }) => ({ group: groupOf(object.apiVersion), kind: object.kind }))
    .filter(({ group }) => !isBuiltInGroup(group) && group !== "argoproj.io");
  const undefinedAmong = (known: Resource[]): typeof custom => {
    const defined = new Set(known.map(({ object }) => definedKind(object)));
    return custom.filter(({ group, kind }) => !defined.has(`${group}/${kind}`));
  };
  if (undefinedAmong(resources).length === 0) return scopeAmong(resources);

  const written = [
    ...resources,
    ...members.flatMap(({ inputs, result }) => result?.resources ?? inputs.nyl?.resources ?? []),
  ];
  if (!undefinedAmong(written).some(({ kind }) => SOUNDS_CLUSTER_SCOPED.test(kind))) return scopeAmong(written);
  return scopeAmong([...written, ...(await renderMembers(preview, members)).flatMap((it) => it.resources)]);
}
