import { instanceName, LOCAL_CLUSTER } from "../argocd/application_source.ts";
import { HOME_CLUSTER } from "../argocd/clusters.ts";
import { asDeployed, type Handling, objectSettingsOf } from "../argocd/deployed_objects.ts";
import { sharedIgnoreRules } from "../argocd/ignore_differences.ts";
import { lastCopies } from "../manifest/repeats.ts";
import type { Resource } from "../manifest/resource.ts";
import type { Outcome } from "../project/inputs.ts";
import type { RenderResult } from "../render/job.ts";
import { tryResolve } from "../repository/paths.ts";
import { type ApplicationSet, hasOwnApplication, type Member, type Renderable, type Source } from "./member.ts";
import { pathAnnotationOf } from "./transfer.ts";

/** What all of a member's sources render to together. An ApplicationSet renders to its Applications. */
export interface MemberResult
  extends Pick<RenderResult, "resources" | "faults" | "warnings" | "mayBeRandom" | "secretFiles" | "notPreviewed"> {
  /** The result of each source, in their order. */
  bySource: RenderResult[];
}

/** A member with its result. */
export interface Rendered<Kind extends Member = Member> extends MemberResult {
  member: Kind;
}

/** How Argo CD handles a member's objects. Undefined if it never sees them, or if its settings are not known yet. */
export function handlingOf(member: Member): Handling | undefined {
  const { installation, name, cluster } = member;
  if (!installation || !hasOwnApplication(member)) return undefined;
  const namespace = member.kind === "root" ? "" : member.namespace;
  const isLocal = cluster.id === (member.kind === "root" ? HOME_CLUSTER : member.parent.cluster).id;
  return {
    settings: objectSettingsOf(installation),
    ignoreRules: sharedIgnoreRules(installation),
    instanceName: instanceName({ name, namespace }, installation.namespace?.value),
    server: isLocal ? LOCAL_CLUSTER.server : /^https?:.*/.exec(cluster.id)?.[0],
  };
}

/** `namespace` is where the objects go that name none. */
export function combineSources(
  bySource: RenderResult[],
  namespace: string | undefined,
  handling: Handling | undefined,
): MemberResult {
  const rendered = resourcesOfAll(bySource, namespace);
  const deployed = handling ? asDeployed(rendered, handling) : { resources: rendered, faults: [], excluded: [] };
  const faults = [...bySource.flatMap((it) => it.faults), ...deployed.faults];
  return {
    bySource,
    faults,
    resources: faults.length > 0 ? [] : deployed.resources,
    warnings: [
      ...bySource.flatMap((it) => it.warnings),
      ...deployed.excluded.map((fault) => ({ ...fault, rule: "excluded" as const })),
    ],
    mayBeRandom: bySource.some((it) => it.mayBeRandom),
    secretFiles: bySource.flatMap((it) => it.secretFiles),
    notPreviewed: bySource.find((it) => it.notPreviewed)?.notPreviewed,
  };
}

/** Of an object that several sources give, Argo CD applies the last copy. People rely on that to override one. */
function resourcesOfAll(bySource: RenderResult[], namespace: string | undefined): Resource[] {
  if (bySource.length === 1) return bySource[0].resources;
  return lastCopies(bySource.flatMap((it) => it.resources), namespace).resources;
}

export function resultOfSet({ expansion }: ApplicationSet): MemberResult {
  const { applications, faults, unknowable, withoutClusters } = expansion;
  return {
    resources: applications,
    faults,
    notPreviewed: [...unknowable, ...withoutClusters].join("; ") || undefined,
    bySource: [],
    warnings: [],
    mayBeRandom: false,
    secretFiles: [],
  };
}

/**
 * Why a member, or one of its sources, cannot be rendered here. Without its result, a reason that only rendering shows
 * is missed, such as a chart that cannot be downloaded.
 */
export function whyNotPreviewed(member: Member, result: MemberResult | undefined): string | undefined {
  if (member.kind === "set") return resultOfSet(member).notPreviewed;
  return result?.notPreviewed ?? member.sources.find(({ inputs }) => inputs.notPreviewed)?.inputs.notPreviewed;
}

/** The paths of the previewed repository that a member depends on. A generator's result names more than its inputs. */
export function localReads(member: Member, result: MemberResult | undefined): string[] {
  if (member.kind === "set") return [...member.expansion.reads, ...member.expansion.readsOfUnknown];
  const reads = member.sources.flatMap((source, index) => readsOfSource(source, result?.bySource[index]));
  return isOpaque(member) ? [...reads, ...watchedByOpaqueSources(member)] : reads;
}

/** The paths of the previewed repository that those sources of a member may read which are not previewed. */
export function readsOfNotPreviewed(member: Renderable, result: MemberResult | undefined): string[] {
  const sources = member.sources.filter(({ inputs }, index) => (result?.bySource[index] ?? inputs).notPreviewed);
  return [...sources.flatMap((source) => readsOfSource(source)), ...watchedByOpaqueSources(member)];
}

/** Whether nyl cannot even tell what one of a member's sources reads. */
export function isOpaque({ sources }: Renderable): boolean {
  return sources.some(({ inputs }) => inputs.notPreviewed);
}

/** Such a source may read all that its path annotation names. A wildcard stands for the folder in which it starts. */
function watchedByOpaqueSources(member: Renderable): string[] {
  return member.sources.filter(({ inputs, isLocal }) => inputs.notPreviewed && isLocal)
    .flatMap(({ job }) => pathAnnotationOf(member, job)?.entries() ?? [])
    .map((entry) => tryResolve(".", entry.replace(/[^/]*[*?[].*/s, "")) ?? ".");
}

/** The paths of the previewed repository that one source depends on. `outcome` is its result, if it has one. */
export function readsOfSource({ isLocal, inputs }: Source, outcome: Outcome = inputs): string[] {
  return isLocal ? outcome.reads.concat(outcome.previewedReads) : outcome.previewedReads;
}
