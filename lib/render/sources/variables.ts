import { buildVariables, instanceName, isInGit } from "../../argocd/application_source.ts";
import { expandEnvValue } from "../../argocd/plugin.ts";
import { emitJson } from "../../manifest/emit.ts";
import type { CommitStore } from "../../repository/git/commit_store.ts";
import { git } from "../../repository/git/run.ts";
import type { SourceRequest } from "./source.ts";

/** Replaces Argo CD's build variables in a text: `$ARGOCD_APP_NAME` or `${ARGOCD_APP_NAME}`, with `$$` for a `$`. */
export type Expand = (text: string) => string;

export function expanderFor(request: SourceRequest, revision: string = ""): Expand {
  // The Application's full name depends on Argo CD's settings, which a source is given only if it asks for them.
  const usesName = /ARGOCD_APP_NAME\b/.test(emitJson(request.source));
  const variables = buildVariablesOf(request, revision, usesName ? request.settings().namespace : undefined);
  return (text) => expandEnvValue(text, variables);
}

export function buildVariablesOf(
  { source, application, imageUrl }: SourceRequest,
  revision: string,
  argoCdNamespace: string | undefined,
): Record<string, string> {
  return {
    ...buildVariables(source, application),
    ...application && { ARGOCD_APP_NAME: instanceName(application, argoCdNamespace) },
    ...imageUrl !== undefined && { ARGOCD_APP_SOURCE_REPO_URL: imageUrl },
    ARGOCD_APP_REVISION: revision,
    ARGOCD_APP_REVISION_SHORT: revision.slice(0, 7),
    ARGOCD_APP_REVISION_SHORT_8: revision.slice(0, 8),
  };
}

export function usesRevision({ source }: SourceRequest): boolean {
  return /\$\{?ARGOCD_APP_REVISION/.test(emitJson(source));
}

/** The commit of a source in Git, if the source asks for it. The working tree has none, and passes for its HEAD. */
export async function commitOf(request: SourceRequest): Promise<string | undefined> {
  if (!usesRevision(request)) return undefined;
  recordRevision(request);
  return await commitIn(request);
}

export async function commitIn({ tree: { store }, session: { env } }: SourceRequest): Promise<string> {
  return (store as Partial<CommitStore>).commit ??
    (await git("find the commit for ARGOCD_APP_REVISION", ["rev-parse", "HEAD"], { env, cwd: store.root })).trim();
}

/** A source that asks for its commit depends on every file of its repository. */
export function recordRevision(request: SourceRequest): void {
  const { source, tree, previewed } = request;
  if (usesRevision(request) && isInGit(source) && tree.store === previewed.store) previewed.kind(".");
}
