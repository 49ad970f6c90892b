import { configuresApplicationSets, configuresArgoCd } from "../argocd/installation.ts";
import { mapAll } from "../base/fault.ts";
import { type Loaded, patchFiles } from "../load/load.ts";
import { emitJson } from "../manifest/emit.ts";
import { isApplication, isApplicationSet } from "../manifest/identity.ts";
import { isMeantForNyl } from "../manifest/nyl_api.ts";
import { placeOf } from "../manifest/resource.ts";
import { type ApplicationSigns, foreseeFrom, mentionsArgoCd } from "../manifest/text_heuristics.ts";
import type { Forecast } from "../project/inputs.ts";
import { expandBraces, isWild } from "../repository/glob.ts";
import { resolvePath } from "../repository/paths.ts";
import type { Contents, FileReference } from "./controller.ts";
import { type Manager, reconcilerFor } from "./manager.ts";

/** A release's part of the dependency index. */
export interface Dependencies {
  /** Every path that the render reads. */
  paths: Set<string>;
  /** The field that led to a path, for those that a dependency names. */
  fields: Map<string, string>;
  /** Why there may be more, if only rendering can tell. */
  unknown?: string;
  contents: Contents[];
}

/** Works out what a release depends on without reconciling it: no program runs, and nothing is fetched. */
export function findDependencies(manager: Manager, loaded: Loaded): Dependencies {
  const { context, release, resources } = loaded;
  const found: Dependencies = { paths: context.tree.reads, fields: new Map(), contents: [] };
  const add = (field: string, reference: FileReference): void => {
    if ("unknown" in reference) found.unknown ??= reference.unknown;
    else if (!("path" in reference)) found.contents.push(reference);
    else {
      context.tree.kind(reference.path);
      found.fields.set(reference.path, field);
    }
  };

  mapAll(resources, (resource) => {
    for (const { field, references } of reconcilerFor(manager, resource.object, context)?.dependencies ?? []) {
      for (const reference of references(resource, loaded)) add(`${resource.object.kind} ${field}`, reference);
    }
  }, placeOf);
  mapAll(release?.inputs.flatMap(expandBraces) ?? [], (pattern) => {
    add("NylRelease spec.inputs", { path: resolvePath(context.dir, fixedPart(pattern)) });
  }, () => placeOf(release!.resource, ["spec", "inputs"]));
  for (const path of release ? patchFiles(release, context.dir) : []) add("NylRelease spec.patches", { path });
  return found;
}

/** Whether `describeInputs` needs the signs in some archives, which take unpacking. */
export function hasArchives({ contents }: Dependencies): boolean {
  return contents.some((it) => "signsInArchive" in it);
}

export async function signsInArchives({ contents }: Dependencies): Promise<ApplicationSigns[]> {
  return (await Promise.all(contents.map((it) => "signsInArchive" in it ? it.signsInArchive() : []))).flat();
}

/** What previews keep of a loaded release. */
export function describeInputs(
  { context, release, resources }: Loaded,
  { fields, unknown, contents }: Dependencies,
  inArchives: ApplicationSigns[] = [],
): Forecast {
  const { usedProject, usedValues, usedSecrets, profile, variables, secretTracker } = context;
  const reasons = new Map(fields);
  if (usedProject?.file) {
    const values = usedValues === "all" ? "all values" : Array.from(usedValues, (it) => `values.${it}`).join(", ");
    reasons.set(usedProject.file, values || "settings");
  }
  const rendered = foreseeFrom([...contents.flatMap((it) => "signs" in it ? it.signs() : []), ...inArchives]);
  return {
    reasons,
    unknown,
    // Listing inputs by hand is what a release does when its charts' output holds more of nyl's resources.
    mayHoldApplications: unknown !== undefined || Boolean(release?.inputs.length) || rendered.mayHoldApplications ||
      resources.some(({ object }) => isApplication(object) || isApplicationSet(object)),
    mayConfigureSets: rendered.mayConfigureSets || resources.some(({ object }) => configuresApplicationSets(object)),
    mayConfigureArgoCd: rendered.mayConfigureArgoCd ||
      resources.some(({ object }) =>
        isMeantForNyl(object) ? mentionsArgoCd(emitJson(object)) : configuresArgoCd(object)
      ),
    secretReads: secretTracker.reads,
    nyl: {
      release: release && { name: release.name, namespace: release.namespace },
      profile,
      env: variables.env,
      resources,
      templateSecrets: usedSecrets,
    },
  };
}

/** Argo CD's globs are weaker than ours, so a glob stands for the whole folder in which it starts. */
function fixedPart(pattern: string): string {
  const segments = pattern.split("/");
  const wild = segments.findIndex(isWild);
  return wild === -1 ? pattern : [...segments.slice(0, wild), "."].join("/");
}
