import { type FieldPath, isMapping, type Mapping, own } from "../base/data.ts";
import { emitJson } from "./emit.ts";

export interface Field {
  path: FieldPath;
  value: unknown;
}

/**
 * The values, other than null, at a pattern such as `spec.volumes.*.secret`, in which `*` stands for each item of a
 * list. `keysFor` gives the keys of a mapping that another step stands for.
 */
export function findFields(
  root: unknown,
  pattern: string,
  keysFor: (mapping: Mapping, step: string) => string[] = (_, step) => [step],
): Field[] {
  const steps = pattern.split(".");
  const found: Field[] = [];

  function follow(value: unknown, path: FieldPath): void {
    if (value === null || value === undefined) return;
    const step = steps[path.length];
    if (step === undefined) found.push({ path, value });
    else if (step === "*" && Array.isArray(value)) value.forEach((item, index) => follow(item, [...path, index]));
    else if (step !== "*" && isMapping(value)) {
      for (const key of keysFor(value, step)) if (Object.hasOwn(value, key)) follow(value[key], [...path, key]);
    }
  }

  follow(root, []);
  return found;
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
