import type { Mapping } from "../base/data.ts";
import type { Chart } from "./chart.ts";

/** All that decides what `helm template` prints. */
export interface TemplateJob {
  /** Helm's release name. */
  name: string;
  chart: Chart;
  flags: string[];
  /** Files that helm reads itself. Value files among them count in this order, and `values` is laid over them. */
  files?: FileArgument[];
  values: Mapping;
  /** Whether the chart's tests stay in the output. */
  keepTests?: boolean;
  /**
   * When the cache may stand in for helm. That is "never" where the values hold secrets, and only "if constant" for a
   * caller that wants to see whether two runs differ.
   */
  cached: "always" | "if constant" | "never";
  /** Whether it may share a run of helm with other releases of its chart. Output that may be deployed never does. */
  mayBatch: boolean;
}

export interface FileArgument {
  /** All of the argument but the file's path, such as `--values=` or `--set-file=motd=`. */
  flag: string;
  /** What to call the file in a message. */
  name: string;
  content: Uint8Array;
}

/** What came of one run of `helm template`. */
export type Printed = { text: string } | { complaint: string };

export interface TemplateResult {
  /** What helm printed. */
  text: string;
  /** helm's message, if it failed. */
  complaint?: string;
  /** Whether the text has passed `hasSoundCrds`. */
  soundCrds: boolean;
  /** Whether the same job may print something else next time. */
  mayBeRandom: boolean;
}
