import type { Fault } from "../base/fault.ts";
import type { TemplateJob } from "../helm/job.ts";
import type { KubeObject } from "../manifest/resource.ts";
import type { Remote } from "../repository/vendored.ts";
import type { Inputs } from "./inputs.ts";
import type { Rule } from "./rules.ts";

/** What a render has to tell beside its resources, whether or not it succeeds. It is plain data. */
export interface RenderNotes {
  events: Event[];
  /** What the render went on past, and `nyl check` reports under the name of a rule. */
  warnings: (Fault & { rule: Rule })[];
  /** Whether helm has run for a chart that may print something else next time, such as a random password. */
  mayBeRandom: boolean;
  /** The SOPS files that were opened, with the key or with placeholders. */
  secretFiles: string[];
  /** Filled only in the mode `vendor`. */
  remotes: UsedRemote[];
  /** Filled only in the mode `listsCharts`: each chart that was rendered, with its values. */
  helmJobs: TemplateJob[];
  /** Filled only in the mode `listsInputs`: the inputs of the Applications whose releases a generator has loaded. */
  childInputs: Map<KubeObject, Inputs>;
}

/** Something that a controller decided, for `explain` and `check`. */
export interface Event {
  topic: "repository" | "file" | "override" | "annotation";
  /** The generator, file or Application that it concerns. */
  subject: string;
  message: string;
  /** Whether the outcome is probably not what the author meant. */
  unwanted?: boolean;
  /** The file to mend, if it is unwanted. */
  file?: string;
}

/** A remote chart or manifest that a render used, and the vendor folder in which it belongs. */
export interface UsedRemote {
  folder: string;
  remote: Remote;
  content: Uint8Array;
}

export function createNotes(): RenderNotes {
  return {
    events: [],
    warnings: [],
    mayBeRandom: false,
    secretFiles: [],
    remotes: [],
    helmJobs: [],
    childInputs: new Map(),
  };
}
