import { fail, Failure, type Fault, faultsOf, withHint } from "../base/fault.ts";
import type { Access } from "../repository/access.ts";
import { openCommit } from "../repository/git/commit_store.ts";
import { FULL_COMMIT } from "../repository/git/revision.ts";
import type { Store } from "../repository/store.ts";
import type { Sidecar } from "./sidecar.ts";

const WHY_GIT =
  "This Application reads the files outside its own folder from Git. With manifestGeneratePaths: inputs, " +
  "or no annotation on a root, Argo CD sends them all.";
/** What Argo CD gives as the commit of files that were uploaded from somebody's machine. */
const UPLOADED = "streamed";

/** The very commit from which Argo CD sent a part. Only `paths` will be read from it. */
export async function restFromGit(sidecar: Sidecar, paths: readonly string[], access: Access): Promise<Store> {
  const { repoUrl, revision, commit = "" } = sidecar;
  if (commit === UPLOADED) {
    fail("these files were uploaded and are in no commit, and Argo CD sent only the Application's own folder of them", {
      hint:
        "In place of argocd app diff --local, run nyl diff FILE to compare with the cluster, or nyl diff ROOT --base REV.",
    });
  }
  if (!FULL_COMMIT.test(commit)) fail(`ARGOCD_APP_REVISION must be a full commit id, not "${commit}"`);
  const target = { commit: commit.toLowerCase(), ref: FULL_COMMIT.test(revision) ? undefined : revision };
  try {
    // --offline is about charts and manifests from elsewhere. Argo CD has just reached this repository itself.
    return await openCommit(repoUrl, target, { ...access, offline: false }, { trustedLocal: true, paths });
  } catch (error) {
    throw new Failure(faultsOf(error).map((fault) => isOfSetup(fault) ? withHint(fault, WHY_GIT) : fault));
  }
}

/** Whether the cause may be how the sidecar is set up, so that doing without Git would help. */
function isOfSetup({ fetch }: Fault): boolean {
  return fetch?.cause !== "busy" && fetch?.cause !== "interrupted" && fetch?.cause !== "not-found";
}
