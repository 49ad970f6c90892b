import type { Host } from "./host.ts";

/** What a worker may do. `touch` only tells the cache that an entry is in use. */
const READING: readonly (keyof Host)[] = [
  "env",
  "cwd",
  "cores",
  "isMacOs",
  "isWorker",
  "lstat",
  "readDir",
  "readFile",
  "readInto",
  "readLink",
  "realPath",
  "touch",
  "sha256",
  "templateEngine",
];

let refusals = 0;

/** Ends something that only the main thread may do. */
export function refuseInWorker(): never {
  refusals++;
  throw new Error("this has to be done on the main thread");
}

/** How often `refuseInWorker` has been called. Its error may be caught on the way up, so the count is what tells. */
export function refusalCount(): number {
  return refusals;
}

/** A host that starts no program, fetches nothing and writes nothing, so that it can be stopped at any moment. */
export function readOnly(host: Host): Host {
  const names = Object.keys(host) as (keyof Host)[];
  const refused = names.filter((name) => !READING.includes(name)).map((name) => [name, refuseInWorker]);
  return { ...host, ...Object.fromEntries(refused) };
}
