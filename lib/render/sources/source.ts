import { SOURCE, type SourceFields } from "../../argocd/application_fields.ts";
import { isInGit, sourceFolder } from "../../argocd/application_source.ts";
import { withZeros } from "../../argocd/go_struct.ts";
import type { SourceSettings } from "../../argocd/source_settings.ts";
import type { Mapping } from "../../base/data.ts";
import { Failure } from "../../base/fault.ts";
import { lastCopies, repeatWarnings } from "../../manifest/repeats.ts";
import type { KubeObject, Resource } from "../../manifest/resource.ts";
import type { Forecast } from "../../project/inputs.ts";
import type { RenderNotes } from "../../project/notes.ts";
import type { Session } from "../../project/session.ts";
import { asReason } from "../../repository/fetch_failure.ts";
import type { Tree } from "../../repository/tree.ts";
import type { RenderJob } from "../job.ts";

/** A job, with the files that it is rendered from. */
export interface SourceRequest extends RenderJob {
  session: Session;
  /** As Argo CD reads it, with `.argocd-source*.yaml` laid over it. */
  source: Mapping;
  /** The source's repository. What is read through it is what the result depends on. */
  tree: Tree;
  /** The previewed repository, for nyl.toml and vendored copies. Argo CD reads none of those for its own kinds. */
  previewed: Tree;
  /** The repositories that `$name/...` leads into, by the `ref` of another source. */
  refs: ReadonlyMap<string, Tree>;
  notes: RenderNotes;
  /** Argo CD's settings. A source is given the real ones only if its `inputs` has asked for them. */
  settings(): SourceSettings;
  /** Set where a plugin runs the tool. Its `flags` take the place of what Argo CD tells helm about the cluster. */
  wrapper?: { plugin: string; flags: string[] };
  /** Set where `tree` holds the files of an OCI image: the repoURL that the Application gives. */
  imageUrl?: string;
}

/** One way in which Argo CD turns a source into resources. Each method throws for whatever is wrong. */
export interface SourceKind {
  /** What messages call the source: its file, or its folder. */
  path(request: SourceRequest): string;
  /** Reads through the request's tree all that a render will depend on. It runs no program and fetches nothing. */
  inputs(request: SourceRequest): Forecast | Promise<Forecast>;
  render(request: SourceRequest): Promise<Resource[]>;
  /** For a source that is not previewed: objects that say what its files make of Argo CD's settings, if anything. */
  standIns?(request: SourceRequest): Promise<KubeObject[]>;
}

/** Argo CD may be able to render the source, but nyl cannot do so here. Any other failure is a fault in the source. */
export class NotPreviewable extends Failure {
  /** The first reason, on one line. */
  reason(): string {
    return asReason(this.faults[0]);
  }
}

export function fieldsOf(source: Mapping): SourceFields {
  return withZeros(source, SOURCE);
}

/** A source's folder, or the name of its published chart. */
export function pathOf(source: Mapping): string {
  return isInGit(source) ? sourceFolder(source) : String(source.chart || source.repoURL);
}

/** What Argo CD keeps of the output of one of its own kinds of source. */
export function withoutRepeats(output: Resource[], { application, notes }: SourceRequest): Resource[] {
  const { resources, repeats } = lastCopies(output.filter((it) => !isEmptyList(it)), application?.destinationNamespace);
  notes.warnings.push(...repeatWarnings(repeats));
  return resources;
}

/** Argo CD takes any object for an empty list if its `items` are null, and it has neither a spec nor a status. */
function isEmptyList({ object }: Resource): boolean {
  return object.items === null && !("spec" in object) && !("status" in object);
}
