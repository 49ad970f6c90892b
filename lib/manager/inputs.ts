import { mapAll } from "../base/fault.ts";
import type { Loaded } from "../load/load.ts";
import { placeOf } from "../manifest/resource.ts";
import { expandBraces, isWild } from "../source/glob.ts";
import { resolvePath } from "../source/paths.ts";
import type { FileReference } from "./controller.ts";
import { type Manager, reconcilerFor } from "./manager.ts";

/** A release's part of the dependency index. */
export interface Inputs {
  /** Every path that the render reads. */
  paths: Set<string>;
  /** The field that led to a path, for those that a dependency names. */
  fields: Map<string, string>;
  /** Why there may be more, if only rendering can tell. */
  unknown?: string;
}

/** Works out what a release depends on without reconciling it: no program runs, and nothing is fetched. */
export function inputsOf(manager: Manager, loaded: Loaded): Inputs {
  const { context, release, resources } = loaded;
  const inputs: Inputs = { paths: context.tree.reads, fields: new Map() };
  const add = (field: string, reference: FileReference): void => {
    if ("unknown" in reference) inputs.unknown ??= reference.unknown;
    else {
      context.tree.kind(reference.path);
      inputs.fields.set(reference.path, field);
    }
  };

  mapAll(resources, (resource) => {
    for (const { field, references } of reconcilerFor(manager, resource.object, context)?.dependencies ?? []) {
      for (const reference of references(resource, loaded)) add(`${resource.object.kind} ${field}`, reference);
    }
  }, placeOf);
  mapAll(release?.inputs.flatMap(expandBraces) ?? [], (pattern) => {
    add("NylRelease spec.inputs", { path: resolvePath(context.dir, fixedPart(pattern)) });
  }, () => placeOf(release!.resource, ["spec", "inputs"]));
  return inputs;
}

/** Argo CD's globs are weaker than ours, so a glob stands for the whole folder in which it starts. */
function fixedPart(pattern: string): string {
  const segments = pattern.split("/");
  const wild = segments.findIndex(isWild);
  return wild === -1 ? pattern : [...segments.slice(0, wild), "."].join("/");
}
