import { textAt } from "../base/data.ts";
import type { Rendered } from "../fleet/member_result.ts";
import { scopeIn } from "../fleet/objects.ts";
import argoCd from "../schema/argocd.json" with { type: "json" };
import { definedKind, groupOf, isCrd, type Scope, scopeAmong } from "../manifest/identity.ts";
import type { KubeObject } from "../manifest/resource.ts";
import { builtInKinds } from "../schema/built_in.ts";
import { type FleetSubject, sharedByRules } from "./rule.ts";

/** Whether an object lives in a namespace. Undefined for a kind that is not built in and whose CRD is not known. */
export type KnownScope = (object: KubeObject) => "cluster" | "namespace" | undefined;

/** The scope of every kind, by the CRDs that the fleet deploys. Any other custom kind is taken to be namespaced. */
export const assumedScopeIn = sharedByRules(({ rendered }: FleetSubject): Scope => scopeIn(rendered));

export const knownScopeIn = sharedByRules(({ rendered, definitions }: FleetSubject): KnownScope => {
  const crds: KubeObject[] = [...argoCd.definitions, ...definitions, ...rendered.flatMap(crdsOf)];
  const custom = new Map(crds.map((crd) => [definedKind(crd), textAt(crd, ["spec", "scope"])]));
  const builtIn = scopeAmong([]);
  return ({ apiVersion, kind }) => {
    const group = groupOf(apiVersion);
    if (builtInKinds().get(apiVersion)?.has(kind)) return builtIn(group, kind);
    if (!custom.has(`${group}/${kind}`)) return undefined;
    return custom.get(`${group}/${kind}`) === "Cluster" ? "cluster" : "namespace";
  };
});

function crdsOf({ resources }: Rendered): KubeObject[] {
  return resources.map(({ object }) => object).filter(isCrd);
}
