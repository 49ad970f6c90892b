import { failIfAny, type Fault } from "../base/fault.ts";
import { emitJson } from "../manifest/emit.ts";
import { canonicalYaml } from "../report/compare.ts";
import { type Changes, overlayStore } from "../source/overlay.ts";
import { isWithin } from "../source/paths.ts";
import type { Store } from "../source/store.ts";
import { touchedBy, type Touches } from "../source/tree.ts";
import type { Preview } from "./preview.ts";
import { changedSecretKeys, onlyUnreadSecretsChanged } from "./secrets.ts";
import { type Fleet, type Member, type Root, walkFleet } from "./walk.ts";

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
  root: Root,
  pending: Promise<Changes>,
  walked?: Fleet,
): Promise<Comparison> {
  const { store } = preview.tree;
  // A walk without a focus is always right, and a failure of git is reported below.
  const focus = walked ? undefined : pending.then((it) => focusOn(it, store)).catch(() => undefined);
  const after = walked ?? await walkFleet(preview, root, focus);
  const changes = await pending;
  const changed = [...changes.keys()];
  failIfAny(after.faults);
  const base = preview.after(changed, overlayStore(store, changes));
  const existed = root.text !== undefined || base.tree.view().kind(root.file) !== undefined;
  const before = existed ? await walkFleet(base, root, focus) : NO_FLEET;

  const pairs = new Map<string, Pair>(after.members.map((member) => [member.key, { after: member }]));
  for (const member of before.members) pairs.set(member.key, { ...pairs.get(member.key), before: member });
  const affected: Pair[] = [];
  for (const pair of pairs.values()) {
    if (pair.before?.unit === pair.after?.unit || await isUnchanged(pair)) continue;
    const inputs = (): string[] =>
      changedInputs(changed, [pair.before, pair.after].flatMap((it) => it?.unit.reads() ?? []));
    if (!onlyUnreadSecretsChanged(pair, inputs) || isRedefined(pair)) affected.push(pair);
  }
  const whole = async (): Promise<Fleet> => await focus ? walkFleet(preview, root) : after;
  return { changed, baseFaults: before.faults, affected, whole };
}

function focusOn(changes: Changes, store: Store): Touches | undefined {
  // These can alter the path annotation of a release that never reads them.
  const reachesAll = (path: string): boolean =>
    path === ".gitmodules" || changes.get(path)?.kind === "link" || store.kind(path) === "link";
  return changes.keys().some(reachesAll) ? undefined : touchedBy([...changes.keys()]);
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
