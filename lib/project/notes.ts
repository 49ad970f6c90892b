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
  /** Set in the mode `check` if a second render is sure to give the same. */
  cannotVary?: boolean;
  /** The custom APIs that its charts may ask about, of which nyl does not know whether the cluster has them. */
  askedApis: string[];
  /** The APIs that its CRDs add to the cluster. */
  definedApis: string[];
  /** Whether the output keeps placeholders that a plugin fills in, such as `<path:kv/shop#password>`. */
  keepsPlaceholders?: true;
  /** The SOPS files that were opened, with the key or with placeholders. */
  secretFiles: string[];
  /** Filled only in the mode `vendor`. */
  remotes: UsedRemote[];
  /** Filled only in the mode `listsCharts`: each chart that was rendered, with its values. */
  helmJobs: TemplateJob[];
  /** Filled only in the mode `listsInputs`: the inputs of the Applications whose releases a generator has loaded. */
  childInputs: Map<KubeObject, Inputs>;
}

/** Something that a generator decided, for `explain` and `check`. */
export type Event =
  /** `found` says, for people, where the generator found one of its repositories. */
  | { type: "searched"; generator: string; found: string }
  | { type: "taken"; generator: string; file: string; application: string }
  | { type: "skipped"; file: string; reason: string }
  /** One field of a release's `applicationOverride`. Any verdict but "applied" says why the field is ignored. */
  | { type: "override"; application: string; file: string; field: string; verdict: string }
  /** `shortfall` says what the Application gets in place of the path annotation that was asked for. */
  | { type: "annotation"; application: string; shortfall: string };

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
    askedApis: [],
    definedApis: [],
    secretFiles: [],
    remotes: [],
    helmJobs: [],
    childInputs: new Map(),
  };
}
