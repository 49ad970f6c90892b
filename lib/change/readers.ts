// Which Applications take a file in. That is less than what they depend on: a folder that is searched is an input as a
// whole, since a new file in it may be taken, but the files that the search passes over are not deployed.

import type { Member, Source } from "../fleet/member.ts";
import { type MemberResult, readsOfSource } from "../fleet/member_result.ts";
import type { RenderResult } from "../render/job.ts";
import { childOf, isWithin, lineage } from "../repository/paths.ts";
import type { Tree } from "../repository/tree.ts";
import type { ChangedAmong } from "./changed_paths.ts";

/** The paths among some that a member takes in. `result` is its result, if it has been rendered. */
export function pathsTakenBy(
  member: Member,
  result: MemberResult | undefined,
  among: ChangedAmong,
  tree: Tree,
): string[] {
  if (member.kind === "set") {
    const { parameterFiles, samplesFile } = member.expansion;
    return among(samplesFile === undefined ? parameterFiles : [...parameterFiles, samplesFile]);
  }
  return member.sources.flatMap((source, index) => pathsTakenBySource(source, result?.bySource[index], among, tree));
}

function pathsTakenBySource(
  source: Source,
  result: RenderResult | undefined,
  among: ChangedAmong,
  tree: Tree,
): string[] {
  const reads = readsOfSource(source, result);
  const paths = among(reads);
  const { kind, reasons } = source.inputs;
  if (paths.length === 0 || (kind !== "directory" && kind !== "nyl")) return paths;

  const view = tree.view();
  const isTakenWhole = (dir: string): boolean =>
    reasons?.has(dir) || view.kind(childOf(dir, "Chart.yaml")) !== undefined;
  const exact = new Set(reads);
  const events = result?.events ?? [];
  const skipped = new Set(events.flatMap((event) => event.type === "skipped" ? event.file : []));
  // A generator scans its own file too, if that lies among the releases.
  skipped.delete(source.inputs.path);
  return paths.filter((path) => {
    if (exact.has(path)) return !skipped.has(path);
    // A path above a read is a submodule or a symbolic link.
    return lineage(path).some((dir) => exact.has(dir) && isTakenWhole(dir)) ||
      reads.some((read) => isWithin(read, path));
  });
}
