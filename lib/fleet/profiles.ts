// Which profiles a preview covers. Where nobody chose one, any of them may be deployed somewhere, so it covers them all.

import { DEFAULT_PROFILE, findUpwards, readProjectFile } from "../project/project.ts";
import { type Profile, PROJECT_FILE } from "../project/project_file.ts";
import { PROFILE_VARIABLE, variablesOf } from "../project/variables.ts";
import type { Tree } from "../repository/tree.ts";
import type { Preview } from "./preview.ts";
import { applicationsIn, isRootApplicationFile, type Root, rootFolder, rootJob, rootVariables } from "./root.ts";

/** The root file in one of the profiles that a preview covers. */
export interface ProfileRun {
  root: Root;
  /** Undefined where there is nothing to choose, because a profile is chosen or none but the default exists. */
  profile?: string;
  /** The template names that may be undefined in it, because a cluster that uses the profile would bring them. */
  mayLack: ("env" | "values")[];
}

/** The profiles in the root file's nyl.toml. Undefined if that cannot be read, which the renders will report. */
export function profilesAbove(tree: Tree, root: Root): Map<string, Profile> | undefined {
  try {
    const view = tree.view();
    const found = findUpwards(view, rootFolder(root), [PROJECT_FILE]);
    const profiles = found === undefined ? undefined : readProjectFile(view, found).profiles;
    return profiles?.size ? profiles : new Map([[DEFAULT_PROFILE, {}]]);
  } catch {
    return undefined;
  }
}

/** The profile that a flag, a variable or an env file gives the root file, if one does. */
export function givenProfile({ session }: Preview, root: Root): string | undefined {
  return variablesOf(session, rootVariables(root)).profile;
}

function inProfile(root: Root, profile: string): Root {
  return { ...root, pluginEnv: { ...root.pluginEnv, [PROFILE_VARIABLE]: profile } };
}

/** Whether a profile is given, or the root Application chooses one. `other` is any profile but the default. */
export async function isProfileChosen(preview: Preview, root: Root, other: string | undefined): Promise<boolean> {
  if (givenProfile(preview, root) !== undefined) return true;
  const onRootApplication = async (it: Root): Promise<string | undefined> => {
    const inputs = await preview.results.inputsOf(rootJob(preview, it));
    const written = applicationsIn(inputs, preview.tree);
    const isAlone = isRootApplicationFile(inputs, written.map(({ resource }) => resource));
    return written.find(({ managesRoot }) => managesRoot || isAlone)?.variables[PROFILE_VARIABLE];
  };
  // An Application that only passes on the profile that it is rendered with has not chosen one.
  const chosen = await onRootApplication(root);
  return Boolean(chosen) && (other === undefined || await onRootApplication(inProfile(root, other)) === chosen);
}

/** Every profile, whatever is chosen, and with nothing that it may lack. */
export function everyProfile({ tree }: Preview, root: Root): ProfileRun[] {
  const names = [...profilesAbove(tree, root)?.keys() ?? []];
  if (names.length === 0) return [{ root, mayLack: [] }];
  return names.map((profile) => ({ root: inProfile(root, profile), profile, mayLack: [] }));
}

/** The chosen profile, or else each one. */
export async function deployableProfiles(preview: Preview, root: Root): Promise<ProfileRun[]> {
  const profiles = profilesAbove(preview.tree, root) ?? new Map<string, Profile>();
  const other = profiles.keys().find((name) => name !== DEFAULT_PROFILE);
  if (other === undefined || await isProfileChosen(preview, root, other)) return [{ root, mayLack: [] }];
  const extended = new Set(profiles.values().map((it) => it.extends));
  return [...profiles.keys()].map((profile): ProfileRun => {
    // This is what a cluster gets that chooses nothing, so it has to render as it is.
    if (profile === DEFAULT_PROFILE) return { root, profile, mayLack: [] };
    // A profile that others extend may be no more than their common part.
    return { root: inProfile(root, profile), profile, mayLack: extended.has(profile) ? ["env", "values"] : ["env"] };
  });
}
