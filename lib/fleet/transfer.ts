// What an Application's path annotation makes Argo CD watch, and send to the sidecar.

import { hasWatchOnlyEntries, PATH_ANNOTATION, transferRoot, watchedPaths } from "../argocd/path_annotation.ts";
import { PLUGIN_ENV } from "../argocd/plugin.ts";
import { listAt, once, own, textAt } from "../base/data.ts";
import type { RenderJob } from "../render/job.ts";
import { tryResolve } from "../repository/paths.ts";
import { mainSource, type Member, type Renderable } from "./member.ts";

export const ANNOTATION_FIELD = ["metadata", "annotations", PATH_ANNOTATION];

/** The annotation as it applies to one source. Relative entries start at that source's folder. */
export interface PathAnnotation {
  /** The source's folder. */
  dir: string;
  /** The paths that Argo CD watches. */
  entries(): string[];
  /** The folder that it sends, with narrowing on. */
  sent(): string;
}

export function pathAnnotationText(member: Member): string | undefined {
  return member.kind === "application" ? textAt(member.resource.object, ANNOTATION_FIELD) : undefined;
}

export function pathAnnotationOf(member: Member, job: RenderJob): PathAnnotation | undefined {
  return readPathAnnotation(pathAnnotationText(member), job);
}

export function readPathAnnotation(text: string | undefined, job: RenderJob): PathAnnotation | undefined {
  if (!text) return undefined;
  const dir = tryResolve(".", textAt(job.source, ["path"]) ?? ".") ?? ".";
  return { dir, entries: once(() => watchedPaths(text, dir)), sent: () => transferRoot(text, dir) };
}

/** The folder that Argo CD sends for a member, with narrowing on. It narrows only what it sends to a plugin. */
export function sentFolder(member: Renderable): string {
  const { job, inputs } = mainSource(member);
  if (inputs.kind !== "nyl") return ".";
  return pathAnnotationOf(member, job)?.sent() ?? ".";
}

/** Whether the sidecar reads from Git what Argo CD does not send for a job. */
export function readsFromGit({ source }: RenderJob): boolean {
  const copy = listAt(source, ["plugin", "env"]).findLast((it) => own(it, "name") === PLUGIN_ENV.inputs);
  return hasWatchOnlyEntries(textAt(copy, ["value"]) ?? "");
}
