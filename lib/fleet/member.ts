import { lastCopies } from "../manifest/repeats.ts";
import type { Resource } from "../manifest/resource.ts";
import type { Inputs, Outcome } from "../project/inputs.ts";
import type { RenderJob, RenderResult } from "../render/job.ts";
import type { Results } from "./results.ts";

/** One source of a member. */
export interface MemberSource {
  job: RenderJob;
  inputs: Inputs;
  /** Whether its files are the previewed repository's. */
  local: boolean;
}

/** The root, or an Application or ApplicationSet below it. Its own `job` and `inputs` are those of the source that says most about it. */
export interface Member extends MemberSource {
  name: string;
  /** The same in every state of the repository, and unique in a fleet. */
  key: string;
  /** Undefined for the root. */
  application?: Resource;
  parent?: Member;
  /** The cluster that its resources go to. */
  cluster: string;
  sources: MemberSource[];
  /** Set if it was rendered on the way. After `walkWholeFleet`, only a parent's is sure to have all its resources. */
  result?: MemberResult;
  /** Set if `application` is an ApplicationSet. It has no sources, and its result is its Applications. */
  applicationSet?: {
    /** Why some of its Applications cannot be known whatever the clusters are; otherwise empty. */
    unknowable: string;
    /** The paths of the previewed repository that its result depends on, apart from `clusterFiles`. */
    reads: string[];
    /** Where the cluster Secrets come from, if it has a clusters generator. */
    clusterFiles: string[];
  };
}

/** Whether a member has to be rendered to know the whole fleet. */
export function isParent({ sources, applicationSet }: Member): boolean {
  return applicationSet !== undefined || sources.some(({ inputs }) => inputs.mayHoldApplications);
}

/** What a member's sources render to together. */
export interface MemberResult
  extends Pick<RenderResult, "resources" | "faults" | "warnings" | "mayBeRandom" | "secretFiles" | "notPreviewed"> {
  /** The result of each source, in their order. */
  bySource: RenderResult[];
}

/** The source to name a member by: one that nyl renders, or else one in the previewed repository, or else the first. */
export function mainSource(sources: MemberSource[]): MemberSource {
  const real = sources.filter(({ inputs }) => inputs.kind !== "ref");
  const local = real.filter((it) => it.local && it.inputs.reads.length > 0);
  return real.find(({ inputs }) => inputs.kind === "nyl") ?? local[0] ?? real[0] ?? sources[0];
}

/** The paths of the previewed repository that a member is known to depend on. */
export function localReads({ sources, result, applicationSet }: Member): string[] {
  return applicationSet?.reads ?? sources.flatMap((source, index) => readsOf(source, result?.bySource[index]));
}

/** The same for one source, given its result if it has been rendered. */
export function readsOf({ local, inputs }: MemberSource, outcome: Outcome = inputs): string[] {
  return local ? outcome.reads.concat(outcome.previewedReads) : outcome.previewedReads;
}

/** Why a member, or one of its sources, cannot be rendered here, as far as that is known so far. */
export function whyNotPreviewed({ sources, result }: Member): string | undefined {
  return result?.notPreviewed ?? sources.find(({ inputs }) => inputs.notPreviewed)?.inputs.notPreviewed;
}

/** Where a member's objects that name no namespace end up, if that is known. */
export function defaultNamespace({ job, inputs }: Member): string | undefined {
  return job.application?.destinationNamespace ?? inputs.nyl?.release?.namespace;
}

/** Renders all of a member's sources, each with `changes` laid over its job. `Results.resultOf` explains `remembers`. */
export async function renderMember(
  results: Results,
  member: Member,
  changes?: Partial<RenderJob>,
  remembers: boolean = true,
): Promise<MemberResult> {
  if (member.result && !changes) return member.result;
  const bySource = member.sources.map((it) => results.resultOf({ ...it.job, ...changes }, it.inputs, remembers));
  return combineSources(await Promise.all(bySource), defaultNamespace(member));
}

/** `namespace` is where the objects go that name none. */
export function combineSources(bySource: RenderResult[], namespace: string | undefined): MemberResult {
  const faults = bySource.flatMap((it) => it.faults);
  return {
    bySource,
    faults,
    resources: faults.length > 0 ? [] : resourcesOfAll(bySource, namespace),
    warnings: bySource.flatMap((it) => it.warnings),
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
