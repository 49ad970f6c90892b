import { once, textAt } from "../base/data.ts";
import { decodeOutput } from "../base/text.ts";
import { type Document, parseDocument, splitDocuments } from "../manifest/document.ts";
import { emitYaml } from "../manifest/emit_yaml.ts";
import { hasSoundCrds } from "../manifest/output.ts";
import type { Access } from "../repository/access.ts";
import { oncePerRun } from "../repository/transfer.ts";
import { contentsOf, digestOf, unpack } from "./chart.ts";
import type { Printed, TemplateJob, TemplateResult } from "./job.ts";
import { cachedOutput, findOutput } from "./output_cache.ts";
import { programIdentity } from "./run.ts";
import { flagsOf, runTemplate } from "./run_template.ts";
import { isConstant, type Variation, variationIn } from "./variation.ts";

type Shortcuts = Pick<TemplateJob, "cached" | "mayBatch">;

/** For values that hold secrets, which must reach no file. */
export const NO_SHORTCUTS: Shortcuts = { cached: "never", mayBatch: false };

export function shortcutsIn(modes: { check?: boolean; batchesCharts?: boolean }): Shortcuts {
  // `check` looks for output that differs from one run to the next.
  return { cached: modes.check ? "if constant" : "always", mayBatch: modes.batchesCharts ?? false };
}

/** A job with what several steps work out from it. */
interface Prepared {
  job: TemplateJob;
  /** The job's `values`, as YAML. */
  values: string;
  variation(): Promise<Variation>;
  /** Undefined if the cache is not to be used. What a batch prints is kept apart, where no render that is deployed looks. */
  keys: { alone: string; batched: string } | undefined;
}

/**
 * Runs `helm template` on a private copy of a chart, unless the cache has its output. `cannotVary` is looked into only for
 * a job that is cached "if constant".
 */
export async function helmTemplate(
  job: TemplateJob,
  access: Access,
): Promise<TemplateResult & { cannotVary: boolean }> {
  const values = emitYaml(job.values);
  const variation = once(() => variationOf(job, values, access));
  const cannotVary = job.cached === "if constant" && isConstant(await variation());
  const keys = cannotVary || job.cached === "always" ? await cacheKeys(job, values, access) : undefined;
  const prepared = { job, values, variation, keys };
  return { ...findResult(prepared, access) ?? await makeResult(prepared, access), cannotVary };
}

function findResult({ job, keys }: Prepared, { cache }: Access): TemplateResult | undefined {
  if (!keys) return undefined;
  return findOutput(cache, keys.alone) ?? (job.mayBatch ? findOutput(cache, keys.batched) : undefined);
}

async function makeResult(prepared: Prepared, access: Access): Promise<TemplateResult> {
  const { job, values, keys } = prepared;
  const variation = await prepared.variation();
  const staged = await (await import("./stage.ts")).stage(job.chart, access);
  const printAlone = once(() => {
    access.log.debug("helm-chart", `running helm template for ${job.name}`);
    return runTemplate({ ...job, values }, staged, access);
  });
  // The cache has to know when helm ran for a chart that reads the clock, so such a chart does not wait for a batch.
  const batched = job.mayBatch && !variation.clock
    ? await (await import("./batch/queue.ts")).printInBatch(job, printAlone, access)
    : undefined;
  const run = async (): Promise<TemplateResult> => asResult(batched ?? await printAlone(), job, variation);
  return keys ? cachedOutput(access.cache, batched ? keys.batched : keys.alone, variation, run) : run();
}

async function cacheKeys(
  job: TemplateJob,
  values: string,
  access: Access,
): Promise<Prepared["keys"]> {
  const helm = await programIdentity("helm", access);
  const key = JSON.stringify(["helm output", helm, digestOf(job.chart), job.name, flagsOf(job), values, job.keepTests]);
  return { alone: key, batched: `${key}\0batch` };
}

/** What may vary in the chart, or in all that it is given. */
async function variationOf(
  { chart, flags, files = [] }: TemplateJob,
  values: string,
  access: Access,
): Promise<Variation> {
  const inChart = await oncePerRun(
    access,
    `variation\0${digestOf(chart)}`,
    async () => variationIn(contentsOf(await unpack(chart)).map(decodeOutput)),
  );
  return variationIn([values, ...flags, ...files.map(({ content }) => decodeOutput(content))], inChart);
}

function asResult(printed: Printed, { name, keepTests }: TemplateJob, { random, clock }: Variation): TemplateResult {
  const mayBeRandom = random || clock;
  if ("complaint" in printed) return { text: "", complaint: printed.complaint, soundCrds: false, mayBeRandom };
  const text = printed.text.replace(/\r\n?/g, "\n");
  const documents = splitDocuments({ file: name, text });
  const wanted = keepTests ? text : without(text, documents.filter(isOnlyTest));
  return { text: wanted, soundCrds: hasSoundCrds(documents), mayBeRandom };
}

function without(text: string, documents: Document[]): string {
  return documents.reduceRight((rest, it) => rest.slice(0, it.offset) + rest.slice(it.offset + it.text.length), text);
}

/** helm's own `--skip-tests` would also drop a hook that is `post-install,test`, which Argo CD runs after a sync. */
function isOnlyTest(document: Document): boolean {
  if (!document.text.includes("helm.sh/hook")) return false;
  let object: unknown;
  try {
    object = parseDocument(document).value;
  } catch {
    // It stays in the output, whose reader reports the fault.
    return false;
  }
  const annotation = (key: string): string | undefined => textAt(object, ["metadata", "annotations", key]);
  const events = annotation("helm.sh/hook")?.split(",");
  return annotation("argocd.argoproj.io/hook") === undefined &&
    (events?.every((event) => /^test(-success)?$/i.test(event.trim())) ?? false);
}
