// Finds the AppProject of each Application among those that the fleet deploys to its Argo CD.

import { LOCAL_CLUSTER } from "../argocd/application_source.ts";
import type { Installation } from "../argocd/installation.ts";
import { type DestinationCluster, type Project, readProject } from "../argocd/projects.ts";
import { globalProjectsOf } from "../argocd/projects_global.ts";
import { SETTING } from "../argocd/setting_keys.ts";
import { cached, textAt } from "../base/data.ts";
import type { Rendered } from "../fleet/member_result.ts";
import { type KubeObject, metadataText, type Resource } from "../manifest/resource.ts";
import { type FleetSubject, sharedByRules } from "./rule.ts";

/** An Application that is checked, with what its Argo CD holds it to. */
export interface Governed {
  rendered: Rendered;
  application: Resource;
  installation: Installation;
  /** The namespace of the Application itself; empty if that is not known. */
  namespace: string;
  projectName: string;
  /** Undefined if the fleet does not deploy it. */
  project: DeployedProject | undefined;
  cluster: DestinationCluster;
}

export interface DeployedProject extends Project {
  resource: Resource;
  /** A project lives in the namespace of its Argo CD. It is empty if that is not known. */
  namespace: string;
}

export const governedIn = sharedByRules(({ rendered }: FleetSubject): Governed[] => rendered.flatMap(asGoverned));

function asGoverned(rendered: Rendered): Governed[] {
  const { member } = rendered;
  const { installation } = member;
  const application = member.kind === "root" ? member.deployedBy : member.resource;
  if (member.kind === "set" || !application || !installation) return [];
  const namespace = member.kind === "root" ? metadataText(application.object, "namespace") ?? "" : member.namespace;
  const projectName = textAt(application.object, ["spec", "project"]) || "default";
  const project = projectFor(projectName, namespace, installation);
  const cluster = destinationCluster(application.object, installation);
  return [{ rendered, application, installation, namespace, projectName, project, cluster }];
}

/** An Application that lives beside one Argo CD cannot mean a project that lives beside another. */
function projectFor(name: string, namespace: string, installation: Installation): DeployedProject | undefined {
  const { byName, homes } = projectsOf(installation);
  const project = byName.get(name);
  return project && homes.has(namespace) && ![namespace, ""].includes(project.namespace) ? undefined : project;
}

interface Projects {
  byName: ReadonlyMap<string, DeployedProject>;
  /** The namespaces that have an Argo CD, by all signs. */
  homes: ReadonlySet<string | undefined>;
}

const known = new WeakMap<Installation, Projects>();

export function projectsOf(installation: Installation): Projects {
  return cached(known, installation, () => {
    const projects = installation.projects.map((resource): DeployedProject => ({
      ...withInherited(resource.object, installation),
      resource,
      namespace: metadataText(resource.object, "namespace") ?? resource.defaultNamespace ?? "",
    }));
    return {
      byName: new Map(projects.map((it) => [metadataText(it.resource.object, "name") ?? "", it])),
      homes: new Set([installation.namespace?.value ?? "argocd", ...projects.map(({ namespace }) => namespace)]),
    };
  });
}

function withInherited(appProject: KubeObject, { settings, projects, repositories, clusters }: Installation): Project {
  const name = metadataText(appProject, "name");
  const all = projects.map(({ object }) => object);
  return readProject(appProject, {
    globalProjects: globalProjectsOf(appProject, settings[SETTING.globalProjects]?.value ?? "", all),
    repositories: repositories.filter(({ project }) => project === name).map(({ url }) => url),
    servers: clusters.filter(({ project }) => project === name).map(({ server }) => server),
  });
}

function destinationCluster(application: KubeObject, { clusters }: Installation): DestinationCluster {
  const name = textAt(application, ["spec", "destination", "name"]) || undefined;
  const server = textAt(application, ["spec", "destination", "server"])?.replace(/\/+$/, "") || undefined;
  const registered = clusters.find((it) => name ? it.name === name : it.server.replace(/\/+$/, "") === server);
  if (registered) return { name: registered.name, server: server ?? registered.server.replace(/\/+$/, "") };
  return name === LOCAL_CLUSTER.name ? LOCAL_CLUSTER : { name, server };
}
