// Which profiles a preview covers. Where nobody chose one, any of them may be deployed somewhere, so it covers them all.

import { cached } from "../base/data.ts";
import { Failure, type Fault, faultsOf, formatFault, formatPlace } from "../base/fault.ts";
import { plural } from "../base/text.ts";
import { DEFAULT_PROFILE, findUpwards, readProjectFile } from "../project/project.ts";
import { type Profile, PROJECT_FILE } from "../project/project_file.ts";
import { PROFILE_VARIABLE, variablesOf } from "../project/variables.ts";
import { dirOf } from "../source/paths.ts";
import type { Tree } from "../source/tree.ts";
import type { Preview } from "./preview.ts";
import { applicationsIn, isRootApplicationFile, type Root, rootInvocation } from "./root.ts";
import { createUnit } from "./unit.ts";

/** The root file in one of the profiles that a preview covers. */
export interface ProfileRun {
  root: Root;
  /** Undefined where there is nothing to choose, because a profile is chosen or none but the default exists. */
  profile?: string;
  /** The template names that may be undefined in it, because a cluster that uses the profile would bring them. */
  mayLack: ("env" | "values")[];
}

/** The profiles in the root file's nyl.toml. Undefined if that cannot be read, which the renders will report. */
export function profilesAbove(tree: Tree, { file }: Root): Map<string, Profile> | undefined {
  try {
    const view = tree.view();
    const found = findUpwards(view, dirOf(file), [PROJECT_FILE]);
    const profiles = found === undefined ? undefined : readProjectFile(view, found).profiles;
    return profiles?.size ? profiles : new Map([[DEFAULT_PROFILE, {}]]);
  } catch {
    return undefined;
  }
}

/** The profile that a flag, a variable or an env file gives the root file, if one does. */
export function givenProfile({ session, tree }: Preview, root: Root): string | undefined {
  return variablesOf(session, rootInvocation(root, tree).pluginEnv).profile;
}

function inProfile(root: Root, profile: string): Root {
  return { ...root, pluginEnv: { ...root.pluginEnv, [PROFILE_VARIABLE]: profile } };
}

/** Whether a profile is given, or the root Application chooses one. `other` is any profile but the default. */
export function isProfileChosen(preview: Preview, root: Root, other: string | undefined): boolean {
  if (givenProfile(preview, root) !== undefined) return true;
  const onRootApplication = (it: Root): string | undefined => {
    const unit = createUnit(preview.session, rootInvocation(it, preview.tree), true, []);
    const written = applicationsIn(unit);
    const isAlone = isRootApplicationFile(unit, written.map(({ resource }) => resource));
    return written.find(({ managesRoot }) => managesRoot || isAlone)?.variables[PROFILE_VARIABLE];
  };
  // An Application that only passes on the profile that it is rendered with has not chosen one.
  const chosen = onRootApplication(root);
  return Boolean(chosen) && (other === undefined || onRootApplication(inProfile(root, other)) === chosen);
}

/** Every profile, whatever is chosen, and with nothing that it may lack. */
export function everyProfile({ tree }: Preview, root: Root): ProfileRun[] {
  const names = [...profilesAbove(tree, root)?.keys() ?? []];
  if (names.length === 0) return [{ root, mayLack: [] }];
  return names.map((profile) => ({ root: inProfile(root, profile), profile, mayLack: [] }));
}

/** The chosen profile, or else each one. */
export function deployableProfiles(preview: Preview, root: Root): ProfileRun[] {
  const profiles = profilesAbove(preview.tree, root) ?? new Map<string, Profile>();
  const other = profiles.keys().find((name) => name !== DEFAULT_PROFILE);
  if (other === undefined || isProfileChosen(preview, root, other)) return [{ root, mayLack: [] }];
  const extended = new Set(profiles.values().map((it) => it.extends));
  return [...profiles.keys()].map((profile): ProfileRun => {
    // This is what a cluster gets that chooses nothing, so it has to render as it is.
    if (profile === DEFAULT_PROFILE) return { root, profile, mayLack: [] };
    // A profile that others extend may be no more than their common part.
    return { root: inProfile(root, profile), profile, mayLack: extended.has(profile) ? ["env", "values"] : ["env"] };
  });
}

/** Whether a fault says only that a run lacks something that a real cluster would bring. */
export function isMereLack({ mayLack }: ProfileRun, fault: Fault): boolean {
  return mayLack.some((name) => name === undefinedIn(fault));
}

/** `env` for "env.NYL_REGION is undefined". */
function undefinedIn({ message }: Fault): string | undefined {
  return /(?:^|: )(env(?=\W+NYL_)|values)\b\S* is undefined/.exec(message)?.[1];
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
