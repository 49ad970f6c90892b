import { compareText, once } from "../../base/data.ts";
import { groupOf } from "../../manifest/identity.ts";
import type { KubeObject, Resource } from "../../manifest/resource.ts";
import { capabilitiesOf } from "../../project/capabilities.ts";
import { DEFAULT_PROFILE, findUpwards, loadProject } from "../../project/project.ts";
import { PROJECT_FILE, type Settings } from "../../project/project_file.ts";
import type { RepositoryState } from "../../project/session.ts";
import { dirOf } from "../../repository/paths.ts";
import type { Tree } from "../../repository/tree.ts";
import argoCd from "../../schema/argocd.json" with { type: "json" };
import { isBuiltIn } from "../../schema/built_in.ts";
import { checkResource } from "../../schema/check.ts";
import { type Definitions, definitionsAmong } from "../../schema/custom.ts";
import { resemblesPlaceholder } from "../../secrets/placeholders.ts";
import type { Member, MemberResult } from "../member.ts";
import type { RenderedMember } from "../render_fleet.ts";
import { type Finding, foundIn } from "./finding.ts";

/** Where to look for the nyl.toml that says which Kubernetes a member goes to, and which of its profiles counts. */
export interface ProjectPlace {
  dir: string;
  profile: string;
}

/** From the folder of a release in this repository, and else from that of the root file. */
export function projectPlaceOf({ local, inputs: { path, nyl }, job: { root } }: Member): ProjectPlace {
  return {
    dir: local && nyl ? dirOf(path) : root?.dir ?? ".",
    profile: nyl?.profile ?? root?.profile ?? DEFAULT_PROFILE,
  };
}

/** Holds the objects of Kubernetes' own kinds to their schemas, which no other Application can change. */
export function checkBuiltInKinds(result: MemberResult, project: ProjectPlace, state: RepositoryState): Finding[] {
  const check = checkerFor(result, project, state, new Map());
  return result.resources.filter(({ object }) => isBuiltIn(object)).flatMap((resource) => check(resource)!);
}

/** Holds all other objects of one or more fleets to the CRDs of their clusters, and counts those that have none. */
export class CustomKindCheck {
  readonly #state: RepositoryState;
  readonly #definitions: readonly KubeObject[];
  /** The most objects without a schema that one fleet had, by kind. */
  readonly #unchecked = new Map<string, number>();

  /** `definitions` are CRDs that every cluster has beside Argo CD's, unless the fleet deploys its own for the same kind. */
  constructor(state: RepositoryState, definitions: readonly KubeObject[]) {
    this.#state = state;
    this.#definitions = [...argoCd.definitions, ...definitions];
  }

  check(members: readonly RenderedMember[]): Finding[] {
    const unchecked: KubeObject[] = [];
    // Two clusters may have different releases of one operator.
    const findings = [...Map.groupBy(members, ({ cluster }) => cluster).values()].flatMap((onCluster) => {
      const objects = onCluster.flatMap(({ resources }) => resources.map(({ object }) => object));
      const definitions = definitionsAmong([...this.#definitions, ...objects]);
      return onCluster.flatMap((member) => {
        const check = once(() => checkerFor(member, projectPlaceOf(member), this.#state, definitions));
        return member.resources.filter(({ object }) => !isBuiltIn(object)).flatMap((resource) => {
          const findings = check()(resource);
          if (!findings) unchecked.push(resource.object);
          return foundIn(member, findings ?? []);
        });
      });
    });
    for (const [kind, { length }] of Map.groupBy(unchecked, (it) => `${it.kind}.${groupOf(it.apiVersion)}`)) {
      this.#unchecked.set(kind, Math.max(length, this.#unchecked.get(kind) ?? 0));
    }
    return findings;
  }

  /** By kind as kubectl writes it, `Certificate.cert-manager.io`, with the commonest first. */
  withoutSchema(): Record<string, number> {
    return Object.fromEntries([...this.#unchecked].sort(([a, m], [b, n]) => n - m || compareText(a, b)));
  }
}

/** Makes the check for one member's resources. It gives undefined for a resource that has no schema. */
function checkerFor(
  { secretFiles }: MemberResult,
  project: ProjectPlace,
  { session, tree }: RepositoryState,
  definitions: Definitions,
): (resource: Resource) => Finding[] | undefined {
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
