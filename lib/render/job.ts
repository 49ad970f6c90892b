// The boundary between the fleet and the renderer. A job and its result are plain data, which can be compared, kept
// and cloned.

import type { ApplicationInfo } from "../argocd/application_source.ts";
import type { SourceSettings } from "../argocd/source_settings.ts";
import type { Mapping } from "../base/data.ts";
import type { Fault } from "../base/fault.ts";
import type { Resource } from "../manifest/resource.ts";
import type { Outcome } from "../project/inputs.ts";
import type { RenderModes } from "../project/invocation.ts";
import type { RenderNotes } from "../project/notes.ts";
import type { Settings } from "../project/project_file.ts";

/** What a preview's root says for the sources that nyl does not render, which know nothing of nyl.toml. */
export interface RootSettings {
  /** The folder from which nyl.toml and the vendor folder are found. */
  dir: string;
  profile: string;
  /** What the working tree's nyl.toml says of the cluster. It holds for the base too, since no merge changes a cluster. */
  kubernetes: Settings["kubernetes"];
}

/** One source to render, much as Argo CD would ask its repo-server. */
export interface RenderJob {
  /** As it is written in the Application. */
  source: Mapping;
  /** Undefined for the root of a preview, whose source is in the previewed repository. */
  application?: ApplicationInfo;
  /** All of `spec.sources`, if the source is one of those. */
  siblings?: Mapping[];
  /** Left out while Argo CD's settings are not known, and for a source whose inputs say that it reads none. */
  argoCd?: SourceSettings;
  /** Why Argo CD would refuse the whole Application. The job then fails with these. */
  refusals?: Fault[];
  /** The helm to run in place of the session's. */
  helm?: string;
  /** The APIs of the fleet's CRDs that its charts ask about. */
  customApis?: string[];
  root?: RootSettings;
  /** Laid over the source's `plugin.env`. */
  variables?: Record<string, string>;
  /** Stands in for the contents of the file that nyl renders. */
  text?: string;
  /** For a root of plain manifests: the files to take, in place of those that a directory source would find. */
  files?: string[];
  modes: RenderModes;
  /** The only folder that the render may see, as when Argo CD sends no more. */
  sent?: string;
  /** Tells apart jobs that must not share a result, in which a chart may have made up a password. */
  instance: string;
  /** Set for a render that is made again, to be compared with the first. */
  attempt?: number;
}

export interface RenderResult extends RenderNotes, Outcome {
  /** None if there are faults, or if the source is not previewed. */
  resources: Resource[];
}
