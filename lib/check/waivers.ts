// The `[[check.waive]]` tables of the nyl.toml at or above a root. A team's own nyl.toml waives nothing.

import { cached, once } from "../base/data.ts";
import { faultsOf } from "../base/fault.ts";
import { mainSource } from "../fleet/member.ts";
import type { Rendered } from "../fleet/member_result.ts";
import { objectMatcher } from "../project/object_pattern.ts";
import { findUpwards, readProjectFile } from "../project/project.ts";
import { PROJECT_FILE, type ProjectFile, type Waiver } from "../project/project_file.ts";
import { errors, type Finding } from "../report/finding.ts";
import { segmentMatcher } from "../repository/glob.ts";
import { dirOf } from "../repository/paths.ts";
import type { Tree } from "../repository/tree.ts";

export interface CheckSettings extends Pick<ProjectFile, "waivers" | "dataKinds"> {
  /** What is wrong with the file. */
  faults: Finding[];
}

export function readCheckSettings(tree: Tree, folder: string): CheckSettings {
  const view = tree.view();
  const none: CheckSettings = { waivers: [], dataKinds: [], faults: [] };
  try {
    const file = findUpwards(view, folder, [PROJECT_FILE]);
    if (file === undefined) return none;
    const { waivers, dataKinds } = readProjectFile(view, file);
    return { waivers, dataKinds, faults: [] };
  } catch (error) {
    return { ...none, faults: errors("render", faultsOf(error, { file: PROJECT_FILE })) };
  }
}

/** Sorts out the findings that are waived. `rendered` tells whose a finding is that names only a file. */
export function applyWaivers(
  { waivers }: CheckSettings,
  all: readonly Finding[],
  rendered: readonly Rendered[],
): { findings: Finding[]; waived: Finding[] } {
  const owners = once(() => ownersByPath(rendered));
  const applicationsOf = ({ application, file = "" }: Finding): string[] =>
    application ? [application] : owners().get(file) ?? owners().get(dirOf(file)) ?? [];
  const tests = waivers.map((waiver) => testOf(waiver, applicationsOf));
  const isWaived = (finding: Finding): boolean => tests.some((covers) => covers(finding));
  const { findings = [], waived = [] } = Object.groupBy(all, (it) => isWaived(it) ? "waived" : "findings");
  return { findings, waived };
}

/** A waiver that names both Applications and objects covers those objects in those Applications. */
function testOf(waiver: Waiver, applicationsOf: (finding: Finding) => string[]): (finding: Finding) => boolean {
  const names = waiver.applications.map(segmentMatcher);
  const objects = waiver.objects.map(objectMatcher);
  const coversApplication = (finding: Finding): boolean =>
    names.length === 0 || applicationsOf(finding).some((name) => names.some((matches) => matches(name)));
  const coversObject = ({ object }: Finding): boolean =>
    objects.length === 0 || (object !== undefined && objects.some((matches) => matches(object)));
  return (finding) => waiver.rules.includes(finding.rule) && coversObject(finding) && coversApplication(finding);
}

/** The names of the Applications that each file belongs to, and of those whose source is in each folder. */
function ownersByPath(rendered: readonly Rendered[]): Map<string, string[]> {
  const owners = new Map<string, string[]>();
  for (const { member, resources } of rendered) {
    if (member.kind === "set") continue;
    const { path, nyl } = mainSource(member).inputs;
    // A generated Application stands in its release's file, which is not the generator's for that.
    const files = resources.filter(({ object }) => object.kind !== "Application").map((it) => it.document.source.file);
    for (const it of new Set([path, nyl ? dirOf(path) : path, ...files])) {
      cached(owners, it, () => []).push(member.name);
    }
  }
  return owners;
}
