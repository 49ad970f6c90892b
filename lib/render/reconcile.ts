import { fail, mapAll, mapAllAsync } from "../base/fault.ts";
import { LIMITS } from "../base/limits.ts";
import type { Loaded } from "../load/load.ts";
import type { Registered, Work } from "../manager/controller.ts";
import { findDependencies } from "../manager/inputs.ts";
import { type Manager, reconcilerFor, refuseUnhandled } from "../manager/manager.ts";
import { emitJson } from "../manifest/emit.ts";
import { isMeantForNyl } from "../manifest/nyl_api.ts";
import { metadataText, placeOf, type Resource } from "../manifest/resource.ts";
import { isCovered } from "../repository/paths.ts";

/** Replaces each resource that a controller handles by its output, in place and concurrently, until none is left. */
export function reconcile(
  manager: Manager,
  loaded: Loaded,
  compareWithPlaceholders: Work["compareWithPlaceholders"],
): Promise<Resource[]> {
  const { context } = loaded;
  const { log, maxDepth } = context.session;
  let nested = 0;

  async function expandAll(resources: Resource[], chain: Resource[]): Promise<Resource[]> {
    const handlers = mapAll(resources, ({ object }) => reconcilerFor(manager, object, context), placeOf);
    const open = [...resources.keys()].filter((index) => handlers[index] || isMeantForNyl(resources[index].object));
    if (open.length === 0) return resources;
    const outputs = await mapAllAsync(
      open,
      (index) => expand(resources[index], handlers[index], chain),
      (index) => placeOf(chain[0] ?? resources[index]),
    );
    const replaced = new Map(open.map((index, position) => [index, outputs[position]]));
    return resources.flatMap((resource, index) => replaced.get(index) ?? resource);
  }

  async function expand(resource: Resource, handler: Registered | undefined, parents: Resource[]): Promise<Resource[]> {
    if (!handler) refuseUnhandled(manager, resource);
    const chain = [...parents, resource];
    if (parents.some(({ object }) => emitJson(object) === emitJson(resource.object))) refuseChain("a cycle", chain);
    if (chain.length > maxDepth) refuseChain(`more than ${maxDepth} levels (--max-depth)`, chain);
    if (parents.length > 0) {
      if (++nested > LIMITS.nestedExpansions) {
        refuseChain(`more than ${LIMITS.nestedExpansions} nested resources`, [chain[0]]);
      }
      requireForeseen(resource, handler, chain);
    }
    const debug = (message: string): void => log.debug(handler.controller, message);
    const output = await handler.reconcile(resource, { ...loaded, manager, debug, compareWithPlaceholders });
    context.secretTracker.record(output);
    if (context.holdsSecrets) await compareWithPlaceholders();
    return expandAll(output, chain);
  }

  let foreseen: Set<string> | "anything" | undefined;
  /** Path annotations and `affected` rely on inputs that were worked out before anything was expanded. */
  function requireForeseen(resource: Resource, handler: Registered, chain: Resource[]): void {
    // A file without a release gets no generated Application, and has no place to list its inputs.
    const { release } = loaded;
    if (!release) return;
    if (foreseen === undefined) {
      const { paths, unknown } = findDependencies(manager, loaded);
      foreseen = unknown ? "anything" : new Set(paths);
    }
    const known = foreseen;
    if (known === "anything") return;
    for (const reference of handler.dependencies.flatMap(({ references }) => references(resource, loaded))) {
      if (!("path" in reference || "unknown" in reference)) continue;
      if ("path" in reference ? isCovered(reference.path, known) : release.inputs.length > 0) continue;
      const needs = "path" in reference ? `"${reference.path}"` : `files of its own (${reference.unknown})`;
      fail(`${describe(chain)} needs ${needs}, which could not be foreseen`, {
        hint: "List the paths under spec.inputs in the NylRelease.",
      });
    }
  }

  return expandAll(loaded.resources, []);
}

function describe(chain: Resource[]): string {
  return chain.map(({ object }) => `${object.kind} ${metadataText(object, "name") ?? "(unnamed)"}`).join(" -> ");
}

function refuseChain(what: string, chain: Resource[]): never {
  fail(`expanding goes through ${what}: ${describe(chain)}`);
}
