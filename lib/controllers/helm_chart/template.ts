import { type Mapping, merge } from "../../base/data.ts";
import { fail } from "../../base/fault.ts";
import { LIMITS } from "../../base/limits.ts";
import { decodeOutput } from "../../base/text.ts";
import { publicText } from "../../load/public_text.ts";
import type { Work } from "../../manager/controller.ts";
import { emitYaml } from "../../manifest/emit_yaml.ts";
import type { Resource } from "../../manifest/resource.ts";
import { mapLeaves, PLACEHOLDER } from "../../project/secrets.ts";
import { cachedBytes } from "../../source/cached_bytes.ts";
import { type Chart, digestOf } from "./chart.ts";
import { helmIdentity, runHelm } from "./helm.ts";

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

interface Outcome {
  output: Uint8Array;
  /** Set if helm failed. */
  complaint?: string;
}

/** What `helm template` prints for a job, from the cache where that is allowed. */
export async function template(job: Job, work: Work): Promise<Uint8Array> {
  const { session, holdsSecrets } = work.context;
  if (holdsSecrets || session.freshRenders) return await outputOf(job, work);
  const key = ["helm template", await helmIdentity(session), digestOf(job.chart), job.name, job.flags, valuesText(job)];
  return cachedBytes(session.cache, JSON.stringify(key), () => outputOf(job, work));
}

/** The same job with a placeholder for each value that a secret may have gone into. */
export async function runWithoutSecrets(job: Job, work: Work): Promise<Outcome> {
  const text = await publicText(job.resource, work.context);
  const values = mapLeaves(job.values, (leaf) => {
    if (typeof leaf === "boolean" || leaf === null) return leaf;
    if (String(leaf).split("\n").every((line) => text.includes(line.trim()))) return leaf;
    return typeof leaf === "string" ? PLACEHOLDER : 1;
  }) as Mapping;
  return run({ ...job, values }, work);
}

function valuesText({ fileValues, values }: Job): string {
  return emitYaml(merge(fileValues, values));
}

async function outputOf(job: Job, work: Work): Promise<Uint8Array> {
  const { output, complaint } = await run(job, work);
  if (complaint === undefined) return output;
  // A chart can put a value into its message in any form. One that is the same without the secrets has none of them.
  if (job.resource.document.source.secret && complaint !== (await runWithoutSecrets(job, work)).complaint) {
    const place = /[\w.-]+\/(charts\/[\w.-]+\/)*templates\/[\w./-]*\w(:\d+)?/.exec(complaint)?.[0];
    fail(`helm cannot render ${job.name}${place ? `, at ${place}` : ""}; its message is withheld`, {
      hint: "The message depends on a secret's value. Check the secrets that this chart is given.",
    });
  }
  fail(`helm cannot render ${job.name}:\n${complaint}`);
}

async function run(job: Job, { context: { session }, debug }: Work): Promise<Outcome> {
  const { cwd, path, schemaLeadsOut } = await (await import("./stage.ts")).stage(job.chart, session);
  const flags = [...job.flags, ...schemaLeadsOut ? ["--skip-schema-validation"] : []];
  debug(`running helm template for ${job.name}${schemaLeadsOut ? ", without its schema, which refers outside" : ""}`);
  const { success, stdout, stderr } = await runHelm(session, {
    args: ["template", ...flags, "--values=-", "--", job.name, path],
    cwd,
    stdin: valuesText(job),
    timeoutSeconds: LIMITS.helmSeconds,
  });
  if (success) return { output: stdout };
  const complaint = decodeOutput(stderr).replaceAll(path, "the chart").replace(/^Use --debug flag.*/m, "").trim();
  return { output: stdout, complaint };
}
