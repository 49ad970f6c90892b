import { fail } from "../base/fault.ts";
import { suggest } from "../base/nearest.ts";
import { sameType } from "../manifest/identity.ts";
import { NYL_API } from "../manifest/nyl_api.ts";
import { type KubeObject, placeOf, type Resource } from "../manifest/resource.ts";
import type { Context } from "../project/context.ts";
import type { Controller, DeletionGuard, Manager, Registered } from "./controller.ts";

export type { Manager };

export function createManager(controllers: readonly Controller[]): Manager {
  const reconcilers: Registered[] = [];
  const guards: DeletionGuard[] = [];
  const names = new Set<string>();
  for (const { name, setup } of controllers) {
    if (!/^[a-z-]+$/.test(name)) throw new Error(`Cannot add controller "${name}": use lower-case letters and "-"`);
    if (names.has(name)) throw new Error(`Cannot add controller "${name}": the name is taken`);
    names.add(name);
    setup({
      register: (reconciler) => reconcilers.push({ ...reconciler, controller: name }),
      guard: (guard) => guards.push(guard),
    });
  }
  return { reconcilers, guards };
}

export function reconcilerFor(manager: Manager, object: KubeObject, context: Context): Registered | undefined {
  return manager.reconcilers.find(({ kind, handles }) => kind ? sameType(kind, object) : handles(object, context));
}

/** For a resource that is meant for nyl and that no controller handles. */
export function refuseUnhandled(manager: Manager, resource: Resource): never {
  const { apiVersion, kind } = resource.object;
  const known = [{ apiVersion: NYL_API, kind: "NylRelease" }, ...manager.reconcilers.flatMap((it) => it.kind ?? [])];
  const right = known.find((it) => it.kind === kind)?.apiVersion;
  const hint = right === apiVersion
    ? `A ${kind} has to stand in the release's own file.`
    : right
    ? `Write apiVersion: ${right}`
    : suggest(kind, known.map((it) => it.kind));
  fail(`nyl does not handle ${kind} of ${apiVersion}`, { ...placeOf(resource, ["kind"]), hint });
}
