// Reads from the command line which repository is previewed, and where its roots are.

import { basename, relative, resolve } from "node:path";
import { codeOf, fail } from "../base/fault.ts";
import { decodeFile } from "../base/text.ts";
import { parseClusterSecrets } from "../fleet/cluster_secrets.ts";
import type { EnvFile, RootTarget } from "../fleet/root_config.ts";
import { targetAt } from "../fleet/roots/targets.ts";
import { host } from "../host/mod.ts";
import type { Resource } from "../manifest/resource.ts";
import { parseSamples, type SamplesFile } from "../project/samples.ts";
import type { Session } from "../project/session.ts";
import { parseEnvFile } from "../project/variables.ts";
import { findCheckoutRoot } from "../repository/git/checkout.ts";
import { dirOf, resolvePath, tryResolve } from "../repository/paths.ts";
import { suggestPath } from "../repository/select.ts";
import type { Tree } from "../repository/tree.ts";
import { type Call, type Flags, UsageError } from "./command.ts";
import { invocationFor } from "./render_flags.ts";

export const ROOT_FLAGS: Flags = {
  "values": { value: "FILE", repeatable: true, help: "A values file for a root that is a chart" },
  "env-file": { value: "FILE", repeatable: true, help: "A cluster's NYL_* variables; runs once for each file" },
  "clusters": { value: "FILE", repeatable: true, help: "Cluster Secrets for ApplicationSets, as kubectl prints them" },
  "samples": { value: "FILE", help: "What servers would answer to generators such as pullRequest" },
  "root-repo": { value: "URL", help: "The repository that holds ROOT, if that is not this one" },
  "root-revision": { value: "REV", help: "With --root-repo: its revision (default HEAD)" },
  "checkout": { value: "DIR", repeatable: true, help: "Another local checkout, which stands for its remotes" },
  "as-revision": { value: "BRANCH", repeatable: true, help: "Read sources on this branch from the working tree too" },
};

const WHOLE_REPOSITORY: RootTarget = { kind: "folder", path: ".", recurse: true };

/** What ROOT names on this machine. */
export interface RootOnDisk {
  /** The folder of its repository. */
  repository: string;
  target: RootTarget;
  pluginEnv: Record<string, string>;
}

/** Without an operand, or with `--root-repo`, that is the whole repository in which nyl runs. */
export function rootOnDisk(call: Call, session: Session, operand: string | undefined): RootOnDisk {
  const isElsewhere = call.has("root-repo");
  const whole = session.repositories.overrideRoot() ?? findCheckoutRoot(session.cwd) ?? ".";
  const written = isElsewhere ? whole : operand ?? whole;
  const isFolder = written !== "-" && host.lstat(`${resolve(session.cwd, written)}/.`)?.kind === "dir";
  // An invocation is always for a file, so a folder is given by one in it.
  const { tree, file, text, pluginEnv } = invocationFor(call, session, isFolder ? `${written}/file` : written);
  const repository = tree.store.root;
  const path = isFolder ? dirOf(file) : file;
  // The top of a repository may be a chart or a kustomization, and still hold other roots.
  if (isElsewhere || (operand === undefined && !call.has("values"))) {
    return { repository, pluginEnv, target: WHOLE_REPOSITORY };
  }
  const valueFiles = call.list("values").map((value) => {
    const places = [resolve(session.cwd, value), resolve(repository, dirOf(file), value)];
    return places.map((it) => pathIn(tree, it)).find((it) => it) ??
      fail(`--values "${value}" is no file of the repository ${repository}`);
  });
  if (text !== undefined) {
    return { repository, pluginEnv, target: refuseStrayValues({ kind: "text", path, text }, valueFiles) };
  }
  return { repository, pluginEnv, target: refuseStrayValues(targetAt(tree, path, valueFiles, true), valueFiles) };
}

/** With `--root-repo`, ROOT and the value files are paths in that repository. */
export function rootInRepository(call: Call, tree: Tree, operand: string | undefined): RootTarget {
  if (operand === undefined && !call.has("values")) return WHOLE_REPOSITORY;
  const view = tree.view();
  const path = resolvePath(".", operand ?? ".");
  if (!view.kind(path)) fail(`${call.text("root-repo")} has no "${path}"`, { hint: suggestPath(view, path) });
  const valueFiles = call.list("values").map((value) =>
    [tryResolve(path, value), tryResolve(".", value)].find((it) => it && view.kind(it) === "file") ??
      fail(`--values "${value}" is no file of the repository ${call.text("root-repo")}`)
  );
  return refuseStrayValues(targetAt(tree, path, valueFiles, true), valueFiles);
}

function refuseStrayValues(target: RootTarget, valueFiles: readonly string[]): RootTarget {
  if (valueFiles.length > 0 && target.kind !== "chart") throw new UsageError("--values needs a root that is a chart");
  return target;
}

/** The folders of the checkouts that `--checkout` names. */
export function namedCheckouts(call: Call, { cwd }: Session): string[] {
  return call.list("checkout").map((dir) => {
    const onDisk = resolve(cwd, dir);
    const root = host.lstat(`${onDisk}/.`) && findCheckoutRoot(host.realPath(onDisk));
    return root ?? fail(`--checkout "${dir}" is no Git checkout`);
  });
}

/** Each is named after its file. `tree` is the previewed repository, in which a change may touch them. */
export function readEnvFiles(call: Call, { cwd }: Session, tree: Tree): EnvFile[] {
  const clusters = new Set<string>();
  return call.list("env-file").map((file) => {
    const cluster = basename(file).replace(/^\.env\.|\.env$/, "").replace(/^\.+/, "") || "env";
    if (clusters.has(cluster)) throw new UsageError(`two --env-file files name the cluster "${cluster}"`);
    clusters.add(cluster);
    const onDisk = resolve(cwd, file);
    return { cluster, variables: parseEnvFile(readText(onDisk, file), file), path: pathIn(tree, onDisk) };
  });
}

export function readClusterSecrets(call: Call, { cwd }: Session): Resource[] {
  return call.list("clusters").flatMap((file) => parseClusterSecrets(readText(resolve(cwd, file), file), file));
}

export function readSamplesFile(call: Call, { cwd }: Session): SamplesFile | undefined {
  const file = call.text("samples");
  return file === undefined ? undefined : parseSamples(readText(resolve(cwd, file), file), file);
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

export function readText(path: string, file: string): string {
  try {
    return decodeFile(host.readFile(path), file);
  } catch (error) {
    throw codeOf(error) ? fail(`cannot be read (${codeOf(error)})`, { file }) : error;
  }
}
