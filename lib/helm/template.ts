import { once, textAt } from "../base/data.ts";
import { LIMITS } from "../base/limits.ts";
import { decodeOutput } from "../base/text.ts";
import { host } from "../host/mod.ts";
import { type Document, parseDocument, splitDocuments } from "../manifest/document.ts";
import { emitYaml } from "../manifest/emit_yaml.ts";
import { hasSoundCrds } from "../manifest/output.ts";
import type { Access } from "../repository/access.ts";
import { digestOf } from "./chart.ts";
import type { FileArgument, TemplateJob, TemplateResult } from "./job.ts";
import { cachedOutput, findOutput } from "./output_cache.ts";
import { programIdentity, runHelm } from "./run.ts";
import type { Staged } from "./stage.ts";
import { isConstant, type Variation, variationIn } from "./variation.ts";

/** Runs `helm template` on a private copy of a chart, unless the cache has its output. */
export async function helmTemplate(job: TemplateJob, access: Access): Promise<TemplateResult> {
  const values = emitYaml(job.values);
  const prepare = once(() => prepareRun(job, values, access));
  const usesCache = job.cached === "always" ||
    (job.cached === "if constant" && isConstant((await prepare()).variation));
  const key = usesCache && await cacheKey(job, values, access);
  const found = key && findOutput(access.cache, key);
  if (found) return found;

  const { staged, variation } = await prepare();
  const run = async (): Promise<TemplateResult> => ({
    ...await runTemplate(job, values, staged, access),
    mayBeRandom: variation.random || variation.clock,
  });
  return key ? cachedOutput(access.cache, key, variation, run) : run();
}

/** `check` looks for output that differs from one run to the next. */
export function cachingIn({ check }: { check?: boolean }): TemplateJob["cached"] {
  return check ? "if constant" : "always";
}

async function cacheKey(job: TemplateJob, values: string, access: Access): Promise<string> {
  const helm = await programIdentity("helm", access);
  return JSON.stringify(["helm output", helm, digestOf(job.chart), job.name, flagsOf(job), values, job.keepTests]);
}

/** The chart's private copy, and what may vary in the chart or in all that it is given. */
async function prepareRun(
  { chart, flags, files = [] }: TemplateJob,
  values: string,
  access: Access,
): Promise<{ staged: Staged; variation: Variation }> {
  const staged = await (await import("./stage.ts")).stage(chart, access);
  const given = [values, ...flags, ...files.map(({ content }) => decodeOutput(content))];
  return { staged, variation: variationIn(given, staged.variation) };
}

/** Where a file stands beside the staged chart. Its name is its digest, so the arguments say all that it holds. */
function pathOf({ content }: FileArgument): string {
  return `file-${digestOf(content)}`;
}

function flagsOf({ flags, files = [] }: TemplateJob): string[] {
  return [...flags, ...files.map((file) => file.flag + pathOf(file))];
}

async function runTemplate(
  job: TemplateJob,
  values: string,
  { cwd, path, bytes }: Staged,
  access: Access,
): Promise<Omit<TemplateResult, "mayBeRandom">> {
  const { name, files = [], keepTests } = job;
  for (const file of files) {
    // Another release's helm may be reading the same file.
    if (!host.lstat(`${cwd}/${pathOf(file)}`)) host.writeFile(`${cwd}/${pathOf(file)}`, file.content);
  }
  access.log.debug("helm-chart", `running helm template for ${name}`);
  const { success, stdout, stderr } = await runHelm(access, {
    args: ["template", ...flagsOf(job), "--values=-", "--", name, path],
    cwd,
    stdin: values,
    inputBytes: files.reduce((sum, { content }) => sum + content.length, bytes + values.length),
    timeoutSeconds: LIMITS.helmSeconds,
  });
  if (!success) {
    const message = decodeOutput(stderr).replaceAll(path, "the chart").replace(/^Use --debug flag.*/m, "").trim();
    const complaint = files.reduce((text, file) => text.replaceAll(pathOf(file), () => file.name), message);
    return { text: "", complaint, soundCrds: false };
  }
  const text = decodeOutput(stdout).replace(/\r\n?/g, "\n");
  const documents = splitDocuments({ file: name, text });
  return { text: keepTests ? text : without(text, documents.filter(isOnlyTest)), soundCrds: hasSoundCrds(documents) };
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
