import { ignoreRulesOf } from "../argocd/ignore_differences.ts";
import { defaultNamespace, mainSource, type Member, sourcesIn } from "../fleet/member.ts";
import { syncedBy, syncOptionsOf } from "../fleet/synced_by.ts";
import { pathAnnotationText } from "../fleet/transfer.ts";
import { DEFAULT_PROFILE } from "../project/project.ts";
import { dirOf } from "../repository/paths.ts";

/**
 * What the rules for one Application know of it. It is plain data that is copied to a worker for each Application, and so
 * holds only the fields that those rules read.
 */
export interface ApplicationFacts {
  name: string;
  kind: Member["kind"];
  /** The text of its path annotation. A root and an ApplicationSet have none. */
  pathAnnotation: string | undefined;
  /** For a root, these are those of the Application that deploys it. Undefined if there is no such Application. */
  syncOptions: string[] | undefined;
  /** The `spec.ignoreDifferences` of that same Application. */
  ignoreRules: unknown[];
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
    kind: member.kind,
    pathAnnotation: pathAnnotationText(member),
    syncOptions: syncOptionsOf(member),
    ignoreRules: ignoreRulesOf(syncedBy(member)),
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
