import { basename, relative, resolve } from "node:path";
import { isClusterSecret } from "../argocd/installation.ts";
import { codeOf, fail, faultsOf } from "../base/fault.ts";
import { decodeFile } from "../base/text.ts";
import { compareRoots, type RootComparison, type RootRuns } from "../change/compare.ts";
import { createPreview, type Preview } from "../fleet/preview.ts";
import { deployableProfiles } from "../fleet/profiles.ts";
import type { RootConfig, RootTarget } from "../fleet/root_config.ts";
import { host } from "../host/mod.ts";
import { readResources, type Resource } from "../manifest/resource.ts";
import { KUSTOMIZATION_NAMES } from "../manifest/text_heuristics.ts";
import type { RenderModes } from "../project/invocation.ts";
import type { Session } from "../project/session.ts";
import { parseEnvFile } from "../project/variables.ts";
import { changesSince } from "../repository/git/changes.ts";
import { childOf, dirOf, nameOf, tryResolve } from "../repository/paths.ts";
import type { Tree } from "../repository/tree.ts";
import { type Call, type Flags, UsageError } from "./command.ts";
import { printFaults } from "./output.ts";
import { invocationFor, programFlag, RENDER_FLAGS, sessionFor } from "./render_flags.ts";

/** The flags of every command that follows a root file to its Applications. */
export const FLEET_FLAGS: Flags = {
  "app": { value: "GLOB", repeatable: true, help: "Only the Applications with such a name; others need not render" },
  "values": { value: "FILE", repeatable: true, help: "A values file for a root that is a chart" },
  "env-file": { value: "FILE", repeatable: true, help: "A cluster's NYL_* variables; runs once for each file" },
  "clusters": { value: "FILE", repeatable: true, help: "Cluster Secrets for ApplicationSets, as kubectl prints them" },
  "as-revision": { value: "BRANCH", repeatable: true, help: "Read sources on this branch from the working tree too" },
  ...RENDER_FLAGS,
};

export const WATCH_FLAG: Flags = { watch: { help: "Keep running, and redo what each change affects" } };

/** The flags of the commands that judge the working tree. */
export const REVIEW_FLAGS: Flags = {
  "base-helm": { value: "PATH", help: "Render the base with this helm, to preview an upgrade of Argo CD" },
  "remote-sources": { help: "Go on though no source is read from the working tree" },
  ...FLEET_FLAGS,
};

export interface FleetCall {
  preview: Preview;
  /** The root file once for each cluster. Reads the env files afresh. */
  roots(): RootConfig[];
}

export function fleetCall(call: Call, modes: RenderModes = {}): FleetCall {
  if (call.has("base-helm") && !call.has("base")) throw new UsageError("--base-helm needs --base");
  const session = sessionFor(call);
  const { tree, target, pluginEnv } = rootFor(call, session);
  const clusterSecrets = call.list("clusters").flatMap((file) => readClusterSecrets(resolve(session.cwd, file), file));
  const root = { name: undefined, target, pluginEnv, envFile: undefined, clusterSecrets };
  const files = call.list("env-file");
  const names = files.map((file) => basename(file).replace(/^\.env\.|\.env$/, "").replace(/^\.+/, "") || "env");
  const twice = names.find((name, index) => names.indexOf(name) !== index);
  if (twice) throw new UsageError(`two --env-file files name the cluster "${twice}"`);
  return {
    preview: createPreview(
      { session, tree },
      { placeholders: true, listsInputs: true, remembersChildren: call.has("base") || call.has("watch"), ...modes },
      {
        apps: call.list("app"),
        asRevisions: call.list("as-revision"),
        isWatched: call.has("watch"),
        baseHelm: programFlag(call, "base-helm"),
      },
    ),
    roots: () =>
      files.length === 0 ? [root] : files.map((file, index) => {
        const onDisk = resolve(session.cwd, file);
        const variables = parseEnvFile(readText(onDisk, file), file);
        return { ...root, name: names[index], envFile: { variables, path: pathIn(tree, onDisk) } };
      }),
  };
}

/** The root that the first operand names, and its repository. A Chart.yaml or a kustomization stands for its folder. */
function rootFor(call: Call, session: Session): { tree: Tree; target: RootTarget; pluginEnv: Record<string, string> } {
  const [operand] = call.operands;
  const isFolder = operand !== "-" && host.lstat(`${resolve(session.cwd, operand)}/.`)?.kind === "dir";
  const { tree, file, text, pluginEnv } = invocationFor(call, session, isFolder ? `${operand}/Chart.yaml` : operand);
  const valueFiles = call.list("values").map((written) => {
    const places = [resolve(session.cwd, written), resolve(tree.store.root, dirOf(file), written)];
    return places.map((it) => pathIn(tree, it)).find((it) => it) ??
      fail(`--values "${written}" is no file of the repository ${tree.store.root}`);
  });
  if (![...KUSTOMIZATION_NAMES, "Chart.yaml"].includes(nameOf(file))) {
    if (valueFiles.length > 0) throw new UsageError("--values needs a root that is a chart");
    return {
      tree,
      pluginEnv,
      target: text === undefined ? { kind: "file", path: file } : { kind: "text", path: file, text },
    };
  }
  const path = dirOf(file);
  const has = (name: string): boolean => tree.view().kind(childOf(path, name)) === "file";
  if (valueFiles.length === 0 && KUSTOMIZATION_NAMES.some(has)) {
    return { tree, pluginEnv, target: { kind: "kustomization", path } };
  }
  if (valueFiles.length > 0 || has("Chart.yaml")) {
    return { tree, pluginEnv, target: { kind: "chart", path, valueFiles } };
  }
  return { tree, pluginEnv, target: { kind: "folder", path, recurse: true } };
}

/** The repository path of a file on disk, if the repository holds it. */
function pathIn(tree: Tree, onDisk: string): string | undefined {
  const { root } = tree.store;
  try {
    // Where links lead counts only if the file itself is not in the repository, since Git tracks the links too.
    const path = tryResolve(".", relative(root, onDisk)) ?? tryResolve(".", relative(root, host.realPath(onDisk)));
    return path !== undefined && tree.view().kind(path) === "file" ? path : undefined;
  } catch {
    // It is a pipe, or a link that leads out of the repository.
    return undefined;
  }
}

/** Each root with the profiles that it may be deployed in. */
export function withProfiles(preview: Preview, roots: readonly RootConfig[]): Promise<RootRuns[]> {
  return Promise.all(roots.map(async (config) => ({ config, runs: await deployableProfiles(preview, config) })));
}

/** Compares the roots in the working tree with a revision. */
export async function compareSince(
  preview: Preview,
  roots: readonly RootConfig[],
  revision: string,
): Promise<RootComparison[]> {
  const changes = changesSince(preview.tree.store.root, revision, preview.session.env);
  // A failure is reported by the comparison.
  changes.catch(() => {});
  return await compareRoots(preview, await withProfiles(preview, roots), changes);
}

/** Otherwise a misspelt `--app`, or a URL that is not known for this checkout's, would make every change pass. */
export function requireCoverage(call: Call, { origins, selection, tree }: Preview): void {
  selection.requireMatches();
  if (origins.workingTreeKeys.size > 0 || !origins.hasGitSources || call.has("remote-sources")) return;
  fail(`no source was read from the working tree ${tree.store.root}, so changes to releases in it would not show`, {
    hint: "If a source's URL is this repository, add it as a remote: git remote add argocd URL.\n" +
      "If the working tree stands for a source's branch, pass --as-revision BRANCH.\n" +
      "If all the releases do live elsewhere, pass --remote-sources.",
  });
}

function readClusterSecrets(path: string, file: string): Resource[] {
  const resources = readResources({ file, text: readText(path, file), secret: true });
  const secrets = resources.filter(({ object }) => isClusterSecret(object));
  if (secrets.length > 0) return secrets;
  fail("holds no Secret of a cluster", {
    file,
    hint: "Get them with: kubectl get secrets -n argocd -l argocd.argoproj.io/secret-type=cluster -o yaml",
  });
}

function readText(path: string, file: string): string {
  try {
    return decodeFile(host.readFile(path), file);
  } catch (error) {
    throw codeOf(error) ? fail(`cannot be read (${codeOf(error)})`, { file }) : error;
  }
}

/** Runs a command on the working tree, and with `--watch` again after each change, whatever became of the last run. */
export async function runOnPreviews(
  call: Call,
  first: Preview,
  run: (preview: Preview) => Promise<number | void>,
  output?: string,
): Promise<number | void> {
  const noting = async (preview: Preview): Promise<number | void> => {
    try {
      return await run(preview);
    } finally {
      for (const [source, place] of preview.origins.elsewhere) {
        call.log.info(`nyl: ${source} was read from ${place}, not from the working tree`);
      }
    }
  };
  if (!first.isWatched) return noting(first);

  const { watchPreviews } = await import("../fleet/watch.ts");
  for await (const preview of watchPreviews(first, output)) {
    await noting(preview).catch((error) => printFaults(faultsOf(error), call.log));
    call.log.info(`nyl: rendered the root and ${preview.results.rendered} more; watching for changes`);
  }
}
