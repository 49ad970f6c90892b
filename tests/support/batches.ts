// Holds a batch to helm run for each release alone. The sample that guards a real batch is left out on purpose.

import { createLog } from "../../lib/base/log.ts";
import { batchChartOf } from "../../lib/helm/batch/chart.ts";
import { batchReleaseOf } from "../../lib/helm/batch/release.ts";
import { runBatch } from "../../lib/helm/batch/run.ts";
import type { Printed, TemplateJob } from "../../lib/helm/job.ts";
import { runTemplate } from "../../lib/helm/run_template.ts";
import { stage } from "../../lib/helm/stage.ts";
import { emitYaml } from "../../lib/manifest/emit_yaml.ts";
import { createSession } from "../../lib/project/session.ts";
import type { Access } from "../../lib/repository/access.ts";
import { requireTool } from "./tools.ts";

export type Comparison =
  /** The batch does not take the chart or the release, or it fails where helm alone does not, which costs only time. */
  | { outcome: "not taken" | "falls back" }
  | { outcome: "equal" | "fails in both" }
  /** The chart prints something else each time. */
  | { outcome: "varies" }
  | { outcome: "differs"; alone: Printed; batched: string };

export function accessWith(program: "helm" | "helm4"): Access {
  return createSession({ log: createLog(false), noCache: true, helm: requireTool(program) });
}

/** `jobs` have one chart and the same shared flags. All that render alone go into one batch, and each other into its own. */
export async function compareWithAlone(jobs: TemplateJob[], access: Access): Promise<Comparison[]> {
  const chart = await batchChartOf(jobs[0].chart);
  if (!chart) return jobs.map(() => ({ outcome: "not taken" }));
  const staged = await stage(jobs[0].chart, access);
  const printAlone = (job: TemplateJob) => runTemplate({ ...job, values: emitYaml(job.values) }, staged, access);
  const taken = await Promise.all(jobs.flatMap((job) => {
    const release = batchReleaseOf(job);
    return release ? [printAlone(job).then((alone) => ({ job, release, alone }))] : [];
  }));
  const sound = taken.filter(({ alone }) => "text" in alone);
  const outputs = sound.length > 0 ? await runBatch(chart, sound.map(({ release }) => release), access) : [];

  return await Promise.all(jobs.map(async (job): Promise<Comparison> => {
    const found = taken.find((it) => it.job === job);
    if (!found) return { outcome: "not taken" };
    const { alone, release } = found;
    if ("complaint" in alone) {
      const [batched] = await runBatch(chart, [release], access) ?? [];
      return batched === undefined ? { outcome: "fails in both" } : { outcome: "differs", alone, batched };
    }
    if (!outputs) return { outcome: "falls back" };
    const batched = outputs[sound.indexOf(found)];
    if (batched === alone.text) return { outcome: "equal" };
    const again = await printAlone(job);
    return "text" in again && again.text !== alone.text
      ? { outcome: "varies" }
      : { outcome: "differs", alone, batched };
  }));
}
