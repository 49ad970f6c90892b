import { isMapping } from "../base/data.ts";
import { emitJson } from "./emit.ts";

/** The paths of the innermost values that differ, such as `spec.ports[0].name`. */
export function differingFields(a: unknown, b: unknown, path: string): string[] {
  if (Array.isArray(a) && Array.isArray(b) && a.length === b.length) {
    return a.flatMap((item, index) => differingFields(item, b[index], `${path}[${index}]`));
  }
  if (!isMapping(a) || !isMapping(b)) return emitJson(a) === emitJson(b) ? [] : [path];
  return Object.keys({ ...a, ...b }).flatMap((key) => differingFields(a[key], b[key], path ? `${path}.${key}` : key));
}
