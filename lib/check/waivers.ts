// The `[[check.waive]]` tables of the nyl.toml at or above a root. A team's own nyl.toml waives nothing.

import { cached, once } from "../base/data.ts";
import { faultsOf } from "../base/fault.ts";
import { mainSource } from "../fleet/member.ts";
import type { Rendered } from "../fleet/member_result.ts";
import { findUpwards, readProjectFile } from "../project/project.ts";
import { PROJECT_FILE, type Waiver } from "../project/project_file.ts";
import { errors, type Finding } from "../report/finding.ts";
import { segmentMatcher } from "../repository/glob.ts";
import { dirOf } from "../repository/paths.ts";
import type { Tree } from "../repository/tree.ts";

export interface Waivers {
  tables: readonly Waiver[];
  /** What is wrong with the file. */
  faults: Finding[];
}

export function readWaivers(tree: Tree, folder: string): Waivers {
  const view = tree.view();
  try {
    const file = findUpwards(view, folder, [PROJECT_FILE]);
    return { tables: file === undefined ? [] : readProjectFile(view, file).waivers, faults: [] };
  } catch (error) {
    return { tables: [], faults: errors("render", faultsOf(error, { file: PROJECT_FILE })) };
  }
}

/** Sorts out the findings that are waived. `rendered` tells whose a finding is that names only a file. */
export function applyWaivers(
  { tables }: Waivers,
  all: readonly Finding[],
  rendered: readonly Rendered[],
): { findings: Finding[]; waived: Finding[] } {
  const owners = once(() => ownersByPath(rendered));
  const applicationsOf = ({ application, file = "" }: Finding): string[] =>
    application ? [application] : owners().get(file) ?? owners().get(dirOf(file)) ?? [];
  const matchers = tables.map(({ rules, applications }) => ({ rules, tests: applications.map(segmentMatcher) }));
  const isWaived = (finding: Finding): boolean =>
    matchers.some(({ rules, tests }) =>
      rules.includes(finding.rule) && applicationsOf(finding).some((name) => tests.some((matches) => matches(name)))
    );
  const { findings = [], waived = [] } = Object.groupBy(all, (it) => isWaived(it) ? "waived" : "findings");
  return { findings, waived };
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
