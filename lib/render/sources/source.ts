import type { Mapping } from "../../base/data.ts";
import type { Resource } from "../../manifest/resource.ts";
import type { Inputs } from "../../project/inputs.ts";
import type { RenderNotes } from "../../project/notes.ts";
import type { Session } from "../../project/session.ts";
import type { Tree } from "../../source/tree.ts";
import type { RenderJob } from "../job.ts";

/** A job, with the files that it is rendered from. */
export interface SourceRequest extends RenderJob {
  session: Session;
  /** With `.argocd-source*.yaml` laid over it. */
  source: Mapping;
  /** The source's repository. What is read through it is what the result depends on. */
  tree: Tree;
  notes: RenderNotes;
}

/** One way in which Argo CD turns a source into resources. Each method throws for whatever is wrong. */
export interface SourceKind {
  /** What messages call the source: its file, or its folder. */
  path(request: SourceRequest): string;
  /** Reads through the request's tree all that a render will depend on. It runs no program and fetches nothing. */
  inputs(request: SourceRequest): Pick<Inputs, "mayHoldApplications" | "unknown" | "reasons" | "nyl">;
  render(request: SourceRequest): Promise<Resource[]>;
}
