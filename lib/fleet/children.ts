// Makes a member of each Application that a parent deploys: a job for each of its sources, with that job's inputs.

import { fail, Failure, type Fault, faultsOf } from "../base/fault.ts";
import { placeOf, type Resource } from "../manifest/resource.ts";
import type { RenderJob } from "../render/job.ts";
import { applicationInfo, destinationOf, sourcesOf } from "./application.ts";
import { mainSource, type Member } from "./member.ts";
import type { Preview } from "./preview.ts";

/** `variablesFor` gives what is laid over the `plugin.env` of an Application's sources that nyl renders. */
export async function childrenOf(
  { results, modes, tree }: Preview,
  parent: Member,
  applications: readonly Resource[],
  variablesFor: (application: Resource) => Record<string, string> | undefined,
): Promise<{ members: Member[]; faults: Fault[] }> {
  const instance = `${parent.job.instance}/${parent.cluster}`;
  const planned = applications.map((application) => {
    const { object } = application;
    const info = applicationInfo(object, parent.job.application?.destinationNamespace);
    const [written, variables] = [sourcesOf(object), variablesFor(application)];
    const siblings = written.length > 1 ? written : undefined;
    const jobs = written.map((source): RenderJob => (
      { source, application: info, siblings, root: parent.job.root, modes, variables, instance }
    ));
    // A generator that writes path annotations has read its releases' inputs already.
    const known = parent.result!.bySource.map(({ childInputs }) => childInputs.get(object)).find((it) => it);
    return { application, info, jobs, known };
  });
  const read = await results.inputsOfAll(planned.flatMap(({ jobs, known }) => known ? [] : jobs));

  const members: Member[] = [];
  const faults: Fault[] = [];
  for (const { application, info: { name, namespace }, jobs, known } of planned) {
    try {
      if (jobs.length === 0) fail(`the Application "${name}" has no source`);
      const sources = jobs.map((job) => {
        const inputs = known ?? read.get(job)!;
        if (Array.isArray(inputs)) throw new Failure(inputs);
        return { job, inputs, local: inputs.repository === tree.store.root };
      });
      const key = `${parent.cluster}/${namespace || "argocd"}/${name}`;
      const cluster = destinationOf(application.object, parent.cluster);
      members.push({ ...mainSource(sources), name, key, application, parent, cluster, sources });
    } catch (error) {
      faults.push(...faultsOf(error, placeOf(application)));
    }
  }
  return { members, faults };
}
