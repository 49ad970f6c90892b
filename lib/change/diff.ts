// What a change does to one fleet: for each affected Application, its status, its changed objects, and what else a
// reviewer should know.

import { isSameCluster } from "../argocd/clusters.ts";
import { formatPlace, mapAllAsync } from "../base/fault.ts";
import { hasSets } from "../fleet/fleet.ts";
import { mainSource, type Member } from "../fleet/member.ts";
import { readsOfNotPreviewed, type Rendered, whyNotPreviewed } from "../fleet/member_result.ts";
import { describeNotPreviewed, describeUnexplored, remedyFor, unforeseenIn } from "../fleet/not_previewed.ts";
import { scopeInFleet } from "../fleet/objects.ts";
import { helmMismatches } from "../fleet/tools.ts";
import { emitJson } from "../manifest/emit.ts";
import type { Scope } from "../manifest/identity.ts";
import type { Section } from "../report/report.ts";
import { touchedBy } from "../repository/tree.ts";
import { type AffectedPair, touchesUnknownOfSet } from "./affected_pairs.ts";
import { brokenReferences } from "./broken_references.ts";
import { changedDefinition, changedObjects, isComparable } from "./changed_objects.ts";
import type { Comparison } from "./compare.ts";
import { whyApisHideChange } from "./custom_apis.ts";
import { isRedefined, type Pair, whyNotUpdated } from "./pairs.ts";
import { removalNotes } from "./removal.ts";
import { type RenderedPair, type Stabilised, stabiliseSides } from "./rendered_pairs.ts";
import { secretNotes } from "./secrets.ts";
import { latest, present, type Sides } from "./sides.ts";

export interface FleetDiff {
  readonly applications: readonly ApplicationDiff[];
  /** Which kinds have a namespace, as the changes' identities take it. */
  readonly scope: Scope;
  /** Whole sentences: what a reviewer must not miss, and what could hide a difference. */
  readonly warnings: readonly string[];
  readonly notCompared: readonly string[];
}

export interface ApplicationDiff
  extends RenderedPair, Pick<Section, "status" | "reason" | "remedy" | "notes" | "changes"> {
  readonly notCompared: readonly string[];
}

/** What the diff of each Application has to know of the others. */
interface Context {
  readonly comparison: Comparison;
  /** The base, as the user named it. */
  readonly revision: string;
  readonly scope: Scope;
  readonly hasSets: boolean;
  /** The added members, by what they would have kept if they were only renamed. */
  readonly added: ReadonlyMap<string, Member>;
}

/** `rendered` are the comparison's affected pairs, each of which has to have rendered at the head. */
export async function diffFleet(
  comparison: Comparison,
  rendered: readonly RenderedPair[],
  revision: string,
): Promise<FleetDiff> {
  const { head, affected } = comparison;
  const resources = rendered.flatMap(({ sides }) => present(sides)).flatMap((it) => it.resources);
  const context: Context = {
    comparison,
    revision,
    scope: await scopeInFleet(resources, head.preview, head.fleet),
    hasSets: hasSets(head.fleet),
    added: new Map(affected.flatMap((pair) => pair.base ? [] : [[keptByRenaming(pair.head), pair.head]])),
  };
  return {
    applications: await mapAllAsync(rendered, (it) => diffApplication(it, context)),
    scope: context.scope,
    warnings: await warningsOf(comparison, rendered, revision),
    notCompared: [...untouchedNotPreviewed(comparison), ...describeUnexplored(head.fleet)],
  };
}

async function diffApplication(rendered: RenderedPair, context: Context): Promise<ApplicationDiff> {
  const { pair } = rendered;
  const sides = await stabiliseSides(rendered.sides, context.comparison);
  const doubt = whyNotUpdated(pair) ?? await whyApisHideChange(rendered, context.comparison);
  const reason = doubt ?? sides.head?.notPreviewed ?? sides.base?.notPreviewed;
  const isUnknown = doubt !== undefined || (reason !== undefined && touchesWhatIsNotPreviewed(pair, sides));
  const successor = pair.head ? undefined : context.added.get(keptByRenaming(pair.base));
  return {
    ...rendered,
    status: statusOf(pair, successor, isUnknown),
    reason: isUnknown ? reason : undefined,
    remedy: isUnknown ? remedyForFetch(sides) : undefined,
    notes: notesOn(pair, sides, successor, context),
    changes: [...ownChanges(pair, context), ...isComparable(sides) ? changedObjects(sides, context.scope) : []],
    notCompared: notComparedIn(sides, isUnknown, context),
  };
}

function remedyForFetch(sides: Sides<Rendered>): string | undefined {
  const unfetched = present(sides).flatMap(({ bySource }) => bySource).find(({ unavailable }) => unavailable);
  return unfetched && remedyFor(unfetched);
}

function statusOf({ base, head }: Pair, successor: Member | undefined, isUnknown: boolean): Section["status"] {
  if (!head) return successor ? "renamed" : "removed";
  if (isUnknown) return "changed, not previewed";
  return base ? "changed" : "added";
}

function notesOn(pair: Pair, sides: Sides<Rendered>, successor: Member | undefined, context: Context): string[] {
  const { base, head } = pair;
  const notes: string[] = [];
  if (!head && base.kind !== "root") notes.push(...removalNotes(base, successor, context.comparison));
  const [baseFault] = sides.base?.faults ?? [];
  if (baseFault) notes.push(`At ${context.revision} it did not render (${baseFault.message}).`);
  if (!base && sides.head?.notPreviewed) notes.push("It is new.");
  if (base && head && !isSameCluster(base.cluster, head.cluster)) notes.push(moveNote(base, head));
  return [...notes, ...secretNotes(pair), ...sampleNotes(latest(pair))];
}

function sampleNotes(member: Member): string[] {
  const set = member.kind === "application" ? member.parent : member;
  const file = set.kind === "set" ? set.expansion.samplesFile : undefined;
  return file === undefined ? [] : [`${set.name} takes samples from ${file}, so its real Applications may be others.`];
}

function moveNote({ cluster: from }: Member, { cluster: to }: Member): string {
  // The name stays the same if it is the cluster's Secret that gives another URL.
  const field = from.name === to.name ? "id" : "name";
  return `It moves from ${from[field]} to ${to[field]}, and leaves its workloads behind.`;
}

function notComparedIn({ base, head }: Sides<Stabilised>, isUnknown: boolean, context: Context): string[] {
  if (!head) return [];
  const { name } = head.member;
  return [
    ...base ? head.unstable.map((it) => `${name}: ${it}.`) : [],
    ...isUnknown ? [] : describeNotPreviewed([head]),
    ...unforeseenIn(head, context.hasSets).map((it) => `${name}: what its ${it} deploys.`),
  ];
}

/** A change to an Application's own object is its parent's to show. If `--app` leaves the parent out, it is shown here. */
function ownChanges({ base, head }: Pair, { comparison, scope }: Context): Section["changes"] {
  if (!base || !head || base.kind === "root" || head.kind === "root") return [];
  return comparison.head.preview.selection.has(head.parent) ? [] : changedDefinition(base, head, scope);
}

/** Of an Application with several sources, a change may touch only those that are previewed. */
function touchesWhatIsNotPreviewed(pair: AffectedPair, sides: Sides<Rendered>): boolean {
  if (latest(pair).kind === "set") return touchesUnknownOfSet(pair);
  if (!pair.base || !pair.head || isRedefined(pair) || !isComparable(sides)) return true;
  const reads = present(sides).flatMap((it) => it.member.kind === "set" ? [] : readsOfNotPreviewed(it.member, it));
  return touchedBy(pair.paths)(reads) !== undefined;
}

/** What a renamed Application keeps: its release's file, or else its sources, since many may share one chart. */
function keptByRenaming(member: Member): string {
  const cluster = member.cluster.id;
  if (member.kind === "set") return emitJson([cluster, member.resource.object.spec]);
  const { kind, path } = mainSource(member).inputs;
  return emitJson([cluster, kind === "nyl" ? path : member.sources.map(({ job }) => job.source)]);
}

async function warningsOf(
  comparison: Comparison,
  rendered: readonly RenderedPair[],
  revision: string,
): Promise<string[]> {
  const { run, head, affected, isEnvFileNew } = comparison;
  const names = new Set(affected.map((pair) => pair.head?.name));
  const duplicates = head.fleet.duplicates.filter(({ member }) => names.has(member.name)).map(({ fault }) => fault);
  const faults = [...await brokenReferences(comparison, rendered), ...duplicates];
  const mismatches = await helmMismatches(head.preview, affected.flatMap((pair) => pair.head ?? []));
  const warnings = [
    ...faults.map((fault) => `${formatPlace(fault)}: ${fault.message}`),
    ...mismatches.map(({ message }) => message),
  ];
  if (!isEnvFileNew) return warnings;
  const envFile = run.config.envFile?.path;
  return [`${envFile} is not in ${revision}, so both sides are rendered with its present variables`, ...warnings];
}

function untouchedNotPreviewed({ head: { preview, fleet }, affected }: Comparison): string[] {
  const touched = new Set(affected.map(({ head }) => head));
  const untouched = fleet.members.filter((it) => preview.selection.has(it) && !touched.has(it));
  return describeNotPreviewed(
    untouched.map((member) => ({ member, notPreviewed: whyNotPreviewed(member, fleet.results.get(member.key)) })),
  );
}
