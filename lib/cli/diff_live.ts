import type { Report } from "../report/report.ts";
import { CLUSTER_FLAGS, targetFor } from "./cluster_flags.ts";
import type { Call, Flags } from "./command.ts";

/** The flags that `diff` has only without `--base`. */
export const LIVE_FLAGS: Flags = CLUSTER_FLAGS;

export async function diffLive(call: Call): Promise<Report> {
  const { diffTarget } = await import("../cluster/diff.ts");
  return await diffTarget(await targetFor(call));
}
