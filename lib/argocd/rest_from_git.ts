import { fail, Failure, faultsOf, withHint } from "../base/fault.ts";
import type { Access } from "../repository/access.ts";
import { openCommit } from "../repository/git/commit_store.ts";
import { FULL_COMMIT } from "../repository/git/revision.ts";
import type { Store } from "../repository/store.ts";
import type { Sidecar } from "./sidecar.ts";

const FETCH_HINT = `This Application reads the files outside its own folder from Git, with Argo CD's credentials.
A password needs the folder of the repo-server's ARGOCD_ASK_PASS_SOCK mounted in the sidecar, and argocd on its PATH. \
SSH needs the ssh-known-hosts volume at /app/config/ssh, and a private CA the tls-certs volume at /app/config/tls.
With manifestGeneratePaths: inputs, or no annotation on a root, Argo CD sends every input and no Git is needed.`;

/** The very commit from which Argo CD sent a part. Only `paths` will be read from it. */
export async function restFromGit(sidecar: Sidecar, paths: readonly string[], access: Access): Promise<Store> {
  const { repoUrl, revision, commit = "" } = sidecar;
  if (!FULL_COMMIT.test(commit)) fail(`ARGOCD_APP_REVISION must be a full commit id, not "${commit}"`);
  const target = { commit: commit.toLowerCase(), ref: FULL_COMMIT.test(revision) ? undefined : revision };
  try {
    // --offline is about charts and manifests from elsewhere. Argo CD has just reached this repository itself.
    return await openCommit(repoUrl, target, { ...access, offline: false }, { trustedLocal: true, paths });
  } catch (error) {
    throw new Failure(faultsOf(error).map((it) => withHint(it, FETCH_HINT)));
  }
}
