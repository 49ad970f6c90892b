import { isToolFolder } from "../argocd/application_source.ts";
import { cached } from "../base/data.ts";
import { failIfAny, type Fault, faultsOf } from "../base/fault.ts";
import { emitJson } from "../manifest/emit.ts";
import { DEFAULT_PROFILE } from "../project/project.ts";
import { canonicalYaml } from "../report/compare.ts";
import { overlayStore } from "../repository/overlay.ts";
import { lineage } from "../repository/paths.ts";
import type { Changes } from "../repository/store.ts";
import { touchedBy } from "../repository/tree.ts";
import { findLacks } from "./coverage.ts";
import { localReads, type Member, whyNotPreviewed } from "./member.ts";
import type { Preview } from "./preview.ts";
import { givenProfile, type ProfileRun, profilesAbove } from "./profiles.ts";
import { hasRoot, isBlankRoot, type Root, rootJob, touchesEnvFile, withEnvFileIn } from "./root.ts";
import { changedSecretKeys, onlyUnreadSecretsChanged } from "./secrets.ts";
import { type Fleet, walkFleet } from "./walk.ts";

/** One Application in two states of the repository. It is missing from at most one. */
export interface Pair {
  before?: Member;
  after?: Member;
}

export interface AffectedPair extends Pair {
  /** The changed paths that it reads, in either state. */
  paths: string[];
}

export interface Comparison {
  /** The two states of the repository. */
  base: Preview;
  head: Preview;
  /** The present fleet, with the Applications that are not affected. */
  fleet: Fleet;
  /** What kept the earlier fleet from being walked to its end. */
  baseFaults: Fault[];
  /** The names that the changes define twice. One that was so before is left to `check`, and stops no other team. */
  clashes: Fault[];
  /** The Applications whose manifests, or whose own definition, may differ. */
  affected: AffectedPair[];
  /** Why some Applications are left out: the profile lacks something that a cluster would bring. */
  lacks: Fault[];
  /** Whether the env file is new, so that the base was rendered with the present one. */
  isEnvFileNew: boolean;
}

const NO_FLEET: Fleet = { members: [], faults: [], repeated: [], unexplored: [], events: [] };

/**
 * Walks the fleet with and without some changes, and pairs its Applications. The second walk takes over all the work
 * of the first that the changes do not touch. The first runs while git is still finding them.
 */
export async function compareFleets(head: Preview, run: ProfileRun, pending: Promise<Changes>): Promise<Comparison> {
  const [{ root }, { tree }] = [run, head];
  const [fleet, changes] = await Promise.all([
    walkFleet(head, root),
    pending,
    pending.then((changes) => renderBaseRootAhead(head, root, changes)),
  ]);
  failIfAny(fleet.faults);
  const changed = [...changes.keys()];
  const base = head.after(changed, overlayStore(tree.store, changes));
  const { before, isEnvFileNew } = await walkBase(base, root, touchesEnvFile(root, tree, touchedBy(changed)));
  const wasRepeated = new Set(before.repeated.map(({ key }) => key));
  const clashes = fleet.repeated.filter((it) => !wasRepeated.has(it.key) && head.selection.has(it)).map((it) =>
    it.fault
  );
  const { lacks, isLeftOut } = findLacks(run, fleet.members);

  if (before.repeated.length + fleet.repeated.length > 0) alignTwins(before.members, fleet.members);
  const pairs = new Map<string, Pair>(fleet.members.map((member) => [member.key, { after: member }]));
  for (const member of before.members) cached(pairs, member.key, (): Pair => ({})).before = member;
  const changedAmong = changedInputs(changed);
  const readsOf = ({ before, after }: Pair): string[] => [before, after].flatMap((it) => it ? localReads(it) : []);
  // Below an Application that is not rendered on one side, the other side's children would only seem to come or go.
  const opaque = new Set([
    ...[before, fleet].flatMap(({ unexplored }) => unexplored).map(({ key }) => key),
    ...pairs.entries().filter(([, pair]) => hidesChildren(pair)).map(([key]) => key),
  ]);
  const isHidden = ({ parent }: Member): boolean =>
    parent !== undefined && (opaque.has(parent.key) || isHidden(parent));
  const isCompared = ({ before, after }: Pair, member: Member = after ?? before!): boolean =>
    head.selection.has(member) && !isLeftOut(member) && (Boolean(before && after) || !isHidden(member));
  const affected = [...pairs.values()].filter((pair) => !isCarriedOver(pair) && isCompared(pair))
    .map((pair) => ({ ...pair, paths: changedAmong(readsOf(pair)) })).filter(mayDiffer);
  return { base, head, fleet, baseFaults: before.faults, clashes, affected, lacks, isEnvFileNew };
}

/**
 * A walk numbers the Applications of one name in the order that it meets them, which a change may shift. This gives
 * each earlier one the key of the present one that it most resembles, or else a key of its own.
 */
function alignTwins(earlier: Member[], present: Member[]): void {
  const unnumbered = ({ key }: Member): string => key.replace(/ \(\d+\)$/, "");
  const hasSameParent = ({ before, after }: Pair): boolean => before!.parent?.name === after!.parent?.name;
  const isAlike = (pair: Pair): boolean => !isRedefined(pair);
  const presentByKey = Map.groupBy(present, unnumbered);
  for (const [key, twins] of Map.groupBy(earlier, unnumbered)) {
    const [unpaired, free] = [new Set(twins), new Set(presentByKey.get(key))];
    if (unpaired.size === 1 && free.size <= 1) continue;
    for (const tests of [[hasSameParent, isAlike], [isAlike], [hasSameParent], []]) {
      for (const before of unpaired) {
        const after = free.values().find((after) => tests.every((test) => test({ before, after })));
        if (!after) continue;
        before.key = after.key;
        unpaired.delete(before);
        free.delete(after);
      }
    }
    for (const before of unpaired) before.key += " (removed)";
  }
}

/**
 * A root that is a chart or a kustomization is the slowest step of a walk, and would keep one core busy in each walk in
 * turn. So the base's is rendered beside the present one, and the second walk finds its output in the cache.
 */
async function renderBaseRootAhead(head: Preview, root: Root, changes: Changes): Promise<void> {
  if (!root.isFolder || head.modes.check || !isToolFolder(head.tree.view(), root.path)) return;
  const base = head.after([...changes.keys()], overlayStore(head.tree.store, changes));
  const job = rootJob(base, root);
  await base.results.resultOf(job, await base.results.inputsOf(job));
}

/** The fleet as it was, with the env file as it was. It is empty if the root file or the profile is new. */
async function walkBase(
  base: Preview,
  present: Root,
  hasEnvFileChanged: boolean,
): Promise<{ before: Fleet; isEnvFileNew: boolean }> {
  let former: Root | undefined;
  try {
    former = hasEnvFileChanged ? withEnvFileIn(base.tree, present) : present;
  } catch (error) {
    return { before: { ...NO_FLEET, faults: faultsOf(error) }, isEnvFileNew: false };
  }
  const root = former ?? present;
  const profile = givenProfile(base, root) ?? DEFAULT_PROFILE;
  const existed = hasRoot(base.tree, root) && !isBlankRoot(base.tree, root) &&
    (profile === DEFAULT_PROFILE || profilesAbove(base.tree, root)?.has(profile) !== false);
  return { before: existed ? await walkFleet(base, root) : NO_FLEET, isEnvFileNew: former === undefined };
}

/** What is known of an ApplicationSet can be compared, as long as the same part of it is unknown on both sides. */
export function hidesChildren({ before, after }: Pair): boolean {
  if (!(after ?? before)!.applicationSet) return [before, after].some((it) => it && whyNotPreviewed(it));
  return Boolean(before && after) && before!.applicationSet!.unknowable !== after!.applicationSet!.unknowable;
}

/** Whether a change touches the part of an ApplicationSet that is not previewed. */
export function touchesUnknownOfSet(pair: AffectedPair): boolean {
  const sides = [pair.before, pair.after].filter((it) => it !== undefined);
  // A set that finds no cluster on one side only has just gained its first cluster, or lost its last.
  if (!sides.every(whyNotPreviewed)) return hidesChildren(pair);
  const reads = sides.flatMap(({ inputs }) => inputs.previewedReads);
  return isRedefined(pair) || hidesChildren(pair) || touchedBy(pair.paths)(reads) !== undefined;
}

/** Whether the second walk took over a member's definition and inputs, as it does if no change touches them. */
function isCarriedOver({ before, after }: Pair): boolean {
  if (!before || !after || before.result || after.result || after.applicationSet) return false;
  return before.application?.object === after.application?.object && before.job.variables === after.job.variables &&
    before.sources.every(({ inputs }, index) => inputs === after.sources[index].inputs);
}

function mayDiffer(pair: AffectedPair): boolean {
  const { before, after, paths } = pair;
  if (!before || !after || isRedefined(pair)) return true;
  // Where both were rendered on the way, the output says more than the inputs: a root reads every release.
  const [was, is] = [before.result, after.result];
  if (after.applicationSet && touchesUnknownOfSet(pair)) return true;
  if (was && is && (after.applicationSet || (!was.notPreviewed && !is.notPreviewed))) {
    return was.faults.length > 0 || was.resources.length !== is.resources.length ||
      changedSecretKeys(pair).length > 0 ||
      was.resources.some(({ object }, index) => !isSame(object, is.resources[index].object));
  }
  if (!isSame(before.job.variables, after.job.variables)) return true;
  return paths.length > 0 && !onlyUnreadSecretsChanged(pair, paths);
}

function isSame(a: unknown, b: unknown): boolean {
  return a === b || emitJson(a) === emitJson(b) || canonicalYaml(a) === canonicalYaml(b);
}

export function isRedefined({ before, after }: Pair): boolean {
  return !isSame(before?.application?.object, after?.application?.object);
}

/** Makes a function that gives the changed paths that are at, above or below some reads, in the order given here. */
export function changedInputs(changed: readonly string[]): (reads: readonly string[]) => string[] {
  const position = new Map(changed.map((path, index) => [path, index]));
  const within = new Map<string, string[]>();
  for (const path of changed) for (const dir of lineage(path)) cached(within, dir, () => []).push(path);
  const touches = touchedBy(changed);
  return (reads) => {
    if (touches(reads) === undefined) return [];
    const found = reads.flatMap((
      read,
    ) => [...within.get(read) ?? [], ...lineage(read).filter((it) => position.has(it))]);
    return [...new Set(found)].sort((a, b) => position.get(a)! - position.get(b)!);
  };
}
