import { fail } from "../base/fault.ts";
import { outputOf } from "../base/program.ts";
import type { ProgramResult } from "../host/mod.ts";
import { formatIdentity } from "../manifest/identity.ts";
import type { KubeObject } from "../manifest/resource.ts";
import { type ApplySet, type Extent, FIELD_MANAGER, parentWith, recordedExtent, union } from "./apply_set.ts";
import { complaintOf, type Kubectl, objectsOf } from "./kubectl.ts";

/**
 * A set's parent, as one run sees it. Each write holds only if nobody has written since this run last looked, and
 * marks the parent with this run. So there is no lock to leave behind, and yet two runs notice each other.
 */
export interface ApplySetParent {
  set: ApplySet;
  /** What the parent recorded when this run began. */
  recorded: Extent;
  /** Adds to the record, before any member is written. */
  widen(extent: Extent, createNamespace: () => Promise<void>): Promise<void>;
  /** Fails if another run has begun since. Otherwise records `extent` alone, if one is given. */
  confirm(extent?: Extent): Promise<void>;
}

const MAX_ATTEMPTS = 5;

export async function openParent(kubectl: Kubectl, set: ApplySet): Promise<ApplySetParent> {
  const name = formatIdentity(set.configMap.identity);
  const run = crypto.randomUUID();
  const read = async (): Promise<KubeObject | undefined> =>
    objectsOf(
      await kubectl.run(["get", "--ignore-not-found", "--output=json"], [set.configMap.object]),
      `read ${name}`,
    )[0];
  let stored = await read();
  const recorded = recordedExtent(set, stored);
  let widened = recorded;

  const send = (extent: Extent): Promise<ProgramResult> =>
    kubectl.run(
      [stored ? "replace" : "create", `--field-manager=${FIELD_MANAGER}`, "--validate=false", "--output=json"],
      [parentWith(set, stored, extent, run)],
    );
  function accepted(result: ProgramResult): boolean {
    if (/\((Conflict|AlreadyExists)\)/.test(complaintOf(result))) return false;
    [stored] = objectsOf(result, `record the release in ${name}`);
    return true;
  }
  function refuseOverlap(outcome: string): never {
    fail(`another apply of this release ran at the same time, so ${outcome}`, {
      hint: "Apply again once the other one has finished.",
    });
  }

  return {
    set,
    recorded,
    async widen(extent, createNamespace) {
      widened = union(recorded, extent);
      let result = await send(widened);
      // Asking first would take a right that a tenant of the namespace may not have.
      if (complaintOf(result).includes(`namespaces "${set.configMap.identity.namespace}" not found`)) {
        await createNamespace();
        result = await send(widened);
      }
      if (!accepted(result)) refuseOverlap("this one changed nothing");
    },
    async confirm(extent = widened) {
      if (accepted(await send(extent))) return;
      // The other run may have narrowed the record while this one was still writing members.
      for (let attempt = 0; attempt < MAX_ATTEMPTS; attempt++) {
        stored = await read();
        if (accepted(await send(union(recordedExtent(set, stored), widened)))) break;
      }
      refuseOverlap("the cluster may hold parts of both");
    },
  };
}

/** It is no member of any set, so it is never pruned. */
export async function createBareNamespace(kubectl: Kubectl, name: string): Promise<void> {
  const result = await kubectl.run(["create", "namespace", name, `--field-manager=${FIELD_MANAGER}`]);
  if (!complaintOf(result).includes("(AlreadyExists)")) outputOf(result, `create the namespace ${name}`);
}
