// Bun cannot interrupt WebAssembly, so a second thread (bun_watchdog.ts) ends the process when work overruns.

/** The memory shared with the watchdog: the deadline in epoch milliseconds (0 when idle), then the message. */
export interface Alarm {
  deadline: BigInt64Array;
  message: Uint8Array;
}

let alarm: Alarm | undefined;

function startWatchdog(): Alarm {
  const shared: Alarm = {
    deadline: new BigInt64Array(new SharedArrayBuffer(8)),
    message: new Uint8Array(new SharedArrayBuffer(1024)),
  };
  new Worker(new URL("./bun_watchdog.ts", import.meta.url).href, { ref: false }).postMessage(shared);
  return shared;
}

export function withDeadline<T>(ms: number, message: string, work: () => T): T {
  alarm ??= startWatchdog();
  alarm.message.fill(0).set(Buffer.from(`${message}\n`).subarray(0, alarm.message.length));
  Atomics.store(alarm.deadline, 0, BigInt(Date.now() + ms));
  try {
    return work();
  } finally {
    Atomics.store(alarm.deadline, 0, 0n);
  }
}
