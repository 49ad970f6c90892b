// The stored format, which is Kubernetes' ApplySet convention (KEP-3659). Clusters hold what earlier releases of nyl
// wrote, so nothing here may change its meaning; docs/apply.md describes it.

import config from "../../deno.json" with { type: "json" };
import { listAt, merge, own, textAt, valueAt } from "../base/data.ts";
import { fail } from "../base/fault.ts";
import { outputOf } from "../base/program.ts";
import { host, type ProgramResult } from "../host/mod.ts";
import type { Placed } from "../manager/controller.ts";
import { annotationList, annotationOf } from "../manifest/annotations.ts";
import { formatIdentity, groupOf } from "../manifest/identity.ts";
import { NYL_API } from "../manifest/nyl_api.ts";
import type { KubeObject } from "../manifest/resource.ts";
import { groupKind } from "./api.ts";
import { complaintOf, type Kubectl, objectsOf } from "./kubectl.ts";
import { placed } from "./objects.ts";
import { namespacesOf } from "./read.ts";

export const FIELD_MANAGER = "nyl";
export const PART_OF = "applyset.kubernetes.io/part-of";
const ID = "applyset.kubernetes.io/id";
const TOOLING = "applyset.kubernetes.io/tooling";
const KINDS = "applyset.kubernetes.io/contains-group-kinds";
const NAMESPACES = "applyset.kubernetes.io/additional-namespaces";
const RUN = `${groupOf(NYL_API)}/run`;

/** The objects of one release. Its parent is a ConfigMap that says where to look for them. */
export interface ApplySet {
  id: string;
  /** The parent, with nothing in it but its name. */
  configMap: Placed;
}

/** Where members may be. It may name too much, never too little. */
export interface Extent {
  kinds: string[];
  namespaces: string[];
}

export function applySetOf(release: { name: string; namespace: string }): ApplySet {
  const { namespace } = release;
  const name = `nyl.${release.name.length <= 249 ? release.name : host.sha256(release.name)}`;
  const digest = Uint8Array.fromHex(host.sha256(`${name}.${namespace}.ConfigMap.`));
  return {
    id: `applyset-${digest.toBase64({ alphabet: "base64url", omitPadding: true })}-v1`,
    configMap: placed({ apiVersion: "v1", kind: "ConfigMap", metadata: { name, namespace } }),
  };
}

export function extentOf(objects: readonly Placed[]): Extent {
  return union({ kinds: objects.map(({ identity }) => groupKind(identity)), namespaces: namespacesOf(objects) });
}

export function union(...extents: Extent[]): Extent {
  const all = (key: keyof Extent): string[] => [...new Set(extents.flatMap((extent) => extent[key]))].sort();
  return { kinds: all("kinds"), namespaces: all("namespaces") };
}

/** What a stored parent records. One that is not ours is a fault. */
export function recordedExtent({ id, configMap: { identity } }: ApplySet, stored: KubeObject | undefined): Extent {
  const home = { kinds: [], namespaces: [identity.namespace] };
  if (!stored) return home;
  const tooling = annotationOf(stored, TOOLING);
  if (textAt(stored, ["metadata", "labels", ID]) !== id || !tooling?.startsWith("nyl/")) {
    const owner = tooling && !tooling.startsWith("nyl/") ? `belongs to ${tooling}` : "is not this release's record";
    fail(`${formatIdentity(identity)} is where nyl records this release, but the one in the cluster ${owner}`, {
      hint: "Rename the release, or remove that ConfigMap.",
    });
  }
  return union(home, { kinds: annotationList(stored, KINDS), namespaces: annotationList(stored, NAMESPACES) });
}

/** The parent to store. Whatever else `stored` holds stays, since a later release of nyl may have put it there. */
function parentWith(set: ApplySet, stored: KubeObject | undefined, extent: Extent, run: string): KubeObject {
  const annotations = {
    [TOOLING]: `nyl/v${config.version}`,
    [KINDS]: extent.kinds.join(","),
    [NAMESPACES]: extent.namespaces.filter((name) => name !== set.configMap.identity.namespace).join(","),
    [RUN]: run,
  };
  return merge(stored ?? set.configMap.object, { metadata: { labels: { [ID]: set.id }, annotations } }) as KubeObject;
}

export function setIdOf(object: KubeObject): string | undefined {
  return textAt(object, ["metadata", "labels", PART_OF]);
}

/** The label alone does not tell: controllers copy labels, as from a Service to its Endpoints. */
export function isMember({ id }: ApplySet, { object }: Placed): boolean {
  return setIdOf(object) === id &&
    listAt(object, ["metadata", "managedFields"]).some((entry) =>
      own(entry, "manager") === FIELD_MANAGER && valueAt(entry, ["fieldsV1", "f:metadata", "f:labels", `f:${PART_OF}`])
    );
}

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
