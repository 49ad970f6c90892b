import { type Mapping, withValueAt } from "../base/data.ts";
import type { Placed } from "../manager/controller.ts";
import { emitJson } from "../manifest/emit.ts";
import type { KubeObject } from "../manifest/resource.ts";
import { compareObjects } from "../report/compare.ts";
import type { Change } from "../report/report.ts";
import { byKey, keyOf } from "./objects.ts";
import { withoutFormerSecrets } from "./secret_fields.ts";
import type { Target } from "./target.ts";

const BOOKKEEPING = [
  ["status"],
  ["metadata", "annotations", "kubectl.kubernetes.io/last-applied-configuration"],
  ...["creationTimestamp", "generation", "managedFields", "resourceVersion", "selfLink", "uid"].map(
    (key) => ["metadata", key],
  ),
];

function withoutBookkeeping({ object, identity }: Placed): Placed {
  const essence = BOOKKEEPING.reduce((rest: Mapping, path) => withValueAt(rest, path, undefined), object);
  return { identity, object: essence as KubeObject };
}

/** The cluster writes keys in one order, so text is enough to compare two of its objects. */
export function differs(before: Placed, after: Placed): boolean {
  return emitJson(withoutBookkeeping(before).object) !== emitJson(withoutBookkeeping(after).object);
}

/** The differences between live objects and what they become, with secrets masked on both sides. */
export function compareLive({ isSecret }: Target, live: readonly Placed[], next: readonly Placed[]): Change[] {
  const successors = byKey(next);
  const same = new Set(
    live.filter((it) => successors.has(keyOf(it)) && !differs(it, successors.get(keyOf(it))!)).map(keyOf),
  );
  const isOpen = (it: Placed): boolean => !same.has(keyOf(it));
  const before = live.filter(isOpen).map((it) => (
    { ...it, object: withoutFormerSecrets(it.object, successors.get(keyOf(it))?.object, isSecret !== undefined) }
  ));
  return compareObjects(before.map(withoutBookkeeping), next.filter(isOpen).map(withoutBookkeeping), isSecret);
}
