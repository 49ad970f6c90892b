/** What differs in one environment, as plain data. */

import type { FieldPath, Mapping } from "../base/data.ts";
import type { Identity } from "../manifest/identity.ts";

/** A comparison of the base and the head of one environment, which is a root or a cluster. */
export interface Report {
  /** Names the environment, when a command reports on several. */
  title?: string;
  /** The profiles that were compared, where none was chosen. */
  profiles?: string[];
  sections: Section[];
  /** What a reviewer must not miss, such as a deletion guard. Shown first. */
  warnings: string[];
  /** Whole sentences that name what could hide a difference, such as a random field. Shown last. */
  notCompared?: string[];
}

/** In the order in which a report shows them. */
export const STATUSES = ["removed", "renamed", "changed, not previewed", "added", "changed"] as const;

/** The changes of one Application or release. */
export interface Section {
  title: string;
  status: typeof STATUSES[number];
  /** Why it is not previewed. */
  reason?: string;
  /** What would make it comparable, where the reason does not say. */
  remedy?: string;
  /** The profiles that it holds for, if not all of the report's. */
  profiles?: string[];
  /** Whole sentences, shown under the title. */
  notes: string[];
  changes: Change[];
}

/** One object that differs. Every secret in it is already masked. */
export type Change = Addition | Update | Removal;

export interface Addition extends ObjectChange {
  action: "add";
  head: Mapping;
  masked: MaskedValue[];
}

export interface Update extends ObjectChange {
  action: "change";
  base: Mapping;
  head: Mapping;
  /** The differing fields that the Application's `ignoreDifferences` covers. */
  ignoredFields: string[];
}

export interface Removal extends ObjectChange {
  action: "remove";
  base: Mapping;
  masked: MaskedValue[];
}

interface ObjectChange {
  identity: Identity;
  /** The whole difference, as the lines of a unified diff of the object's YAML. */
  lines: string[];
  /** Shown beside its name: "kept, because ...". */
  note?: string;
  /** What a sync will do to it. Only `plan` knows. */
  effect?: Effect;
  /** Whether it is a workload whose pods are replaced. */
  restarts?: boolean;
}

/** `keep` is for an object that leaves Git and stays in the cluster. */
export type Effect = "create" | "update" | "replace" | "delete" | "keep";

/** Tells whether a masked value is still the same in an object that was renamed or moved. No format prints it. */
export interface MaskedValue {
  path: FieldPath;
  digest: string;
}

/** The object as the head has it or, if the head has none, as the base had it. */
export function objectOf(change: Change): Mapping {
  return change.action === "remove" ? change.base : change.head;
}
