import { mapAllAsync } from "../base/fault.ts";
import { outputOf } from "../base/program.ts";
import type { Placed } from "../manager/controller.ts";
import { formatIdentity } from "../manifest/identity.ts";
import { metadataText } from "../manifest/resource.ts";
import { apiPath, groupKind } from "./api.ts";
import { isMember } from "./apply_set.ts";
import { complaintOf } from "./kubectl.ts";
import { finalizersOf, referenceTo, uidOf } from "./objects.ts";
import { riskOf } from "./prune_rules.ts";
import { readObjects } from "./read.ts";
import type { Target } from "./target.ts";
import { waitUntil } from "./wait.ts";
import { inWaves } from "./waves.ts";

/** kubectl sends preconditions for one object a call, so only this many of a wave get them: the riskiest. */
const MAX_EXACT = 8;
/** A kuberc may make kubectl ask first, and with nobody to answer it deletes nothing and still succeeds. */
const DELETE = ["delete", "--interactive=false"];

/** Those of `objects` that are still the same objects, and still this release's, as they are now. */
export async function stillOurs({ kubectl, api, parent }: Target, objects: readonly Placed[]): Promise<Placed[]> {
  const uids = new Set(objects.map(uidOf));
  return (await readObjects(kubectl, api, objects)).filter((it) => uids.has(uidOf(it)) && isMember(parent!.set, it));
}

/** Deletes users before what they use, and calls `removed` for each object that went. */
export async function remove(target: Target, objects: readonly Placed[], removed: (it: Placed) => void): Promise<void> {
  let finalizing: Placed[] = [];
  for (const planned of inWaves(objects).reverse()) {
    // A finalizer may need what goes next: an Application its project, or a custom resource its operator.
    await waitUntil(
      target.kubectl.log,
      "gone",
      async () => (await stillOurs(target, finalizing)).map(({ identity }) => formatIdentity(identity)),
    );
    const wave = (await stillOurs(target, planned)).sort((a, b) => Number(!riskOf(a)) - Number(!riskOf(b)));
    const batches = [wave.slice(MAX_EXACT), ...wave.slice(0, MAX_EXACT).map((it) => [it])];
    await mapAllAsync(batches.filter((batch) => batch.length > 0), async (batch) => {
      await (batch.length === 1 ? removeExactly(target, batch[0]) : removeByName(target, batch));
      batch.forEach(removed);
    });
    finalizing = wave.filter((it) => finalizersOf(it).length > 0);
  }
}

/** The cluster refuses this if the object was replaced, or changed in any way, since it was read. */
async function removeExactly({ kubectl, api }: Target, it: Placed): Promise<void> {
  const { object, identity } = it;
  const path = [
    apiPath(object.apiVersion),
    ...identity.namespace ? ["namespaces", identity.namespace] : [],
    api.kinds.get(groupKind(identity))!.plural,
    encodeURIComponent(identity.name),
  ].join("/");
  const preconditions = { uid: uidOf(it), resourceVersion: metadataText(object, "resourceVersion") };
  const options = { apiVersion: "v1", kind: "DeleteOptions", propagationPolicy: "Background", preconditions };
  const result = await kubectl.run([...DELETE, `--raw=${path}`], [options]);
  if (!complaintOf(result).includes("(NotFound)")) outputOf(result, `prune ${formatIdentity(identity)}`);
}

async function removeByName({ kubectl }: Target, objects: readonly Placed[]): Promise<void> {
  const flags = ["--cascade=background", "--ignore-not-found", "--wait=false"];
  outputOf(await kubectl.run([...DELETE, ...flags], objects.map(referenceTo)), "prune");
}
