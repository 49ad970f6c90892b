import { adjustableApplication } from "../../argocd/application_schema.ts";
import { fail } from "../../base/fault.ts";
import { didYouMean } from "../../base/nearest.ts";
import { expandBraces, isWild } from "../../source/glob.ts";
import { splitFieldPath } from "./field_pattern.ts";

/** The parts of a valibot schema that lead to others. */
interface Shape {
  wrapped?: Shape;
  entries?: Record<string, Shape>;
  item?: Shape;
}

function childrenOf({ wrapped, entries = {}, item }: Shape): [name: string, shape: Shape][] {
  return wrapped ? childrenOf(wrapped) : item ? [["*", item]] : Object.entries(entries);
}

function withDescendants(shape: Shape): Shape[] {
  return [shape, ...childrenOf(shape).flatMap(([, child]) => withDescendants(child))];
}

/** Refuses a segment that is a slip for a field of an Application. `fixed` are the paths that its schema leaves out. */
export function refuseMisspeltPath(pattern: string, fixed: readonly string[]): void {
  for (const segments of expandBraces(pattern).map(splitFieldPath)) {
    let shapes = [adjustableApplication as Shape];
    for (const [index, segment] of segments.entries()) {
      const children = shapes.flatMap(childrenOf);
      if (segment === "**") shapes = [...new Set(shapes.flatMap(withDescendants))];
      else shapes = children.filter(([name]) => isWild(segment) || name === segment).map(([, shape]) => shape);
      if (shapes.length > 0 || isWild(segment)) continue;

      const parent = segments.slice(0, index).map((it) => `${it}.`).join("");
      const others = fixed.filter((it) => it.startsWith(parent)).map((it) => it.slice(parent.length).split(".")[0]);
      const names = [...children.map(([name]) => name).filter((name) => name !== "*"), ...others];
      const hint = names.includes(segment) ? undefined : didYouMean(segment, names);
      if (hint === undefined) break;
      fail(`the denied path ${pattern} denies nothing, since an Application has no field "${segment}" there`, { hint });
    }
  }
}
