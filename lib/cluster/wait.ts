import { fail } from "../base/fault.ts";
import type { Log } from "../base/log.ts";

const PATIENCE_SECONDS = 60;

/** Asks what is still `pending` until nothing is. `state` is what those are to become, such as "served". */
export async function waitUntil(log: Log, state: string, pending: () => Promise<string[]>): Promise<void> {
  const deadline = Date.now() + PATIENCE_SECONDS * 1000;
  for (let pause = 50;; pause = Math.min(pause * 2, 2000)) {
    const names = (await pending()).join(", ");
    if (names === "") return;
    if (Date.now() > deadline) {
      fail(`not ${state} after ${PATIENCE_SECONDS} s: ${names}`, {
        hint: "See why with kubectl describe, then apply again.",
      });
    }
    log.progress(`Waiting until ${state}: ${names}`);
    await new Promise((resolve) => setTimeout(resolve, pause));
  }
}
