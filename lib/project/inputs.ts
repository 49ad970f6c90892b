import type { Fault } from "../base/fault.ts";
import type { Resource } from "../manifest/resource.ts";
import type { SecretReads } from "../secrets/reads.ts";
import type { SopsFile } from "../secrets/sops_file.ts";

/** What a render will depend on, found without running a program or fetching anything. It is plain data. */
export interface Inputs {
  /** The repository that the paths belong to, by the root of its store. */
  repository: string;
  /** The file that nyl renders, or the folder of another kind of source. */
  path: string;
  /** Each stands for all that lies below it too. Places where a file was looked for in vain are among them. */
  reads: string[];
  /** For some of those, what leads to it, such as "HelmChart spec.chart". */
  reasons?: Map<string, string>;
  /** Why the render may read more, if only rendering can tell. */
  unknown?: string;
  /** Whether the output may hold Applications, so that it has to be rendered to know the whole fleet. */
  mayHoldApplications: boolean;
  /** What is wrong with the files, if they do not even load. */
  faults: Fault[];
  /** Set for a file that nyl renders and that loads. */
  nyl?: NylInputs;
}

export interface NylInputs {
  release?: { name: string; namespace: string };
  profile: string;
  /** What templates see as `env`. */
  env: Record<string, string>;
  /** The resources as they are written, without the plain Kubernetes objects. */
  resources: Resource[];
  secretReads: SecretReads;
  /** The SOPS file that templates read as `secrets`. */
  templateSecrets?: SopsFile;
}
