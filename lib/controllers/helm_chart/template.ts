import { type Mapping, merge } from "../../base/data.ts";
import { fail } from "../../base/fault.ts";
import { publicText } from "../../load/public_text.ts";
import type { Work } from "../../manager/controller.ts";
import type { Resource } from "../../manifest/resource.ts";
import { mapLeaves, PLACEHOLDER } from "../../project/secrets.ts";
import type { Chart } from "../../helm/chart.ts";
import type { TemplateResult } from "../../helm/job.ts";
import { helmTemplate } from "../../helm/template.ts";

/** All that decides what helm prints, and the resource that asks for it. */
export interface Job {
  resource: Resource;
  name: string;
  chart: Chart;
  flags: string[];
  fileValues: Mapping;
  /** The only part that may hold secrets. */
  values: Mapping;
}

/** What `helm template` prints for a job. */
export async function template(job: Job, work: Work): Promise<TemplateResult> {
  const result = await run(job, work);
  const { complaint } = result;
  if (complaint === undefined) return result;
  if (job.resource.document.source.secret && complaint !== (await runWithoutSecrets(job, work)).complaint) {
    const place = /[\w.-]+\/(charts\/[\w.-]+\/)*templates\/[\w./-]*\w(:\d+)?/.exec(complaint)?.[0];
    fail(`helm cannot render ${job.name}${place ? `, at ${place}` : ""}; its message is withheld`, {
      hint: "The message depends on a secret's value. Check the secrets that this chart is given.",
    });
  }
  fail(`helm cannot render ${job.name}:\n${complaint}`);
}

/** The same job with a placeholder for each value that a secret may have gone into. */
export async function runWithoutSecrets(job: Job, work: Work): Promise<TemplateResult> {
  const text = await publicText(job.resource, work.context);
  const values = mapLeaves(job.values, (leaf) => {
    if (typeof leaf === "boolean" || leaf === null) return leaf;
    if (String(leaf).split("\n").every((line) => text.includes(line.trim()))) return leaf;
    return typeof leaf === "string" ? PLACEHOLDER : 1;
  }) as Mapping;
  return run({ ...job, values }, work);
}

function run({ name, chart, flags, fileValues, values }: Job, { context }: Work): Promise<TemplateResult> {
  const cacheable = !context.holdsSecrets && !context.session.freshRenders;
  return helmTemplate({ name, chart, flags, values: merge(fileValues, values), cacheable }, context.session);
}
