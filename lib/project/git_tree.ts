import { isPinned } from "../helm/remote.ts";
import { openRevision } from "../repository/git/commit_store.ts";
import { oncePerRun } from "../repository/transfer.ts";
import { Tree } from "../repository/tree.ts";
import type { Remote } from "../repository/vendored.ts";
import type { Session } from "./session.ts";

/** The files of the Git repository that a chart or a base is taken from. A branch may be the working tree itself. */
export async function gitTree({ type, url, version: revision = "HEAD" }: Remote, session: Session): Promise<Tree> {
  const rules = type === "kustomization" ? "git" : "argocd";
  if (!isPinned(revision)) return (await session.repositories.find({ url, revision, rules, oneOfSeveral: true })).tree;
  // Never the files at hand, of which Argo CD may have sent only the release's own.
  const open = async (): Promise<Tree> => Tree.of(await openRevision(url, revision, session, { rules }));
  return oncePerRun(session, `git\0${url}\0${revision}\0${rules}`, open);
}
