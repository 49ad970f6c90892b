import type { Placed } from "../manager/controller.ts";
import { type Api, discover, serves } from "./api.ts";
import { extentOf } from "./apply_set.ts";
import { createBareNamespace } from "./apply_set_parent.ts";
import { byKey, keyOf, kindsDefinedBy } from "./objects.ts";
import { namespaceObject } from "./dry_run.ts";
import { send } from "./send.ts";
import type { Target } from "./target.ts";
import { waitUntil } from "./wait.ts";
import { inWaves } from "./waves.ts";

/** Records the objects and applies them, a wave at a time. Calls `written` with each as the cluster has stored it. */
export async function write(target: Target, written: (stored: Placed) => void): Promise<void> {
  const { kubectl, parent, objects } = target;
  await parent?.widen(extentOf(objects), async () => {
    const home = namespaceObject(parent.set.configMap.identity.namespace);
    // A policy may admit the namespace only with the labels that the release gives it.
    const declared = objects.find((it) => keyOf(it) === keyOf(home));
    if (declared) return void await send(target, [declared], false);
    await createBareNamespace(kubectl, home.identity.name);
    written(home);
  });

  try {
    for (const wave of inWaves(objects)) {
      kubectl.log.progress(`Applying ${wave.length} of ${objects.length} objects`);
      const stored = byKey(await send(target, wave, false));
      for (const it of wave) written(stored.get(keyOf(it))!);
      await waitUntilServed(target, wave);
    }
  } catch (error) {
    // Mends the record if another run has narrowed it meanwhile. The refusal is what the user has to hear of.
    await parent?.confirm().catch(() => {});
    throw error;
  }
}

async function waitUntilServed({ kubectl, api }: Target, wave: readonly Placed[]): Promise<void> {
  const kinds = wave.flatMap(kindsDefinedBy);
  const unserved = async (known: Api): Promise<string[]> => {
    const served = await Promise.all(kinds.map((kind) => serves(known, kind)));
    return kinds.filter((_, index) => !served[index]).map(({ kind, apiVersion }) => `${kind} in ${apiVersion}`);
  };
  if ((await unserved(api)).length === 0) return;
  // Discovery also renews the cache in which kubectl looks kinds up.
  await waitUntil(kubectl.log, "served", async () => unserved(await discover(kubectl)));
}
