import { cached } from "../base/data.ts";
import { fail, Failure } from "../base/fault.ts";
import { MiB } from "../base/limits.ts";
import type { Access } from "./access.ts";
import { problemAt } from "./fetch_failure.ts";
import { describeRemote, type Remote } from "./vendored.ts";

const started = new WeakMap<Access["cache"], Map<string, Promise<unknown>>>();

/** Does `work` once in a run, however many releases ask for it. After a failure, the next to ask tries again. */
export function oncePerRun<T>({ cache }: Access, key: string, work: () => Promise<T>): Promise<T> {
  const known = cached(started, cache, () => new Map<string, Promise<unknown>>());
  return cached(known, key, () =>
    work().catch((error) => {
      known.delete(key);
      throw error;
    })) as Promise<T>;
}

/** Keeps a terminal informed while `work` goes on. */
export async function withProgress<T>({ log }: Access, describe: () => string, work: () => Promise<T>): Promise<T> {
  const start = Date.now();
  const timer = setInterval(() => log.progress(`${Math.round((Date.now() - start) / 1000)} s: ${describe()}`), 250);
  try {
    return await work();
  } finally {
    clearInterval(timer);
    log.progress("");
  }
}

/** All of a stream, which is given up as soon as it passes `limit`. */
export async function readAtMost(
  stream: ReadableStream<Uint8Array>,
  limit: number,
  report?: (bytes: number) => void,
): Promise<Uint8Array> {
  const chunks: Uint8Array<ArrayBuffer>[] = [];
  let total = 0;
  for await (const chunk of stream) {
    if ((total += chunk.length) > limit) fail(`it is larger than the limit of ${limit / MiB} MiB`);
    chunks.push(chunk as Uint8Array<ArrayBuffer>);
    report?.(total);
  }
  return new Blob(chunks).bytes();
}

/** Fails for data that is cut short or damaged, since gzip ends in a checksum. */
export function gunzip(packed: Uint8Array, limit: number): Promise<Uint8Array> {
  const stream = new Blob([packed as Uint8Array<ArrayBuffer>]).stream();
  return readAtMost(stream.pipeThrough(new DecompressionStream("gzip")), limit);
}

export function refuseOffline(remote: Remote): never {
  throw new Failure([{
    message: `${describeRemote(remote)} is neither vendored nor cached, and --offline forbids fetching it`,
    hint: "Run nyl vendor where there is a network, and commit what it writes.",
    fetch: problemAt(remote.url, "offline"),
  }]);
}
