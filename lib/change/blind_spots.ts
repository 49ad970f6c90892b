// The parts of a fleet that nyl cannot see into, and which files each of them may read.

import { formatOnOneLine } from "../base/fault.ts";
import type { Fleet } from "../fleet/fleet.ts";
import { type ApplicationSet, isParent, knownFaults, type Member, type Renderable } from "../fleet/member.ts";
import { localReads, type MemberResult, readsOfNotPreviewed, whyNotPreviewed } from "../fleet/member_result.ts";
import { leadsToNoApplication, NO_APPLICATION_HINT, remedyFor, remedyForSet } from "../fleet/not_previewed.ts";
import type { ProfileRun } from "../fleet/profiles.ts";
import { legibleText, MANIFEST_EXTENSION } from "../fleet/root_folder.ts";
import { spellsApplications } from "../fleet/roots/scan.ts";
import { reachOfTemplates } from "../fleet/set_reach.ts";
import { pathAnnotationOf } from "../fleet/transfer.ts";
import { isLeftOut, needsCluster, notCovered, uncoveredIn } from "../fleet/uncovered.ts";
import { isToolFolder } from "../argocd/application_source.ts";
import type { PossibleReader } from "../report/review.ts";
import type { Tree } from "../repository/tree.ts";

export interface BlindSpot extends PossibleReader {
  /** The paths that it is known to depend on. */
  readonly reads: readonly string[];
  /** Whether it may read more than those, so that any file counts which nothing else reads. */
  mayReadAnything(): boolean;
  /** Set if it has a fault, and is not merely beyond nyl. */
  readonly isBroken?: true;
  /** Set if samples stand for it, so that a file which is read elsewhere counts as compared. */
  readonly isSampled?: true;
}

/** A member that is not previewed, or that is broken. `result` is its result, if it has been rendered. */
export function blindSpotOf(member: Member, result: MemberResult | undefined, tree: Tree): BlindSpot | undefined {
  const { name } = member;
  const [fault] = result?.faults ?? knownFaults(member);
  if (fault) {
    const reason = `it does not render (${formatOnOneLine(fault)})`;
    const reads = localReads(member, result);
    return { name, reason, remedy: "Mend it.", reads, isBroken: true, mayReadAnything: () => isParent(member) };
  }
  const reason = whyNotPreviewed(member, result);
  if (reason === undefined) return member.kind === "set" ? blindSpotOfSamples(member, tree) : undefined;
  if (member.kind === "set") return blindSpotOfSet(member, reason);
  const reads = readsOfNotPreviewed(member, result);
  const outcomes = result?.bySource ?? member.sources.map(({ inputs }) => inputs);
  const remedy = remedyFor(outcomes.find((it) => it.notPreviewed) ?? outcomes[0]);
  return {
    name,
    reason,
    remedy,
    reads,
    mayReadAnything: () => isParent(member) || hasUnknownInputs(member, reads, tree),
  };
}

function blindSpotOfSet(set: ApplicationSet, reason: string): BlindSpot {
  const { parameterFiles, readsOfUnknown, unknownMayReadAnything } = set.expansion;
  const reads = [...parameterFiles, ...readsOfUnknown];
  return { name: set.name, reason, remedy: remedyForSet(set), reads, mayReadAnything: () => unknownMayReadAnything };
}

/** A server's real answers may lead to other folders than the samples do. */
function blindSpotOfSamples({ name, resource, expansion }: ApplicationSet, tree: Tree): BlindSpot | undefined {
  if (expansion.samplesFile === undefined) return undefined;
  const { reads, isOpen } = reachOfTemplates(resource.object.spec, tree);
  return {
    name,
    reason: "only samples of its Applications are known",
    remedy: `Add a sample to ${expansion.samplesFile} whose Application reads the file.`,
    reads,
    mayReadAnything: () => isOpen,
    isSampled: true,
  };
}

/**
 * A path annotation says what a source reads, and so do a kustomization and a chart. Nothing says it of Jsonnet or of a
 * plugin that runs something else, nor of the Applications that such a source may print.
 */
function hasUnknownInputs(member: Renderable, reads: readonly string[], tree: Tree): boolean {
  const view = tree.view();
  const opaque = member.sources.filter(({ inputs, isLocal }) => inputs.notPreviewed && isLocal);
  const isUndeclared = opaque.some(({ job, inputs }) =>
    !pathAnnotationOf(member, job) && !isToolFolder(view, inputs.path)
  );
  const holdsApplications = (path: string): boolean =>
    MANIFEST_EXTENSION.test(path) && view.kind(path) === "file" && spellsApplications(legibleText(view, path));
  return isUndeclared || (opaque.length > 0 && reads.some(holdsApplications));
}

/** One root in one profile, with what it takes in of the changed paths. */
export interface WalkedProfile {
  readonly run: ProfileRun;
  readonly fleet: Fleet;
  /** By the key of each member that takes any. */
  readonly taken: ReadonlyMap<string, readonly string[]>;
}

/** What a profile does not cover. The root's other profiles show what the Applications read that it leaves out. */
export function blindSpotOfProfile(
  { run, fleet }: WalkedProfile,
  all: readonly WalkedProfile[],
): BlindSpot | undefined {
  const uncovered = uncoveredIn(run, fleet);
  const faults = [...uncovered.faults, ...fleet.faults.filter((fault) => needsCluster(run, fault))];
  if (faults.length === 0) return undefined;
  const { message, hint } = notCovered(run, faults);
  // A parent that does not render keeps the whole profile from being compared.
  const covered = fleet.faults.length > 0 ? [] : fleet.members.filter((member) => !isLeftOut(uncovered, member));
  const coveredKeys = new Set(covered.map(({ key }) => key));
  const reads = [
    ...[...uncovered.members].flatMap((member) => localReads(member, undefined)),
    ...all.flatMap(({ taken }) => [...taken].flatMap(([key, paths]) => coveredKeys.has(key) ? [] : paths)),
  ];
  return { name: `profile ${run.profile}`, reason: message, remedy: hint, reads, mayReadAnything: () => true };
}

/** A root that leads to no Application is likelier a wrong one, or a chart without its values, than an empty fleet. */
export function blindSpotOfEmptyRoot(
  { run, fleet }: WalkedProfile,
  valueFiles: readonly string[],
): BlindSpot | undefined {
  if (!leadsToNoApplication(fleet)) return undefined;
  return {
    name: run.config.name ?? run.config.target.path,
    reason: "it holds no Application",
    remedy: NO_APPLICATION_HINT,
    reads: valueFiles,
    mayReadAnything: () => true,
  };
}
