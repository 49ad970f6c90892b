import { PATH_ANNOTATION } from "../../argocd/path_annotation.ts";
import { watchOnlyFault, watchOnlyObstacle } from "../../argocd/version.ts";
import type { Fault } from "../../base/fault.ts";
import { ANNOTATION_FIELD, readsFromGit } from "../../fleet/transfer.ts";
import { repositoryOf } from "../../render/run_job.ts";
import { segmentMatcher } from "../../repository/glob.ts";
import { isWithin, outermost } from "../../repository/paths.ts";
import type { Tree } from "../../repository/tree.ts";
import type { Rule } from "../rule.ts";

/** A path annotation lacks something that the Application reads. Argo CD would pass over a commit that changes only that. */
export const notCovered: Rule<"application"> = {
  name: "not-covered",
  severity: "error",
  scope: "application",
  async find({ facts, result, renderer, annotations }) {
    const faults: Fault[] = [];
    for (const [index, job] of renderer.jobs.entries()) {
      const { reads, notPreviewed } = result.bySource[index];
      const annotation = annotations[index];
      if (!annotation || notPreviewed || reads.length === 0) continue;
      const tree = await repositoryOf(job, renderer);
      faults.push(...unwatchedReads(annotation.entries(), reads, tree.view()).map((path) => faultOf(facts.name, path)));

      const obstacle = index === facts.pluginSource && await watchOnlyObstacle(renderer.session, false);
      if (obstacle && readsFromGit(job)) faults.push(watchOnlyFault(obstacle));
    }
    return faults.map((fault) => ({ ...fault, applicationField: ANNOTATION_FIELD }));
  },
};

function unwatchedReads(entries: readonly string[], reads: readonly string[], view: Tree): string[] {
  const isWatched = (path: string): boolean =>
    entries.some((entry) => isWithin(path, entry)) ||
    (view.kind(path) === "file" && entries.some((entry) => matchesEntry(entry, path)));
  return outermost(reads.filter((path) => !isWatched(path) && view.kind(path)));
}

/** Argo CD matches segment by segment, with `**` no different from `*`. */
function matchesEntry(entry: string, path: string): boolean {
  const pattern = entry.split("/");
  const segments = path.split("/");
  return pattern.length === segments.length && pattern.every((it, index) => segmentMatcher(it)(segments[index]));
}

function faultOf(name: string, path: string): Fault {
  return {
    message: `${name} reads "${path}", which its ${PATH_ANNOTATION} does not cover`,
    hint: `Add /${path === "." ? "" : path} to the annotation, or let the generator write it (manifestGeneratePaths).`,
  };
}
