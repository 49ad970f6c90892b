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
  /** The folder and profile of the preview's root file. Its nyl.toml holds for the sources that nyl does not render. */
  root?: { dir: string; profile: string };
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
