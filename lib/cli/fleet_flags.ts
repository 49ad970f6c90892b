// What the commands that follow a root to its Applications have in common.

import { fail, faultsOf } from "../base/fault.ts";
import { type Compared, compareRoots, withProfiles } from "../change/compare.ts";
import { type LocalCheckout, openCheckout } from "../fleet/checkouts.ts";
import { otherRepository } from "../fleet/other_repository.ts";
import { createPreview, type Preview } from "../fleet/preview.ts";
import type { OtherRepository, RootTarget } from "../fleet/root_config.ts";
import { describeUnrendered, findRoots, type Roots } from "../fleet/roots/roots.ts";
import type { RenderModes } from "../project/invocation.ts";
import type { Session } from "../project/session.ts";
import { changesSince } from "../repository/git/changes.ts";
import { findCheckoutRoot } from "../repository/git/checkout.ts";
import { openWorkingTree } from "../repository/git/working_tree.ts";
import type { Changes } from "../repository/store.ts";
import { type Call, type Flags, UsageError } from "./command.ts";
import { printFaults } from "./output.ts";
import { PLUGIN_FLAG, pluginsToRun } from "./plugin_flag.ts";
import { programFlag, RENDER_FLAGS, sessionFor } from "./render_flags.ts";
import {
  namedCheckouts,
  readClusterSecrets,
  readEnvFiles,
  readSamplesFile,
  ROOT_FLAGS,
  rootInRepository,
  type RootOnDisk,
  rootOnDisk,
} from "./root_flags.ts";

/** The flags of every command that follows a root to its Applications. */
export const FLEET_FLAGS: Flags = {
  "app": { value: "GLOB", repeatable: true, help: "Only the Applications with such a name; others need not render" },
  ...ROOT_FLAGS,
  ...PLUGIN_FLAG,
  ...RENDER_FLAGS,
};

export const WATCH_FLAG: Flags = { watch: { help: "Keep running, and redo what each change affects" } };

/** The flags of the commands that judge the working tree. */
export const REVIEW_FLAGS: Flags = {
  "base-helm": { value: "PATH", help: "Render the base with this helm, to preview an upgrade of Argo CD" },
  "remote-sources": { help: "Go on though no source is read from the working tree" },
  ...FLEET_FLAGS,
};

/** One round of a command. With `--watch` there is another after each change. */
export interface FleetCall {
  preview: Preview;
  /** Finds the roots, each once for each cluster. With the changes since a base, those of the base count too. */
  roots(changes?: Promise<Changes>): Promise<Roots>;
}

export interface FleetOptions {
  modes?: RenderModes;
  /** What the command takes for ROOT, if that is not its first operand. */
  root?: { operand: string | undefined };
  /** Whether the command judges a change. That is always a change of the checkout in which nyl runs. */
  judgesChange?: boolean;
  /** Whether the command renders every selected Application of the working tree. */
  rendersAll?: boolean;
  /** A folder on disk that the command writes to, and that `--watch` has to pass over. */
  output?: string;
}

/** Runs a command on the working tree, and with `--watch` again after each change, whatever became of the last run. */
export async function runOnFleets(
  call: Call,
  options: FleetOptions,
  run: (fleets: FleetCall) => Promise<number | void>,
): Promise<number | void> {
  if (call.has("base-helm") && !call.has("base") && !options.judgesChange) {
    throw new UsageError("--base-helm needs --base");
  }
  const session = { ...sessionFor(call), plugins: pluginsToRun(call) };
  const { operand } = options.root ?? { operand: call.operands[0] };
  if (call.has("root-revision") && !call.has("root-repo")) throw new UsageError("--root-revision needs --root-repo");
  const onDisk = rootOnDisk(call, session, operand);
  const checkouts = await openCheckouts(call, session, onDisk, options.judgesChange ?? call.has("base"));
  const [{ tree }] = checkouts;
  const isWatched = call.has("watch");
  const modes = {
    placeholders: true,
    listsInputs: true,
    remembersChildren: call.has("base") || isWatched,
    ...options.modes,
  };
  const baseHelm = programFlag(call, "base-helm");
  const first = createPreview({ session, tree }, modes, {
    apps: call.list("app"),
    checkouts,
    isWatched,
    rendersAll: options.rendersAll,
    baseHelm,
  });

  async function runOnce(preview: Preview): Promise<number | void> {
    const roots: FleetCall["roots"] = async (changes) => {
      const envFiles = readEnvFiles(call, session, preview.tree);
      const clusterSecrets = readClusterSecrets(call, session);
      const samples = readSamplesFile(call, session);
      const place = await placeOfRoot(call, preview, onDisk, operand);
      return await findRoots(
        preview,
        { ...place, pluginEnv: onDisk.pluginEnv, envFiles, clusterSecrets, samples },
        changes,
      );
    };
    try {
      return await run({ preview, roots });
    } finally {
      for (const [source, place] of preview.origins.elsewhere) {
        call.log.info(`nyl: ${source} was read from ${place}, not from the working tree`);
      }
    }
  }
  if (!isWatched) return await runOnce(first);

  const { watchPreviews } = await import("../fleet/watch.ts");
  const reopen = () => openWorkingTree(tree.store.root, session.env, namedPaths(onDisk));
  for await (const preview of watchPreviews(first, reopen, options.output)) {
    await runOnce(preview).catch((error) => printFaults(faultsOf(error), call.log));
    call.log.info(`nyl: rendered the root and ${preview.results.rendered} more; watching for changes`);
  }
}

/** The checkouts that stand for their remotes. The first is the previewed one. */
function openCheckouts(
  call: Call,
  session: Session,
  root: RootOnDisk,
  judgesChange: boolean,
): Promise<LocalCheckout[]> {
  const here = session.repositories.overrideRoot() === undefined ? findCheckoutRoot(session.cwd) : undefined;
  const previewed = judgesChange ? here ?? root.repository : root.repository;
  const folders = new Set([previewed, root.repository, ...namedCheckouts(call, session)]);
  return Promise.all(Array.from(folders, (folder) => {
    const named = folder === root.repository ? namedPaths(root) : [];
    return openCheckout(session, folder, call.list("as-revision"), named);
  }));
}

function namedPaths({ target }: RootOnDisk): string[] {
  return [target.path, ...target.kind === "chart" ? target.valueFiles : []];
}

async function placeOfRoot(
  call: Call,
  preview: Preview,
  onDisk: RootOnDisk,
  operand: string | undefined,
): Promise<{ target: RootTarget; elsewhere: OtherRepository | undefined }> {
  const url = call.text("root-repo");
  if (url === undefined) {
    const isPreviewed = onDisk.repository === preview.tree.store.root;
    return {
      target: onDisk.target,
      elsewhere: isPreviewed ? undefined : await otherRepository(preview, onDisk.repository, "HEAD"),
    };
  }
  const elsewhere = await otherRepository(preview, url, call.text("root-revision") ?? "HEAD");
  return { target: rootInRepository(call, elsewhere?.tree ?? preview.tree, operand), elsewhere };
}

/** Compares the roots in the working tree with a revision. */
export async function compareSince({ preview, roots }: FleetCall, revision: string): Promise<Compared> {
  const changes = changesSince(preview.tree.store.root, revision, preview.session.env);
  // A failure is reported by the comparison.
  changes.catch(() => {});
  const { configs, unrendered } = await roots(changes);
  return { ...await compareRoots(preview, await withProfiles(preview, configs), changes), unrendered };
}

/** The roots that can be followed. Each of the others is named on standard error. */
export async function renderedRoots({ preview, roots }: FleetCall): Promise<Roots["configs"]> {
  const { configs, unrendered } = await roots();
  for (const root of unrendered) preview.session.log.info(`nyl: ${describeUnrendered(root)}`);
  return configs;
}

/** Otherwise a misspelt `--app`, or a URL that is not known for this checkout's, would make every change pass. */
export function requireCoverage(call: Call, { origins, selection, tree }: Preview): void {
  selection.requireMatches();
  if (origins.workingTreeKeys.size > 0 || !origins.hasGitSources || call.has("remote-sources")) return;
  fail(`no source was read from the working tree ${tree.store.root}, so changes to releases in it would not show`, {
    hint: (origins.remedyForSet ? `${origins.remedyForSet}\n` : "") +
      "If a source's URL is this repository, add it as a remote: git remote add argocd URL.\n" +
      "If the working tree stands for a source's branch, pass --as-revision BRANCH.\n" +
      "If the change is in another checkout, run nyl there.\n" +
      "If all the releases do live elsewhere, pass --remote-sources.",
  });
}
