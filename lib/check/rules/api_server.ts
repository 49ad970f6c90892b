// The API server would refuse an object, or drop one of its fields. lib/schema says why, under the name of a rule.

import { once } from "../../base/data.ts";
import type { Rendered } from "../../fleet/member_result.ts";
import { groupOf } from "../../manifest/identity.ts";
import type { Resource } from "../../manifest/resource.ts";
import { capabilitiesOf } from "../../project/capabilities.ts";
import { findUpwards, loadProject } from "../../project/project.ts";
import { PROJECT_FILE, type Settings } from "../../project/project_file.ts";
import type { Rule as RuleName } from "../../project/rules.ts";
import type { RepositoryState } from "../../project/session.ts";
import type { Tree } from "../../repository/tree.ts";
import argoCd from "../../schema/argocd.json" with { type: "json" };
import { isBuiltIn } from "../../schema/built_in.ts";
import { checkResource, type SchemaFault } from "../../schema/check.ts";
import { type Definitions, definitionsAmong } from "../../schema/custom.ts";
import { resemblesPlaceholder } from "../../secrets/placeholders.ts";
import { type ProjectPlace, projectPlaceOf } from "../application_facts.ts";
import { type AnyRule, type ApplicationSubject, type FleetSubject, sharedByRules } from "../rule.ts";

const NAMES: RuleName[] = ["invalid-field", "missing-field", "unknown-field", "unknown-kind", "removed-api"];

/** An object of Kubernetes' own kinds is checked with its Application. Any other may have its CRD in another Application. */
export const apiServer: AnyRule[] = NAMES.flatMap((name): AnyRule[] => {
  const ofThisRule = (faults: SchemaFault[]): SchemaFault[] => faults.filter(({ rule }) => rule === name);
  return [
    { name, severity: "error", scope: "application", find: (subject) => ofThisRule(builtInKindFaults(subject)) },
    { name, severity: "error", scope: "fleet", find: (subject) => ofThisRule(customKindsIn(subject).faults) },
  ];
});

const builtInKindFaults = sharedByRules(({ facts, result, renderer }: ApplicationSubject): SchemaFault[] => {
  const check = checkerFor(result, facts.project, renderer, new Map());
  return result.resources.filter(({ object }) => isBuiltIn(object)).flatMap((resource) => check(resource) ?? []);
});

interface CustomKinds {
  faults: (SchemaFault & { application: string })[];
  /** The kind of each object that has no schema, as kubectl writes it: `Certificate.cert-manager.io`. */
  withoutSchema: string[];
}

export const customKindsIn = sharedByRules(({ preview, rendered, definitions: given }: FleetSubject): CustomKinds => {
  const found: CustomKinds = { faults: [], withoutSchema: [] };
  // Two clusters may have different releases of one operator.
  for (const onCluster of Map.groupBy(rendered, ({ member }) => member.cluster.id).values()) {
    const objects = onCluster.flatMap(({ resources }) => resources.map(({ object }) => object));
    const definitions = definitionsAmong([...argoCd.definitions, ...given, ...objects]);
    for (const one of onCluster) {
      const check = once(() => checkerFor(one, projectPlaceOf(one.member), preview, definitions));
      for (const resource of one.resources.filter(({ object }) => !isBuiltIn(object))) {
        const faults = check()(resource);
        if (faults) found.faults.push(...faults.map((fault) => ({ ...fault, application: one.member.name })));
        else found.withoutSchema.push(`${resource.object.kind}.${groupOf(resource.object.apiVersion)}`);
      }
    }
  }
  return found;
});

/** Makes the check for one member's resources. It gives undefined for a resource that has no schema. */
function checkerFor(
  { secretFiles }: Pick<Rendered, "secretFiles">,
  project: ProjectPlace,
  { session, tree }: RepositoryState,
  definitions: Definitions,
): (resource: Resource) => SchemaFault[] | undefined {
  const capabilities = once(() => capabilitiesOf(session, () => settingsAt(tree.view(), project)));
  const isPlaceholder = secretFiles.length > 0 ? resemblesPlaceholder : undefined;
  return (resource) => checkResource(resource, { definitions, capabilities }, isPlaceholder);
}

function settingsAt(tree: Tree, { dir, profile }: ProjectPlace): Settings {
  try {
    return loadProject(tree, findUpwards(tree, dir, [PROJECT_FILE]), profile).settings;
  } catch {
    // An Application that needs its nyl.toml has reported what is wrong with it.
    return {};
  }
}
