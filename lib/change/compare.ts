// Walks each root at the head and at the base of a change, and finds the Applications that the change may affect.

import { type Fault, faultsOf } from "../base/fault.ts";
import { type Fleet, NO_FLEET } from "../fleet/fleet.ts";
import type { Preview } from "../fleet/preview.ts";
import { deployableProfiles, givenProfile, type ProfileRun, profilesAbove } from "../fleet/profiles.ts";
import { isBlankRoot, rootJob, sourceFor } from "../fleet/root.ts";
import { envFileReads, hasRoot, type RootConfig, withEnvFileIn } from "../fleet/root_config.ts";
import type { UnrenderedRoot } from "../fleet/roots/discover.ts";
import { type Uncovered, uncoveredIn } from "../fleet/uncovered.ts";
import { walkFleet } from "../fleet/walk.ts";
import { DEFAULT_PROFILE } from "../project/project.ts";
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

/** Every root of a repository, at the base and at the head. */
export interface Compared {
  readonly base: Preview;
  readonly head: Preview;
  readonly changed: readonly string[];
  readonly roots: readonly RootComparison[];
  readonly unrendered: readonly UnrenderedRoot[];
}

/** Each root with the profiles that it may be deployed in. */
export function withProfiles(preview: Preview, configs: readonly RootConfig[]): Promise<RootRuns[]> {
  return Promise.all(configs.map(async (config) => ({ config, runs: await deployableProfiles(preview, config) })));
}

/**
 * Compares every root in each of its profiles. The head is walked first, while git is still finding the changes, and
 * the base then takes over all the work that they do not touch.
 */
export async function compareRoots(
  head: Preview,
  roots: readonly RootRuns[],
  pendingChanges: Promise<Changes>,
): Promise<Omit<Compared, "unrendered">> {
  const configs = roots.flatMap(({ runs }) => runs.map((run) => run.config));
  const [changes] = await Promise.all([
    pendingChanges,
    ...configs.map((config) => walkHead(head, config)),
    ...configs.map(async (config) => renderBaseRootAhead(head, config, await pendingChanges)),
  ]);
  const base = head.atBase(changes);
  const changed = [...changes.keys()];
  const compareRoot = async ({ config, runs }: RootRuns): Promise<RootComparison> => (
    { config, comparisons: await Promise.all(runs.map((run) => compareRun(base, head, run, changed))) }
  );
  return { base, head, changed, roots: await Promise.all(roots.map(compareRoot)) };
}

/** How a fleet is followed from its root. */
type Walk = (preview: Preview, config: RootConfig) => Promise<Fleet>;

/** A root that was found at the base may be gone at the head. One that the user named has to be there. */
function walkHead(head: Preview, config: RootConfig, walk: Walk = walkFleet): Promise<Fleet> {
  return config.isDiscovered && !hasRoot(head.tree, config) ? Promise.resolve(NO_FLEET) : walk(head, config);
}

export async function compareRun(
  basePreview: Preview,
  headPreview: Preview,
  run: ProfileRun,
  changed: readonly string[],
  walk: Walk = walkFleet,
): Promise<Comparison> {
  const head = { preview: headPreview, fleet: await walkHead(headPreview, run.config, walk) };
  const hasEnvFileChanged = touchedBy(changed)(envFileReads(run.config, headPreview.tree)) !== undefined;
  const { fleet, isEnvFileNew } = await walkBase(basePreview, run.config, hasEnvFileChanged, walk);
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
  if (head.modes.check || config.elsewhere || (kind !== "chart" && kind !== "kustomization")) return;
  const job = rootJob(head, config);
  if (touchedBy([...changes.keys()])((await head.results.inputsOf(job)).reads) === undefined) return;
  const base = head.atBase(changes);
  await base.results.resultOf(await sourceFor(base, job), false);
}

/** The fleet at the base, with the env file as the base has it. It is empty if the root or the profile is new. */
async function walkBase(
  base: Preview,
  headConfig: RootConfig,
  hasEnvFileChanged: boolean,
  walk: Walk,
): Promise<{ fleet: Fleet; isEnvFileNew: boolean }> {
  let baseConfig: RootConfig | undefined;
  try {
    baseConfig = hasEnvFileChanged ? withEnvFileIn(base.tree, headConfig) : headConfig;
  } catch (error) {
    return { fleet: { ...NO_FLEET, faults: faultsOf(error) }, isEnvFileNew: false };
  }
  const config = baseConfig ?? headConfig;
  const fleet = existsAt(base, config) ? await walk(base, config) : NO_FLEET;
  return { fleet, isEnvFileNew: baseConfig === undefined };
}

function existsAt(preview: Preview, config: RootConfig): boolean {
  if (!hasRoot(preview.tree, config) || isBlankRoot(preview.tree, config)) return false;
  const profile = givenProfile(preview, config) ?? DEFAULT_PROFILE;
  return profile === DEFAULT_PROFILE || profilesAbove(preview.tree, config)?.has(profile) !== false;
}
