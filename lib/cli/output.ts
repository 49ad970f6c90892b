import { codeOf, distinctFaults, fail, type Fault, formatFault, messageOf } from "../base/fault.ts";
import type { Log } from "../base/log.ts";
import { host } from "../host/mod.ts";

/** Writes a result to standard output. A reader that has gone, such as `head`, is no fault. */
export function print(result: string | Iterable<string>): void {
  try {
    for (const text of typeof result === "string" ? [result] : result) host.write("stdout", text);
  } catch (error) {
    if (codeOf(error) !== "EPIPE") fail(`cannot write the output: ${messageOf(error)}`);
  }
}

export function printFaults(faults: Fault[], log: Log): void {
  log.error(distinctFaults(faults).map((fault) => (fault.file ? "" : "nyl: ") + formatFault(fault)).join("\n"));
}
