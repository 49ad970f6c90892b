import { decodeOutput } from "../base/text.ts";
import { host } from "../host/mod.ts";
import type { Cache } from "../repository/cache.ts";
import { cachedBytes, findBytes } from "../repository/cached_bytes.ts";
import type { TemplateResult } from "./job.ts";
import type { Variation } from "./variation.ts";

type Run = () => Promise<TemplateResult>;

/**
 * How long the output of a chart that reads the clock may be kept. Two runs that agree across a change of minute show
 * that it does not print minutes, so it holds until the quarter of an hour ends, when some time zone's hour may.
 */
const CLOCK_PERIODS = [{ agreesAcrossMs: 60_000, holdsMs: 900_000 }, { agreesAcrossMs: 1000, holdsMs: 60_000 }];

const tick = (timeMs: number, periodMs: number): number => Math.floor(timeMs / periodMs);
const keyDuring = (key: string, timeMs: number, periodMs: number): string =>
  `${key}\0${periodMs}\0${tick(timeMs, periodMs)}`;
const encode = (text: string): Uint8Array => new TextEncoder().encode(text);

/** Only sound output that does not vary is ever stored. */
function stored(bytes: Uint8Array): TemplateResult {
  return { text: decodeOutput(bytes), soundCrds: true, mayBeRandom: false };
}

function isStorable({ complaint, soundCrds }: TemplateResult): boolean {
  return complaint === undefined && soundCrds;
}

export function findOutput(cache: Cache, key: string): TemplateResult | undefined {
  const keys = [key, ...CLOCK_PERIODS.map(({ holdsMs }) => keyDuring(key, Date.now(), holdsMs))];
  const bytes = keys.values().map((it) => findBytes(cache, it)).find((it) => it !== undefined);
  return bytes && stored(bytes);
}

/** Runs helm, and stores what may be stored of its output. */
export function cachedOutput(cache: Cache, key: string, variation: Variation, run: Run): Promise<TemplateResult> {
  return variation.random || variation.clock ? storeIfRepeated(cache, key, variation, run) : store(cache, key, run);
}

/** Carries a result past the cache, to every caller that waits for the same run. */
class NotStored extends Error {
  readonly result: TemplateResult;

  constructor(result: TemplateResult) {
    super();
    this.result = result;
  }
}

async function store(cache: Cache, key: string, run: Run): Promise<TemplateResult> {
  try {
    return stored(
      await cachedBytes(cache, key, async () => {
        const result = await run();
        if (!isStorable(result)) throw new NotStored(result);
        return encode(result.text);
      }),
    );
  } catch (error) {
    if (error instanceof NotStored) return error.result;
    throw error;
  }
}

/**
 * A made-up password must neither lie in the cache nor go to a second cluster. Yet most charts that can make one are
 * given one instead. So the first run stores only a digest, and a later run that prints the same stores the output.
 */
async function storeIfRepeated(cache: Cache, key: string, { clock }: Variation, run: Run): Promise<TemplateResult> {
  const startMs = Date.now();
  const result = await run();
  const variesKey = `${key}\0varies`;
  if (!isStorable(result) || cache.find(variesKey)) return result;

  const ours = { digest: host.sha256(result.text), endMs: Date.now(), run: crypto.randomUUID() };
  const note = await cachedBytes(cache, `${key}\0first`, () => Promise.resolve(encode(JSON.stringify(ours))));
  const first: typeof ours = JSON.parse(decodeOutput(note));
  if (first.run === ours.run) return result;
  if (first.digest !== ours.digest) {
    // A chart that picks one of a few values would otherwise repeat itself by chance.
    await cache.obtain(variesKey, () => Promise.resolve());
    return result;
  }
  const period = CLOCK_PERIODS.find(({ agreesAcrossMs: ms }) => tick(first.endMs, ms) < tick(startMs, ms));
  if (clock && !period) return result;
  return store(cache, clock ? keyDuring(key, startMs, period!.holdsMs) : key, () => Promise.resolve(result));
}
