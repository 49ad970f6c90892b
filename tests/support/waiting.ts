import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { setTimeout } from "node:timers/promises";
import { isRunning } from "../../lib/host/process.ts";

/** Waits for something that another process brings about. */
export async function until(what, hasHappened) {
  for (let tries = 0; !hasHappened(); tries++) {
    assert.ok(tries < 3000, `waited in vain for ${what}`);
    await setTimeout(10);
  }
}

/** A shell script that starts a child which does not end, writes the child's id to `pidFile`, and waits for it. */
export const waitingForChild = (pidFile) => `sleep 600 & echo $! >${pidFile}.new; mv ${pidFile}.new ${pidFile}; wait`;

/** In a container nothing may collect an orphan that has ended, so a zombie counts. */
export function hasEnded(pid) {
  try {
    return /\) Z /.test(readFileSync(`/proc/${Number(pid)}/stat`, "utf8"));
  } catch {
    return !isRunning(Number(pid));
  }
}
