import { isPinned } from "../helm/remote.ts";
import { openRevision } from "../repository/git/commit_store.ts";
import { oncePerRun } from "../repository/transfer.ts";
import { Tree } from "../repository/tree.ts";
import type { Remote } from "../repository/vendored.ts";
import type { Session } from "./session.ts";

/** The files of the Git repository that a chart or a base is taken from. A branch may be the working tree itself. */
export async function gitTree({ url, version }: Remote, session: Session): Promise<Tree> {
  const { repositories } = session;
  if (!isPinned(version!)) return (await repositories.find({ url, revision: version!, oneOfSeveral: true })).tree;
  // Never the files at hand, of which Argo CD may have sent only the release's own.
  return oncePerRun(
    session,
    `git\0${url}\0${version}`,
    async () => Tree.of(await openRevision(url, version!, session)),
  );
}
