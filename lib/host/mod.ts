// Deno finds `#adapter` in deno.json, and Bun in the package.json beside this file.
export { host } from "#adapter";
export type { AsyncCommand, Command, CommandResult, DirEntry, EntryKind, FileInfo, Host } from "./host.ts";
export type { Meters } from "./metering.ts";
