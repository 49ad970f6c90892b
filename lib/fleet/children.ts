// Makes a member of each Application that a parent deploys: a job for each of its sources, with that job's inputs.

import type { ApplicationInfo } from "../argocd/application_source.ts";
import { sourcesOf, specFaults, usesSourceList } from "../argocd/application_spec.ts";
import { type Destination, HOME_CLUSTER } from "../argocd/clusters.ts";
import { asStored } from "../argocd/deployed_objects.ts";
import type { SourceSettings } from "../argocd/source_settings.ts";
import { Failure, type Fault, faultsOf } from "../base/fault.ts";
import { isApplication } from "../manifest/identity.ts";
import { type KubeObject, placeOf, type Resource } from "../manifest/resource.ts";
import type { Inputs } from "../project/inputs.ts";
import type { RenderJob } from "../render/job.ts";
import { applicationInfo } from "./application.ts";
import { type Application, keyOf, mainSource, type Member, type Source } from "./member.ts";
import type { Rendered } from "./member_result.ts";
import type { Preview } from "./preview.ts";
import type { InputsOrFaults } from "./results.ts";
import { withExtras } from "./source_jobs.ts";

/** What the children of one parent need to know of the rest of the fleet. */
export interface Surroundings {
  destinationOf(application: KubeObject, namespace: string): Destination;
  /** What is laid over the `plugin.env` of an Application's sources that nyl renders. */
  variablesFor(application: Resource): Record<string, string> | undefined;
  /** The custom APIs that the charts of the member with a key are told of. */
  customApisFor(key: string): string[] | undefined;
  /** Those of the Argo CD that the Applications in a namespace belong to. Undefined while they are not known. */
  settingsFor(namespace: string): SourceSettings | undefined;
}

/** An Application whose inputs may not have been read yet. */
interface Planned {
  resource: Resource;
  info: ApplicationInfo;
  jobs: RenderJob[];
}

export async function childrenOf(
  preview: Preview,
  parent: Rendered,
  surroundings: Surroundings,
): Promise<{ applications: Application[]; faults: Fault[] }> {
  const planned = planChildren(parent, surroundings);
  const inputs = inputsFromGenerator(parent, planned);
  await readMissingInputs(preview, planned, inputs);
  const completed = planned.map((it) => withSurroundings(it, inputs, preview, surroundings));
  await readMissingInputs(preview, completed, inputs);

  const applications: Application[] = [];
  const faults: Fault[] = [];
  for (const { resource, info: { name, namespace }, jobs } of completed) {
    try {
      const [first, ...others] = jobs.map((job) => sourceOf(preview, job, inputs.get(job) ?? []));
      applications.push({
        kind: "application",
        name,
        namespace,
        key: keyOf(parent.member, namespace, name),
        cluster: surroundings.destinationOf(resource.object, namespace),
        resource,
        parent: parent.member,
        sources: [first, ...others],
        installation: undefined,
      });
    } catch (error) {
      faults.push(...faultsOf(error, placeOf(resource)));
    }
  }
  return { applications, faults };
}

function planChildren({ member, resources }: Rendered, { variablesFor, customApisFor }: Surroundings): Planned[] {
  const { root, modes, instance: parentInstance } = jobOfParent(member);
  // Only the clusters count, so that an Application has one job however deep in a fleet it is found.
  const instance = member.cluster === HOME_CLUSTER ? parentInstance : `${parentInstance}/${member.cluster.name}`;
  const namespace = namespaceOfChildren(member);
  return resources.filter(({ object }) => isApplication(object)).map((resource) => {
    const info = applicationInfo(resource.object, namespace);
    const customApis = customApisFor(keyOf(member, info.namespace, info.name));
    const common = { application: info, root, modes, variables: variablesFor(resource), customApis, instance };
    const sources = sourcesOf(asStored(resource.object, applierOf(member)));
    const refusals = specFaults(resource);
    if (refusals.length > 0) return { resource, info, jobs: [{ source: sources[0] ?? {}, ...common, refusals }] };
    const siblings = usesSourceList(resource.object) ? sources : undefined;
    return { resource, info, jobs: sources.map((source) => ({ source, siblings, ...common })) };
  });
}

/** A generator that writes path annotations has read its releases' inputs already. */
function inputsFromGenerator({ bySource }: Rendered, planned: Planned[]): Map<RenderJob, InputsOrFaults> {
  const known = new Map<RenderJob, Inputs>();
  for (const { resource, jobs: [job] } of planned) {
    const inputs = bySource.map(({ childInputs }) => childInputs.get(resource.object)).find((it) => it);
    if (inputs && !job.refusals) known.set(job, inputs);
  }
  return known;
}

async function readMissingInputs(
  { results }: Preview,
  planned: Planned[],
  inputs: Map<RenderJob, InputsOrFaults>,
): Promise<void> {
  const missing = planned.flatMap(({ jobs }) => jobs).filter((job) => !inputs.has(job));
  if (missing.length === 0) return;
  for (const [job, its] of await results.inputsOfAll(missing)) inputs.set(job, its);
}

function withSurroundings(
  planned: Planned,
  inputsByJob: Map<RenderJob, InputsOrFaults>,
  { helm }: Preview,
  { settingsFor }: Surroundings,
): Planned {
  const extras = { settings: settingsFor(planned.info.namespace), helm };
  const jobs = planned.jobs.map((job) => {
    const inputs = inputsByJob.get(job) ?? [];
    return Array.isArray(inputs) ? job : withExtras({ job, inputs }, extras);
  });
  return { ...planned, jobs };
}

/** The Application whose sync applies a member's objects. A set's controller applies nothing, but creates them whole. */
export function applierOf(member: Member): KubeObject | undefined {
  if (member.kind === "set") return undefined;
  return (member.kind === "root" ? member.deployedBy : member.resource)?.object;
}

/** The job from which children take the settings of their root. An ApplicationSet has none of its own. */
function jobOfParent(member: Member): RenderJob {
  return mainSource(member.kind === "set" ? member.parent : member).job;
}

/** Where an Application or ApplicationSet is created that a member deploys, and that names no namespace. */
export function namespaceOfChildren(member: Member): string {
  return member.kind === "set" ? member.namespace : mainSource(member).job.application?.destinationNamespace ?? "";
}

function sourceOf({ tree }: Preview, job: RenderJob, inputs: InputsOrFaults): Source {
  if (Array.isArray(inputs)) throw new Failure(inputs);
  return { job, inputs, isLocal: inputs.repository === tree.store.root };
}
