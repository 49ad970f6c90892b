import { structuredPatch } from "diff";
import { compareText, type FieldPath, isMapping, withValueAt } from "../base/data.ts";
import type { Placed } from "../manager/controller.ts";
import { emitYaml } from "../manifest/emit_yaml.ts";
import { identityKey } from "../manifest/identity.ts";
import { editsBetween } from "./edits.ts";
import { mask, type SecretTest } from "./mask.ts";
import type { Change } from "./report.ts";

/** Past this many differing lines, finding the shortest diff takes longer than reading a plain one. */
const MAX_EDITS = 3000;

export interface CompareOptions {
  isSecret?: SecretTest;
  /** Whether the Application's `ignoreDifferences` covers a field of an object. */
  isIgnored?(placed: Placed, field: FieldPath): boolean;
}

/** What differs between two sets of objects, whatever their order, their formatting and the order of their keys. */
export function compareObjects(
  before: readonly Placed[],
  after: readonly Placed[],
  { isSecret, isIgnored }: CompareOptions = {},
): Change[] {
  const [old, current] = [byIdentity(before), byIdentity(after)];
  return [...new Set([...current.keys(), ...old.keys()])].flatMap((key): Change[] => {
    const [was, is] = [old.get(key), current.get(key)];
    if (was && is && canonicalYaml(was.object) === canonicalYaml(is.object)) return [];
    const from = was && mask(was.object, is?.object, "before", isSecret);
    const to = is && mask(is.object, was?.object, "after", isSecret);
    const edits = was && is ? editsBetween(from, to, (field) => isIgnored?.(is, field) ?? false) : [];
    const ignored = edits.filter((edit) => edit.ignored);
    const toWithoutIgnored = ignored.reduce(
      (object: unknown, { path, before }) => withValueAt(object, path, before),
      to,
    );
    return [{
      action: !was ? "add" : is ? "change" : "remove",
      identity: (is ?? was)!.identity,
      lines: diffLines(from, to),
      edits,
      linesWithoutIgnored: ignored.length > 0 ? diffLines(from, toWithoutIgnored) : undefined,
    }];
  });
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

export function canonicalYaml(value: unknown): string {
  return emitYaml(sortKeys(value));
}

function sortKeys(value: unknown): unknown {
  if (Array.isArray(value)) return value.map(sortKeys);
  if (!isMapping(value)) return value;
  return Object.fromEntries(Object.keys(value).sort(compareText).map((key) => [key, sortKeys(value[key])]));
}

function diffLines(before: unknown, after: unknown): string[] {
  const [from, to] = [before, after].map((object) => object === undefined ? "" : canonicalYaml(object));
  const patch = from && to
    ? structuredPatch("", "", from, to, "", "", { context: 3, maxEditLength: MAX_EDITS })
    : undefined;
  if (!patch) return [...prefixed("-", from), ...prefixed("+", to)];
  return patch.hunks.flatMap((
    it,
  ) => [`@@ -${it.oldStart},${it.oldLines} +${it.newStart},${it.newLines} @@`, ...it.lines]);
}

function prefixed(sign: string, text: string): string[] {
  return text.split("\n").slice(0, -1).map((line) => sign + line);
}
