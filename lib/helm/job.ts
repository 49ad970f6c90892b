import type { Mapping } from "../base/data.ts";
import type { Chart } from "./chart.ts";

/** All that decides what `helm template` prints. */
export interface TemplateJob {
  /** Helm's release name. */
  name: string;
  chart: Chart;
  flags: string[];
  values: Mapping;
  /** Off where the values hold secrets, or the caller wants to see helm run. */
  cacheable: boolean;
}

export interface TemplateResult {
  /** What helm printed, without the chart's tests. */
  text: string;
  /** helm's message, if it failed. */
  complaint?: string;
  /** Whether the text has passed `hasSoundCrds`. */
  soundCrds: boolean;
  /** Whether the same job may print something else next time. */
  mayBeRandom: boolean;
}
