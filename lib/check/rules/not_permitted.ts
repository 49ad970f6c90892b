import { listAgainst, permitsDestination, permitsRepository, permitsSourceNamespace } from "../../argocd/projects.ts";
import { isAppliedOnSync } from "../../argocd/sync_hooks.ts";
import { cached, textAt } from "../../base/data.ts";
import { formatPlace } from "../../base/fault.ts";
import { sourcesOf } from "../../argocd/application_spec.ts";
import { type Owned, ownedBy } from "../../fleet/objects.ts";
import { formatIdentity } from "../../manifest/identity.ts";
import { placeOf } from "../../manifest/resource.ts";
import { assumedScopeIn, knownScopeIn } from "../known_scope.ts";
import { type DeployedProject, type Governed, governedIn } from "../projects.ts";
import { type Flaw, type FleetSubject, foundIn, type Rule } from "../rule.ts";

/** An Application's AppProject forbids its repository, its destination, or one of its objects. */
export const notPermitted: Rule<"fleet"> = {
  name: "not-permitted",
  severity: "error",
  scope: "fleet",
  find: (subject) =>
    governedIn(subject).flatMap((governed) => {
      const { project, rendered } = governed;
      if (!project) return [];
      const ofSpec = flawsOfSpec(governed, project);
      // Argo CD does not look at the objects of an Application whose spec it refuses.
      const flaws = ofSpec.length > 0 ? ofSpec : flawsOfObjects(governed, project, subject);
      return foundIn(rendered.member, flaws);
    }),
};

function flawsOfSpec(governed: Governed, project: DeployedProject): Flaw[] {
  const { application, namespace, projectName, cluster } = governed;
  const flaws: Flaw[] = [];
  const refuse = (field: string[], what: string, list: string): number =>
    flaws.push({
      ...placeOf(application, field),
      message: `the project ${projectName} does not permit ${what}`,
      hint: hintAt(list, project),
    });

  const livesElsewhere = namespace !== "" && project.namespace !== "" && namespace !== project.namespace;
  if (livesElsewhere && !permitsSourceNamespace(project, namespace)) {
    refuse(["metadata", "namespace"], `Applications that live in the namespace ${namespace}`, "sourceNamespaces");
  }
  for (const url of new Set(sourcesOf(application.object).flatMap((source) => textAt(source, ["repoURL"]) || []))) {
    if (!permitsRepository(project, url)) refuse(["spec", "project"], `the repository ${url}`, "sourceRepos");
  }
  const destination = textAt(application.object, ["spec", "destination", "namespace"]) ?? "";
  if (!permitsDestination(project, cluster, destination)) {
    const place = destination === "" ? "a destination without a namespace" : `the namespace ${destination}`;
    refuse(["spec", "destination"], `${place} on ${cluster.name ?? cluster.server}`, "destinations");
  }
  return flaws;
}

function flawsOfObjects(governed: Governed, project: DeployedProject, subject: FleetSubject): Flaw[] {
  const { rendered, projectName, cluster } = governed;
  const scope = assumedScopeIn(subject);
  const knownScope = knownScopeIn(subject);
  const permitted = new Map<string, boolean>();
  const permitsNamespace = (namespace: string): boolean =>
    cached(permitted, namespace, () => permitsDestination(project, cluster, namespace));

  /** The list that keeps an object out, if its kind has this scope. */
  function listFor({ identity }: Owned, assumed: "cluster" | "namespace"): string | undefined {
    const list = listAgainst(project, identity, assumed);
    if (list !== undefined || assumed === "cluster") return list;
    return permitsNamespace(identity.namespace) ? undefined : "destinations";
  }

  return ownedBy(rendered, scope).filter(({ object }) => isAppliedOnSync(object)).flatMap((owned): Flaw[] => {
    const known = knownScope(owned.object);
    const list = listFor(owned, known ?? "namespace");
    // A kind whose CRD is not known passes if it would with either scope.
    if (list === undefined || (known === undefined && listFor(owned, "cluster") === undefined)) return [];
    const { identity } = owned;
    const what = list === "destinations" ? `the namespace ${identity.namespace}` : `the kind ${identity.kind}`;
    return [{
      ...placeOf(owned),
      message: `${formatIdentity(identity)}: the project ${projectName} does not permit ${what}`,
      hint: hintAt(list, project),
      object: identity,
    }];
  });
}

function hintAt(list: string, { resource }: DeployedProject): string {
  return `Change the Application, or the project's ${list} in ${formatPlace(placeOf(resource, ["spec", list]))}.`;
}
