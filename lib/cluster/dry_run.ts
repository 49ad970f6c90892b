import { merge } from "../base/data.ts";
import { failIfAny, mapAllAsync } from "../base/fault.ts";
import type { Placed } from "../manager/controller.ts";
import { emitJson } from "../manifest/emit.ts";
import { sameType } from "../manifest/identity.ts";
import { type KubeObject, placeOf } from "../manifest/resource.ts";
import { groupKind } from "./api.ts";
import { complaintOf, objectsOf } from "./kubectl.ts";
import type { LiveState } from "./live_state.ts";
import { byKey, keyOf, kindsDefinedBy, placed } from "./objects.ts";
import { namespacesOf } from "./read.ts";
import { send } from "./send.ts";
import type { Desired, Target } from "./target.ts";
import { isFoundation } from "./waves.ts";

/** What an apply would leave in the cluster. */
export interface DryRun {
  /** In the order of the render, after the release's namespace if that has to be created. */
  objects: Placed[];
  /** The keys of those that the cluster cannot judge until others exist. They stand as rendered. */
  unchecked: Set<string>;
}

/** The kinds that the cluster admits only once an object that they name exists. */
const NEEDS: Record<string, string[]> = {
  Pod: ["ServiceAccount", "PriorityClass", "RuntimeClass"],
  RoleBinding: ["Role", "ClusterRole"],
  ClusterRoleBinding: ["ClusterRole"],
};

export async function serverDryRun(target: Target, found: LiveState): Promise<DryRun> {
  const { objects } = target;
  const { live } = found;
  const [missing, foundations] = await Promise.all([
    missingNamespaces(target, found),
    send(target, objects.filter(isFoundation), true),
  ]);
  const redefined = foundations
    .filter((it) => emitJson(it.object.spec) !== emitJson(live.get(keyOf(it))?.object.spec))
    .flatMap(kindsDefinedBy);
  const added = new Set(objects.filter((it) => !live.has(keyOf(it))).map(({ identity }) => identity.kind));
  const isEarly = ({ object, identity }: Desired): boolean =>
    redefined.some((kind) => sameType(kind, object)) ||
    (Object.hasOwn(NEEDS, identity.kind) && NEEDS[identity.kind].some((kind) => added.has(kind)));

  const rest = objects.filter((it) => !isFoundation(it) && it.served && !missing.has(it.identity.namespace));
  const [sure, early] = await mapAllAsync([
    send(target, rest.filter((it) => !isEarly(it)), true),
    send(target, rest.filter(isEarly), true).catch(() => []),
  ], (sending) => sending);
  const checked = byKey([...foundations, ...sure, ...early]);
  const guess = (it: Desired): Placed => placed(merge(live.get(keyOf(it))?.object ?? {}, it.object) as KubeObject);
  return {
    objects: [...impliedNamespace(target, missing), ...objects.map((it) => checked.get(keyOf(it)) ?? guess(it))],
    unchecked: new Set(objects.map(keyOf).filter((key) => !checked.has(key))),
  };
}

export function namespaceObject(name: string): Placed {
  return placed({ apiVersion: "v1", kind: "Namespace", metadata: { name } });
}

async function missingNamespaces({ kubectl, parent, objects }: Target, { live }: LiveState): Promise<Set<string>> {
  const inhabited = new Set(namespacesOf([...live.values()]));
  const names = namespacesOf([...objects, ...parent ? [parent.set.configMap] : []]).filter((it) => !inhabited.has(it));
  if (names.length === 0) return new Set();
  const result = await kubectl.run(
    ["get", "--ignore-not-found", "--output=json"],
    names.map((name) => namespaceObject(name).object),
  );
  // Whoever may not read a namespace has been given one that exists.
  if (complaintOf(result).includes("(Forbidden)")) return new Set();
  const present = objectsOf(result, "read namespaces").map((object) => placed(object).identity.name);
  return new Set(names).difference(new Set(present));
}

/** The release's own namespace is created if missing. Any other has to be among the objects. */
function impliedNamespace({ parent, objects }: Target, missing: Set<string>): Placed[] {
  const declared = objects.filter((it) => groupKind(it.identity) === "Namespace").map((it) => it.identity.name);
  const undeclared = missing.difference(new Set(declared));
  const home = parent?.set.configMap.identity.namespace;
  failIfAny(
    [...undeclared].filter((name) => name !== home).map((name) => ({
      ...placeOf(objects.find(({ identity }) => identity.namespace === name)!.resource),
      message: `the namespace ${name} does not exist`,
      hint: "Create it, or add the Namespace to this file.",
    })),
  );
  return [...undeclared].map(namespaceObject);
}
