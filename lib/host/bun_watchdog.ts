import { dlopen } from "bun:ffi";
import { writeSync } from "node:fs";
import type { Alarm } from "./bun_deadline.ts";

declare const self: Worker;

self.onmessage = ({ data }: MessageEvent<Alarm>): void => {
  setInterval(() => {
    const deadline = Atomics.load(data.deadline, 0);
    if (deadline === 0n || deadline > Date.now()) return;
    writeSync(2, data.message.filter((byte) => byte !== 0));
    // In a worker, process.exit ends the worker alone.
    dlopen("libc.so.6", { _exit: { args: ["i32"] } }).symbols._exit(1);
  }, 100);
};
