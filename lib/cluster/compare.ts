import { type Mapping, withValueAt } from "../base/data.ts";
import type { Placed } from "../manager/controller.ts";
import { emitJson } from "../manifest/emit.ts";
import type { KubeObject } from "../manifest/resource.ts";
import { compareObjects } from "../report/compare.ts";
import { LAST_APPLIED } from "../report/mask.ts";
import type { Change } from "../report/report.ts";
import { byKey } from "./objects.ts";
import { withoutFormerSecrets } from "./former_secrets.ts";
import type { Target } from "./target.ts";

const BOOKKEEPING = [
  ["status"],
  LAST_APPLIED,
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
export function compareLive({ objects, isSecret }: Target, live: readonly Placed[], next: readonly Placed[]): Change[] {
  const [before, after, rendered] = [byKey(live), byKey(next), byKey(objects)];
  for (const [key, was] of before) {
    const is = after.get(key);
    if (is && !differs(was, is)) {
      before.delete(key);
      after.delete(key);
      continue;
    }
    const sides = { live: was.object, next: is?.object, rendered: rendered.get(key)?.object };
    const [from, to] = withoutFormerSecrets(sides, isSecret !== undefined);
    before.set(key, { ...was, object: from });
    if (to) after.set(key, { ...was, object: to });
  }
  const essence = (side: Map<string, Placed>): Placed[] => [...side.values()].map(withoutBookkeeping);
  return compareObjects(essence(before), essence(after), { isSecret });
}
