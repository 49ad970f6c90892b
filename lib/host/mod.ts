// Deno finds `#adapter` in deno.json, and Bun in the package.json beside this file.
import { host as adapter } from "#adapter";
import type { Host } from "./host.ts";
import { readOnly } from "./read_only.ts";

export type { AsyncProgram, DirEntry, EntryKind, FileInfo, Host, Program, ProgramResult } from "./host.ts";
export type { Meters } from "./metering.ts";
export { refusalCount, refuseInWorker } from "./read_only.ts";

export const host: Host = adapter.isWorker() ? readOnly(adapter) : adapter;
