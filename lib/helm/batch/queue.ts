// Gathers the releases of one chart that are rendered at about the same time into batches. A batch is only ever a faster
// way to the text that helm prints for a release alone. On any doubt or error, the release is rendered alone.

import { concurrencyLimit } from "../../base/concurrency.ts";
import { cached } from "../../base/data.ts";
import { host } from "../../host/mod.ts";
import type { Access } from "../../repository/access.ts";
import { oncePerRun } from "../../repository/transfer.ts";
import { type Chart, digestOf } from "../chart.ts";
import type { Printed, TemplateJob } from "../job.ts";
import { type BatchChart, batchChartOf } from "./chart.ts";
import { type BatchRelease, batchReleaseOf } from "./release.ts";
import { runBatch } from "./run.ts";
import { BATCH_SIZE, nextBatchSize } from "./size.ts";

interface Waiting {
  release: BatchRelease;
  printAlone(): Promise<Printed>;
  /** Only the first call counts. */
  settle(printed: Printed | undefined): void;
}

/** The releases that wait for one helm, one chart and the same shared flags. */
interface Queue {
  chart: Chart;
  access: Access;
  waiting: Waiting[];
}

const queues = new Map<string, Queue>();

/** Releases are taken from a queue only when a core is free for them, so the busier helm is, the larger the batches. */
const whenFree = concurrencyLimit(() => host.cores());

/** Undefined if the release has to be rendered alone. `printAlone` does that, and runs helm at most once. */
export function printInBatch(
  job: TemplateJob,
  printAlone: () => Promise<Printed>,
  access: Access,
): Promise<Printed | undefined> {
  const release = batchReleaseOf(job);
  if (!release) return Promise.resolve(undefined);
  const key = [access.helm, digestOf(job.chart), ...release.sharedFlags].join("\0");
  const queue = cached(queues, key, () => ({ chart: job.chart, access, waiting: [] }));
  return new Promise((settle) => {
    const isFirst = queue.waiting.push({ release, printAlone, settle }) === 1;
    if (isFirst) serve(key, queue);
  });
}

/** Takes one batch from a queue, and sees to it that the rest is served too. */
async function serve(key: string, queue: Queue): Promise<void> {
  const { waiting, access } = queue;
  await arrivalsEnded(queue);
  await whenFree(async () => {
    // Whatever goes wrong with a batch is met again by its releases alone, whose callers report it.
    const chart = waiting.length >= BATCH_SIZE.least ? await batchChartFor(queue).catch(() => undefined) : undefined;
    const batch = waiting.splice(0, chart ? nextBatchSize(waiting.length, chart.bestSize) : waiting.length);
    if (waiting.length > 0) serve(key, queue);
    else queues.delete(key);
    if (chart) await renderBatch(chart, batch, access).catch(() => {});
    for (const { settle } of batch) settle(undefined);
  });
}

/** Waits until the queue holds a whole batch, or has not grown for a moment. */
async function arrivalsEnded({ waiting }: Queue): Promise<void> {
  let seen = 0;
  while (waiting.length > seen && waiting.length < BATCH_SIZE.most) {
    seen = waiting.length;
    await new Promise((resolve) => setTimeout(resolve, 1));
  }
}

function batchChartFor({ chart, access }: Queue): Promise<BatchChart | undefined> {
  return oncePerRun(access, `batch chart\0${digestOf(chart)}`, () => batchChartOf(chart));
}

/** Settles the releases that a batch can vouch for. The first is the sample, which is rendered alone as well. */
async function renderBatch(chart: BatchChart, batch: readonly Waiting[], access: Access): Promise<void> {
  if (batch.length < BATCH_SIZE.least) return;
  const [sample, ...others] = batch;
  const [alone, outputs] = await Promise.all([
    sample.printAlone(),
    runBatch(chart, batch.map(({ release }) => release), access),
  ]);
  const report = (outcome: string): void =>
    access.log.debug("helm-chart", `a batch of ${batch.length} releases of ${chart.name} ${outcome}`);
  // If the first release is broken, the rest probably are too.
  if ("complaint" in alone) return report("is given up, since its sample fails");
  if (!outputs) {
    // One broken release fails a whole batch. Halving finds it, so that it costs the others little time.
    report("fails, and is halved");
    const half = Math.ceil(others.length / 2);
    await Promise.all([others.slice(0, half), others.slice(half)].map((it) => renderBatch(chart, it, access)));
    return;
  }
  if (outputs[0] !== alone.text) return report("is given up, since its sample differs");
  report("is rendered in one run of helm");
  others.forEach(({ settle }, index) => settle({ text: outputs[index + 1] }));
}
