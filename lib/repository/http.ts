import { codeOf, fail, Failure, messageOf } from "../base/fault.ts";
import { LIMITS } from "../base/limits.ts";
import { TimedOut } from "../base/program.ts";
import { decodeOutput } from "../base/text.ts";
import { host } from "../host/mod.ts";
import { type Access, argoCdCertificates } from "./access.ts";
import { causeIn, causeOfStatus, failToFetch, type Target } from "./fetch_failure.ts";
import { traffic } from "./traffic.ts";
import { gunzip, readAtMost } from "./transfer.ts";

export interface HttpRequest extends Target {
  method?: "GET" | "HEAD";
  /** They go to the URL's own origin, and follow no redirect to another. */
  headers?: Record<string, string>;
  seconds: number;
  maxBytes: number;
  /** Told how many bytes have arrived so far. */
  report?: (bytes: number) => void;
}

export interface HttpResponse {
  status: number;
  headers: Headers;
  /** Empty unless the status is 200. */
  body: Uint8Array;
}

const REDIRECTS = [301, 302, 303, 307, 308];

/** One request, within its limits on time and size. It fails if no whole response arrives, but not for a status. */
export async function send(request: HttpRequest, access: Access): Promise<HttpResponse> {
  const signal = AbortSignal.timeout(Math.ceil(request.seconds * 1000));
  try {
    const response = await follow(request, signal, access);
    return { status: response.status, headers: response.headers, body: await bodyOf(response, request) };
  } catch (error) {
    if (signal.aborted) throw new TimedOut([{ message: `${request.url} gave no answer within ${request.seconds} s` }]);
    if (error instanceof Failure) failToFetch(request, "other", error.message);
    const reason = messageOf((error as Error).cause ?? error);
    failToFetch(request, causeIn(`${codeOf(error)} ${messageOf(error)} ${reason}`), reason);
  }
}

export function requireSuccess(response: HttpResponse, target: Target): HttpResponse {
  const { status } = response;
  return status === 200
    ? response
    : failToFetch(target, causeOfStatus(status), `the server answers with status ${status}`);
}

export function basicAuthorization(username: string, password: string): string {
  return `Basic ${new TextEncoder().encode(`${username}:${password}`).toBase64()}`;
}

/** Left to itself, fetch would follow a redirect to plain HTTP. */
async function follow(request: HttpRequest, signal: AbortSignal, { env }: Access): Promise<Response> {
  const first = new URL(request.url);
  let url = first;
  for (let count = 0; count <= LIMITS.redirects; count++) {
    const caFile = argoCdCertificates(env, url.href);
    const response = await host.fetch(url, {
      method: request.method,
      // Left to itself, fetch may unpack a compressed body that is cut short, and give that part as the whole.
      headers: { ...url.origin === first.origin && request.headers, "accept-encoding": "identity" },
      redirect: "manual",
      signal,
    }, caFile && decodeOutput(host.readFile(caFile)));
    const location = response.headers.get("location");
    if (!REDIRECTS.includes(response.status) || !location) return response;
    await response.body?.cancel();
    url = new URL(location, url);
    if (url.protocol !== "https:") fail(`it redirects to ${url.protocol}//${url.host}, which is not HTTPS`);
  }
  fail(`it redirects more than ${LIMITS.redirects} times`);
}

async function bodyOf({ status, body, headers }: Response, request: HttpRequest): Promise<Uint8Array> {
  if (status !== 200 || request.method === "HEAD" || !body) {
    await body?.cancel();
    return new Uint8Array();
  }
  const sent = await readAtMost(body, request.maxBytes, request.report);
  traffic.bytesFetched += sent.length;
  // An object store sends a file that was uploaded compressed as it is, whatever the request accepts.
  const encoding = headers.get("content-encoding")?.toLowerCase() ?? "";
  if (/^(br|deflate|zstd)$/.test(encoding)) fail(`it is compressed with ${encoding}, not gzip`);
  if (!/^(x-)?gzip$/.test(encoding)) return sent;
  try {
    return await gunzip(sent, request.maxBytes);
  } catch (error) {
    throw error instanceof Failure ? error : fail("its gzip stream is cut short or damaged");
  }
}
