import { fail, mapAllAsync } from "../base/fault.ts";
import { outputOf } from "../base/program.ts";
import type { Placed } from "../manager/controller.ts";
import { formatIdentity } from "../manifest/identity.ts";
import { metadataText } from "../manifest/resource.ts";
import { apiPath, groupKind } from "./api.ts";
import { isMember } from "./apply_set.ts";
import { complaintOf, waitUntil } from "./kubectl.ts";
import { finalizersOf, uidOf } from "./objects.ts";
import { reasonToReconsider } from "./prune_rules.ts";
import { readObjects } from "./read.ts";
import type { Target } from "./target.ts";
import { inWaves } from "./waves.ts";

/** How often one object's deletion is tried while its controller keeps updating it. */
const MAX_ATTEMPTS = 5;

/** The part of a target that deleting needs. */
type Release = Pick<Target, "kubectl" | "api" | "parent">;

/** Those of `objects` that are still the same objects, and still this release's, as they are now. */
export async function stillOurs({ kubectl, api, parent }: Release, objects: readonly Placed[]): Promise<Placed[]> {
  const uids = new Set(objects.map(uidOf));
  return (await readObjects(kubectl, api, objects)).filter((it) => uids.has(uidOf(it)) && isMember(parent!.set, it));
}

/** Deletes users before what they use, and calls `removed` for each object that went. */
export async function remove(
  release: Release,
  objects: readonly Placed[],
  removed: (it: Placed) => void,
): Promise<void> {
  let finalizing: Placed[] = [];
  for (const wave of inWaves(objects).reverse()) {
    // A finalizer may need what goes next: an Application its project, or a custom resource its operator.
    await waitUntil(
      release.kubectl.log,
      "gone",
      async () => (await stillOurs(release, finalizing)).map(({ identity }) => formatIdentity(identity)),
    );
    const deleted = await mapAllAsync(wave, async (planned) => {
      const last = await removeAsPlanned(release, planned);
      removed(planned);
      return last;
    });
    finalizing = deleted.filter((it) => finalizersOf(it).length > 0);
  }
}

/**
 * Deletes an object in the state in which it was judged, or in a later one that would be judged the same, such as
 * after an update of its status. Returns the last state that was seen.
 */
async function removeAsPlanned(release: Release, planned: Placed): Promise<Placed> {
  const refuse = (reason: string): never =>
    fail(`cannot prune ${formatIdentity(planned.identity)}: ${reason}`, { hint: "It was not deleted. Apply again." });
  let seen = planned;
  for (let attempt = 0; attempt < MAX_ATTEMPTS; attempt++) {
    if (await deleteIfUnchanged(release, seen)) return seen;
    const [current] = await readObjects(release.kubectl, release.api, [planned]);
    if (!current) return seen;
    const reason = reasonToReconsider(release.parent!.set, planned, current);
    if (reason) refuse(reason);
    seen = current;
  }
  return refuse("it keeps changing");
}

/**
 * False if the cluster refuses because the object was replaced, or changed in any way, since it was read. kubectl can
 * send such preconditions only in a raw request, so each object takes a call of its own.
 */
async function deleteIfUnchanged({ kubectl, api }: Release, it: Placed): Promise<boolean> {
  const { object, identity } = it;
  const path = [
    apiPath(object.apiVersion),
    ...identity.namespace ? ["namespaces", identity.namespace] : [],
    api.kinds.get(groupKind(identity))!.plural,
    encodeURIComponent(identity.name),
  ].join("/");
  const preconditions = { uid: uidOf(it), resourceVersion: metadataText(object, "resourceVersion") };
  const options = { apiVersion: "v1", kind: "DeleteOptions", propagationPolicy: "Background", preconditions };
  // A kuberc may make kubectl ask first, and with nobody to answer it deletes nothing and still succeeds.
  const result = await kubectl.run(["delete", "--interactive=false", `--raw=${path}`], [options]);
  if (complaintOf(result).includes("(Conflict)")) return false;
  if (!complaintOf(result).includes("(NotFound)")) outputOf(result, `prune ${formatIdentity(identity)}`);
  return true;
}
