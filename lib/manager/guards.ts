import { cached, type FieldPath, formatField, isMapping } from "../base/data.ts";
import { findFields } from "../manifest/fields.ts";
import { identityKey } from "../manifest/identity.ts";
import type { DeletionGuard, Placed } from "./controller.ts";
import type { Manager } from "./manager.ts";

/** An object that is to be deleted, and one that stays and still refers to it. */
export interface Blocked<T, R> {
  target: T;
  referrer: R;
  /** Where in the referrer: `spec.template.spec.volumes[0].configMap`. */
  field: string;
}

/** A field that names another object. */
export interface Reference {
  /** Of the object that is named. */
  kind: string;
  /** That object, as its guard's `keyOf` spells it. */
  key: string;
  path: FieldPath;
}

/** Which of the objects that are to be `removed` from a cluster are still needed by those `remaining` in it. */
export function blockedDeletions<T extends Placed, R extends Placed>(
  manager: Manager,
  removed: readonly T[],
  remaining: readonly R[],
): Blocked<T, R>[] {
  const staying = new Set(remaining.map(({ identity }) => identityKey(identity)));
  return manager.guards.flatMap((guard) => {
    const targets = removed.filter(({ identity }) =>
      identity.group === guard.protects.group && identity.kind === guard.protects.kind &&
      !staying.has(identityKey(identity))
    );
    const index = targets.length > 0 ? indexReferences(guard, remaining) : undefined;
    return targets.flatMap((target) => (index?.get(guard.keyOf(target)) ?? []).map((use) => ({ target, ...use })));
  });
}

/** All that an object refers to, as far as any guard knows. */
export function referencesOf(manager: Manager, referrer: Placed): Reference[] {
  return manager.guards.flatMap((guard) => referencesUnder(guard, referrer));
}

function indexReferences<R extends Placed>(
  guard: DeletionGuard,
  referrers: readonly R[],
): Map<string, { referrer: R; field: string }[]> {
  const index = new Map<string, { referrer: R; field: string }[]>();
  for (const referrer of referrers) {
    for (const { key, path } of referencesUnder(guard, referrer)) {
      cached(index, key, () => []).push({ referrer, field: formatField(path) });
    }
  }
  return index;
}

function referencesUnder(guard: DeletionGuard, referrer: Placed): Reference[] {
  const { object, identity: { namespace } } = referrer;
  const placed = { ...object, metadata: { ...isMapping(object.metadata) && object.metadata, namespace } };
  return guard.fields(object).flatMap((pattern) => findFields(placed, pattern)).flatMap(({ path, value }) => {
    const key = guard.reference(value, referrer);
    return key === undefined ? [] : [{ kind: guard.protects.kind, key, path }];
  });
}
