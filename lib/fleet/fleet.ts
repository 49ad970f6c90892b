import { type Installation, installationOf } from "../argocd/installation.ts";
import type { Fault } from "../base/fault.ts";
import type { Event } from "../project/notes.ts";
import type { Child, Member } from "./member.ts";
import type { MemberResult } from "./member_result.ts";
import type { Selection } from "./selection.ts";

/** A root and all that it deploys, in one state of the repository. */
export interface Fleet {
  /** The root first, and each parent before its children. */
  readonly members: readonly Member[];
  /** The Argo CD that the root belongs to. A member that lives in another cluster or namespace may have another. */
  readonly installation: Installation;
  /** The paths of the previewed repository from which the members' Argo CDs were read. */
  readonly settingsFiles: readonly string[];
  /** By key, the results of the members that had to be rendered to find the others. */
  readonly results: ReadonlyMap<string, MemberResult>;
  /** What keeps the list of members from being complete. */
  readonly faults: Fault[];
  /** The Applications outside `--app` that may hold others, and that did not render. */
  readonly unexplored: readonly Member[];
  readonly duplicates: readonly Duplicate[];
}

/** A later definition of an Application's name. One that differs from the earlier ones is a member too. */
export interface Duplicate {
  readonly member: Child;
  readonly fault: Fault;
}

/** The fleet of a root that a state of the repository does not have. */
export const NO_FLEET: Fleet = {
  members: [],
  installation: installationOf([]),
  settingsFiles: [],
  results: new Map(),
  faults: [],
  unexplored: [],
  duplicates: [],
};

/** What is wrong with a fleet as a whole, as far as it concerns the selected Applications. */
export function faultsOfFleet({ faults, duplicates }: Fleet, selection: Selection): Fault[] {
  return [...faults, ...duplicates.filter(({ member }) => selection.has(member)).map(({ fault }) => fault)];
}

/** All that the fleet's generators decided. */
export function eventsOf({ results }: Fleet): Event[] {
  return [...results.values()].flatMap(({ bySource }) => bySource).flatMap(({ events }) => events);
}

export function hasSets({ members }: Fleet): boolean {
  return members.some(({ kind }) => kind === "set");
}
