import { host } from "../host/mod.ts";
import { foldersUpFrom } from "../repository/git/checkout.ts";
import { tryResolve } from "../repository/paths.ts";
import { PLUGIN_ENV, pluginEnvIn } from "./plugin.ts";

/** What Argo CD tells a plugin about the Application that it is rendering. */
export interface Sidecar {
  /** The Application's name, without the namespace that Argo CD may put in front. */
  application?: string;
  repoUrl: string;
  /** The Application's `targetRevision`, and the commit that Argo CD resolved it to. */
  revision: string;
  commit?: string;
  /** The copy of the path annotation in the Application's `plugin.env`. */
  declaredInputs?: string;
  destinationNamespace?: string;
  /** Undefined if the working directory is not laid out in any way that we know. */
  transfer?: Transfer;
}

/** What Argo CD sent: the whole repository, or a subtree that holds the Application's folder. */
export interface Transfer {
  /** The folder on disk. Its siblings are other tenants' requests. */
  root: string;
  /** Which part of the repository that is. */
  sent: string;
  /** The Application's folder and the working directory, as repository paths. */
  source: string;
  cwd: string;
}

/** Undefined outside Argo CD. */
export function readSidecar(env: Record<string, string>, cwd: string): Sidecar | undefined {
  if (!env.ARGOCD_APP_NAME && !env.ARGOCD_APP_SOURCE_PATH && !env.ARGOCD_APP_SOURCE_REPO_URL) return undefined;
  const written = env.ARGOCD_APP_SOURCE_PATH;
  const sourcePath = written === undefined ? undefined : tryResolve(".", written);
  return {
    application: env.ARGOCD_APP_NAME?.split("_").at(-1),
    repoUrl: env.ARGOCD_APP_SOURCE_REPO_URL ?? "",
    revision: env.ARGOCD_APP_SOURCE_TARGET_REVISION?.trim() || "HEAD",
    commit: env.ARGOCD_APP_REVISION,
    declaredInputs: pluginEnvIn(env)[PLUGIN_ENV.inputs],
    destinationNamespace: env.ARGOCD_APP_NAMESPACE || undefined,
    transfer: sourcePath === undefined ? undefined : findTransfer(cwd, sourcePath),
  };
}

function findTransfer(cwd: string, source: string): Transfer | undefined {
  const suffix = source === "." ? "" : `/${source}`;
  const whole = (root: string): Transfer => ({ root, sent: ".", source, cwd: source });
  const hasSource = (root: string): boolean => host.lstat(`${root}${suffix}/.`)?.kind === "dir";

  // The outermost, since a repository may have a folder of that name too.
  const request = foldersUpFrom(cwd).findLast((dir) => /\/_cmp_server\/[^/]+$/.test(dir));
  if (request !== undefined) {
    // The source path may lead through a symbolic link, which the working directory no longer shows.
    if (hasSource(request) && host.realPath(request + suffix) === cwd) return whole(request);
    const inside = cwd.slice(request.length);
    if (!suffix.endsWith(inside)) return undefined;
    return { ...whole(request), sent: suffix.slice(1, suffix.length - inside.length) || "." };
  }
  // Elsewhere, someone is playing Argo CD's part in a whole copy of the repository.
  if (cwd.endsWith(suffix)) return whole(cwd.slice(0, cwd.length - suffix.length));
  return hasSource(cwd) ? { ...whole(cwd), cwd: "." } : undefined;
}
