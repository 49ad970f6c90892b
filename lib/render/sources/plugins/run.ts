// Runs the commands of a plugin that `--plugin` names. Nothing else in nyl runs code that a repository can choose.

import { sourceFolder } from "../../../argocd/application_source.ts";
import type { DeclaredPlugin } from "../../../argocd/config_management_plugin.ts";
import { scratchDir } from "../../../base/cleanup.ts";
import { concurrencyLimit } from "../../../base/concurrency.ts";
import { fail, Failure, messageOf } from "../../../base/fault.ts";
import { LIMITS } from "../../../base/limits.ts";
import { outputOf, runProgram, TimedOut } from "../../../base/program.ts";
import { decodeOutput } from "../../../base/text.ts";
import { host, type ProgramResult } from "../../../host/mod.ts";
import { readOutputOf } from "../../../manifest/output.ts";
import type { Resource } from "../../../manifest/resource.ts";
import { applicationSigns, foreseeFrom } from "../../../manifest/text_heuristics.ts";
import { dirOf } from "../../../repository/paths.ts";
import { filesBelow } from "../../../repository/select.ts";
import type { Tree } from "../../../repository/tree.ts";
import { NotPreviewable, type SourceRequest, withoutRepeats } from "../source.ts";
import { commitIn } from "../variables.ts";
import { annotatedPaths } from "./unknown.ts";
import { ANY_COMMIT, environmentOf } from "./variables.ts";
import type { Renderer } from "./wrapped.ts";

/** Runs one command in the copy of the source's folder, and gives what it printed. */
type RunCommand = (step: string, command: readonly string[]) => Promise<string>;

/** A copy may be a whole repository, so only as many are made as can be in use. */
const whenFree = concurrencyLimit(() => host.cores());

export function running(plugin: DeclaredPlugin): Renderer {
  return {
    inputs(request) {
      // Both are called for what they read.
      givenPaths(request);
      environmentOf(request, ANY_COMMIT);
      const { source, tree } = request;
      const files = filesBelow(tree, sourceFolder(source)).filter(({ kind }) => kind === "file");
      return foreseeFrom(
        files.map(({ path }) => applicationSigns(decodeOutput(tree.store.read(tree.locate(path).real)))),
      );
    },
    render: (request) => runGenerate(request, plugin),
  };
}

/** The files and folders that a plugin is given, which are its inputs. */
function givenPaths(request: SourceRequest): string[] {
  const annotated = annotatedPaths(request);
  const paths = annotated ? [sourceFolder(request.source), ...annotated] : ["."];
  return paths.filter((path) => request.tree.kind(path) !== undefined);
}

async function runGenerate(request: SourceRequest, plugin: DeclaredPlugin): Promise<Resource[]> {
  const text = await inCopy(request, plugin, async (run) => {
    if (plugin.init.length > 0) await run("init", plugin.init);
    return await run("generate", plugin.generate);
  });
  request.notes.mayBeRandom = true;
  const maker = { name: `the plugin ${plugin.name}`, file: sourceFolder(request.source) };
  return withoutRepeats(readOutputOf(maker, text), request);
}

/** Whether the plugin's `discover` command claims the source's folder. One that fails does not. */
export function runDiscover(request: SourceRequest, plugin: DeclaredPlugin): Promise<boolean> {
  const command = plugin.discover.by === "command" ? plugin.discover.command : [];
  return inCopy(request, plugin, async (run) => {
    try {
      return !["", "\n"].includes(await run("discover", command));
    } catch (error) {
      if (error instanceof NotPreviewable) throw error;
      return false;
    }
  });
}

function inCopy<T>(request: SourceRequest, plugin: DeclaredPlugin, work: (run: RunCommand) => Promise<T>): Promise<T> {
  return whenFree(async () => {
    const scratch = scratchDir();
    try {
      const root = `${scratch}/repository`;
      const cwd = `${root}/${sourceFolder(request.source)}`;
      for (const dir of [cwd, `${scratch}/home`, `${scratch}/tmp`]) host.makeDir(dir);
      for (const path of givenPaths(request)) copy(request.tree, path, root, plugin, []);
      const env = {
        ...environmentOf(request, await commitIn(request)),
        PATH: request.session.env.PATH ?? "",
        HOME: `${scratch}/home`,
        TMPDIR: `${scratch}/tmp`,
      };
      return await work(async (step, [program, ...args]) => {
        const action = `run the ${step} command of the plugin ${plugin.name}`;
        const command = { program, args, env, cwd, leadsGroup: true, timeoutSeconds: LIMITS.helmSeconds };
        const result = await runProgram(command).catch((error) => refuseRun(error, action));
        return outputOrFault(result, action, request);
      });
    } finally {
      host.remove(scratch);
    }
  });
}

/** A program that is missing here is no fault of the source. One that does not end would not in Argo CD either. */
function refuseRun(error: unknown, action: string): never {
  if (error instanceof TimedOut || !(error instanceof Failure)) fail(`cannot ${action}: ${messageOf(error)}`);
  throw new NotPreviewable([{ message: `nyl cannot ${action}: ${error.message}` }]);
}

function outputOrFault(result: ProgramResult, action: string, request: SourceRequest): string {
  try {
    return outputOf(result, action);
  } catch (error) {
    const hint = annotatedPaths(request) && "It was given only the source's folder and the paths of its annotation.";
    fail(messageOf(error), { hint });
  }
}

/** A symbolic link is copied as what it leads to. `entered` are the real folders that links have led to on the way. */
function copy(tree: Tree, path: string, root: string, plugin: DeclaredPlugin, entered: readonly string[]): void {
  const { real, kind } = tree.locate(path);
  if (kind === "dir" && !entered.includes(real)) {
    for (const entry of filesBelow(tree, path)) copy(tree, entry.path, root, plugin, [...entered, real]);
  } else if (kind === "file") {
    const content = tree.store.read(real);
    const isScript = content[0] === "#".charCodeAt(0) && content[1] === "!".charCodeAt(0);
    host.makeDir(dirOf(`${root}/${path}`));
    host.writeFile(`${root}/${path}`, content, plugin.preservesFileMode && isScript ? 0o755 : 0o644);
  }
}
