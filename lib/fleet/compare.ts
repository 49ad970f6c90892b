import { once } from "../base/data.ts";
import { failIfAny, type Fault, faultsOf } from "../base/fault.ts";
import { decodeOutput } from "../base/text.ts";
import { emitJson } from "../manifest/emit.ts";
import { DEFAULT_PROFILE } from "../project/project.ts";
import type { Focus } from "../project/session.ts";
import { canonicalYaml } from "../report/compare.ts";
import { type Changes, overlayStore } from "../source/overlay.ts";
import { isWithin } from "../source/paths.ts";
import { touchedBy, type Touches, type Tree } from "../source/tree.ts";
import { findLacks } from "./coverage.ts";
import type { Preview } from "./preview.ts";
import { changedSecretKeys, onlyUnreadSecretsChanged } from "./secrets.ts";
import { givenProfile, type ProfileRun, profilesAbove } from "./profiles.ts";
import { type Root, touchesEnvFile, withEnvFileIn } from "./root.ts";
import { type Fleet, isBlank, type Member, walkFleet } from "./walk.ts";

/** One Application in two states of the repository. It is missing from at most one. */
export interface Pair {
  before?: Member;
  after?: Member;
}

export interface Comparison {
  /** The paths that differ. */
  changed: string[];
  /** What kept the earlier fleet from being walked to its end. */
  baseFaults: Fault[];
  /** The Applications whose manifests, or whose own definition, may differ. */
  affected: Pair[];
  /** Why some Applications are left out: the profile lacks something that a cluster would bring. */
  lacks: Fault[];
  /** Whether the env file is new, so that the base was rendered with the present one. */
  isEnvFileNew: boolean;
  /** The present fleet, with those that are not affected. */
  whole(): Promise<Fleet>;
}

const NO_FLEET: Fleet = { members: [], faults: [], events: [], hasRootApplication: false };

/**
 * Walks the fleet with and without some changes, doing nothing twice that they do not touch. It may be `walked`
 * already; if not, the walk begins while the changes are still `pending`.
 */
export async function compareFleets(
  preview: Preview,
  run: ProfileRun,
  pending: Promise<Changes>,
  walked?: Fleet,
): Promise<Comparison> {
  const [{ root }, { tree }] = [run, preview];
  // A walk without a focus is always right, and a failure of git is reported below.
  const focus = walked ? undefined : pending.then((it) => focusOn(it, root, tree)).catch(() => undefined);
  const after = walked ?? await walkFleet(preview, root, focus);
  const changes = await pending;
  const changed = [...changes.keys()];
  failIfAny(after.faults);
  const base = preview.after(changed, overlayStore(tree.store, changes));
  const { before, isEnvFileNew } = await walkBase(base, root, touchesEnvFile(root, tree, touchedBy(changed)), focus);
  const { lacks, isLeftOut } = await findLacks(run, after.members);

  const pairs = new Map<string, Pair>(after.members.map((member) => [member.key, { after: member }]));
  for (const member of before.members) pairs.set(member.key, { ...pairs.get(member.key), before: member });
  const affected: Pair[] = [];
  for (const pair of pairs.values()) {
    if (isLeftOut(pair.after ?? pair.before)) continue;
    if (pair.before?.unit === pair.after?.unit || await isUnchanged(pair)) continue;
    const inputs = (): string[] =>
      changedInputs(changed, [pair.before, pair.after].flatMap((it) => it?.unit.reads() ?? []));
    if (!onlyUnreadSecretsChanged(pair, inputs) || isRedefined(pair)) affected.push(pair);
  }
  const whole = once(async (): Promise<Fleet> => await focus ? walkFleet(preview, root) : after);
  return { changed, baseFaults: before.faults, affected, lacks, isEnvFileNew, whole };
}

/** The fleet as it was, with the env file as it was. It is empty if the root file or the profile is new. */
async function walkBase(
  base: Preview,
  present: Root,
  hasEnvFileChanged: boolean,
  focus: Focus | undefined,
): Promise<{ before: Fleet; isEnvFileNew: boolean }> {
  let former: Root | undefined;
  try {
    former = hasEnvFileChanged ? withEnvFileIn(base.tree, present) : present;
  } catch (error) {
    return { before: { ...NO_FLEET, faults: faultsOf(error) }, isEnvFileNew: false };
  }
  const root = former ?? present;
  const profile = givenProfile(base, root) ?? DEFAULT_PROFILE;
  const view = base.tree.view();
  const existed =
    (root.text !== undefined || (view.kind(root.file) === "file" && !isBlank(decodeOutput(view.bytes(root.file))))) &&
    (profile === DEFAULT_PROFILE || profilesAbove(base.tree, root)?.has(profile) !== false);
  return { before: existed ? await walkFleet(base, root, focus) : NO_FLEET, isEnvFileNew: former === undefined };
}

function focusOn(changes: Changes, root: Root, tree: Tree): Touches | undefined {
  // These can alter the path annotation of a release that never reads them.
  const reachesAll = (path: string): boolean =>
    path === ".gitmodules" || changes.get(path)?.kind === "link" || tree.store.kind(path) === "link";
  const touches = touchedBy([...changes.keys()]);
  return changes.keys().some(reachesAll) || touchesEnvFile(root, tree, touches) ? undefined : touches;
}

/** For those that were rendered on the way, the output says more than the inputs: a root reads every release. */
async function isUnchanged({ before, after }: Pair): Promise<boolean> {
  if (!before?.unit.open || !after?.unit.open || isRedefined({ before, after })) return false;
  const [was, is] = [await before.unit.render(), await after.unit.render()];
  if (was.faults.length > 0 || was.resources.length !== is.resources.length) return false;
  return changedSecretKeys({ before, after }).length === 0 &&
    was.resources.every(({ object }, index) => isSame(object, is.resources[index].object));
}

function isSame(a: unknown, b: unknown): boolean {
  return a === b || emitJson(a) === emitJson(b) || canonicalYaml(a) === canonicalYaml(b);
}

export function isRedefined({ before, after }: Pair): boolean {
  return !isSame(before?.application?.object, after?.application?.object);
}

/** The changed paths that a render reads. */
export function changedInputs(changed: readonly string[], reads: readonly string[]): string[] {
  return changed.filter((path) => reads.some((read) => isWithin(path, read) || isWithin(read, path)));
}
