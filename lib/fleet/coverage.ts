// Puts together what a preview found in each profile, and names the profiles that it could not cover. A profile has a
// "mere lack" where a template needs a name that only a real cluster would bring, such as `env.NYL_REGION`.

import { cached } from "../base/data.ts";
import { Failure, type Fault, faultsOf, formatFault, formatPlace } from "../base/fault.ts";
import { plural } from "../base/text.ts";
import type { Member } from "./member.ts";
import type { ProfileRun } from "./profiles.ts";

/** Whether a fault says only that a run lacks something that a real cluster would bring. */
export function isMereLack({ mayLack }: ProfileRun, fault: Fault): boolean {
  return mayLack.some((name) => name === undefinedIn(fault));
}

/** `env` for "env.NYL_REGION is undefined". */
function undefinedIn({ message }: Fault): string | undefined {
  return /(?:^|: )(env(?=\W+NYL_)|values)\b\S* is undefined/.exec(message)?.[1];
}

/** The members that do not load for a mere lack. Nothing is known of what they, or their children, would hold. */
export function findLacks(
  run: ProfileRun,
  members: readonly Member[],
): { lacks: Fault[]; isLeftOut(member: Member | undefined): boolean } {
  const lacks = ({ inputs: { faults } }: Member): boolean =>
    faults.length > 0 && faults.every((it) => isMereLack(run, it));
  const lacking = new Map(members.filter(lacks).map(({ key, inputs }) => [key, inputs.faults]));
  const isLeftOut = (it: Member | undefined): boolean =>
    it !== undefined && (lacking.has(it.key) || isLeftOut(it.parent));
  return { lacks: [...lacking.values()].flat(), isLeftOut };
}

/** What to say of a run in which some files did not render for a mere lack. */
export function notCovered({ profile }: ProfileRun, lacks: readonly Fault[]): Fault {
  const [{ file, line, message }] = lacks;
  const others = new Set(lacks.map((it) => it.file)).size - 1;
  const where = others > 0 ? `here and in ${plural(others, "more file")}` : "here";
  const hint = undefinedIn(lacks[0]) === "env"
    ? "Give each cluster's variables with --env-file."
    : "If a cluster uses this profile, choose it with --profile.";
  return { file, line, message: `the profile ${profile} is not covered ${where}: ${message}`, hint };
}

/** What a preview found in one profile, and the faults of the Applications that it left out for a mere lack. */
export interface Found<T> {
  items: T[];
  lacks: Fault[];
}

/** `profiles` are those that an item holds for, unless it holds for all. */
export type InProfiles<T> = T & { profiles?: string[] };

export interface Coverage<T> {
  items: InProfiles<T>[];
  /** The profiles that were compared, wholly or in part. Undefined if there was nothing to choose. */
  profiles?: string[];
  /** A sentence for each profile that is not wholly covered. */
  notCovered: string[];
}

/**
 * Runs `find` in each profile, and keeps one of the items that have the same key in several. Fails with the faults of
 * all profiles, unless those are mere lacks and some profile was covered.
 */
export async function coverProfiles<T extends object>(
  runs: readonly ProfileRun[],
  find: (run: ProfileRun) => Promise<Found<T>>,
  keyOf: (item: T) => string,
): Promise<Coverage<T>> {
  const covered: [ProfileRun, T[]][] = [];
  const failed: [ProfileRun, Fault[]][] = [];
  const gaps: Fault[] = [];
  for (const run of runs) {
    try {
      const { items, lacks } = await find(run);
      covered.push([run, items]);
      if (lacks.length > 0) gaps.push(notCovered(run, lacks));
    } catch (error) {
      const faults = faultsOf(error);
      failed.push([run, faults]);
      gaps.push(notCovered(run, faults));
    }
  }
  if (covered.length === 0 || failed.some(([run, faults]) => !faults.every((it) => isMereLack(run, it)))) {
    throw new Failure(
      merge(failed, formatFault, runs.length).map((it) => ({ ...it, message: labelled(it.message, it.profiles) })),
    );
  }
  return {
    items: merge(covered, keyOf, covered.length),
    profiles: runs[0].profile === undefined ? undefined : covered.map(([run]) => run.profile!),
    notCovered: gaps.map((it) => `${formatPlace(it)}: ${it.message}. ${it.hint}`),
  };
}

function merge<T extends object>(found: [ProfileRun, T[]][], keyOf: (item: T) => string, all: number): InProfiles<T>[] {
  const merged = new Map<string, { item: T; profiles: string[] }>();
  for (const [{ profile = "" }, items] of found) {
    // Items that have one key within one profile stay apart.
    const counts = new Map<string, number>();
    for (const item of items) {
      const key = keyOf(item);
      counts.set(key, (counts.get(key) ?? 0) + 1);
      cached(merged, `${counts.get(key)} ${key}`, () => ({ item, profiles: [] })).profiles.push(profile);
    }
  }
  return [...merged.values()].map(({ item, profiles }) => profiles.length < all ? { ...item, profiles } : item);
}

/** `[staging, production] message`, for a message that holds only there. */
export function labelled(message: string, only: readonly string[] | undefined): string {
  return only ? `[${only.join(", ")}] ${message}` : message;
}
