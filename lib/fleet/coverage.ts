// Puts together what a preview found in each profile of a root, and names the profiles that it could not cover.

import { cached } from "../base/data.ts";
import { Failure, type Fault, faultsOf, formatFault, formatPlace } from "../base/fault.ts";
import { labelled } from "../report/finding.ts";
import type { ProfileRun } from "./profiles.ts";
import { needsCluster, notCovered } from "./uncovered.ts";

/** What a preview found in one profile. */
export interface Found<Item> {
  items: Item[];
  /** The faults of the Applications that it left out, since they need a cluster's names. */
  uncovered: Fault[];
}

/** `profiles` are those that an item holds for, unless it holds for all. */
export type InProfiles<Item> = Item & { profiles?: string[] };

export interface Coverage<Item> {
  items: InProfiles<Item>[];
  /** The profiles that were compared, wholly or in part. Undefined if there was nothing to choose. */
  profiles: string[] | undefined;
  /** A sentence for each profile that is not wholly covered. */
  notCovered: string[];
}

interface InProfile<Item> {
  run: ProfileRun;
  items: Item[];
}

/**
 * Calls `find` for each profile, and keeps one of the items that have the same key in several. Fails with the faults of
 * all profiles, unless those only need a cluster's names and some profile was covered.
 */
export async function coverProfiles<Subject extends { run: ProfileRun }, Item extends object>(
  subjects: readonly Subject[],
  find: (subject: Subject) => Found<Item> | Promise<Found<Item>>,
  keyOf: (item: Item) => string,
): Promise<Coverage<Item>> {
  const covered: InProfile<Item>[] = [];
  const failed: InProfile<Fault>[] = [];
  const gaps: Fault[] = [];
  for (const subject of subjects) {
    const { run } = subject;
    try {
      const { items, uncovered } = await find(subject);
      covered.push({ run, items });
      if (uncovered.length > 0) gaps.push(notCovered(run, uncovered));
    } catch (error) {
      const faults = faultsOf(error);
      failed.push({ run, items: faults });
      gaps.push(notCovered(run, faults));
    }
  }
  const hasErrors = failed.some(({ run, items }) => !items.every((fault) => needsCluster(run, fault)));
  if (hasErrors || covered.length === 0) {
    const faults = merge(failed, formatFault, subjects.length);
    throw new Failure(faults.map((it) => ({ ...it, message: labelled(it.message, it.profiles) })));
  }
  const profiles = covered.flatMap(({ run }) => run.profile ?? []);
  return {
    items: merge(covered, keyOf, covered.length),
    profiles: profiles.length > 0 ? profiles : undefined,
    notCovered: gaps.map((it) => `${formatPlace(it)}: ${it.message}. ${it.hint}`),
  };
}

/** `all` is the number of profiles. An item that is in fewer is marked with its own. */
function merge<Item extends object>(
  found: readonly InProfile<Item>[],
  keyOf: (item: Item) => string,
  all: number,
): InProfiles<Item>[] {
  if (all === 1) return found.flatMap(({ items }) => items);
  const merged = new Map<string, { item: Item; profiles: string[] }>();
  for (const { run, items } of found) {
    // Items that have one key within one profile stay apart.
    const counts = new Map<string, number>();
    for (const item of items) {
      const key = keyOf(item);
      const count = (counts.get(key) ?? 0) + 1;
      counts.set(key, count);
      cached(merged, `${count} ${key}`, () => ({ item, profiles: [] })).profiles.push(run.profile ?? "");
    }
  }
  return [...merged.values()].map(({ item, profiles }) => profiles.length < all ? { ...item, profiles } : item);
}
