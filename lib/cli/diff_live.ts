import type { Report } from "../report/report.ts";
import type { Call, Flags } from "./command.ts";

/** The flags that `diff` has only without `--base`. */
export const LIVE_FLAGS: Flags = {};

export function diffLive(_call: Call): Promise<Report> {
  throw new Error("diff needs --base");
}
