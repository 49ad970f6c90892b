/** The fields in which the base and the head of an object differ. Items of a list are matched by their keys. */

import { type FieldPath, isMapping, type Mapping, own, put, textAt } from "../base/data.ts";
import { emitJson } from "../manifest/emit.ts";
import { groupOf, isBuiltInGroup } from "../manifest/identity.ts";
import { type KeyedList, keyOf } from "../manifest/keyed_lists.ts";
import { type EditKind, kindOfEdit } from "./edit_kinds.ts";
import { childField, itemLabels, keysOfList, laidOutJson } from "./structure.ts";

/** One field that differs. A side that lacks it is undefined. For a new order, each side is a list of item labels. */
export interface Edit extends Position {
  kind: EditKind;
  base: unknown;
  head: unknown;
}

interface Position {
  /** The way to it in the head. For an item that the head lacks, the way to its list. */
  path: FieldPath;
  /** The path for people: `spec.containers[web].image`. */
  field: string;
}

interface Sides<T = unknown> {
  base: T;
  head: T;
}

/** What only the caller knows of an edit, such as that the Application ignores it. */
export type Classifier = (edit: Omit<Edit, "kind">) => EditKind | undefined;

interface Walk {
  edits: Edit[];
  /** Only of Kubernetes' own kinds is it known which differences mean nothing. */
  isBuiltIn: boolean;
  classify?: Classifier;
}

/**
 * The edits, and the two sides as a diff should show them. Those differ only in the edits of the kinds `value` and
 * `json`, since each other edit is told in one line.
 */
export function compareFields(base: Mapping, head: Mapping, classify?: Classifier): Sides<Mapping> & { edits: Edit[] } {
  const isBuiltIn = isBuiltInGroup(groupOf(textAt(head, ["apiVersion"]) ?? ""));
  const walk: Walk = { edits: [], isBuiltIn, classify };
  return { ...compareMappings(base, head, { path: [], field: "" }, walk), edits: walk.edits };
}

function compareValues(base: unknown, head: unknown, at: Position, walk: Walk): Sides {
  if (base === head) return { base, head };
  if (isMapping(base) && isMapping(head)) return compareMappings(base, head, at, walk);
  if (Array.isArray(base) && Array.isArray(head)) return compareLists(base, head, at, walk);
  return compareWhole(base, head, at, walk);
}

function compareWhole(base: unknown, head: unknown, at: Position, walk: Walk): Sides {
  if (emitJson(base) === emitJson(head)) return { base, head };
  const edit = { ...at, base, head };
  const kind = walk.classify?.(edit) ?? kindOfEdit(edit, walk.isBuiltIn);
  walk.edits.push({ ...edit, kind });
  if (kind === "value") return { base, head };
  if (kind === "json") return { base: laidOutJson(base), head: laidOutJson(head) };
  const agreed = base === undefined ? undefined : head;
  return { base: agreed, head: agreed };
}

function compareMappings(base: Mapping, head: Mapping, at: Position, walk: Walk): Sides<Mapping> {
  const shown: Sides<Mapping> = { base: {}, head: {} };
  for (const key of Object.keys({ ...base, ...head })) {
    const position = { path: [...at.path, key], field: childField(at.field, key) };
    const sides = compareValues(own(base, key), own(head, key), position, walk);
    put(shown.base, key, sides.base);
    put(shown.head, key, sides.head);
  }
  return shown;
}

function compareLists(base: unknown[], head: unknown[], at: Position, walk: Walk): Sides {
  const name = String(at.path.at(-1));
  const list = commonKeys(name, base, head);
  if (!list && base.length !== head.length) return compareWhole(base, head, at, walk);
  const baseLabels = itemLabels(name, base);
  const headLabels = itemLabels(name, head);
  const baseIndexes = list ? matchByKey(base, head, list) : [...head.keys()];

  const matched = baseIndexes.filter((index) => index !== undefined);
  const inBaseOrder = matched.toSorted((a, b) => a - b);
  if (matched.some((index, place) => index !== inBaseOrder[place])) {
    const kind = walk.isBuiltIn && !list?.orderMatters ? "harmless order" : "order";
    const labelled = (indexes: number[]): string[] => indexes.map((index) => baseLabels[index]);
    walk.edits.push({ ...at, kind, base: labelled(inBaseOrder), head: labelled(matched) });
  }

  const ofHead = head.map((item, index) => {
    const baseIndex = baseIndexes[index];
    const position = { path: [...at.path, index], field: `${at.field}[${headLabels[index]}]` };
    return compareValues(baseIndex === undefined ? undefined : base[baseIndex], item, position, walk);
  });
  // The base's items that the head has too take the head's order, and the others keep their places.
  const kept = ofHead.filter((_, index) => baseIndexes[index] !== undefined).values();
  const isKept = new Set(matched);
  const ofBase = base.map((item, index) => {
    if (isKept.has(index)) return kept.next().value;
    return compareWhole(item, undefined, { path: at.path, field: `${at.field}[${baseLabels[index]}]` }, walk);
  });
  return {
    base: ofBase.map((sides) => sides?.base).filter((item) => item !== undefined),
    head: ofHead.map((sides) => sides.head).filter((item) => item !== undefined),
  };
}

/** The keys that tell the items apart on both sides, if there are such. */
function commonKeys(name: string, base: unknown[], head: unknown[]): KeyedList | undefined {
  const lists = [base, head].filter((items) => items.length > 0).map((items) => keysOfList(name, items));
  return lists.every((list) => list === lists[0]) ? lists[0] : undefined;
}

/**
 * For each item of the head, the index of the same item in the base. A key other than a name is a setting too, such as
 * a port's number, so two items without a match that stand in the same place are taken for one.
 */
function matchByKey(base: unknown[], head: unknown[], { keys }: KeyedList): (number | undefined)[] {
  const indexByKey = new Map(base.map((item, index) => [keyOf(item, keys), index]));
  const matches = head.map((item) => indexByKey.get(keyOf(item, keys)));
  if (keys[0] === "name") return matches;
  const taken = new Set(matches);
  return matches.map((match, index) => match ?? (index < base.length && !taken.has(index) ? index : undefined));
}
