// Says which member of the base's fleet is which member of the head's.

import { isSameCluster } from "../argocd/clusters.ts";
import { policyOfSet } from "../argocd/set_policy.ts";
import { definitionOf, type Member } from "../fleet/member.ts";
import { isSameValue } from "../report/compare.ts";
import type { Sides } from "./sides.ts";

export type Pair = Sides<Member>;

type Likeness = (base: Member, head: Member) => boolean;

const hasSameParent: Likeness = (base, head) => parentName(base) === parentName(head);
const isDefinedAlike: Likeness = (base, head) => !isRedefined({ base, head });

/** A fleet may define one name twice. Each such member is then paired with the one that it most resembles. */
const LIKENESSES: Likeness[][] = [[hasSameParent, isDefinedAlike], [isDefinedAlike], [hasSameParent], []];

/** A pair for each member of the head, in their order, and then one for each member that only the base has. */
export function pairMembers(base: readonly Member[], head: readonly Member[]): Pair[] {
  const headsByName = Map.groupBy(head, qualifiedName);
  const baseOf = new Map<Member, Member>();
  for (const [name, namesakes] of Map.groupBy(base, qualifiedName)) {
    matchNamesakes(namesakes, headsByName.get(name) ?? [], baseOf);
  }
  const paired = new Set(baseOf.values());
  return [
    ...head.map((member) => ({ base: baseOf.get(member), head: member })),
    ...base.filter((member) => !paired.has(member)).map((member) => ({ base: member, head: undefined })),
  ];
}

function matchNamesakes(bases: readonly Member[], heads: readonly Member[], baseOf: Map<Member, Member>): void {
  const unpaired = new Set(bases);
  const isOnlyChoice = bases.length === 1 && heads.length === 1;
  for (const tests of isOnlyChoice ? [[]] : LIKENESSES) {
    for (const base of unpaired) {
      const head = heads.find((it) =>
        !baseOf.has(it) && haveSameHome(base, it) && tests.every((test) => test(base, it))
      );
      if (!head) continue;
      baseOf.set(head, base);
      unpaired.delete(base);
    }
  }
}

function qualifiedName(member: Member): string {
  return member.kind === "root" ? "" : `${member.namespace || "argocd"}/${member.name}`;
}

/** Whether the two Application objects live in one cluster, wherever they deploy to. */
function haveSameHome(base: Member, head: Member): boolean {
  return base.kind === "root" || head.kind === "root" || isSameCluster(base.parent.cluster, head.parent.cluster);
}

function parentName(member: Member): string | undefined {
  return member.kind === "root" ? undefined : member.parent.name;
}

/** Whether the Application or ApplicationSet object itself differs. */
export function isRedefined({ base, head }: Pair): boolean {
  return !isSameValue(base && definitionOf(base)?.object, head && definitionOf(head)?.object);
}

/** Why an Application keeps the definition that it was created with, although its set now gives it another. */
export function whyNotUpdated(pair: Pair): string | undefined {
  const { base, head } = pair;
  if (!base || head?.kind !== "application" || head.parent.kind !== "set") return undefined;
  const { name, resource, installation } = head.parent;
  const policy = policyOfSet(resource.object, installation);
  if (policy.updates || !isRedefined(pair)) return undefined;
  return `${name} has the policy ${policy.name}, so the Application does not get its new definition`;
}

/** What is known of an ApplicationSet can be compared only as long as the same part of it is unknown on both sides. */
export function setHidesChildren({ base, head }: Pair): boolean {
  if (base?.kind !== "set" || head?.kind !== "set") return false;
  return base.expansion.unknowable.join() !== head.expansion.unknowable.join();
}
