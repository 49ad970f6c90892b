import { failIfAny } from "../base/fault.ts";
import type { Placed } from "../manager/controller.ts";
import { formatIdentity, groupOf } from "../manifest/identity.ts";
import { placeOf } from "../manifest/resource.ts";
import { groupKind, storedKinds } from "./api.ts";
import { isMember, PART_OF, setIdOf } from "./apply_set.ts";
import { secretNamesOf } from "./former_secrets.ts";
import { byKey, isTerminating, keyOf, uidOf } from "./objects.ts";
import { listObjects, readObjects } from "./read.ts";
import type { Target } from "./target.ts";

/** What the cluster holds before anything is applied. */
export interface LiveState {
  /** The present state of the objects to apply, by key. */
  live: Map<string, Placed>;
  members: Placed[];
  /** The members that the render no longer has. With a kind filter there are none. */
  orphans: Placed[];
}

export async function readLiveState(target: Target): Promise<LiveState> {
  const { kubectl, api, parent, objects } = target;
  const members = await listMembers(target);
  for (const { object } of members) secretNamesOf(object).forEach(kubectl.log.hide);
  const listed = byKey(members);
  const served = objects.filter((it) => it.served);
  const unlisted = served.filter((it) => listed.get(keyOf(it))?.object.apiVersion !== it.object.apiVersion);
  // An object whose new version is not served yet may well exist in an older one.
  const outdated = objects.filter((it) => !it.served).flatMap((it) => {
    const apiVersion = api.kinds.get(groupKind(it.identity))?.apiVersion;
    return apiVersion ? [{ ...it, object: { ...it.object, apiVersion } }] : [];
  });
  const found = byKey([...members, ...await readObjects(kubectl, api, [...unlisted, ...outdated])]);
  const live = byKey(objects.flatMap((it) => found.get(keyOf(it)) ?? []));

  const doomed = objects.filter((it) => live.has(keyOf(it)) && isTerminating(live.get(keyOf(it))!));
  failIfAny(doomed.map(({ identity, resource }) => ({
    ...placeOf(resource),
    message: `${formatIdentity(identity)} is being deleted, so applying it would not last`,
    hint: "Apply again once it is gone.",
  })));
  for (const { object, identity } of live.values()) {
    if ((setIdOf(object) ?? parent?.set.id) === parent?.set.id) continue;
    kubectl.log.info(`${formatIdentity(identity)} leaves another release, which will no longer prune it`);
  }

  // Two API groups may serve one object, which only its uid gives away.
  const [keys, uids] = [new Set(target.rendered.map(keyOf)), new Set([...live.values()].map(uidOf))];
  const orphans = target.filter ? [] : members.filter((it) => !keys.has(keyOf(it)) && !uids.has(uidOf(it)));
  return { live, members, orphans };
}

/** Kinds are listed in the version that the render uses, which saves reading their objects again. */
async function listMembers({ kubectl, api, parent, objects }: Target): Promise<Placed[]> {
  if (!parent) return [];
  const { set, recorded } = parent;
  const versions = new Map(
    objects.filter((it) => it.served).map((it) => [groupKind(it.identity), it.object.apiVersion]),
  );
  const kinds = (await storedKinds(api, recorded.kinds)).map((it) => {
    const name = groupKind({ group: groupOf(it.apiVersion), kind: it.kind });
    return { ...it, apiVersion: versions.get(name) ?? it.apiVersion };
  });
  const labelled = await listObjects(kubectl, kinds, recorded.namespaces, `${PART_OF}=${set.id}`);
  return labelled.filter((it) => isMember(set, it));
}
