import { defaultNamespace, definitionOf, mainSource, type Member, sourcesIn } from "../fleet/member.ts";
import { syncedBy } from "../fleet/synced_by.ts";
import type { KubeObject } from "../manifest/resource.ts";
import { DEFAULT_PROFILE } from "../project/project.ts";
import { dirOf } from "../repository/paths.ts";

/** What the rules for one Application know of it. It is plain data, which can be sent to a worker. */
export interface ApplicationFacts {
  name: string;
  /** The Application object. A root and an ApplicationSet have none. */
  application: KubeObject | undefined;
  /** The Application whose sync options count, which for a root is the one that deploys it. */
  syncedBy: KubeObject | undefined;
  /** The file or folder of its main source. */
  path: string;
  /** Where its objects go that name no namespace. */
  namespace: string | undefined;
  /** The position of the source that nyl renders, if there is one. */
  pluginSource: number | undefined;
  project: ProjectPlace;
}

/** Where to look for the nyl.toml that says which Kubernetes a member goes to, and which of its profiles counts. */
export interface ProjectPlace {
  dir: string;
  profile: string;
}

export function factsOf(member: Member): ApplicationFacts {
  const main = member.kind === "set" ? undefined : mainSource(member);
  return {
    name: member.name,
    application: main && definitionOf(member)?.object,
    syncedBy: syncedBy(member),
    path: main?.inputs.path ?? member.name,
    namespace: defaultNamespace(member),
    pluginSource: main?.inputs.kind === "nyl" ? sourcesIn(member).indexOf(main) : undefined,
    project: projectPlaceOf(member),
  };
}

/** The search starts in the folder of a release in this repository, and else in that of the root. */
export function projectPlaceOf(member: Member): ProjectPlace {
  const { isLocal, inputs: { path, nyl }, job: { root } } = mainSource(member.kind === "set" ? member.parent : member);
  return {
    dir: isLocal && nyl ? dirOf(path) : root?.dir ?? ".",
    profile: nyl?.profile ?? root?.profile ?? DEFAULT_PROFILE,
  };
}
