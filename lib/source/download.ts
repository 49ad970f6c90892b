import { fail, messageOf } from "../base/fault.ts";
import { LIMITS, MiB } from "../base/limits.ts";
import { type Access, secondsIn } from "./access.ts";
import { readAtMost, withProgress } from "./transfer.ts";

const REDIRECTS = [301, 302, 303, 307, 308];

/** The body at an HTTPS URL, within the limits on time and size. */
export async function download(url: string, access: Access): Promise<Uint8Array> {
  const seconds = timeoutOf(access, LIMITS.downloadSeconds);
  const signal = AbortSignal.timeout(Math.ceil(seconds * 1000));
  let received = 0;
  try {
    return await withProgress(access, () => `${(received / MiB).toFixed(1)} MiB of ${url}`, async () => {
      const { body } = await follow(url, signal);
      return body ? readAtMost(body, LIMITS.downloadBytes, (bytes) => received = bytes) : new Uint8Array();
    });
  } catch (error) {
    if (signal.aborted) fail(`cannot fetch ${url}: it did not arrive within ${seconds} s`, { hint: TIMEOUT_HINT });
    const reason = messageOf((error as Error).cause ?? error);
    fail(`cannot fetch ${url}: ${reason}`, { hint: /certificate/i.test(reason) ? CA_HINT : undefined });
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
    const response = await fetch(url, { signal, redirect: "manual" });
    if (response.status === 200) return response;
    await response.body?.cancel();
    const location = response.headers.get("location");
    if (!REDIRECTS.includes(response.status) || !location) fail(`the server answers with status ${response.status}`);
    url = new URL(location, url);
    if (url.protocol !== "https:") fail(`it redirects to ${url.protocol}//${url.host}, which is not HTTPS`);
  }
  fail(`it redirects more than ${LIMITS.redirects} times`);
}
