import { isSetting } from "../argocd/plugin.ts";
import { heedSignals } from "../base/cleanup.ts";
import { type Fault, faultsOf, formatPlace } from "../base/fault.ts";
import { placeOf, type Resource, withObject } from "../manifest/resource.ts";
import type { Inputs } from "../project/inputs.ts";
import type { Event } from "../project/notes.ts";
import type { RenderJob, RenderResult } from "../render/job.ts";
import { applicationInfo, destinationOf, IN_CLUSTER, pluginSource, splitBySource } from "./application.ts";
import type { Preview } from "./preview.ts";
import { applicationsIn, isRootApplicationFile, type Root, rootJob, rootVariables } from "./root.ts";

/** The root file, or an Application that nyl renders. */
export interface Member {
  name: string;
  /** The same in every state of the repository, and unique in a fleet. */
  key: string;
  /** Undefined for the root file. It has only the source that this member stands for. */
  application?: Resource;
  /** Set for an Application with several sources, which is a member for each one that nyl renders. */
  oneOfSeveral?: {
    application: Resource;
    source: number;
    /** How many of nyl's sources come before it. */
    ordinal: number;
  };
  parent?: Member;
  /** The cluster that its resources go to. */
  cluster: string;
  job: RenderJob;
  inputs: Inputs;
  /** Whether its files are the previewed repository's. */
  local: boolean;
  /** Set if it was rendered on the way, to find the Applications in it. */
  result?: RenderResult;
}

export interface Fleet {
  /** The root first, and each parent before its children. */
  members: Member[];
  /** What keeps the list of members from being complete. A member's own faults are in its result. */
  faults: Fault[];
  events: Event[];
  /** Whether the fleet holds its own root Application. */
  hasRootApplication: boolean;
}

/** The paths of the previewed repository that a member is known to depend on. */
export function localReads({ local, inputs, result }: Member): string[] {
  return local ? (result ?? inputs).reads : [];
}

/** Finds every Application below a root file. Only those that may hold others are rendered on the way. */
export async function walkFleet(preview: Preview, root: Root): Promise<Fleet> {
  const { results, modes, tree, session: { log } } = preview;
  const top = await rootMember(preview, root);
  const fleet: Fleet = { members: [top], faults: [], events: [], hasRootApplication: false };
  const byKey = new Map<string, Member>();

  async function adopt(parent: Member, { application, oneOfSeveral }: Child, isRoot: boolean): Promise<void> {
    const { object } = application;
    const info = applicationInfo(object, parent.job.application?.destinationNamespace);
    const { name, namespace } = info;
    const key = `${parent.cluster}/${namespace || undefined}/${name}${
      oneOfSeveral?.ordinal ? `:${oneOfSeveral.ordinal + 1}` : ""
    }`;
    const variables = isRoot ? rootVariables(root) : undefined;
    const job = {
      source: pluginSource(object)!,
      application: info,
      variables,
      modes,
      instance: top.job.instance + key,
    };
    // A generator that writes path annotations has read its releases' inputs already.
    const inputs = parent.result!.childInputs.get(object) ?? await results.inputsOf(job);

    const twin = byKey.get(key);
    const self = twin ?? top;
    if (isSameFile(inputs, self.inputs) && isAncestor(self, parent)) {
      // An Application may manage itself.
      if (!twin) [top.name, fleet.hasRootApplication] = [name, true];
    } else if (twin) {
      const first = formatPlace(placeOf(twin.application!));
      const message = `the Application "${name}" is defined twice; the first is at ${first}`;
      fleet.faults.push({ ...placeOf(application), message, hint: application.clashHint });
    } else {
      const [cluster, local] = [destinationOf(object, parent.cluster), inputs.repository === tree.store.root];
      const member = { name, key, application, oneOfSeveral, parent, cluster, job, inputs, local };
      byKey.set(key, member);
      fleet.members.push(member);
    }
  }

  if (top.inputs.faults.length === 0 && isBlank(root.text ?? tree.view().text(root.file))) {
    const hint = "Name the file with the generators, or the one with the root Application.";
    fleet.faults.push({ file: root.file, message: "is empty, so there is no fleet to follow", hint });
  }
  // The list grows while it is walked.
  for (const member of fleet.members) {
    log.progress(`Loading ${fleet.members.length} Applications`);
    if (member !== top && !member.inputs.mayHoldApplications) continue;
    const { resources, faults, events } = member.result = await results.resultOf(member.job, member.inputs);
    fleet.faults = fleet.faults.concat(faults);
    fleet.events = fleet.events.concat(events);
    const children = resources.flatMap(childrenIn);
    const isRoot = member === top && isRootApplicationFile(top.inputs, children.map((it) => it.application));
    fleet.hasRootApplication ||= isRoot;
    for (const child of children) {
      await heedSignals();
      await adopt(member, child, isRoot).catch((it) => fleet.faults.push(...faultsOf(it, placeOf(child.application))));
    }
  }
  preview.sources.hasApplications ||= byKey.size > 0;
  if (byKey.keys().some((key) => key.endsWith(`/${top.name}`))) top.name = `_${top.name}`;
  return fleet;
}

async function rootMember(preview: Preview, root: Root): Promise<Member> {
  let job = rootJob(preview, root);
  // A root file that holds the Application that manages it is rendered with that Application's variables.
  const own = applicationsIn(await preview.results.inputsOf(job), preview.tree).find(({ managesRoot }) => managesRoot);
  if (own) {
    const inherited = Object.entries(own.variables).filter(([name]) => !isSetting(name));
    job = { ...job, variables: { ...Object.fromEntries(inherited), ...job.variables } };
  }
  const inputs = await preview.results.inputsOf(job);
  return { name: inputs.nyl?.release?.name ?? "root", key: "", cluster: IN_CLUSTER, job, inputs, local: true };
}

/** Whether a file holds nothing but comments and separators, as after a failed save or merge. */
export function isBlank(text: string): boolean {
  return text.split("\n").every((line) => /^(---|\.\.\.)?\s*(#.*)?$/s.test(line));
}

type Child = Pick<Member, "oneOfSeveral"> & { application: Resource };

function childrenIn(application: Resource): Child[] {
  if (pluginSource(application.object)) return [{ application }];
  return [...splitBySource(application.object)].map(([source, object], ordinal) => (
    { application: withObject(application, object), oneOfSeveral: { application, source, ordinal } }
  ));
}

function isSameFile(a: Inputs, b: Inputs): boolean {
  return a.path === b.path && a.repository === b.repository;
}

function isAncestor(ancestor: Member, member: Member | undefined): boolean {
  return member !== undefined && (member === ancestor || isAncestor(ancestor, member.parent));
}
