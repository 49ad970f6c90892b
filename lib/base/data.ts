/** A YAML, JSON or TOML mapping. Its keys come from users, so read and write them with `own` and `put`. */
export type Mapping = Record<string, unknown>;

export function isMapping(value: unknown): value is Mapping {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

/** The value under `key`, never one inherited from Object.prototype. */
export function own(value: unknown, key: string): unknown {
  return isMapping(value) && Object.hasOwn(value, key) ? value[key] : undefined;
}

/** Sets a key, even `__proto__`. */
export function put(mapping: Mapping, key: string, value: unknown): void {
  if (key !== "__proto__") mapping[key] = value;
  else Object.defineProperty(mapping, key, { value, enumerable: true, writable: true, configurable: true });
}

/** The way to a value in an object: a key for each mapping on the way, and an index for each list. */
export type FieldPath = readonly (string | number)[];

/** A path as people write it: `spec.ports[0].name`. */
export function formatField(path: FieldPath): string {
  return path.map((step, index) => typeof step === "number" ? `[${step}]` : index === 0 ? step : `.${step}`).join("");
}

/** The value at a path, or undefined if there is none. */
export function valueAt(value: unknown, path: FieldPath): unknown {
  let current = value;
  for (const step of path) {
    if (current === undefined) return undefined;
    current = typeof step === "string" ? own(current, step) : Array.isArray(current) ? current[step] : undefined;
  }
  return current;
}

export function textAt(value: unknown, path: FieldPath): string | undefined {
  const found = valueAt(value, path);
  return typeof found === "string" ? found : undefined;
}

/** The list at `path`, or an empty one. */
export function listAt(value: unknown, path: FieldPath): unknown[] {
  const found = valueAt(value, path);
  return Array.isArray(found) ? found : [];
}

/** A copy of `parent` with the value at `path` replaced, or removed if `value` is undefined. The rest is shared. */
export function withValueAt(parent: Mapping, path: FieldPath, value: unknown): Mapping;
export function withValueAt(parent: unknown, path: FieldPath, value: unknown): unknown;
export function withValueAt(parent: unknown, [step, ...rest]: FieldPath, value: unknown): unknown {
  if (step === undefined) return value;
  const child = valueAt(parent, [step]);
  if (value === undefined && child === undefined) return parent;
  const inner = withValueAt(child, rest, value);
  if (typeof step === "number") return (parent as unknown[]).with(step, inner);
  const copy = { ...isMapping(parent) && parent };
  if (inner === undefined) delete copy[step];
  else put(copy, step, inner);
  return copy;
}

/** `over` laid on `base`: mappings merge key by key, and anything else replaces. */
export function merge(base: Mapping, over: Mapping): Mapping {
  const merged = { ...base };
  for (const [key, value] of Object.entries(over)) {
    const below = own(base, key);
    put(merged, key, isMapping(below) && isMapping(value) ? merge(below, value) : value);
  }
  return merged;
}

/** Orders text by code unit, the same in every locale. */
export function compareText(a: string, b: string): number {
  return a < b ? -1 : a > b ? 1 : 0;
}

/** The value stored under `key`, made and stored first if there is none. */
export function cached<K, V>(map: Map<K, V> | WeakMap<K & object, V>, key: K, make: () => V): V {
  let value = map.get(key as K & object);
  if (value === undefined) map.set(key as K & object, value = make());
  return value;
}

/** Puts off `make` until its value is first wanted. */
export function once<T>(make: () => T): () => T {
  let made: { value: T } | undefined;
  return () => (made ??= { value: make() }).value;
}
