import { isMapping, own, put } from "../base/data.ts";
import { emitJson } from "./emit.ts";

/** The way to a value in an object: a key for each mapping on the way, and an index for each list. */
export type FieldPath = readonly (string | number)[];

/** A path as people write it: `spec.ports[0].name`. */
export function formatField(path: FieldPath): string {
  return path.map((step, index) => typeof step === "number" ? `[${step}]` : index === 0 ? step : `.${step}`).join("");
}

/** The value at a path, or undefined if there is none. */
export function fieldAt(value: unknown, path: FieldPath): unknown {
  let current = value;
  for (const step of path) {
    current = typeof step === "string" ? own(current, step) : Array.isArray(current) ? current[step] : undefined;
  }
  return current;
}

/** A copy of `value` with `replacement` at a path whose parent exists. All that is not on the way is shared. */
export function withField(value: unknown, [step, ...rest]: FieldPath, replacement: unknown): unknown {
  if (step === undefined) return replacement;
  const inner = withField(fieldAt(value, [step]), rest, replacement);
  if (typeof step === "number") return (value as unknown[]).with(step, inner);
  const copy = { ...value as object };
  put(copy, step, inner);
  return copy;
}

/** The paths of the innermost values that differ. Lists of different lengths differ as a whole. */
export function differingPaths(a: unknown, b: unknown, path: FieldPath = []): FieldPath[] {
  if (a === b) return [];
  if (Array.isArray(a) && Array.isArray(b) && a.length === b.length) {
    return a.flatMap((item, index) => differingPaths(item, b[index], [...path, index]));
  }
  if (!isMapping(a) || !isMapping(b)) return emitJson(a) === emitJson(b) ? [] : [path];
  return Object.keys({ ...a, ...b }).flatMap((key) => differingPaths(own(a, key), own(b, key), [...path, key]));
}
