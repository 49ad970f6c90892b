// A root is checked once for each of its profiles. These put the findings of those runs together.

import { cached } from "../base/data.ts";
import { formatFault } from "../base/fault.ts";
import type { ProfileRun } from "../fleet/profiles.ts";
import { needsCluster, notCovered } from "../fleet/uncovered.ts";
import { type Finding, warnings } from "../report/finding.ts";

export interface RunFindings {
  run: ProfileRun;
  findings: Finding[];
}

/** A name that one profile lacks, a cluster may define. One that is undefined in every profile stays an error. */
export function withUncoveredAsWarnings<Run extends RunFindings>(runs: readonly Run[]): Run[] {
  const keyOf = (finding: Finding): string => formatFault({ ...finding, hint: undefined });
  const everywhere = runs.map(({ findings }) => new Set(findings.map(keyOf))).reduce((a, b) => a.intersection(b));
  return runs.map((checked) => {
    const { run, findings } = checked;
    const isUncovered = (finding: Finding): boolean => needsCluster(run, finding) && !everywhere.has(keyOf(finding));
    const uncovered = findings.filter(isUncovered);
    if (uncovered.length === 0) return checked;
    const warning = warnings("profile-not-covered", [notCovered(run, uncovered)]);
    return { ...checked, findings: [...findings.filter((finding) => !isUncovered(finding)), ...warning] };
  });
}

/** One of each finding. One that some runs do not have is marked with the environments and profiles that do. */
export function mergeRuns(runs: readonly RunFindings[]): Finding[] {
  const merged = new Map<string, { finding: Finding; labels: Set<string> }>();
  for (const { run, findings } of runs) {
    const label = [run.config.name, run.profile].filter((it) => it !== undefined).join("/");
    for (const finding of findings) {
      const key = `${finding.application}\0${formatFault(finding)}`;
      cached(merged, key, () => ({ finding, labels: new Set() })).labels.add(label);
    }
  }
  return Array.from(merged.values(), ({ finding, labels }) => (
    { ...finding, undefinedIn: undefined, only: labels.size < runs.length ? [...labels] : undefined }
  ));
}
