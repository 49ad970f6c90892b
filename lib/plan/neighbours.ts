import { cached } from "../base/data.ts";
import type { Side } from "../change/compare.ts";
import type { Member } from "../fleet/member.ts";
import { type Owned, ownedBy, scopeIn } from "../fleet/objects.ts";
import { renderMembers } from "../fleet/render.ts";

/** All that the head deploys to a cluster, whether or not the change touches it. It is rendered when it is asked for. */
export interface Neighbours {
  membersOn(cluster: string): Member[];
  objectsOn(cluster: string): Promise<Owned[]>;
}

export function neighboursAt({ preview, fleet }: Side): Neighbours {
  const objects = new Map<string, Promise<Owned[]>>();
  const membersOn = (cluster: string): Member[] => fleet.members.filter((member) => member.cluster.id === cluster);
  async function render(cluster: string): Promise<Owned[]> {
    const rendered = await renderMembers(preview, membersOn(cluster));
    const scope = scopeIn(rendered);
    return rendered.flatMap((it) => ownedBy(it, scope));
  }
  return { membersOn, objectsOn: (cluster) => cached(objects, cluster, () => render(cluster)) };
}
