// A fleet is a tree of members: a root, the Applications and ApplicationSets that it deploys, and those that they deploy.
// A member is plain data and never changes. What it renders to is kept apart from it, as a `MemberResult`.

import type { Destination } from "../argocd/clusters.ts";
import type { Installation } from "../argocd/installation.ts";
import type { Fault } from "../base/fault.ts";
import type { Resource } from "../manifest/resource.ts";
import type { Inputs } from "../project/inputs.ts";
import type { RenderJob } from "../render/job.ts";

export type Member = Root | Application | ApplicationSet;

/** A member that is rendered from sources. */
export type Renderable = Root | Application;

/** A member that another one deploys. */
export type Child = Application | ApplicationSet;

interface Named {
  /** What reports call it. The name of an ApplicationSet starts with `ApplicationSet/`. */
  readonly name: string;
  /** Unique in its fleet. */
  readonly key: string;
  /** The cluster that its objects go to. */
  readonly cluster: Destination;
  /** The Argo CD that it belongs to. It is set when the walk ends, since any member may deploy a part of that. */
  readonly installation: Installation | undefined;
}

/** The file, folder, kustomization or chart at which a fleet starts. */
export interface Root extends Named {
  readonly kind: "root";
  readonly sources: Sources;
  /** The Application that deploys the root itself, if the fleet holds it. That one is no second member. */
  readonly deployedBy: Resource | undefined;
  /** Whether the root is only the file in which a cluster's root Application is written, to be applied by hand. */
  readonly holdsRootApplication: boolean;
}

export interface Application extends Named {
  readonly kind: "application";
  readonly resource: Resource;
  /** The namespace of the Application itself. */
  readonly namespace: string;
  readonly parent: Member;
  readonly sources: Sources;
}

export interface ApplicationSet extends Named {
  readonly kind: "set";
  readonly resource: Resource;
  /** The namespace of the set, and so of its Applications. It is empty if nothing says which that is. */
  readonly namespace: string;
  readonly parent: Renderable;
  readonly expansion: Expansion;
}

/** One entry of an Application's `source` or `sources`. */
export interface Source {
  readonly job: RenderJob;
  readonly inputs: Inputs;
  /** Whether its files are those of the previewed repository. */
  readonly isLocal: boolean;
}

export type Sources = readonly [Source, ...Source[]];

/** What an ApplicationSet's generators give. All paths are in the previewed repository. */
export interface Expansion {
  readonly applications: Resource[];
  /** Why Argo CD would refuse the set. */
  readonly faults: Fault[];
  /** Why some of its Applications cannot be known, whatever the clusters are. */
  readonly unknowable: string[];
  /** A sentence for each clusters generator that lacks its clusters. */
  readonly withoutClusters: string[];
  /** The file of samples, if a generator took those in place of a server's answer. */
  readonly samplesFile: string | undefined;
  /** The folders that its git generators list, and the files that they read. */
  readonly reads: string[];
  /** The files among those, each of which may change any of its Applications. */
  readonly parameterFiles: string[];
  /** What the Applications that are not known would read. */
  readonly readsOfUnknown: string[];
  /** Whether those Applications may read more than can be told from the template. */
  readonly unknownMayReadAnything: boolean;
  /** Where the cluster Secrets come from, if the set has a clusters generator. */
  readonly clusterFiles: string[];
}

export function sourcesIn(member: Member): readonly Source[] {
  return member.kind === "set" ? [] : member.sources;
}

/** The source to name a member by: one that nyl renders, or else one in the previewed repository, or else the first. */
export function mainSource({ sources }: Renderable): Source {
  if (sources.length === 1) return sources[0];
  const rendered = sources.filter(({ inputs }) => inputs.kind !== "ref");
  return rendered.find(({ inputs }) => inputs.kind === "nyl") ??
    rendered.find(({ isLocal, inputs }) => isLocal && inputs.reads.length > 0) ??
    rendered[0] ?? sources[0];
}

/** Whether a member may deploy other members, so that the fleet is not known until it is rendered. */
export function isParent(member: Member): boolean {
  return member.kind !== "application" || member.sources.some(({ inputs }) => inputs.mayHoldApplications);
}

/** The member's parent, that one's parent, and so on up to the root. */
export function ancestorsOf(member: Member): Member[] {
  return member.kind === "root" ? [] : [member.parent, ...ancestorsOf(member.parent)];
}

/** The Application or ApplicationSet object that defines a member. A root is defined by the command line or nyl.toml. */
export function definitionOf(member: Member): Resource | undefined {
  return member.kind === "root" ? undefined : member.resource;
}

/** Whether a member is an Application in Argo CD. A root is one only if the fleet holds the Application that deploys it. */
export function hasOwnApplication(member: Member): boolean {
  return member.kind === "root" ? member.deployedBy !== undefined : member.kind === "application";
}

/** Where a member's objects end up if they name no namespace, as far as that is known. */
export function defaultNamespace(member: Member): string | undefined {
  if (member.kind === "set") return member.namespace || undefined;
  const { job, inputs } = mainSource(member);
  return job.application?.destinationNamespace ?? inputs.nyl?.release?.namespace;
}

/** What is wrong with a member, as far as that shows without rendering it. */
export function knownFaults(member: Member): Fault[] {
  return member.kind === "set" ? member.expansion.faults : member.sources.flatMap(({ inputs }) => inputs.faults);
}

/** What two members have in common if Argo CD takes them for one object: their cluster, namespace and name. */
export function keyOf(parent: Member, namespace: string, name: string): string {
  return `${parent.cluster.id}/${namespace || "argocd"}/${name}`;
}
