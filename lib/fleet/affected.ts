import { failIfAny } from "../base/fault.ts";
import { emitJson } from "../manifest/emit.ts";
import type { Changes } from "../repository/store.ts";
import { touchedBy } from "../repository/tree.ts";
import { changedInputs, compareFleets, type Comparison, isRedefined } from "./compare.ts";
import { type Coverage, coverProfiles, findLacks, type Found } from "./coverage.ts";
import { localReads, type Member, readsOf, whyNotPreviewed } from "./member.ts";
import type { Preview } from "./preview.ts";
import { deployableProfiles, type ProfileRun } from "./profiles.ts";
import { type Root, touchesEnvFile } from "./root.ts";
import { changedSecretKeys } from "./secrets.ts";
import { walkFleet } from "./walk.ts";

export interface Affected {
  name: string;
  reason: "added" | "removed" | "input" | "application" | "parent";
  /** The changed paths that it reads. */
  paths: string[];
  secretKeys?: string[];
  /** Why `diff` will not be able to show how it changes, if that is known without rendering it. */
  notPreviewed?: string;
}

/** The Applications of one cluster that a change touches, in any profile that the cluster may have. */
export async function findAffected(
  preview: Preview,
  root: Root,
  change: Promise<Changes> | readonly string[],
): Promise<Coverage<Affected>> {
  return coverProfiles(await deployableProfiles(preview, root), async (run) => {
    if (!(change instanceof Promise)) return affectedByPaths(preview, run, change);
    const comparison = await compareFleets(preview, run, change);
    failIfAny(comparison.clashes);
    return { items: affectedBetween(comparison), lacks: comparison.lacks };
  }, emitJson);
}

/** With both states in view. */
function affectedBetween({ baseFaults, affected }: Comparison): Affected[] {
  return affected.map((pair): Affected => {
    const members = [pair.before, pair.after].filter((member) => member !== undefined);
    const { paths } = pair;
    const secretKeys = changedSecretKeys(pair);
    // A parent that did not render then hid its children, which therefore only seem to be new.
    const missing = !pair.after ? "removed" : baseFaults.length > 0 ? "parent" : "added";
    const reason = members.length === 1 ? missing : paths.length === 0 && isRedefined(pair) ? "application" : "input";
    const notPreviewed = members.map(whyNotPreviewed).findLast((it) => it);
    return { name: members.at(-1)!.name, reason, paths, ...secretKeys.length > 0 && { secretKeys }, notPreviewed };
  });
}

/** Knowing only which paths changed, and so assuming the worst of each. */
async function affectedByPaths(
  preview: Preview,
  run: ProfileRun,
  changed: readonly string[],
): Promise<Found<Affected>> {
  const { members, faults } = await walkFleet(preview, run.root);
  failIfAny(faults);
  const [touched, changedAmong] = [touchedBy(changed), changedInputs(changed)];
  // The root's parent is undefined, and it is the env file that defines the root.
  const redefining = new Set<Member | undefined>(touchesEnvFile(run.root, preview.tree, touched) ? [undefined] : []);
  const items = members.flatMap((member): Affected[] => {
    const { name, parent, sources } = member;
    // A change to a generator's own file may change every Application below it.
    const clusterFiles = member.applicationSet?.clusterFiles ?? [];
    const defining = (member.applicationSet ? [member] : sources).flatMap((it) => readsOf(it)).concat(clusterFiles);
    if (redefining.has(parent) || touched(defining)) redefining.add(member);
    const paths = changedAmong(localReads(member).concat(clusterFiles));
    if (!preview.selection.has(member) || (paths.length === 0 && !redefining.has(parent))) return [];
    return [{ name, reason: paths.length > 0 ? "input" : "parent", paths, notPreviewed: whyNotPreviewed(member) }];
  });
  return { items, lacks: findLacks(run, members).lacks };
}
