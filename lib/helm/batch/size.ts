import { MiB } from "../../base/limits.ts";
import { host } from "../../host/mod.ts";

/** Starting helm takes as long as rendering about ten releases. A batch costs two starts, its own and its sample's. */
export const BATCH_SIZE = { least: 5, most: 100 };

/** helm can copy this many templates in the time that the two starts of a batch take. */
const COPIES_FOR_TWO_STARTS = 400_000;
/** helm holds all the output of a batch in memory several times over. */
const MOST_TEMPLATE_BYTES = 16 * MiB;

/**
 * The size at which a batch of a chart takes least time for each release. `templates` has the text of each. Every call
 * of `tpl` makes helm copy the templates of the whole batch, so the more a chart has of both, the smaller its batches.
 */
export function bestBatchSize(templates: readonly string[]): number {
  const text = templates.join("");
  const calls = text.match(/\btpl\s/g)?.length ?? 0;
  const byTime = Math.sqrt(COPIES_FOR_TWO_STARTS / (calls * templates.length));
  return Math.ceil(Math.max(BATCH_SIZE.least, Math.min(BATCH_SIZE.most, byTime, MOST_TEMPLATE_BYTES / text.length)));
}

/** How many of the releases that wait go into the next batch. A batch and its sample keep only two cores busy. */
export function nextBatchSize(waiting: number, bestSize: number): number {
  return Math.min(bestSize, Math.max(BATCH_SIZE.least, Math.ceil(2 * waiting / host.cores())));
}

/** How many renders have to be under way for each core to have a whole batch, while nyl reads the output of another. */
export function rendersForBatches(): number {
  return BATCH_SIZE.most * (Math.min(host.cores(), 8) + 1);
}
