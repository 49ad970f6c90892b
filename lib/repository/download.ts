import { fail, Failure, messageOf } from "../base/fault.ts";
import { LIMITS, MiB } from "../base/limits.ts";
import { host } from "../host/mod.ts";
import { type Access, secondsIn } from "./access.ts";
import { gunzip, oncePerRun, readAtMost, refuseOffline, withProgress } from "./transfer.ts";
import { describeRemote } from "./vendored.ts";

const REDIRECTS = [301, 302, 303, 307, 308];
/** Left to itself, fetch may unpack a compressed body that is cut short, and give the part that arrived as the whole. */
const AS_SENT = { headers: { "accept-encoding": "identity" }, decompress: false };

/** The body at a URL, which is fetched once in a run and never taken from an earlier one. */
export async function downloadOnce(url: string, access: Access): Promise<Uint8Array> {
  if (access.offline) refuseOffline(describeRemote({ type: "manifest", url }));
  return await oncePerRun(access, `download\0${url}`, () => download(url, access));
}

/** The body at a URL, within the limits on time and size. */
async function download(url: string, access: Access): Promise<Uint8Array> {
  const seconds = timeoutOf(access, LIMITS.downloadSeconds);
  const signal = AbortSignal.timeout(Math.ceil(seconds * 1000));
  let received = 0;
  try {
    return await withProgress(access, () => `${(received / MiB).toFixed(1)} MiB of ${url}`, async () => {
      const { body, headers } = await follow(url, signal);
      const sent = body ? await readAtMost(body, LIMITS.downloadBytes, (bytes) => received = bytes) : new Uint8Array();
      return await decode(sent, headers.get("content-encoding")?.toLowerCase() || "identity");
    });
  } catch (error) {
    if (signal.aborted) fail(`cannot fetch ${url}: it did not arrive within ${seconds} s`, { hint: TIMEOUT_HINT });
    const reason = messageOf((error as Error).cause ?? error);
    fail(`cannot fetch ${url}: ${reason}`, { hint: /certificate/i.test(reason) ? CA_HINT : undefined });
  }
}

/** An object store sends a file that was uploaded compressed as it is, whatever the request accepts. */
async function decode(sent: Uint8Array, encoding: string): Promise<Uint8Array> {
  if (!/^(x-)?gzip$/.test(encoding)) {
    return /^(br|deflate|zstd)$/.test(encoding) ? fail(`it is compressed with ${encoding}, not gzip`) : sent;
  }
  try {
    return await gunzip(sent, LIMITS.downloadBytes);
  } catch (error) {
    throw error instanceof Failure ? error : fail("its gzip stream is cut short or damaged");
  }
}

export const TIMEOUT_HINT = "NYL_FETCH_TIMEOUT sets the limit, in seconds.";
const CA_HINT = "To trust a private CA, name its file in NODE_EXTRA_CA_CERTS.";

/** How many seconds one download may take. */
export function timeoutOf({ env }: Access, usual: number): number {
  return secondsIn(env, "NYL_FETCH_TIMEOUT", usual);
}

/** Left to itself, fetch would follow a redirect to plain HTTP. */
async function follow(first: string, signal: AbortSignal): Promise<Response> {
  let url = new URL(first);
  for (let count = 0; count <= LIMITS.redirects; count++) {
    const response = await host.fetch(url, { signal, redirect: "manual", ...AS_SENT });
    if (response.status === 200) return response;
    await response.body?.cancel();
    const location = response.headers.get("location");
    if (!REDIRECTS.includes(response.status) || !location) fail(`the server answers with status ${response.status}`);
    url = new URL(location, url);
    if (url.protocol !== "https:") fail(`it redirects to ${url.protocol}//${url.host}, which is not HTTPS`);
  }
  fail(`it redirects more than ${LIMITS.redirects} times`);
}
