// Deno finds `#adapter` in deno.json, and Bun in the package.json beside this file.
export { host } from "#adapter";
export type { AsyncProgram, DirEntry, EntryKind, FileInfo, Host, Program, ProgramResult } from "./host.ts";
export type { Meters } from "./metering.ts";
