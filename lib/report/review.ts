/** All that one run of `diff` or `plan` found, as plain data. Every format is written from this alone. */

import type { Finding } from "./finding.ts";
import type { Change, Report } from "./report.ts";

export interface Review {
  /** One for each environment that was compared, whether or not the change reaches it. */
  reports: Report[];
  /** Every file that the change touches. A diff against a live cluster has no such account. */
  files?: ChangedFile[];
  /** What `plan` adds to a diff. */
  plan?: Plan;
  /** The programs that rendered the Applications. */
  tools?: Tool[];
  /** The changes that a filter of kinds took out of the reports. */
  leftOut?: Change[];
}

export type ChangedFile = ComparedFile | NotComparedFile | NotDeployedFile;

/** A file that a previewed Application reads. */
export interface ComparedFile {
  status: "compared";
  path: string;
  applications: string[];
}

/** A file that may be read by something which could not be previewed or expanded. It counts as a difference. */
export interface NotComparedFile {
  status: "not compared";
  path: string;
  readers: PossibleReader[];
}

export interface PossibleReader {
  /** The name of an Application, an ApplicationSet or a profile. */
  name: string;
  /** Why nyl cannot preview it, as a clause: "it uses the plugin tanka". */
  reason: string;
  /** What would make the file comparable, as a whole sentence. */
  remedy: string;
}

/** A file that nothing reads. A report names manifests and value files, and only counts others, such as a README. */
export interface NotDeployedFile {
  status: "not deployed";
  path: string;
  content: "manifest" | "values" | "other";
}

/** Whether the change may merge, and why not. What it destroys and restarts is read from each change's `effect`. */
export interface Plan {
  verdict: "passes" | "blocked";
  /** What stops the merge. A file that is not compared is shown from `Review.files`, and needs no finding. */
  blockers: Finding[];
  /** Warnings and notices, which stop nothing. */
  remarks: Finding[];
  /** Errors that the base has too. They block nobody, so only JSON lists them. */
  baseErrors: Finding[];
  /** How many findings nyl.toml waives. */
  waived: number;
}

export interface Tool {
  name: string;
  version: string;
  /** Set if the base was rendered with another version. */
  baseVersion?: string;
}

export function filesWith<Status extends ChangedFile["status"]>(
  { files = [] }: Review,
  status: Status,
): Extract<ChangedFile, { status: Status }>[] {
  return files.filter((file): file is Extract<ChangedFile, { status: Status }> => file.status === status);
}

/** What could not be compared may differ, so it counts. */
export function hasDifferences(review: Review): boolean {
  return review.reports.some(({ sections }) => sections.length > 0) || filesWith(review, "not compared").length > 0;
}
