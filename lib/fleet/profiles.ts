// Which profiles a preview covers. Where nobody chose one, any of them may be deployed somewhere, so it covers them all.

import type { Fault } from "../base/fault.ts";
import { DEFAULT_PROFILE, findUpwards, readProjectFile } from "../project/project.ts";
import { type Profile, PROJECT_FILE } from "../project/project_file.ts";
import { PROFILE_VARIABLE, variablesOf } from "../project/variables.ts";
import type { Tree } from "../repository/tree.ts";
import type { Preview } from "./preview.ts";
import { applicationsIn, rootApplicationIn, rootJob } from "./root.ts";
import { filesOfRoot, type RootConfig, rootFolder, rootVariables } from "./root_config.ts";

/** A root in one of the profiles that a preview covers. */
export interface ProfileRun {
  readonly config: RootConfig;
  /** Undefined where there is nothing to choose, because a profile is chosen or none but the default exists. */
  readonly profile: string | undefined;
  /** Where a template's names may be undefined, because a cluster that uses the profile would define them. */
  readonly mayLack: readonly Fault["undefinedIn"][];
}

/** The profiles in the root's nyl.toml. Undefined if that cannot be read, which the renders will report. */
export function profilesAbove(tree: Tree, config: RootConfig): Map<string, Profile> | undefined {
  try {
    const view = filesOfRoot(tree, config);
    const found = findUpwards(view, rootFolder(config), [PROJECT_FILE]);
    const profiles = found === undefined ? undefined : readProjectFile(view, found).profiles;
    return profiles?.size ? profiles : new Map([[DEFAULT_PROFILE, {}]]);
  } catch {
    return undefined;
  }
}

/** The profile that a flag, a variable or an env file gives the root, if one does. */
export function givenProfile({ session }: Preview, config: RootConfig): string | undefined {
  return variablesOf(session, rootVariables(config)).profile;
}

/** Whether a profile is given, or the root Application chooses one. `other` is any profile but the default. */
export async function isProfileChosen(
  preview: Preview,
  config: RootConfig,
  other: string | undefined,
): Promise<boolean> {
  if (givenProfile(preview, config) !== undefined) return true;
  const chosen = await profileOfRootApplication(preview, config);
  if (!chosen) return false;
  // An Application that only passes on the profile that it is rendered with has not chosen one.
  return other === undefined || await profileOfRootApplication(preview, inProfile(config, other)) === chosen;
}

async function profileOfRootApplication(preview: Preview, config: RootConfig): Promise<string | undefined> {
  const inputs = await preview.results.inputsOf(rootJob(preview, config));
  const written = applicationsIn(inputs, filesOfRoot(preview.tree, config));
  const rootApplication = rootApplicationIn(inputs, written.map(({ resource }) => resource));
  return written.find((it) => it.managesRoot || it.resource === rootApplication)?.variables[PROFILE_VARIABLE];
}

/** Every profile, whatever is chosen, and with nothing that it may lack. */
export function everyProfile({ tree }: Preview, config: RootConfig): ProfileRun[] {
  const names = [...profilesAbove(tree, config)?.keys() ?? []];
  if (names.length === 0) return [onlyRun(config)];
  return names.map((profile) => ({ config: inProfile(config, profile), profile, mayLack: [] }));
}

/** The chosen profile, or else each one. */
export async function deployableProfiles(preview: Preview, config: RootConfig): Promise<ProfileRun[]> {
  const profiles = profilesAbove(preview.tree, config) ?? new Map<string, Profile>();
  const other = profiles.keys().find((name) => name !== DEFAULT_PROFILE);
  if (other === undefined || await isProfileChosen(preview, config, other)) return [onlyRun(config)];
  const extended = new Set(profiles.values().map((it) => it.extends));
  return [...profiles.keys()].map((profile): ProfileRun => {
    // This is what a cluster gets that chooses nothing, so it has to render as it is.
    if (profile === DEFAULT_PROFILE) return { config, profile, mayLack: [] };
    // A profile that others extend may be no more than their common part.
    const mayLack = extended.has(profile) ? ["env", "values"] as const : ["env"] as const;
    return { config: inProfile(config, profile), profile, mayLack };
  });
}

function onlyRun(config: RootConfig): ProfileRun {
  return { config, profile: undefined, mayLack: [] };
}

function inProfile(config: RootConfig, profile: string): RootConfig {
  return { ...config, pluginEnv: { ...config.pluginEnv, [PROFILE_VARIABLE]: profile } };
}
