import { buildVariables, instanceName, isInGit } from "../../argocd/application_source.ts";
import { expandEnvValue } from "../../argocd/plugin.ts";
import { emitJson } from "../../manifest/emit.ts";
import type { CommitStore } from "../../repository/git/commit_store.ts";
import { git } from "../../repository/git/run.ts";
import type { SourceRequest } from "./source.ts";

/** Replaces Argo CD's build variables in a text: `$ARGOCD_APP_NAME` or `${ARGOCD_APP_NAME}`, with `$$` for a `$`. */
export type Expand = (text: string) => string;

export function expanderFor(request: SourceRequest, revision: string = ""): Expand {
  const { source, application } = request;
  const usesName = /ARGOCD_APP_NAME\b/.test(emitJson(source));
  const variables = {
    ...buildVariables(source, application),
    ...application && usesName && { ARGOCD_APP_NAME: instanceName(application, request.settings().namespace) },
    ARGOCD_APP_REVISION: revision,
    ARGOCD_APP_REVISION_SHORT: revision.slice(0, 7),
    ARGOCD_APP_REVISION_SHORT_8: revision.slice(0, 8),
  };
  return (text) => expandEnvValue(text, variables);
}

export function usesRevision({ source }: SourceRequest): boolean {
  return /\$\{?ARGOCD_APP_REVISION/.test(emitJson(source));
}

/** The commit of a source in Git, if the source asks for it. The working tree has none, and passes for its HEAD. */
export async function commitOf(request: SourceRequest): Promise<string | undefined> {
  if (!usesRevision(request)) return undefined;
  recordRevision(request);
  const { tree: { store }, session: { env } } = request;
  return (store as Partial<CommitStore>).commit ??
    (await git("find the commit for ARGOCD_APP_REVISION", ["rev-parse", "HEAD"], { env, cwd: store.root })).trim();
}

/** A source that asks for its commit depends on every file of its repository. */
export function recordRevision(request: SourceRequest): void {
  const { source, tree, previewed } = request;
  if (usesRevision(request) && isInGit(source) && tree.store === previewed.store) previewed.kind(".");
}
