// Makes a member of each Application that a parent deploys: a job for each of its sources, with that job's inputs.

import type { ApplicationInfo } from "../argocd/application_source.ts";
import type { Destination } from "../argocd/clusters.ts";
import { fail, Failure, type Fault, faultsOf } from "../base/fault.ts";
import { isApplication } from "../manifest/identity.ts";
import { type KubeObject, placeOf, type Resource } from "../manifest/resource.ts";
import type { Inputs } from "../project/inputs.ts";
import type { RenderJob } from "../render/job.ts";
import { applicationInfo, sourcesOf } from "./application.ts";
import { type Application, keyOf, mainSource, type Member, type Source } from "./member.ts";
import type { Rendered } from "./member_result.ts";
import type { Preview } from "./preview.ts";
import type { InputsOrFaults } from "./results.ts";

/** What the children of one parent need to know of the rest of the fleet. */
export interface Surroundings {
  destinationOf(application: KubeObject): Destination;
  /** What is laid over the `plugin.env` of an Application's sources that nyl renders. */
  variablesFor(application: Resource): Record<string, string> | undefined;
}

/** An Application whose inputs may not have been read yet. */
interface Planned {
  resource: Resource;
  info: ApplicationInfo;
  jobs: RenderJob[];
  /** A generator that writes path annotations has read its releases' inputs already. */
  knownInputs: Inputs | undefined;
}

export async function childrenOf(
  preview: Preview,
  parent: Rendered,
  surroundings: Surroundings,
): Promise<{ applications: Application[]; faults: Fault[] }> {
  const planned = planChildren(parent, surroundings);
  const inputs = await preview.results.inputsOfAll(planned.flatMap((it) => it.knownInputs ? [] : it.jobs));

  const applications: Application[] = [];
  const faults: Fault[] = [];
  for (const { resource, info: { name, namespace }, jobs, knownInputs } of planned) {
    try {
      const [first, ...others] = jobs.map((job) => sourceOf(preview, job, knownInputs ?? inputs.get(job) ?? []));
      if (!first) fail(`the Application "${name}" has no source`);
      applications.push({
        kind: "application",
        name,
        namespace,
        key: keyOf(parent.member, namespace, name),
        cluster: surroundings.destinationOf(resource.object),
        resource,
        parent: parent.member,
        sources: [first, ...others],
      });
    } catch (error) {
      faults.push(...faultsOf(error, placeOf(resource)));
    }
  }
  return { applications, faults };
}

function planChildren({ member, resources, bySource }: Rendered, { variablesFor }: Surroundings): Planned[] {
  const { root, modes, instance: parentInstance } = jobOfParent(member);
  const instance = `${parentInstance}/${member.cluster.name}`;
  const namespace = namespaceOfChildren(member);
  return resources.filter(({ object }) => isApplication(object)).map((resource) => {
    const info = applicationInfo(resource.object, namespace);
    const written = sourcesOf(resource.object);
    const siblings = written.length > 1 ? written : undefined;
    const variables = variablesFor(resource);
    const jobs = written.map((source) => ({ source, application: info, siblings, root, modes, variables, instance }));
    const knownInputs = bySource.map(({ childInputs }) => childInputs.get(resource.object)).find((it) => it);
    return { resource, info, jobs, knownInputs };
  });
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
