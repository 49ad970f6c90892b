// Changes to manifests that know nothing of Kubernetes, or of nyl's rules. All they know is the other manifests.

import { type FieldPath, formatField, isMapping, valueAt, withValueAt } from "../../../lib/base/data.ts";
import type { KubeObject } from "./cluster.ts";

export interface Mutant {
  original: KubeObject;
  object: KubeObject;
  /** What was done to it. */
  change: string;
}

/** One value in one manifest, and the means to choose what happens to it. */
interface Spot {
  object: KubeObject;
  path: FieldPath;
  value: unknown;
  pick<T>(items: readonly T[]): T;
  /** The values that all manifests have in a field of this name. */
  peers: unknown[];
}

/** The new value of a spot, and a word for it. Undefined if the mutation does not fit the spot. */
type Mutation = (spot: Spot) => { value: unknown; verb: string } | undefined;

const ANY_VALUES = ["three", "3", "", 3, 1.5, true, null, {}, { a: 1 }, [], ["a b"], [null]];
const NUMBERS = [-1, 0, 1, 2, 100, 101, 1000, 65536, 2 ** 31];
const TEXTS = ["", "a", "8080", "Not valid!", "a.b", "a_b", "-a", "/a", "../a", "*", "50%", "None", "a".repeat(70)];

const set = (value: unknown) => ({ value, verb: `is ${JSON.stringify(value)?.slice(0, 200)}` });

const remove: Mutation = () => ({ value: undefined, verb: "is removed" });
const retype: Mutation = ({ pick }) => set(pick(ANY_VALUES));
const borrow: Mutation = ({ pick, peers }) => set(pick(peers));

const replace: Mutation = ({ value, pick }) => {
  if (typeof value === "boolean") return set(!value);
  if (typeof value === "number") return set(pick(NUMBERS));
  return typeof value === "string" ? set(pick(TEXTS)) : undefined;
};

const nudge: Mutation = ({ value, pick }) => {
  if (typeof value === "number") return set(pick([value + 1, value - 1, value * 10, -value, String(value)]));
  if (typeof value !== "string") return undefined;
  const scaled = (factor: number) => value.replace(/\d+/, (digits) => String(Math.floor(Number(digits) * factor)));
  return set(
    pick([`${value}x`, `${value} `, value.slice(1), value.slice(0, -1), value.toUpperCase(), scaled(100), scaled(0.5)]),
  );
};

const inflate: Mutation = ({ value, pick }) => {
  if (typeof value !== "string" || pick([0, 1, 2, 3, 4]) !== 0) return undefined;
  const length = pick([300, 300_000, 1_100_000]);
  return { value: "a".repeat(length), verb: `has ${length} characters` };
};

const misspell: Mutation = ({ value, pick }) => {
  if (!isMapping(value) || Object.keys(value).length === 0) return undefined;
  const key = pick(Object.keys(value));
  const { [key]: moved, ...rest } = value;
  return { value: { ...rest, [`${key}z`]: moved }, verb: `has ${key} misspelt` };
};

const addField: Mutation = ({ value, pick, peers }) => {
  const peer = pick(peers);
  if (!isMapping(value) || !isMapping(peer)) return undefined;
  const key = pick(Object.keys(peer).filter((it) => !(it in value)));
  return key
    ? { value: { ...value, [key]: peer[key] }, verb: `gains ${key}, which ${set(peer[key]).verb}` }
    : undefined;
};

const addItem: Mutation = ({ value, pick, peers }) => {
  const source = pick([value, pick(peers)]);
  if (!Array.isArray(value) || !Array.isArray(source) || source.length === 0) return undefined;
  const item = pick(source);
  return { value: [...value, item], verb: `gains an item, which ${set(item).verb}` };
};

const reverse: Mutation = ({ value }) =>
  Array.isArray(value) ? { value: value.toReversed(), verb: "is reversed" } : undefined;

/** A wrong type is the easiest refusal to foresee, so most mutations keep the type. Those listed twice come twice as often. */
const MUTATIONS = [
  remove,
  remove,
  retype,
  borrow,
  replace,
  replace,
  nudge,
  nudge,
  inflate,
  misspell,
  addField,
  addField,
  addField,
  addItem,
  addItem,
  addItem,
  reverse,
];

/** Copies of manifests with one change each. The same seed gives the same ones. */
export function mutantsOf(objects: KubeObject[], count: number, seed: number): Mutant[] {
  const pick = pickerFor(seed);
  const paths = new Map(objects.map((object) => [object, pathsIn(object)]));
  const everywhere = objects.flatMap((object) => paths.get(object)!.map((path) => ({ object, path })));
  const byField = Map.groupBy(everywhere, ({ path }) => fieldOf(path));
  const mutants: Mutant[] = [];
  while (mutants.length < count) {
    const original = pick(objects);
    // Each field is as likely as any other, however many items its list has.
    const path = pick(
      pick([...Map.groupBy(paths.get(original)!, (it) => formatField(it).replace(/\d+/g, "")).values()]),
    );
    const peers = byField.get(fieldOf(path))!.map((it) => valueAt(it.object, it.path));
    const outcome = pick(MUTATIONS)({ object: original, path, value: valueAt(original, path), pick, peers });
    if (!outcome) continue;
    const object = withChange(original, path, outcome.value);
    if (isSameObject(object, original) && JSON.stringify(object) !== JSON.stringify(original)) {
      mutants.push({ original, object, change: `${formatField(path)} ${outcome.verb}` });
    }
  }
  return mutants;
}

function withChange(object: KubeObject, path: FieldPath, value: unknown): KubeObject {
  const last = path.at(-1);
  if (value !== undefined || typeof last !== "number") return withValueAt(object, path, value);
  const list = valueAt(object, path.slice(0, -1)) as unknown[];
  return withValueAt(object, path.slice(0, -1), list.toSpliced(last, 1));
}

/** Without its identity, an object would not render, or would not be an update. */
function isSameObject(a: KubeObject, b: KubeObject): boolean {
  const identity = [["apiVersion"], ["kind"], ["metadata", "name"], ["metadata", "namespace"]];
  return identity.every((path) => valueAt(a, path) === valueAt(b, path));
}

function fieldOf(path: FieldPath): string {
  return path.slice(-2).map((step) => typeof step === "number" ? "[]" : step).join(".");
}

function pathsIn(value: unknown, path: FieldPath = []): FieldPath[] {
  if (typeof value !== "object" || value === null) return [];
  return Object.entries(value).flatMap(([key, item]) => {
    const below = [...path, Array.isArray(value) ? Number(key) : key];
    return [below, ...pathsIn(item, below)];
  });
}

/** A linear congruential generator, of which only the high bits are used. */
function pickerFor(seed: number): Spot["pick"] {
  let state = seed;
  return (items) => {
    state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
    return items[Math.floor(state / 2 ** 32 * items.length)];
  };
}
