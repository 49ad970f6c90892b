// Walks each root at the head and at the base of a change, and finds the Applications that the change may affect.

import { type Fault, faultsOf } from "../base/fault.ts";
import { type Fleet, NO_FLEET } from "../fleet/fleet.ts";
import type { Preview } from "../fleet/preview.ts";
import { givenProfile, type ProfileRun, profilesAbove } from "../fleet/profiles.ts";
import { isBlankRoot, rootJob } from "../fleet/root.ts";
import { envFileReads, hasRoot, type RootConfig, withEnvFileIn } from "../fleet/root_config.ts";
import { type Uncovered, uncoveredIn } from "../fleet/uncovered.ts";
import { walkFleet } from "../fleet/walk.ts";
import { DEFAULT_PROFILE } from "../project/project.ts";
import { overlayStore } from "../repository/overlay.ts";
import type { Changes } from "../repository/store.ts";
import { touchedBy } from "../repository/tree.ts";
import { type AffectedPair, affectedPairs } from "./affected_pairs.ts";
import { type Pair, pairMembers } from "./pairs.ts";

/** One state of the repository, and a root's fleet in it. */
export interface Side {
  readonly preview: Preview;
  readonly fleet: Fleet;
}

/** One root in one profile, at the base and at the head. Nothing here has failed yet: the faults are in the fleets. */
export interface Comparison {
  readonly run: ProfileRun;
  readonly base: Side;
  readonly head: Side;
  /** Every member of either fleet. */
  readonly pairs: readonly Pair[];
  /** The selected pairs whose objects, or whose own definition, may differ. */
  readonly affected: readonly AffectedPair[];
  /** The names that the change defines twice. One that the base has twice too is left to `check`, and stops no team. */
  readonly newDuplicates: Fault[];
  /** The part of the head that is left out, since the profile needs a cluster's names. */
  readonly uncovered: Uncovered;
  /** Whether the env file is new, so that the base was rendered with the head's. */
  readonly isEnvFileNew: boolean;
}

/** A root with its profiles. */
export interface RootRuns {
  readonly config: RootConfig;
  readonly runs: readonly ProfileRun[];
}

export interface RootComparison {
  readonly config: RootConfig;
  readonly comparisons: readonly Comparison[];
}

/**
 * Compares every root in each of its profiles. The head is walked first, while git is still finding the changes, and
 * the base then takes over all the work that they do not touch.
 */
export async function compareRoots(
  head: Preview,
  roots: readonly RootRuns[],
  pendingChanges: Promise<Changes>,
): Promise<RootComparison[]> {
  const runs = roots.flatMap((root) => root.runs);
  const [changes] = await Promise.all([
    pendingChanges,
    ...runs.map(({ config }) => walkFleet(head, config)),
    ...runs.map(async ({ config }) => renderBaseRootAhead(head, config, await pendingChanges)),
  ]);
  const base = baseOf(head, changes);
  return await Promise.all(roots.map(async ({ config, runs }) => ({
    config,
    comparisons: await Promise.all(runs.map((run) => compareRun(base, head, run, [...changes.keys()]))),
  })));
}

/** The base is never checked out. It is the head, with the base's version of each changed file laid over it. */
export function baseOf(head: Preview, changes: Changes): Preview {
  const base = head.after([...changes.keys()], overlayStore(head.tree.store, changes));
  return { ...base, headTree: head.tree, helm: head.baseHelm };
}

async function compareRun(
  basePreview: Preview,
  headPreview: Preview,
  run: ProfileRun,
  changed: readonly string[],
): Promise<Comparison> {
  const head = { preview: headPreview, fleet: await walkFleet(headPreview, run.config) };
  const hasEnvFileChanged = touchedBy(changed)(envFileReads(run.config, headPreview.tree)) !== undefined;
  const { fleet, isEnvFileNew } = await walkBase(basePreview, run.config, hasEnvFileChanged);
  const base = { preview: basePreview, fleet };

  const pairs = pairMembers(base.fleet.members, head.fleet.members);
  const uncovered = uncoveredIn(run, head.fleet);
  const fleets = { base: base.fleet, head: head.fleet };
  const affected = affectedPairs(pairs, { fleets, changed, uncovered, selection: headPreview.selection });
  return { run, base, head, pairs, affected, newDuplicates: newDuplicates(base, head), uncovered, isEnvFileNew };
}

function newDuplicates(base: Side, head: Side): Fault[] {
  const known = new Set(base.fleet.duplicates.map(({ member }) => member.key));
  return head.fleet.duplicates
    .filter(({ member }) => !known.has(member.key) && head.preview.selection.has(member))
    .map(({ fault }) => fault);
}

/**
 * A root that is a chart or a kustomization is the slowest step of a walk, and would keep one core busy in each walk in
 * turn. So the base's is rendered beside the head's, and the base's walk finds its output in the cache.
 */
async function renderBaseRootAhead(head: Preview, config: RootConfig, changes: Changes): Promise<void> {
  const { kind } = config.target;
  if (head.modes.check || (kind !== "chart" && kind !== "kustomization")) return;
  const job = rootJob(head, config);
  if (touchedBy([...changes.keys()])((await head.results.inputsOf(job)).reads) === undefined) return;
  const { results } = baseOf(head, changes);
  await results.resultOf({ job, inputs: await results.inputsOf(job), isLocal: true }, false);
}

/** The fleet at the base, with the env file as the base has it. It is empty if the root or the profile is new. */
async function walkBase(
  base: Preview,
  headConfig: RootConfig,
  hasEnvFileChanged: boolean,
): Promise<{ fleet: Fleet; isEnvFileNew: boolean }> {
  let baseConfig: RootConfig | undefined;
  try {
    baseConfig = hasEnvFileChanged ? withEnvFileIn(base.tree, headConfig) : headConfig;
  } catch (error) {
    return { fleet: { ...NO_FLEET, faults: faultsOf(error) }, isEnvFileNew: false };
  }
  const config = baseConfig ?? headConfig;
  const fleet = existsAt(base, config) ? await walkFleet(base, config) : NO_FLEET;
  return { fleet, isEnvFileNew: baseConfig === undefined };
}

function existsAt(preview: Preview, config: RootConfig): boolean {
  if (!hasRoot(preview.tree, config) || isBlankRoot(preview.tree, config)) return false;
  const profile = givenProfile(preview, config) ?? DEFAULT_PROFILE;
  return profile === DEFAULT_PROFILE || profilesAbove(preview.tree, config)?.has(profile) !== false;
}
