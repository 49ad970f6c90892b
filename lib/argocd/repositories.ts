import { resolve } from "node:path";
import { cached, once } from "../base/data.ts";
import { fail, Failure } from "../base/fault.ts";
import { host } from "../host/mod.ts";
import type { Access } from "../repository/access.ts";
import { type Checkout, describeCheckout, findCheckoutRoot, remotesOfRefused } from "../repository/git/checkout.ts";
import type { Naming } from "../repository/git/revision.ts";
import { isSameRepository } from "../repository/git/url.ts";
import { completedStore, diskStore } from "../repository/store.ts";
import { Tree } from "../repository/tree.ts";
import { declaredPaths, hasWatchOnlyEntries } from "./path_annotation.ts";
import type { Sidecar } from "./sidecar.ts";
import { watchOnlyFault, watchOnlyObstacle } from "./version.ts";

const OVERRIDE = "NYL_APPGEN_REPO_PATH_OVERRIDE";

export interface RepositoryQuery extends Naming {
  url: string;
  revision: string;
  /** Whether this is one of several repositories, so that the path override needs a matching remote to apply. */
  oneOfSeveral?: boolean;
}

export interface Repository {
  tree: Tree;
  /** Which of the four ways found it: the override, the local checkout, Argo CD's copy, or the Git cache. */
  step: 1 | 2 | 3 | 4;
  /** For people: "the local checkout /src/fleet". */
  description: string;
}

export interface Repositories {
  find(query: RepositoryQuery): Promise<Repository>;
  /** The one tree for a folder on disk, so that all its readers share what they learn. */
  treeAt(root: string, sent?: string): Tree;
  /** In the sidecar, what Argo CD sent. If the Application has watch-only entries, the rest comes from Git. */
  sentTree(): Promise<Tree>;
  /** The folder that the path override names, if it is set. */
  overrideRoot(): string | undefined;
  /** For a caller that will read the files on disk, so a sparse one is a fault. */
  checkoutAt(root: string): Promise<Checkout>;
}

export function createRepositories(access: Access, cwd: string, sidecar: Sidecar | undefined): Repositories {
  const trees = new Map<string, Tree>();
  const checkouts = new Map<string, Promise<Checkout>>();
  const found = new Map<string, Promise<Repository>>();

  const treeAt = (root: string, sent?: string): Tree => cached(trees, root, () => Tree.of(diskStore(root, sent)));
  const checkoutAt = (root: string): Promise<Checkout> =>
    cached(checkouts, root, () => describeCheckout(root, access.env));
  const overrideRoot = once(() => readOverride(access.env[OVERRIDE]?.trim(), cwd));

  const sentTree = once(async (): Promise<Tree> => {
    const { transfer, declaredInputs = "" } = sidecar!;
    const part = treeAt(transfer!.root, transfer!.sent);
    if (!hasWatchOnlyEntries(declaredInputs)) return part;
    const obstacle = await watchOnlyObstacle(access, true);
    if (obstacle) throw new Failure([watchOnlyFault(obstacle)]);
    if (part.store.sent === ".") return part;
    const { restFromGit } = await import("./rest_from_git.ts");
    return Tree.of(completedStore(part.store, await restFromGit(sidecar!, declaredPaths(declaredInputs), access)));
  });

  async function locate({ url, revision, oneOfSeveral, rules, tagPrefix = "" }: RepositoryQuery): Promise<Repository> {
    const isWanted = (remote: string): boolean => isSameRepository(remote, url);
    const checkoutOf = async (root: string | undefined): Promise<Checkout | undefined> => {
      if (root === undefined) return undefined;
      try {
        const checkout = await checkoutAt(root);
        return checkout.remotes.some(isWanted) ? checkout : undefined;
      } catch (error) {
        // Passing over a checkout of this very repository would render other files than the user has in view.
        if ((await remotesOfRefused(root, access.env)).some(isWanted)) throw error;
      }
    };

    const override = overrideRoot();
    if (override !== undefined && (!oneOfSeveral || await checkoutOf(findCheckoutRoot(override)))) {
      return { tree: treeAt(override), step: 1, description: `${override}, from ${OVERRIDE}` };
    }
    // Argo CD's checkout is detached, and would pass for HEAD whichever branch it holds.
    const local = sidecar ? undefined : await checkoutOf(findCheckoutRoot(cwd));
    if (local && (revision === "HEAD" || revision === local.branch)) {
      return { tree: treeAt(refuseSparse(local).root), step: 2, description: `the local checkout ${local.root}` };
    }
    const ownRepository = sidecar !== undefined && isSameRepository(sidecar.repoUrl, url);
    if (ownRepository && revision === sidecar.revision && sidecar.transfer) {
      return { tree: await sentTree(), step: 3, description: "the files that Argo CD sent" };
    }
    const { openRevision, openFromCheckout } = await import("../repository/git/commit_store.ts");
    const trustedLocal = ownRepository || local !== undefined;
    const store = await openRevision(url, revision, access, { trustedLocal, rules, tagPrefix }).catch((error) => {
      if (!local) throw error;
      return openFromCheckout({ url, revision, tagPrefix }, local.root, error, access);
    });
    const tree = cached(trees, store.root, () => Tree.of(store));
    return { tree, step: 4, description: `the Git cache, at commit ${store.commit}` };
  }

  return {
    treeAt,
    sentTree,
    overrideRoot,
    checkoutAt: (root) => checkoutAt(root).then(refuseSparse),
    find({ url, revision, oneOfSeveral = false, rules = "argocd", tagPrefix = "" }) {
      const query = { url: url.trim(), revision: revision.trim() || "HEAD", oneOfSeveral, rules, tagPrefix };
      return cached(found, JSON.stringify(query), () => locate(query));
    },
  };
}

function refuseSparse(checkout: Checkout): Checkout {
  if (!checkout.sparse) return checkout;
  fail(`${checkout.root} is a sparse checkout, so the releases that it leaves out would look deleted`, {
    hint: `Run git sparse-checkout disable, or set ${OVERRIDE}=@git to take only the files that are here.`,
  });
}

function readOverride(value: string | undefined, cwd: string): string | undefined {
  if (!value) return undefined;
  if (value === "@git") return findCheckoutRoot(cwd) ?? fail(`${OVERRIDE} is @git, but ${cwd} is in no Git checkout`);
  const path = resolve(cwd, value);
  if (host.lstat(`${path}/.`)?.kind !== "dir") fail(`${OVERRIDE} names "${value}", which is not a folder`);
  return host.realPath(path);
}
