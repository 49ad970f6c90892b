import type { FieldPath } from "../base/data.ts";
import type { Placed } from "../manager/controller.ts";
import { emitJson } from "../manifest/emit.ts";
import { emitYaml } from "../manifest/emit_yaml.ts";
import { identityKey } from "../manifest/identity.ts";
import { diffLines } from "./diff_lines.ts";
import { compareFields } from "./edits.ts";
import { mask, maskedValues, type SecretTest } from "./mask.ts";
import type { Addition, Change, Removal, Update } from "./report.ts";
import { withSortedKeys } from "./structure.ts";

export interface CompareOptions {
  isSecret?: SecretTest;
  /** Whether the Application's `ignoreDifferences` covers a field of an object of the head. */
  isIgnored?(placed: Placed, field: FieldPath): boolean;
}

/** What differs between two sets of objects, whatever their order, their formatting and the order of their keys. */
export function compareObjects(
  baseObjects: readonly Placed[],
  headObjects: readonly Placed[],
  options: CompareOptions = {},
): Change[] {
  const unmatched = byIdentity(baseObjects);
  const changes: Change[] = [];
  for (const [key, head] of byIdentity(headObjects)) {
    const base = unmatched.get(key);
    unmatched.delete(key);
    if (!base) changes.push(addition(head, options));
    else if (!isSameValue(base.object, head.object)) changes.push(update(base, head, options));
  }
  return [...changes, ...unmatched.values().map((base) => removal(base, options))];
}

/** For an object that a sync acts on although it does not differ, such as one that is replaced by force. */
export function unchanged(placed: Placed): Update {
  return update(placed, placed, {});
}

/** Objects that share a `generateName` share an identity, and are paired in order. */
function byIdentity(objects: readonly Placed[]): Map<string, Placed> {
  const found = new Map<string, Placed>();
  for (const placed of objects) {
    let key = identityKey(placed.identity);
    while (found.has(key)) key += "+";
    found.set(key, placed);
  }
  return found;
}

function addition({ identity, object }: Placed, { isSecret }: CompareOptions): Addition {
  const head = mask(object, undefined, "head", isSecret);
  return { action: "add", identity, head, masked: maskedValues(object, head), lines: diffLines(undefined, head) };
}

function removal({ identity, object }: Placed, { isSecret }: CompareOptions): Removal {
  const base = mask(object, undefined, "base", isSecret);
  return { action: "remove", identity, base, masked: maskedValues(object, base), lines: diffLines(base, undefined) };
}

function update(placedBase: Placed, placedHead: Placed, { isSecret, isIgnored }: CompareOptions): Update {
  const base = mask(placedBase.object, placedHead.object, "base", isSecret);
  const head = mask(placedHead.object, placedBase.object, "head", isSecret);
  const ignored = isIgnored ? compareFields(base, head).edits.filter(({ path }) => isIgnored(placedHead, path)) : [];
  const ignoredFields = ignored.map(({ field }) => field);
  return { action: "change", identity: placedHead.identity, base, head, ignoredFields, lines: diffLines(base, head) };
}

/** Whether two values are equal, whatever the order of their keys. The quicker tests come first. */
export function isSameValue(a: unknown, b: unknown): boolean {
  return a === b || emitJson(a) === emitJson(b) || canonicalYaml(a) === canonicalYaml(b);
}

/** The same text for the same value, whatever the order of its keys. */
export function canonicalYaml(value: unknown): string {
  return emitYaml(withSortedKeys(value));
}
