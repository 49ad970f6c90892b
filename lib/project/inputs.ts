import type { Fault, FetchProblem } from "../base/fault.ts";
import type { KubeObject, Resource } from "../manifest/resource.ts";
import type { SecretReads, SopsFile } from "../secrets/sops_file.ts";

/** How Argo CD renders a source. `plugin` is any plugin but nyl, and a `ref` only lends its files to other sources. */
export type SourceType = "nyl" | "plugin" | "directory" | "helm" | "kustomize" | "oci" | "ref";

/** What came of reading or rendering a source, and what that depends on. It is plain data. */
export interface Outcome {
  /** Unknown if it would take the source's folder to tell, and that is missing or cannot be fetched. */
  kind: SourceType | "unknown";
  /** The repository that the paths belong to, by the root of its store. Undefined if it cannot be fetched. */
  repository?: string;
  /** The file that nyl renders, the folder of another kind of source, or the name of a published chart. */
  path: string;
  /** Each stands for all that lies below it too. Places where a file was looked for in vain are among them. */
  reads: string[];
  /** What was read in the previewed repository apart from that, wherever the source is: `$ref` files and settings. */
  previewedReads: string[];
  /** Set if the result may depend on the settings or the version of Argo CD. */
  readsSettings?: true;
  /** What is wrong with the source. */
  faults: Fault[];
  /** Why nyl cannot render the source here, although nothing is known to be wrong with it. */
  notPreviewed?: string;
  /** The host and the cause, if that is because something could not be fetched. */
  unavailable?: FetchProblem;
  /** For a source that is not previewed and that installs Argo CD: the settings that its files make, as objects. */
  standIns?: KubeObject[];
}

/** What a render will depend on, found without running a program or fetching anything but Git repositories. */
export interface Inputs extends Outcome {
  /** For some of the reads, what leads to it, such as "HelmChart spec.chart". */
  reasons?: Map<string, string>;
  /** Why the render may read more, if only rendering can tell. */
  unknown?: string;
  /** Whether the output may hold Applications, so that it has to be rendered to know the whole fleet. */
  mayHoldApplications: boolean;
  /** Whether the output may hold a cluster's Secret, or other settings that ApplicationSets depend on. */
  mayConfigureSets?: boolean;
  /** Whether it may hold those, or anything else that configures Argo CD, such as argocd-cm or an AppProject. */
  mayConfigureArgoCd?: boolean;
  /** Whether a kustomization may run helm. */
  mayHaveCharts?: boolean;
  /** The SOPS files that are read, each with the keys that are. */
  secretReads?: SecretReads;
  /** Set for a file that nyl renders and that loads. */
  nyl?: NylInputs;
}

/** What a kind of source can tell of its output without rendering. */
export type Forecast = Omit<Inputs, keyof Outcome>;

export interface NylInputs {
  release?: { name: string; namespace: string };
  profile: string;
  /** What templates see as `env`. */
  env: Record<string, string>;
  /** The resources as they are written, without the plain Kubernetes objects. */
  resources: Resource[];
  /** The SOPS file that templates read as `secrets`. */
  templateSecrets?: SopsFile;
}
