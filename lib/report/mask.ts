import { isMapping, type Mapping, own, valueAt, withValueAt } from "../base/data.ts";
import { host } from "../host/mod.ts";
import { emitJson } from "../manifest/emit.ts";
import { differingPaths } from "../manifest/fields.ts";
import { groupOf } from "../manifest/identity.ts";
import type { KubeObject } from "../manifest/resource.ts";
import type { Addition, MaskedValue, Removal } from "./report.ts";

const MASK = "***";
/** For a value that is another on the other side. */
const CHANGED_MASKS = { base: `${MASK} (before)`, head: `${MASK} (after)` };

type Side = keyof typeof CHANGED_MASKS;

export const LAST_APPLIED = ["metadata", "annotations", "kubectl.kubernetes.io/last-applied-configuration"];

/** Says whether a value holds a decrypted secret. */
export type SecretTest = (value: string) => boolean;

/** All else in a Secret is masked, so that a slip such as `stringdata`, or a wrong indent, shows no value. */
const OPEN_FIELDS = new Set(["apiVersion", "kind", "metadata", "type", "immutable"]);
const OPEN_METADATA = new Set([
  "name",
  "generateName",
  "namespace",
  "labels",
  "annotations",
  "finalizers",
  "ownerReferences",
  "creationTimestamp",
]);

/**
 * `object` without the values of a Secret, and without any value for which `isSecret` holds here or in the same place
 * of `other`: what stands opposite a secret is its former self.
 */
export function mask(object: KubeObject, other: KubeObject | undefined, side: Side, isSecret?: SecretTest): Mapping {
  const maskKey = (key: string): string => isSecret?.(key) ? MASK : key;

  /** Tells only whether the value is the same on the other side. */
  function hide(value: unknown, opposite: unknown): string {
    return opposite === undefined || emitJson(opposite) === emitJson(value) ? MASK : CHANGED_MASKS[side];
  }

  function holdsSecret(value: unknown): boolean {
    return value !== undefined && typeof value !== "object" && (isSecret?.(String(value)) ?? false);
  }

  function hideDecrypted(value: unknown, opposite: unknown): unknown {
    if (Array.isArray(value)) {
      return value.map((item, index) => hideDecrypted(item, counterpart(item, index, opposite)));
    }
    if (isMapping(value)) return mapValues(value, opposite, hideDecrypted);
    return holdsSecret(value) || holdsSecret(opposite) ? hide(value, opposite) : value;
  }

  function mapValues(
    mapping: Mapping,
    opposite: unknown,
    map: (value: unknown, opposite: unknown) => unknown,
  ): Mapping {
    return Object.fromEntries(Object.entries(mapping).map(([key, it]) => [maskKey(key), map(it, own(opposite, key))]));
  }

  // This annotation repeats the whole object, secrets included.
  let masked = withValueAt(object, LAST_APPLIED, undefined);
  if (isSecret) masked = mapValues(masked, other, hideDecrypted);
  for (const path of closedFields(object)) {
    const value = valueAt(object, path);
    const opposite = valueAt(other, path);
    if (value === undefined || value === null) continue;
    const hidden = isMapping(value) ? mapValues(value, opposite, hide) : hide(value, opposite);
    masked = withValueAt(masked, path.map(maskKey), hidden);
  }
  return masked;
}

/** The fields of a Secret that may hold its values. An object counts even if its kind or group has a slip. */
function closedFields(object: KubeObject): string[][] {
  const isSecret = /^secrets?$/i.test(object.kind) && !groupOf(object.apiVersion).includes(".");
  if (!isSecret) return [];
  const metadata = isMapping(object.metadata) ? Object.keys(object.metadata) : [];
  return [
    ...Object.keys(object).filter((key) => !OPEN_FIELDS.has(key)).map((key) => [key]),
    ...metadata.filter((key) => !OPEN_METADATA.has(key)).map((key) => ["metadata", key]),
  ];
}

/** The item of the other list with the same name, or else in the same position. */
function counterpart(item: unknown, index: number, list: unknown): unknown {
  if (!Array.isArray(list)) return undefined;
  const name = own(item, "name");
  const namesake = name === undefined ? undefined : list.find((other) => own(other, "name") === name);
  return namesake ?? list[index];
}

export function maskedValues(object: KubeObject, masked: Mapping): MaskedValue[] {
  return differingPaths(object, masked)
    .filter((path) => valueAt(masked, path) === MASK)
    .map((path) => ({ path, digest: host.sha256(emitJson([valueAt(object, path)])) }));
}

/** Two objects that were masked each by itself, with a mark on the masked values that differ between them. */
export function markChangedSecrets(removal: Removal, addition: Addition): { base: Mapping; head: Mapping } {
  const baseDigests = new Map(removal.masked.map(({ path, digest }) => [emitJson(path), digest]));
  let { base } = removal;
  let { head } = addition;
  for (const { path, digest } of addition.masked) {
    const baseDigest = baseDigests.get(emitJson(path));
    if (baseDigest === undefined || baseDigest === digest) continue;
    base = withValueAt(base, path, CHANGED_MASKS.base);
    head = withValueAt(head, path, CHANGED_MASKS.head);
  }
  return { base, head };
}
