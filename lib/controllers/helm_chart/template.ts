import { type Mapping, merge } from "../../base/data.ts";
import { fail } from "../../base/fault.ts";
import { LIMITS } from "../../base/limits.ts";
import { decodeOutput } from "../../base/text.ts";
import { type CommandResult, host } from "../../host/mod.ts";
import { publicText } from "../../load/public_text.ts";
import type { Work } from "../../manager/controller.ts";
import { emitYaml } from "../../manifest/emit_yaml.ts";
import { mapLeaves, PLACEHOLDER } from "../../project/secrets.ts";
import { type Chart, digestOf } from "./chart.ts";
import { helmIdentity, runHelm } from "./helm.ts";

/** All that decides what helm prints. */
export interface Job {
  name: string;
  chart: Chart;
  flags: string[];
  fileValues: Mapping;
  /** The only part that may hold secrets. */
  values: Mapping;
}

/** What `helm template` prints for a job, from the cache where that is allowed. */
export async function template(job: Job, work: Work): Promise<Uint8Array> {
  const { session, holdsSecrets } = work.context;
  if (holdsSecrets || session.freshRenders) return await run(job, work);
  const key = ["helm template", await helmIdentity(session), digestOf(job.chart), job.name, job.flags, valuesText(job)];
  const dir = await session.cache.obtain(JSON.stringify(key), async (into) => {
    host.writeFile(`${into}/output.yaml`, await run(job, work));
  });
  return host.readFile(`${dir}/output.yaml`);
}

function valuesText({ fileValues, values }: Job): string {
  return emitYaml(merge(fileValues, values));
}

async function run(job: Job, { context, debug }: Work): Promise<Uint8Array> {
  const { stage } = await import("./stage.ts");
  const { cwd, path, schemaLeadsOut } = await stage(job.chart, context.session);
  const flags = [...job.flags, ...schemaLeadsOut ? ["--skip-schema-validation"] : []];
  debug(`running helm template for ${job.name}${schemaLeadsOut ? ", without its schema, which refers outside" : ""}`);
  const helm = (values: Mapping): Promise<CommandResult> =>
    runHelm(context.session, {
      args: ["template", ...flags, "--values=-", "--", job.name, path],
      cwd,
      stdin: valuesText({ ...job, values }),
      timeoutSeconds: LIMITS.helmSeconds,
    });
  const complaintIn = ({ stderr }: CommandResult): string =>
    decodeOutput(stderr).replaceAll(path, "the chart").replace(/^Use --debug flag.*/m, "").trim();

  const result = await helm(job.values);
  if (result.success) return result.stdout;
  const complaint = complaintIn(result);
  // A chart can put a value into its message in any form. One that is the same without the secrets has none of them.
  if (context.holdsSecrets && complaint !== complaintIn(await helm(withoutSecrets(job.values, publicText(context))))) {
    const place = /[\w.-]+\/(charts\/[\w.-]+\/)*templates\/[\w./-]*\w(:\d+)?/.exec(complaint)?.[0];
    fail(`helm cannot render ${job.name}${place ? `, at ${place}` : ""}; its message is withheld`, {
      hint: "The message depends on a secret's value. Check the secrets that this chart is given.",
    });
  }
  fail(`helm cannot render ${job.name}:\n${complaint}`);
}

function withoutSecrets(values: Mapping, text: string): Mapping {
  return mapLeaves(values, (leaf) => {
    if (typeof leaf === "boolean" || leaf === null) return leaf;
    if (String(leaf).split("\n").every((line) => text.includes(line.trim()))) return leaf;
    return typeof leaf === "string" ? PLACEHOLDER : 1;
  }) as Mapping;
}
