import { LIMITS, MiB } from "../base/limits.ts";
import { type Access, timeLimit } from "./access.ts";
import { requireSuccess, send } from "./http.ts";
import { withRetries } from "./retry.ts";
import { oncePerRun, refuseOffline, withProgress } from "./transfer.ts";

/** The body at a URL, which is fetched once in a run and never taken from an earlier one. */
export async function downloadOnce(url: string, access: Access): Promise<Uint8Array> {
  if (access.offline) refuseOffline({ type: "manifest", url });
  const key = `download\0${url}`;
  const target = { url, action: `fetch ${url}` };
  const seconds = (): number => timeLimit(access.env, "http", LIMITS.downloadSeconds);
  let received = 0;

  async function download(): Promise<Uint8Array> {
    const report = (bytes: number): void => void (received = bytes);
    const response = await send({ ...target, seconds: seconds(), maxBytes: LIMITS.downloadBytes, report }, access);
    return requireSuccess(response, target).body;
  }
  const downloadWithRetries = (): Promise<Uint8Array> =>
    withRetries({ ...target, client: "http", key, seconds: seconds() }, access, download);
  const describe = (): string => `${(received / MiB).toFixed(1)} MiB of ${url}`;
  return await oncePerRun(access, key, () => withProgress(access, describe, downloadWithRetries));
}
