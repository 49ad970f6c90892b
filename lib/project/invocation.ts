import { basename, dirname, resolve } from "node:path";
import { PLUGIN_ENV, pluginEnvIn } from "../argocd/plugin.ts";
import { fail } from "../base/fault.ts";
import { host } from "../host/mod.ts";
import { findCheckoutRoot, foldersUpFrom } from "../repository/git/checkout.ts";
import { resolvePath } from "../repository/paths.ts";
import type { Tree } from "../repository/tree.ts";
import { PROJECT_FILE } from "./project_file.ts";
import type { Session } from "./session.ts";

/** A request to render one file: all that Argo CD would tell the plugin about one Application. */
export interface Invocation {
  tree: Tree;
  file: string;
  /** Stands in for the file's contents. */
  text?: string;
  /** The Application's `plugin.env`. This is tenant input. */
  pluginEnv: Record<string, string>;
  application?: string;
  destinationNamespace?: string;
  modes?: RenderModes;
}

/** How a render differs from the one that Argo CD gets. */
export interface RenderModes {
  /** Placeholders stand for secrets, so that no key is needed. */
  placeholders?: boolean;
  /** For `nyl check`: helm runs each time for a chart that may vary, and likely mistakes are noted. */
  check?: boolean;
  /** For commands that only judge the output: many releases of one chart may share a run of helm. */
  batchesCharts?: boolean;
  /** For `diff` and `plan`, which keep both sides of a change: a document that both print is parsed once. */
  comparesSides?: boolean;
  /** For `nyl vendor`: each remote is noted. With `update`, it is fetched even if it is vendored already. */
  vendor?: "missing" | "update";
  /** For `nyl export`: the output may be deployed, so a placeholder must never stand in it unnoticed. */
  exports?: boolean;
  /** For `nyl plan`: each chart is noted with its values. */
  listsCharts?: boolean;
  /** A generator notes the inputs of the releases that it loads, so that a preview need not load them again. */
  listsInputs?: boolean;
  /** A generator remembers its children, so that it redoes only those that differ in the next state of the repository. */
  remembersChildren?: boolean;
}

/** The request that Argo CD is making of this process. */
export function pluginInvocation(session: Session): Invocation {
  const input = pluginEnvIn(session.env)[PLUGIN_ENV.input] || session.env[PLUGIN_ENV.input];
  if (!input) {
    fail(`${PLUGIN_ENV.input} is not set`, { hint: "Name the file to render in the Application's plugin.env." });
  }
  const transfer = session.sidecar?.transfer;
  if (transfer) return sidecarInvocation(session, resolvePath(transfer.source, input));
  if (session.env.ARGOCD_APP_SOURCE_PATH === undefined) return fileInvocation(session, resolvePath(".", input));
  fail(`the working directory ${session.cwd} does not end in the source path "${session.env.ARGOCD_APP_SOURCE_PATH}"`, {
    hint: "Run nyl cmp where Argo CD starts it, so that it can tell which part of the repository was sent.",
  });
}

/** The request to render a file that was named on the command line. */
export function fileInvocation(session: Session, path: string): Invocation {
  const transfer = session.sidecar?.transfer;
  if (transfer && !path.startsWith("/")) return sidecarInvocation(session, resolvePath(transfer.cwd, path));
  const written = resolve(session.cwd, path);
  if (!host.lstat(`${dirname(written)}/.`)) fail("does not exist", { file: path });
  const dir = host.realPath(dirname(written));
  const root = transfer?.root ?? repositoryRoot(session, dir);
  if (!holds(root, dir)) fail(`"${path}" is outside the files that Argo CD sent`);
  const file = resolvePath(transfer?.sent ?? ".", `./${dir.slice(root.length)}/${basename(written)}`);
  return { ...fromEnvironment(session), tree: session.repositories.treeAt(root, transfer?.sent), file };
}

/** In the sidecar, the same request with all the files that its Application watches, not only those that were sent. */
export async function withWatchedFiles({ sidecar, repositories }: Session, request: Invocation): Promise<Invocation> {
  return sidecar?.transfer ? { ...request, tree: await repositories.sentTree() } : request;
}

function sidecarInvocation(session: Session, file: string): Invocation {
  const { root, sent } = session.sidecar!.transfer!;
  return { ...fromEnvironment(session), tree: session.repositories.treeAt(root, sent), file };
}

function fromEnvironment({ env, sidecar }: Session): Omit<Invocation, "tree" | "file"> {
  const { application, destinationNamespace } = sidecar ?? {};
  return { pluginEnv: pluginEnvIn(env), application, destinationNamespace };
}

function holds(root: string, dir: string): boolean {
  return root === "/" || `${dir}/`.startsWith(`${root}/`);
}

/** Without Git, a repository reaches up to the working directory or the nearest nyl.toml, whichever is higher. */
function repositoryRoot({ repositories, cwd }: Session, dir: string): string {
  const override = repositories.overrideRoot();
  if (override !== undefined && holds(override, dir)) return override;
  const checkout = findCheckoutRoot(dir);
  if (checkout !== undefined) return checkout;
  const project = foldersUpFrom(dir).find((folder) => host.lstat(`${folder}/${PROJECT_FILE}`)) ?? dir;
  return holds(cwd, project) ? cwd : project;
}
