import { isMapping, type Mapping, own, withValueAt } from "../base/data.ts";
import { emitJson } from "../manifest/emit.ts";
import { isKind } from "../manifest/identity.ts";
import type { KubeObject } from "../manifest/resource.ts";

const MASK = "***";
export const LAST_APPLIED = ["metadata", "annotations", "kubectl.kubernetes.io/last-applied-configuration"];

/** Says whether a value holds a decrypted secret. */
export type SecretTest = (value: string) => boolean;

/** Hides every value, and tells only whether it is the same on the other side. */
function hide(value: unknown, other: unknown, side: string): string {
  return other === undefined || emitJson(other) === emitJson(value) ? MASK : `${MASK} (${side})`;
}

/**
 * `object` without the values of a Secret, and without any value for which `isSecret` holds here or in the same place
 * of `other`: what stands opposite a secret is its former self.
 */
export function mask(
  object: KubeObject,
  other: KubeObject | undefined,
  side: "before" | "after",
  isSecret?: SecretTest,
): Mapping {
  const holdsSecret = (value: unknown): boolean =>
    value !== undefined && value !== null && typeof value !== "object" && isSecret!(String(value));

  const keyOf = (key: string): string => isSecret?.(key) ? MASK : key;

  function visit(value: unknown, opposite: unknown): unknown {
    if (Array.isArray(value)) return value.map((item, index) => visit(item, counterpart(item, index, opposite)));
    if (!isMapping(value)) return holdsSecret(value) || holdsSecret(opposite) ? hide(value, opposite, side) : value;
    return Object.fromEntries(
      Object.entries(value).map(([key, item]) => [keyOf(key), visit(item, own(opposite, key))]),
    );
  }

  // This annotation repeats the whole object, secrets included.
  let masked = withValueAt(object, LAST_APPLIED, undefined);
  if (isSecret) masked = visit(masked, other) as Mapping;
  for (const field of isKind(object, "", "Secret") ? ["data", "stringData"] : []) {
    const [values, opposite] = [object[field], other?.[field]];
    if (values === undefined || values === null) continue;
    const hidden = isMapping(values)
      ? Object.fromEntries(Object.entries(values).map(([key, it]) => [keyOf(key), hide(it, own(opposite, key), side)]))
      : hide(values, opposite, side);
    masked = { ...masked, [field]: hidden };
  }
  return masked;
}

/** The item of the other list with the same name, or else in the same position. */
function counterpart(item: unknown, index: number, list: unknown): unknown {
  if (!Array.isArray(list)) return undefined;
  const name = own(item, "name");
  return (name === undefined ? undefined : list.find((it) => own(it, "name") === name)) ?? list[index];
}
