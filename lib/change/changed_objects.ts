// The objects that differ between the two sides of one Application.

import { exclusionTest } from "../argocd/deployed_objects.ts";
import { ignoreRulesOf, isIgnored } from "../argocd/ignore_differences.ts";
import { withValueAt } from "../base/data.ts";
import { type Child, defaultNamespace, definitionOf, sourcesIn } from "../fleet/member.ts";
import { handlingOf, type Rendered } from "../fleet/member_result.ts";
import { identityOf, type Owned, ownedBy } from "../fleet/objects.ts";
import type { Placed } from "../manager/controller.ts";
import { identityKey, type Scope } from "../manifest/identity.ts";
import type { KubeObject } from "../manifest/resource.ts";
import { compareObjects } from "../report/compare.ts";
import type { Change } from "../report/report.ts";
import { isRedefined, setHidesChildren, whyNotUpdated } from "./pairs.ts";
import type { Stabilised } from "./rendered_pairs.ts";
import { mapSides, type Sides } from "./sides.ts";

export function changedObjects(sides: Sides<Stabilised>, scope: Scope): Change[] {
  const changes = changesBetween(sides, scope);
  const { base, head } = sides;
  if (!base?.again || !head?.again) return changes;
  // A minute that ends between the first renders makes a field look unstable on one side only.
  const unchanged = new Set(ownedBy(head.again, scope).map(({ identity }) => identityKey(identity)));
  for (const { identity } of changesBetween({ base: base.again, head: head.again }, scope)) {
    unchanged.delete(identityKey(identity));
  }
  return changes.filter(({ identity }) => !unchanged.has(identityKey(identity)));
}

function changesBetween({ base, head }: Sides<Rendered>, scope: Scope): Change[] {
  // One kind of source writes the namespace into objects where another leaves that to Argo CD.
  const changesKind = base !== undefined && head !== undefined && kindsOfSource(base) !== kindsOfSource(head);
  const objectsOf = (side: Rendered | undefined): Owned[] => {
    if (!side) return [];
    return changesKind ? ownedBy(side, scope).map(inItsNamespace) : ownedBy(side, scope);
  };
  const handling = head && handlingOf(head.member);
  const rules = ignoreRulesOf(head && definitionOf(head.member)?.object, handling?.ignoreRules);
  // An object whose kind is newly excluded stays in the cluster, unmanaged.
  const isExcluded = handling && exclusionTest(handling);
  const baseObjects = objectsOf(base).filter(({ object }) => !isExcluded?.(object));
  return compareObjects(baseObjects, objectsOf(head), {
    isIgnored: ({ object, identity }, field) => isIgnored(rules, object, identity, field) === "yes",
  });
}

function kindsOfSource({ member }: Rendered): string {
  return [...new Set(sourcesIn(member).map(({ inputs }) => inputs.kind))].join();
}

function inItsNamespace(owned: Owned): Owned {
  const object = withValueAt(owned.object, ["metadata", "namespace"], owned.identity.namespace || undefined);
  return { ...owned, object: object as KubeObject, verbatim: false };
}

/** The change to an Application's own object. */
export function changedDefinition(base: Child, head: Child, scope: Scope): Change[] {
  const placed = ({ resource, parent }: Child): Placed => (
    { object: resource.object, identity: identityOf(resource, scope, defaultNamespace(parent)) }
  );
  return compareObjects([placed(base)], [placed(head)]);
}

function countNotPreviewed({ bySource }: Rendered): number {
  return bySource.filter(({ notPreviewed }) => notPreviewed).length;
}

/** If a source is rendered on one side only, all its objects would seem to be added or removed. */
export function isComparable(sides: Sides<Rendered>): boolean {
  const { base, head } = sides;
  if (!base || !head) return true;
  const pair = mapSides(sides, ({ member }) => member);
  if (head.member.kind === "set") return !setHidesChildren(pair);
  if (whyNotUpdated(pair) !== undefined) return false;
  if (countNotPreviewed(base) !== countNotPreviewed(head)) return false;
  return !head.notPreviewed || !isRedefined(pair);
}
