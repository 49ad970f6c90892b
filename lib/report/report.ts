import { plural } from "../base/text.ts";
import { formatIdentity, type Identity } from "../manifest/identity.ts";
import type { Edit } from "./edits.ts";

/** One object that differs. Its text is already masked. */
export interface Change {
  action: "add" | "change" | "remove";
  identity: Identity;
  /** Unified diff hunks of the object as YAML, a line each. */
  lines: string[];
  /** The fields that differ, of an object that is on both sides. */
  edits: Edit[];
  /** If some of the edits are ignored: the hunks of the others alone. */
  linesWithoutIgnored?: string[];
  /** Shown beside its name: "kept, because ...". */
  note?: string;
}

/** In the order in which a report shows them. */
export const STATUSES = ["removed", "renamed", "changed, not previewed", "added", "changed"] as const;

/** The changes of one Application or release. */
export interface Section {
  title: string;
  status: typeof STATUSES[number];
  /** Why it is not previewed. */
  reason?: string;
  /** The profiles that it holds for, if not all of the report's. */
  profiles?: string[];
  /** Whole sentences, shown under the title. */
  notes: string[];
  changes: Change[];
}

/** A comparison of two states of one cluster. */
export interface Report {
  /** Names the cluster, when a command reports on several. */
  title?: string;
  /** The profiles that were compared, where none was chosen. */
  profiles?: string[];
  sections: Section[];
  /** What a reviewer must not miss, such as a deletion guard. Shown first. */
  warnings: string[];
  /** Whole sentences that name what could hide a difference, such as a random field. Shown last. */
  notCompared?: string[];
}

export function hasDifferences(reports: readonly Report[]): boolean {
  return reports.some(({ sections }) => sections.length > 0);
}

const SIGNS: Record<Change["action"], string> = { add: "+", change: "~", remove: "-" };

/** `~ Deployment web/api`. `remarks` stand beside the change's own note. */
export function heading({ action, identity, note }: Change, ...remarks: string[]): string {
  const notes = [...note ? [note] : [], ...remarks];
  return `${SIGNS[action]} ${formatIdentity(identity)}${notes.length > 0 ? ` (${notes.join("; ")})` : ""}`;
}

/** The objects that differ on all these clusters together, in one or two sentences. */
export function totals(reports: readonly Report[]): string {
  if (!hasDifferences(reports)) {
    return reports.some((it) => it.notCompared?.length) ? "No differences in what was compared." : "No differences.";
  }
  // An object that changes in one way for each profile is still one object.
  const changes = reports.flatMap(({ sections }) => [
    ...new Map(
      sections.flatMap(({ title, profiles, changes }) =>
        changes.map((it): [unknown, Change] => [profiles ? `${title} ${heading(it)}` : it, it])
      ),
    ).values(),
  ]);
  const count = (action: Change["action"]): number => changes.filter((change) => change.action === action).length;
  const unknown = new Set(
    reports.flatMap(({ sections }) => sections.filter((it) => it.status === "changed, not previewed"))
      .map(({ title }) => title),
  );
  return `${count("add")} to add, ${count("change")} to change, ${count("remove")} to remove.` +
    (unknown.size > 0 ? ` ${plural(unknown.size, "change")} not previewed.` : "");
}
